//! What a connect token says, and its bytes.

use std::time::Duration;

use super::TokenError;
use crate::Name;
use crate::close::is_unprintable;

/// A relay refuses a token that expires later than this from now, since it must remember each
/// spent token until then.
pub const MAX_TOKEN_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// The longest address in a token. The longest host name fits, with a port.
pub const MAX_TOKEN_ADDRESS_BYTES: usize = 260;

/// What a [`Token`](super::Token) says. Anyone who holds the token can read it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Claims {
    /// Tells this token from every other.
    pub id: [u8; 16],
    /// The player.
    pub name: Name,
    /// The room that the player may join or create.
    pub room: Name,
    /// The fingerprint of the one relay that takes the token.
    pub fingerprint: [u8; 32],
    /// From when on it admits nobody new, in seconds since 1970 UTC.
    pub expires_at: u64,
    /// Where the client finds that relay.
    pub address: Option<String>,
}

impl Claims {
    /// Claims with no address. Draw `id` at random for each token.
    pub fn new(
        id: [u8; 16],
        name: Name,
        room: Name,
        fingerprint: impl Into<[u8; 32]>,
        expires_at: u64,
    ) -> Self {
        Self { id, name, room, fingerprint: fingerprint.into(), expires_at, address: None }
    }

    /// Names the relay's address as a player would type it, so that the token is all a client needs.
    #[must_use]
    pub fn with_address(self, address: impl ToString) -> Self {
        Self { address: Some(address.to_string()), ..self }
    }

    pub(super) fn write(&self, bytes: &mut Vec<u8>) -> Result<(), TokenError> {
        let address = self.address.as_deref().unwrap_or_default();
        check_address(address)?;
        bytes.extend(self.fingerprint);
        bytes.extend(self.id);
        bytes.extend(self.expires_at.to_le_bytes());
        for text in [self.name.as_str(), self.room.as_str(), address] {
            bytes.extend((text.len() as u16).to_le_bytes());
            bytes.extend(text.as_bytes());
        }
        Ok(())
    }

    pub(super) fn read(mut bytes: &[u8]) -> Result<Self, TokenError> {
        let rest = &mut bytes;
        let (fingerprint, id, expires_at) = (take(rest)?, take(rest)?, take(rest)?);
        let name = |text| Name::new(text).map_err(TokenError::BadName);
        let (name, room, address) = (name(text(rest)?)?, name(text(rest)?)?, text(rest)?);
        check_address(address)?;
        if !rest.is_empty() {
            return Err(TokenError::BadLayout);
        }
        let address = (!address.is_empty()).then(|| address.to_owned());
        Ok(Self {
            id,
            name,
            room,
            fingerprint,
            expires_at: u64::from_le_bytes(expires_at),
            address,
        })
    }
}

fn check_address(address: &str) -> Result<(), TokenError> {
    let fits = address.len() <= MAX_TOKEN_ADDRESS_BYTES && !address.contains(is_unprintable);
    fits.then_some(()).ok_or(TokenError::BadAddress)
}

fn take<const BYTES: usize>(rest: &mut &[u8]) -> Result<[u8; BYTES], TokenError> {
    let (taken, after) = rest.split_first_chunk().ok_or(TokenError::BadLayout)?;
    *rest = after;
    Ok(*taken)
}

fn text<'a>(rest: &mut &'a [u8]) -> Result<&'a str, TokenError> {
    let length = usize::from(u16::from_le_bytes(take(rest)?));
    let bytes = rest.split_off(..length).ok_or(TokenError::BadLayout)?;
    str::from_utf8(bytes).map_err(|_| TokenError::BadLayout)
}
