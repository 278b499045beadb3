//! Who a player is, and the folder that remembers it.

use std::path::{Path, PathBuf};

use directories::BaseDirs;
use retick::Game;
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

const MAX_FOLDER_NAME_CHARS: usize = 64;

/// The folder that holds a player's key, the pinned keys of relays, reports and replays. Any number
/// of processes can share it. Nothing is created until it is needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataDir(PathBuf);

impl DataDir {
    /// This folder.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// The game's own folder, `retick/NAME` in the platform's usual place for a user's data. Games
    /// share no key, replay or running match.
    pub fn of<G: Game>() -> Result<Self, Error> {
        Self::of_game_named(G::NAME)
    }

    #[doc(hidden)]
    pub fn of_game_named(name: &str) -> Result<Self, Error> {
        let folders = BaseDirs::new().ok_or(Error::NoDataDir)?;
        Ok(Self::new(folders.data_local_dir().join("retick").join(folder_name(name))))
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

impl From<DataDir> for PathBuf {
    fn from(folder: DataDir) -> Self {
        folder.0
    }
}

/// Legal on every platform, and never a way out of its parent. Stored files are found by it.
fn folder_name(game: &str) -> String {
    let is_kept = |letter: char| letter.is_alphanumeric() || letter == '_';
    let letters = game.chars().map(|letter| if is_kept(letter) { letter } else { '-' });
    let name = letters.take(MAX_FOLDER_NAME_CHARS).collect::<String>().to_lowercase();
    let is_device = matches!(&*name, "" | "con" | "prn" | "aux" | "nul")
        || (name.strip_prefix("com").or(name.strip_prefix("lpt")))
            .is_some_and(|port| port.chars().count() == 1 && port.chars().all(char::is_numeric));
    if is_device { name + "-game" } else { name }
}

#[cfg(test)]
mod tests {
    use super::folder_name;

    #[test]
    fn a_games_folder_keeps_its_released_name() {
        let games = ["arena", "Coin Rush_2", "../..", "", "NUL", "com1", "comet"];
        let folders = ["arena", "coin-rush_2", "-----", "-game", "nul-game", "com1-game", "comet"];
        assert_eq!(games.map(folder_name), folders);
    }
}
