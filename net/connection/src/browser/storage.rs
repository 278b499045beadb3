//! Who a player is, and the browser's storage that remembers it.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use retick_protocol::{Name, PlayerKey};
use retick_transport::Address;
use retick_transport::browser::BrowserConnector;
use sha2::{Digest, Sha256};

use super::js;
use crate::Error;
use crate::secret::{Secret, as_guest, hex, random, unhex};

/// Lasts for the page's origin.
const LOCAL: &str = "localStorage";
/// Lasts for one tab, through reloads.
const SESSION: &str = "sessionStorage";

/// The secrets that no storage would take. They last until the page is left.
static UNSTORED: Mutex<BTreeMap<String, Secret>> = Mutex::new(BTreeMap::new());

/// Stands for the data folder in a web page: the player's secret in `localStorage`, which all tabs
/// of the page's origin share. Where that is denied, the secret lasts as long as the tab or the page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataDir(String);

impl DataDir {
    /// The entries whose keys start with `prefix`.
    pub fn new(prefix: impl Into<String>) -> Self {
        Self(prefix.into())
    }

    /// The entries whose keys start with `retick`.
    pub fn usual() -> Result<Self, Error> {
        Ok(Self::new("retick"))
    }

    /// Reaches the relay whose web port is at `address`.
    pub fn connector(&self, address: Address) -> BrowserConnector {
        BrowserConnector::new(address)
    }

    /// The player's key at the relay whose web port is at `address`. With the same name, it returns
    /// to the same seat. Use it with no other address: a page cannot check which relay it signs
    /// for, so one relay could pass the signature on to another.
    pub fn player_key_for(&self, address: &Address) -> Result<PlayerKey, Error> {
        self.key_at(&address.to_string())
    }

    pub(super) fn key_at(&self, place: &str) -> Result<PlayerKey, Error> {
        Ok(derive(secret(&format!("{}/player-secret", self.0), &[LOCAL, SESSION])?, place))
    }
}

/// A name and a key for this tab alone, at the relay whose web port is at `address`. A reload
/// returns to the same seat, and another tab gets another.
pub fn tab_guest(address: &Address) -> Result<(Name, PlayerKey), Error> {
    guest_at(&address.to_string())
}

pub(super) fn guest_at(place: &str) -> Result<(Name, PlayerKey), Error> {
    Ok(as_guest(derive(secret("retick/guest-secret", &[SESSION])?, place)))
}

fn derive(secret: Secret, place: &str) -> PlayerKey {
    let hash = Sha256::new_with_prefix(b"retick page key 1").chain_update(secret);
    PlayerKey::from_secret(hash.chain_update(place).finalize().into())
}

/// The secret under `key` in the first of `storages` that has or takes one. Unlike a file, a
/// damaged entry is replaced, since a player has no way to restore it.
fn secret(key: &str, storages: &[&str]) -> Result<Secret, Error> {
    let mut unstored = UNSTORED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(secret) = unstored.get(key) {
        return Ok(*secret);
    }
    let fresh = random()?;
    for storage in storages.iter().filter_map(|name| js::storage(name)) {
        if let Some(stored) = storage.get(key).ok().flatten().and_then(|text| unhex(&text)) {
            return Ok(stored);
        }
        if storage.set(key, &hex(&fresh)).is_ok() {
            return Ok(fresh);
        }
    }
    tracing::warn!("this browser lets the page store nothing, so a reload will lose the seat");
    unstored.insert(key.to_owned(), fresh);
    Ok(fresh)
}
