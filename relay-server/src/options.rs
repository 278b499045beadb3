//! What a relay is started with.

use std::path::PathBuf;

use retick::MAX_SEATS;
use retick_transport::{Address, DEFAULT_PORT};

/// The settings of a [`Relay`](crate::Relay). The defaults are those of the command line.
#[derive(Clone, Debug)]
#[must_use]
pub struct RelayOptions {
    pub(crate) bind: Option<Address>,
    pub(crate) data_dir: Option<PathBuf>,
    pub(crate) keeps_files: bool,
    pub(crate) max_players: u8,
}

impl RelayOptions {
    /// Listens on all interfaces on UDP port 40000, and keeps its key, replays and reports in the
    /// platform's data folder.
    pub fn new() -> Self {
        Self {
            bind: Some(Address::all_interfaces(DEFAULT_PORT)),
            data_dir: None,
            keeps_files: true,
            max_players: MAX_SEATS,
        }
    }

    /// Opens no socket and touches no file: only [`Relay::connector`](crate::Relay::connector)
    /// reaches the relay. For a match against bots, and for tests.
    pub fn in_memory() -> Self {
        Self { bind: None, keeps_files: false, ..Self::new() }
    }

    /// Listens on this address. Port 0 picks a free port.
    pub fn bind(self, address: impl Into<Address>) -> Self {
        Self { bind: Some(address.into()), ..self }
    }

    /// Keeps the relay's key, replays and reports in this folder, which is created if it is missing.
    pub fn data_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { data_dir: Some(folder.into()), keeps_files: true, ..self }
    }

    /// The most seats that a room may have, bots included. The game's own limit applies too.
    pub fn max_players(self, players: u8) -> Self {
        Self { max_players: players, ..self }
    }
}

impl Default for RelayOptions {
    fn default() -> Self {
        Self::new()
    }
}
