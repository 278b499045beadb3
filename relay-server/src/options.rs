//! What a relay is started with.

use std::path::PathBuf;

use retick::MAX_SEATS;
use retick_protocol::admission::{Password, TokenVerifier};
use retick_transport::{Address, DEFAULT_PORT};

use crate::RelayLimits;
use crate::admission::Policy;

/// The settings of a [`Relay`](crate::Relay).
#[derive(Clone, Debug)]
#[must_use]
pub struct RelayOptions {
    pub(crate) bind: Option<Address>,
    pub(crate) data_dir: Option<PathBuf>,
    pub(crate) keeps_files: bool,
    pub(crate) max_players: u8,
    pub(crate) limits: RelayLimits,
    pub(crate) threads: usize,
    pub(crate) network_threads: usize,
    pub(crate) public_address: Option<Address>,
    pub(crate) admission: Policy,
    pub(crate) records: bool,
    pub(crate) resumes: bool,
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
            limits: RelayLimits::default(),
            threads: 0,
            network_threads: 0,
            public_address: None,
            admission: Policy::default(),
            records: true,
            resumes: false,
        }
    }

    /// Opens no socket and touches no file: only [`Relay::connector`](crate::Relay::connector)
    /// reaches the relay. For a match against bots, and for tests.
    pub fn in_memory() -> Self {
        Self { bind: None, keeps_files: false, threads: 1, ..Self::new() }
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

    /// Replaces the limits.
    pub fn limits(self, limits: RelayLimits) -> Self {
        Self { limits, ..self }
    }

    /// How many threads run rooms. The default, 0, means one for each core; a relay
    /// [in memory](Self::in_memory) has one.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// How many threads encrypt and send, of which at most 64 are used. The default, 0, means one
    /// for every four cores.
    pub fn network_threads(self, threads: usize) -> Self {
        Self { network_threads: threads, ..self }
    }

    /// Where players reach the relay from outside, if that is not where it listens.
    pub fn public_address(self, address: impl Into<Address>) -> Self {
        Self { public_address: Some(address.into()), ..self }
    }

    /// Admits only those who give this password, to any room.
    pub fn password(mut self, password: Password) -> Self {
        self.admission.password = Some(password);
        self
    }

    /// Whether to admit only those who bring a connect token. By default none is needed.
    pub fn require_token(mut self, required: bool) -> Self {
        self.admission.requires_token = required;
        self
    }

    /// Also accepts the tokens that this key signs. The key in the data folder is always trusted.
    pub fn trust_token_key(mut self, key: TokenVerifier) -> Self {
        self.admission.token_keys.push(key);
        self
    }

    /// Whether to record matches, as it does by default. Only a recorded match can be resumed.
    pub fn record(self, records: bool) -> Self {
        Self { records, ..self }
    }

    /// Whether to take up, at start, the matches of a relay that was killed in this data folder.
    /// The command line does. By default a relay does not, since a player who hosts wants a new one.
    pub fn resume(self, resumes: bool) -> Self {
        Self { resumes, ..self }
    }
}

impl Default for RelayOptions {
    fn default() -> Self {
        Self::new()
    }
}
