//! Who a player is, and the browser's storage that remembers it.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use retick::Game;
use retick_protocol::{Name, PlayerKey};
use retick_transport::Address;
use retick_transport::browser::BrowserConnector;

use super::js;
use crate::Error;
use crate::page_secret::{Entry, derive, parse, to_text};
use crate::secret::{Secret, as_guest, random};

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

    /// The entries whose keys start with `retick`. A browser keeps each origin's apart, and a key
    /// is good at one address alone, so games can share them.
    pub fn of<G: Game>() -> Result<Self, Error> {
        Ok(Self::usual())
    }

    pub(super) fn usual() -> Self {
        Self::new("retick")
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

/// The secret under `key` in the first of `storages` that has or takes one. Unlike a file, a
/// damaged entry is replaced, since a player has no way to restore it. One that a later release
/// wrote is kept for that release.
fn secret(key: &str, storages: &[&str]) -> Result<Secret, Error> {
    let mut unstored = UNSTORED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(secret) = unstored.get(key) {
        return Ok(*secret);
    }
    let fresh = random()?;
    for storage in storages.iter().filter_map(|name| js::storage(name)) {
        match storage.get(key).ok().flatten().map(|text| parse(&text)) {
            Some(Entry::Secret(stored)) => return Ok(stored),
            Some(Entry::Later(version)) => {
                tracing::warn!(
                    "the stored {key} has format version {version}, which needs a later release \
                     of Retick. It is left as it is, and this page plays as someone else"
                );
                continue;
            }
            Some(Entry::Damaged) => tracing::warn!("the stored {key} is damaged, and is replaced"),
            None => {}
        }
        if storage.set(key, &to_text(&fresh)).is_ok() {
            return Ok(fresh);
        }
    }
    tracing::warn!("this browser lets the page store nothing, so a reload will lose the seat");
    unstored.insert(key.to_owned(), fresh);
    Ok(fresh)
}
