//! A relay on background threads.

use std::net::SocketAddr;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;
use std::{fmt, io, thread};

use retick::{Game, Identity, SetupError};
use retick_connection::DataDir;
use retick_transport::memory::{self, MemoryConnector};
use retick_transport::quic::{BindError, CertificateError, Certificates, KeyError, RelayKey};
use retick_transport::{Address, Fingerprint};

use crate::admission::Gate;
use crate::limits::MAX_THREADS;
use crate::ports::{self, Ports};
use crate::service::{Parts, Threads};
use crate::storage::{Storage, Writer, WriterThread};
use crate::{RelayHandle, RelayOptions, RelayStatus, addresses};

const KEY_FILE: &str = "relay.key";

/// A running relay.
///
/// Dropping it tells every client that the relay is shutting down, and blocks until they have heard
/// and the port is free. That takes a round trip or two, and 4 seconds at most. Then it waits for
/// the replays to be written whole.
#[must_use = "dropping it stops the relay"]
pub struct Relay {
    ports: Ports,
    public_address: Option<Address>,
    fingerprint: Fingerprint,
    connector: MemoryConnector,
    threads: Threads,
    /// Dropped after the threads have handed over the last bytes.
    _writer: Option<WriterThread>,
}

impl Relay {
    /// Starts a relay for `game`. Clients can connect as soon as this returns.
    pub fn start<G: Game>(game: G, options: RelayOptions) -> Result<Self, StartError> {
        Self::start_shared(Arc::new(game), options)
    }

    /// As [`start`](Self::start), for a game that the hosting player's client also holds.
    pub fn start_shared<G: Game>(game: Arc<G>, options: RelayOptions) -> Result<Self, StartError> {
        let identity = Identity::of(&game)?;
        options.check(&*game)?;
        let thread_count = thread_count(options.threads)?;
        let data_dir = data_dir::<G>(&options)?;
        let data_path = data_dir.as_ref().map(DataDir::path);
        let pages = options.web.pages(data_path)?;
        let key = load_key(data_dir.as_ref())?;
        let fingerprint = key.fingerprint();
        let (ports, mut listeners) = ports::open(G::NAME, &options, &key, data_path, pages)?;
        let (in_memory, connector) = memory::listen(fingerprint, options.limits.for_links());
        listeners.insert(0, Box::new(in_memory));

        let gate = Gate::for_folder(options.admission.clone(), fingerprint, data_dir.as_ref());
        let mut gate = gate.map_err(|error| StartError::Tokens(error.to_string()))?;
        let open = |data_dir| Storage::with_limits(data_dir, options.limits.for_disk());
        let (storage, writer) = data_dir.map(open).unzip();
        if let Some(storage) = &storage {
            gate = keep_spent_tokens(gate, storage).map_err(StartError::Tokens)?;
        }
        let writer = writer.map(Writer::spawn).transpose().map_err(StartError::Thread)?;
        let public_address = options.public_address.clone();
        let counters = ports.counters.clone();
        let parts = Parts { game, identity, options, listeners, counters, gate, storage };
        let threads = Threads::start(parts, thread_count).map_err(StartError::Thread)?;
        Ok(Self { ports, public_address, fingerprint, connector, threads, _writer: writer })
    }

    /// What [`RelayOptions::public_address`] was given.
    pub fn public_address(&self) -> Option<&Address> {
        self.public_address.as_ref()
    }

    /// The address that it bound, with the real port. `None` for [`RelayOptions::in_memory`].
    pub fn local_address(&self) -> Option<SocketAddr> {
        self.ports.quic
    }

    /// The TCP address that it bound for [`RelayOptions::web`], with the real port.
    pub fn web_address(&self) -> Option<SocketAddr> {
        self.ports.web
    }

    /// What a page that cannot ask the web port needs in its link, to trust the relay's short-lived
    /// certificates. They last 12 days at least. Empty with [`RelayOptions::certificate`].
    pub fn certificate_hashes(&self) -> Vec<String> {
        self.certificates().map(Certificates::hashes).unwrap_or_default()
    }

    pub(crate) fn certificates(&self) -> Option<&Certificates> {
        self.ports.certificates.as_ref()
    }

    /// The addresses to give to friends, likeliest first: this machine's own, if the relay listens
    /// on all interfaces. A router's public address cannot be known here.
    pub fn join_addresses(&self) -> Vec<SocketAddr> {
        self.ports.quic.map_or_else(Vec::new, addresses::to_share)
    }

    /// The fingerprint of its key, which clients pin.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// Reaches the relay from this process, with no socket and no delay.
    pub fn connector(&self) -> MemoryConnector {
        self.connector.clone()
    }

    /// False only if one of the relay's threads has died. A game's panic does not cause that.
    pub fn is_running(&self) -> bool {
        self.threads.handle.is_running()
    }

    /// Lets other threads watch and drain the relay.
    pub fn handle(&self) -> RelayHandle {
        self.threads.handle.clone()
    }

    /// See [`RelayHandle::metrics`].
    pub fn metrics(&self) -> String {
        self.threads.handle.metrics()
    }

    /// See [`RelayHandle::status`].
    pub fn status(&self) -> RelayStatus {
        self.threads.handle.status()
    }

    /// See [`RelayHandle::drain`].
    pub fn drain(&self) {
        self.threads.handle.drain();
    }
}

impl fmt::Debug for Relay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Relay")
            .field("local_address", &self.ports.quic)
            .field("fingerprint", &self.fingerprint)
            .finish_non_exhaustive()
    }
}

fn thread_count(wanted: usize) -> Result<usize, StartError> {
    match wanted {
        0 => Ok(thread::available_parallelism().map_or(1, NonZero::get)),
        1..=MAX_THREADS => Ok(wanted),
        _ => {
            let problem = format!("it is {wanted}, and can be at most {MAX_THREADS}");
            Err(StartError::BadLimit { name: "threads", problem })
        }
    }
}

fn keep_spent_tokens(gate: Gate, storage: &Storage) -> Result<Gate, String> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let (mut journal, entries) = storage.spent_tokens(now).map_err(|error| error.to_string())?;
    gate.with_journal(&entries, move |now, until, entry| journal.record(now, until, entry))
        .map_err(|error| format!("cannot read the spent tokens in the data folder: {error}"))
}

/// `None` if the relay is to touch no file.
pub(crate) fn data_dir<G: Game>(options: &RelayOptions) -> Result<Option<DataDir>, StartError> {
    match &options.data_dir {
        _ if !options.keeps_files => Ok(None),
        Some(folder) => Ok(Some(DataDir::new(folder))),
        None => DataDir::of::<G>().map(Some).map_err(|_| StartError::NoDataDir),
    }
}

fn load_key(data_dir: Option<&DataDir>) -> Result<RelayKey, StartError> {
    let Some(data_dir) = data_dir else { return Ok(RelayKey::ephemeral()) };
    let path = data_dir.path().join(KEY_FILE);
    let key = RelayKey::load_or_create(&path)?;
    tracing::info!("key file: {}", path.display());
    Ok(key)
}

/// Why a relay did not start. Each message is complete, and says what to do where that is known.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The address cannot be listened on, for instance because its port is in use.
    #[error(transparent)]
    Bind(#[from] BindError),
    /// The key's file is damaged or out of reach.
    #[error(transparent)]
    Key(#[from] KeyError),
    /// The certificate for browsers is damaged or out of reach.
    #[error(transparent)]
    Certificate(#[from] CertificateError),
    /// The folder to serve is out of reach, or holds a secret.
    #[error("cannot serve the folder {}: {problem}", path.display())]
    #[non_exhaustive]
    WebDir {
        /// The folder as given.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// A listener of [`RelayOptions::listener`] did not open.
    #[error("cannot open a listener: {0}")]
    Listener(Box<dyn std::error::Error + Send + Sync>),
    /// No data folder was given, and the platform names none.
    #[error("this user has no home folder to keep the relay's key in: name one with `--data-dir`")]
    NoDataDir,
    /// The game's systems or types do not fit together.
    #[error("the game cannot be set up: {0}")]
    Game(#[from] SetupError),
    /// No room could ever be created.
    #[error("`--max-players` is {max_players}, but the game needs at least {fewest} in a room")]
    #[non_exhaustive]
    TooFewPlayers {
        /// The limit that was asked for.
        max_players: u8,
        /// The fewest seats that the game allows.
        fewest: u8,
    },
    /// Every room is to be stream-only, but the game has no [`Game::streaming`].
    #[error("`stream_only` is set, but {game} cannot be streamed: it has no `Game::streaming`")]
    #[non_exhaustive]
    NotStreamable {
        /// The game's name.
        game: &'static str,
    },
    /// A limit is outside the range in which matches can be played.
    #[error("`{name}` is out of range: {problem}")]
    #[non_exhaustive]
    BadLimit {
        /// The setting.
        name: &'static str,
        /// Its value, and the bound that it breaks.
        problem: String,
    },
    /// The key that signs tokens, or the record of spent ones, is damaged or out of reach.
    #[error("{0}")]
    Tokens(String),
    /// The system gave no thread.
    #[error("cannot start the relay's thread: {0}")]
    Thread(io::Error),
}
