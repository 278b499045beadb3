//! Which key a native client accepts, on any transport.

use tokio::task::spawn_blocking;

use super::PinStore;
use crate::{Address, ConnectError, Fingerprint};

/// Which key a client accepts from the relay. In every case the relay must prove that it has the key.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trust {
    /// The key that the address had when first met.
    FirstUse(PinStore),
    /// This key. Pins are neither read nor written.
    Only(Fingerprint),
    /// Any key, which lets anyone on the path pose as the relay. For probes and tests.
    AnyKey,
}

impl Trust {
    /// The key that the relay must prove, if one is known yet.
    pub(crate) async fn required(
        &self,
        address: &Address,
    ) -> Result<Option<Fingerprint>, ConnectError> {
        Ok(match self.clone() {
            Self::FirstUse(pins) => off_thread(address, move |address| pins.get(address)).await?,
            Self::Only(fingerprint) => Some(fingerprint),
            Self::AnyKey => None,
        })
    }

    /// For after a handshake in which no key was required.
    pub(crate) async fn pin_first(
        &self,
        address: &Address,
        presented: Fingerprint,
    ) -> Result<(), ConnectError> {
        let Self::FirstUse(pins) = self.clone() else { return Ok(()) };
        // Another process may have pinned a key meanwhile.
        let pinned = off_thread(address, move |address| pins.pin(address, presented)).await?;
        if pinned == presented { Ok(()) } else { Err(self.wrong_key(address, pinned, presented)) }
    }

    pub(crate) fn wrong_key(
        &self,
        address: &Address,
        required: Fingerprint,
        presented: Fingerprint,
    ) -> ConnectError {
        let address = address.clone();
        match self {
            Self::FirstUse(_) => ConnectError::KeyChanged { address, pinned: required, presented },
            _ => ConnectError::UnexpectedKey { address, expected: required, presented },
        }
    }
}

/// Runs blocking work elsewhere, since other clients' links share this thread.
pub(crate) async fn off_thread<T: Send + 'static>(
    address: &Address,
    work: impl FnOnce(&Address) -> T + Send + 'static,
) -> T {
    let address = address.clone();
    spawn_blocking(move || work(&address)).await.expect("the work does not panic")
}
