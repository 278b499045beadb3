//! A relay on a background thread.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Waker;
use std::thread::{self, JoinHandle};
use std::time::Instant;
use std::{fmt, io};

use retick::{Game, Identity, SetupError};
use retick_connection::DataDir;
use retick_transport::memory::{self, MemoryConnector};
use retick_transport::quic::{BindError, KeyError, QuicListener, RelayKey};
use retick_transport::{Fingerprint, Limits, Listener, Parker};

use crate::service::Service;
use crate::storage::{Storage, Writer, WriterThread};
use crate::{RelayOptions, addresses};

const KEY_FILE: &str = "relay.key";

/// A running relay.
///
/// Dropping it tells every client that the relay is shutting down, and blocks until they have heard
/// and the port is free. That takes a round trip or two, and at most
/// [`SHUTDOWN_TIMEOUT`](crate::limits::SHUTDOWN_TIMEOUT). Then it waits for the replays to be
/// written whole.
#[must_use = "dropping it stops the relay"]
pub struct Relay {
    local_address: Option<SocketAddr>,
    fingerprint: Fingerprint,
    connector: MemoryConnector,
    stopping: Arc<AtomicBool>,
    waker: Waker,
    thread: Option<JoinHandle<()>>,
    /// Dropped after the thread has handed over the last bytes.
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
        let (max_players, fewest) = (options.max_players, *game.seats().start());
        if max_players < fewest {
            return Err(StartError::TooFewPlayers { max_players, fewest });
        }
        let data_dir = data_dir(&options)?;
        let key = load_key(data_dir.as_ref())?;
        let fingerprint = key.fingerprint();
        let (in_memory, connector) = memory::listen(fingerprint, Limits::relay());
        let mut listeners: Vec<Box<dyn Listener>> = vec![Box::new(in_memory)];
        let mut local_address = None;
        if let Some(address) = &options.bind {
            let listener = QuicListener::bind(address, &key, Limits::relay())?;
            local_address = Some(listener.local_address());
            listeners.push(Box::new(listener));
        }

        let (storage, writer) = data_dir.map(Storage::new).unzip();
        let writer = writer.map(Writer::spawn).transpose().map_err(StartError::Thread)?;
        let parker = Parker::new();
        let (waker, stopping) = (parker.waker(), Arc::new(AtomicBool::new(false)));
        let serve = {
            let stopping = stopping.clone();
            move || {
                let service =
                    Service::new(game, identity, max_players, listeners, storage, parker.waker());
                serve_until(&stopping, service, &parker);
            }
        };
        let thread = thread::Builder::new().name("retick-relay".to_owned()).spawn(serve);
        let thread = Some(thread.map_err(StartError::Thread)?);
        Ok(Self { local_address, fingerprint, connector, stopping, waker, thread, _writer: writer })
    }

    /// The address that it bound, with the real port. `None` for [`RelayOptions::in_memory`].
    pub fn local_address(&self) -> Option<SocketAddr> {
        self.local_address
    }

    /// The addresses to give to friends, likeliest first: this machine's own, if the relay listens
    /// on all interfaces. A router's public address cannot be known here.
    pub fn join_addresses(&self) -> Vec<SocketAddr> {
        self.local_address.map_or_else(Vec::new, addresses::to_share)
    }

    /// The fingerprint of its key, which clients pin.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// Reaches the relay from this process, with no socket and no delay.
    pub fn connector(&self) -> MemoryConnector {
        self.connector.clone()
    }

    /// False only if the relay's thread has died. A game's panic does not cause that.
    pub fn is_running(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.stopping.store(true, Ordering::Release);
        self.waker.wake_by_ref();
        // The panic hook has already reported any panic.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl fmt::Debug for Relay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Relay")
            .field("local_address", &self.local_address)
            .field("fingerprint", &self.fingerprint)
            .finish_non_exhaustive()
    }
}

fn serve_until<G: Game>(stopping: &AtomicBool, mut service: Service<G>, parker: &Parker) {
    let origin = Instant::now();
    while !stopping.load(Ordering::Acquire) {
        match service.pass(&|| origin.elapsed()) {
            Some(deadline) => drop(parker.park_until(origin + deadline)),
            None => parker.park(),
        }
    }
    service.shut_down(origin.elapsed());
}

/// `None` if the relay is to touch no file.
fn data_dir(options: &RelayOptions) -> Result<Option<DataDir>, StartError> {
    match &options.data_dir {
        _ if !options.keeps_files => Ok(None),
        Some(folder) => Ok(Some(DataDir::new(folder))),
        None => DataDir::usual().map(Some).map_err(|_| StartError::NoDataDir),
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
    /// No data folder was given, and the platform names none.
    #[error("this user has no home folder to keep the relay's key in: name one with `--data-dir`")]
    NoDataDir,
    /// The game's systems or types do not fit together.
    #[error("the game cannot be set up: {0}")]
    Game(#[from] SetupError),
    /// No room could ever be created.
    #[error("`--max-players` is {max_players}, but the game needs at least {fewest} in a room")]
    TooFewPlayers {
        /// The limit that was asked for.
        max_players: u8,
        /// The fewest seats that the game allows.
        fewest: u8,
    },
    /// The system gave no thread.
    #[error("cannot start the relay's thread: {0}")]
    Thread(io::Error),
}
