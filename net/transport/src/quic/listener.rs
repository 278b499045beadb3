//! The relay's UDP port.

use std::net::SocketAddr;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;
use std::{fmt, io};

use quinn::{Connection, Endpoint, Incoming, TokioRuntime};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::io_thread::IoThread;
use super::link::QuicLink;
use super::{RelayKey, driver, resolve, socket, tuning};
use crate::close::Farewell;
use crate::lobby::Lobby;
use crate::{Address, CloseCode, Fingerprint, Limits, Link, Listener};

/// With this many handshakes under way, a client must first prove that it receives at its address.
/// That costs it a round trip, and keeps forged addresses from using the relay's memory and CPU.
const RETRY_THRESHOLD_HANDSHAKES: usize = 32;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// How long the port stays open after its last link, to repeat closes that were lost.
const MAX_DRAIN: Duration = Duration::from_millis(250);

/// Listens for QUIC clients on one UDP port.
pub struct QuicListener {
    lobby: Arc<Lobby>,
    local_address: SocketAddr,
    stop_on_drop: Option<oneshot::Sender<()>>,
}

impl QuicListener {
    /// Starts listening. Port 0 picks a free port.
    ///
    /// [`Address::all_interfaces`] takes IPv6 and IPv4, and `0.0.0.0` only IPv4. For a host name,
    /// which this blocks to look up, it binds the first of its addresses that this machine has.
    pub fn bind(address: &Address, key: &RelayKey, limits: Limits) -> Result<Self, BindError> {
        Self::start(address, key, limits).map_err(|cause| {
            let address = address.clone();
            match cause.kind() {
                io::ErrorKind::AddrInUse => BindError::PortInUse { address },
                io::ErrorKind::AddrNotAvailable => BindError::NotThisMachine { address },
                _ => BindError::Io { address, cause },
            }
        })
    }

    /// The address that it bound, with the real port.
    pub fn local_address(&self) -> SocketAddr {
        self.local_address
    }

    fn start(address: &Address, key: &RelayKey, limits: Limits) -> io::Result<Self> {
        let socket = socket::bind_listening(&resolve::resolve(address)?)?;
        let local_address = socket.local_addr()?;
        let lobby = Arc::new(Lobby::default());
        let thread = IoThread::start("retick-listen", {
            let lobby = lobby.clone();
            move || lobby.finish()
        })?;
        let runtime = thread.runtime.clone();
        let _entered = runtime.enter();
        let config = Some(tuning::server(key, &limits));
        let port = Port {
            endpoint: Endpoint::new(
                tuning::relay_endpoint(),
                config,
                socket,
                Arc::new(TokioRuntime),
            )?,
            lobby: lobby.clone(),
            fingerprint: key.fingerprint(),
            limits,
            handshakes: JoinSet::new(),
            links: JoinSet::new(),
        };
        let (stop, stopped) = oneshot::channel();
        runtime.spawn(async move {
            port.serve(stopped).await;
            drop(thread);
        });
        Ok(Self { lobby, local_address, stop_on_drop: Some(stop) })
    }
}

impl Listener for QuicListener {
    fn accept(&mut self) -> Option<Box<dyn Link>> {
        self.lobby.accept()
    }

    fn set_waker(&mut self, waker: Waker) {
        self.lobby.set_waker(waker);
    }

    fn close(&mut self, code: CloseCode, text: &str) {
        self.lobby.stop(Some(Farewell::new(code, text)));
        self.stop_on_drop = None;
    }

    fn is_finished(&self) -> bool {
        self.lobby.is_finished()
    }
}

impl Drop for QuicListener {
    fn drop(&mut self) {
        self.lobby.stop(None);
    }
}

impl fmt::Debug for QuicListener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QuicListener").field("address", &self.local_address).finish_non_exhaustive()
    }
}

/// The listener's background half.
struct Port {
    endpoint: Endpoint,
    lobby: Arc<Lobby>,
    fingerprint: Fingerprint,
    limits: Limits,
    handshakes: JoinSet<Option<Connection>>,
    links: JoinSet<()>,
}

impl Port {
    /// Runs until the listener has stopped and its last link has finished.
    async fn serve(mut self, mut stopped: oneshot::Receiver<()>) {
        let mut listening = true;
        while listening || !self.links.is_empty() {
            tokio::select! {
                _ = &mut stopped, if listening => listening = false,
                Some(incoming) = self.endpoint.accept() => self.screen(incoming),
                Some(handshake) = self.handshakes.join_next() => {
                    if let Ok(Some(connection)) = handshake {
                        self.admit(connection);
                    }
                }
                Some(_) = self.links.join_next() => {}
            }
        }
        self.handshakes.shutdown().await;
        let _ = timeout(MAX_DRAIN, self.endpoint.wait_idle()).await;
    }

    fn screen(&mut self, incoming: Incoming) {
        let under_way = self.handshakes.len();
        if under_way >= self.lobby.vacancies() {
            incoming.refuse();
        } else if under_way >= RETRY_THRESHOLD_HANDSHAKES && !incoming.remote_address_validated() {
            // This fails only for an address that is already validated.
            let _ = incoming.retry();
        } else {
            self.handshakes.spawn(async move {
                let peer = incoming.remote_address();
                let outcome = timeout(HANDSHAKE_TIMEOUT, incoming.into_future()).await.ok()?;
                outcome.inspect_err(|error| tracing::debug!(%peer, ?error, "handshake failed")).ok()
            });
        }
    }

    fn admit(&mut self, connection: Connection) {
        let link = QuicLink::new(connection.clone(), self.fingerprint, self.limits);
        self.links.spawn(driver::drive(link.shared.clone(), connection));
        let closable = Arc::downgrade(&link.shared);
        self.lobby.offer(Box::new(link), closable);
    }
}

/// Why a listener could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BindError {
    /// Another socket has the port.
    #[error(
        "cannot listen on {address}: UDP port {} is already in use, perhaps by another relay. Stop \
         that program, or choose another port with `--bind`",
        address.port()
    )]
    PortInUse {
        /// The address as given.
        address: Address,
    },
    /// No interface has the address.
    #[error(
        "cannot listen on {address}: it is not an address of this machine. Behind a router, listen \
         on all interfaces and forward the port"
    )]
    NotThisMachine {
        /// The address as given.
        address: Address,
    },
    /// Anything else, such as a name that does not resolve or a port that needs privileges.
    #[error("cannot listen on {address}: {cause}")]
    Io {
        /// The address as given.
        address: Address,
        /// What the system said.
        cause: io::Error,
    },
}
