//! A player's secret as a browser's storage holds it, and the keys that come from it.

use retick_protocol::PlayerKey;
use sha2::{Digest, Sha256};

use crate::secret::{Secret, hex, unhex};

const MAGIC: &str = "retick-page-secret";
const FORMAT_VERSION: u32 = 1;

#[derive(Debug, PartialEq)]
pub(crate) enum Entry {
    Secret(Secret),
    /// It has this format version.
    Later(u32),
    Damaged,
}

pub(crate) fn to_text(secret: &Secret) -> String {
    format!("{MAGIC} {FORMAT_VERSION} {}", hex(secret))
}

pub(crate) fn parse(text: &str) -> Entry {
    let mut words = text.splitn(3, ' ');
    match (words.next(), words.next().map(str::parse), words.next().and_then(unhex)) {
        (Some(MAGIC), Some(Ok(FORMAT_VERSION)), Some(secret)) => Entry::Secret(secret),
        (Some(MAGIC), Some(Ok(later)), _) if later > FORMAT_VERSION => Entry::Later(later),
        _ => Entry::Damaged,
    }
}

/// The key for the relay at `place`.
pub(crate) fn derive(secret: Secret, place: &str) -> PlayerKey {
    let hash = Sha256::new_with_prefix(b"retick page key 1").chain_update(secret);
    PlayerKey::from_secret(hash.chain_update(place).finalize().into())
}
