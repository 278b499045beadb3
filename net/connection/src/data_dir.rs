//! Who a player is, and the folder that remembers it.

use std::path::{Path, PathBuf};

use directories::ProjectDirs;
use retick_protocol::PlayerKey;
use retick_protocol::admission::TokenSigner;
use retick_transport::quic::{PinStore, Trust};
use retick_transport::{Address, ConnectError, Fingerprint};

use crate::key_file::KeyFile;
use crate::{Error, Route};

pub(crate) const PLAYER_KEY: KeyFile =
    KeyFile { name: "player.key", magic: "retick-player-key", what: "a player's key" };
pub(crate) const TOKEN_KEY: KeyFile =
    KeyFile { name: "token.key", magic: "retick-token-key", what: "a key for tokens" };

/// The folder that holds a player's key, the pinned keys of relays, reports and replays. Any number
/// of processes can share it. Nothing is created until it is needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataDir(PathBuf);

impl DataDir {
    /// This folder.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// The folder `retick` in the platform's usual place for a user's data.
    pub fn usual() -> Result<Self, Error> {
        let folders = ProjectDirs::from("", "", "retick").ok_or(Error::NoDataDir)?;
        Ok(Self::new(folders.data_local_dir()))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Reaches the relay at `address` over QUIC or else a WebSocket, and pins its key here on first use.
    pub fn connector(&self, address: Address) -> Route {
        Route::new(address, Trust::FirstUse(PinStore::new(&self.0)))
    }

    /// The player's key, which is made on first use. With the same name, it returns to the same
    /// seat. A damaged file is an error, and is never replaced.
    pub fn player_key(&self) -> Result<PlayerKey, Error> {
        PLAYER_KEY.load_or_create(&self.0).map(PlayerKey::from_secret)
    }

    /// The key to use at the relay at `address`: [`player_key`](Self::player_key), except in a web
    /// page, which has another key for each address.
    pub fn player_key_for(&self, _address: &Address) -> Result<PlayerKey, Error> {
        self.player_key()
    }

    /// The key that signs connect tokens, which is made on first use. The relay that runs in this
    /// folder trusts it. A damaged file is an error, and is never replaced.
    pub fn token_signer(&self) -> Result<TokenSigner, Error> {
        TOKEN_KEY.load_or_create(&self.0).map(TokenSigner::from_secret)
    }

    /// Pins `fingerprint` for `address` in place of any other key. Call it once the player has
    /// accepted a [`KeyChange`](crate::KeyChange), and connect again.
    pub fn trust(&self, address: &Address, fingerprint: Fingerprint) -> Result<(), Error> {
        let pins = PinStore::new(&self.0);
        let pinned = pins.forget(address).and_then(|_| pins.pin(address, fingerprint));
        match pinned.map_err(ConnectError::from)? {
            pinned if pinned == fingerprint => Ok(()),
            // Another process pinned a key in between.
            pinned => {
                let (address, presented) = (address.clone(), fingerprint);
                Err(ConnectError::KeyChanged { address, pinned, presented }.into())
            }
        }
    }
}
