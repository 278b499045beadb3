//! What a relay is started with.

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;

use retick::{Game, MAX_SEATS};
use retick_protocol::admission::{Password, TokenVerifier};
use retick_protocol::limits::DEFAULT_STREAM_AFTER_DESYNCS;
use retick_transport::quic::{PortSettings, RelayKey};
use retick_transport::{Address, DEFAULT_PORT, Limits, Listener, Origins};

use crate::admission::Policy;
use crate::limits::{MAX_STREAM_AFTER_DESYNCS, check_range};
use crate::ports::Opener;
use crate::web::WebOptions;
use crate::{RelayLimits, StartError};

/// The settings of a [`Relay`](crate::Relay).
#[derive(Clone, Debug)]
#[must_use]
pub struct RelayOptions {
    pub(crate) bind: Option<Address>,
    pub(crate) web: WebOptions,
    pub(crate) listeners: Vec<Opener>,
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
    pub(crate) is_stream_only: bool,
    pub(crate) stream_after_desyncs: Option<u32>,
}

impl RelayOptions {
    /// Listens on all interfaces on UDP port 40000, and keeps its key, replays and reports in the
    /// platform's data folder.
    pub fn new() -> Self {
        Self {
            bind: Some(Address::all_interfaces(DEFAULT_PORT)),
            web: WebOptions::default(),
            listeners: Vec::new(),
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
            is_stream_only: false,
            stream_after_desyncs: Some(DEFAULT_STREAM_AFTER_DESYNCS),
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

    /// Also listens on this TCP address, for WebSocket clients and for browsers that load the game.
    pub fn web(mut self, address: impl Into<Address>) -> Self {
        self.web.bind = Some(address.into());
        self
    }

    /// Serves this folder at the [`web`](Self::web) address, but for hidden files and links. The
    /// relay does not start if it holds the data folder or a key.
    pub fn web_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.web.folder = Some(folder.into());
        self
    }

    /// Whether to take the address of each client of the [`web`](Self::web) port from
    /// `X-Forwarded-For`. Then only the proxy must reach that port.
    pub fn web_behind_proxy(mut self, is_behind_proxy: bool) -> Self {
        self.web.is_behind_proxy = is_behind_proxy;
        self
    }

    /// Shows browsers the certificate in these PEM files, which are read again when they change. By
    /// default the relay makes short-lived ones. Native clients always get the relay's own key.
    pub fn certificate(mut self, chain: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        self.web.certificate = Some((chain.into(), key.into()));
        self
    }

    /// The pages that may connect, besides the relay's own. By default any may.
    pub fn origins(mut self, origins: Origins) -> Self {
        self.web.origins = origins;
        self
    }

    /// Also takes clients from a back end of your own, under the same limits and admission.
    ///
    /// `open` is called at start. Its links must report the fingerprint of the key, and keep to the
    /// limits, that it is given.
    pub fn listener<L: Listener + 'static, E: Into<Box<dyn Error + Send + Sync>>>(
        mut self,
        open: impl Fn(&RelayKey, Limits) -> Result<L, E> + Send + Sync + 'static,
    ) -> Self {
        self.listeners.push(Opener(Arc::new(move |key, limits| match open(key, limits) {
            Ok(listener) => Ok(Box::new(listener)),
            Err(error) => Err(error.into()),
        })));
        self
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

    /// Whether every room is stream-only, so that hidden state never leaves the relay. By default
    /// only those are whose game or creator says so.
    pub fn stream_only(self, is_stream_only: bool) -> Self {
        Self { is_stream_only, ..self }
    }

    /// After how many desyncs within a minute a simulating client is moved to streaming, if its
    /// game can be streamed. The default is 3, and `None` is never.
    pub fn stream_after_desyncs(self, desyncs: Option<u32>) -> Self {
        Self { stream_after_desyncs: desyncs, ..self }
    }

    pub(crate) fn allowed_origins(&self) -> Origins {
        self.public_address.iter().fold(self.web.origins.clone(), Origins::with_own_host)
    }

    pub(crate) fn port_settings(&self) -> PortSettings {
        self.limits.for_port().with_threads(self.network_threads)
    }

    /// Reads the folder to serve and the certificate, and writes nothing.
    pub(crate) fn check_web_files<G: Game>(&self) -> Result<(), StartError> {
        let data_dir = crate::relay::data_dir::<G>(self).ok().flatten();
        self.web.pages(data_dir.as_ref().map(|folder| folder.path()))?;
        self.web.certificates(&RelayKey::ephemeral(), None).map(drop)
    }

    /// Names the first option under which `game` could not be served.
    pub(crate) fn check<G: Game>(&self, game: &G) -> Result<(), StartError> {
        let (max_players, fewest) = (self.max_players, *game.seats().start());
        if max_players < fewest {
            return Err(StartError::TooFewPlayers { max_players, fewest });
        }
        if self.is_stream_only && game.streaming().is_none() {
            return Err(StartError::NotStreamable { game: G::NAME });
        }
        if let Some(desyncs) = self.stream_after_desyncs {
            check_range(("stream_after_desyncs", desyncs, 1, MAX_STREAM_AFTER_DESYNCS))?;
        }
        self.limits.check(game.tick_rate())
    }
}

impl Default for RelayOptions {
    fn default() -> Self {
        Self::new()
    }
}
