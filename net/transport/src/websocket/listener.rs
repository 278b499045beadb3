//! The relay's TCP port.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio::task::{JoinSet, yield_now};
use tokio::time::sleep;

use super::door::Door;
use super::driver::{self, Socket};
use super::link::{SocketWire, WebSocketLink};
use super::places::Places;
use super::{WebSettings, listen_tcp};
use crate::accept::{AcceptQueue, QueueListener, forward_listener};
use crate::quic::io_thread::IoThread;
use crate::quic::{BindError, PortCounters};
use crate::{Address, Fingerprint, Limits};

/// Keeps a process that is out of file descriptors from spinning.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

/// Listens for WebSocket clients and other HTTP requests on one TCP port, with or without TLS.
pub struct WebSocketListener {
    links: QueueListener,
    local_address: SocketAddr,
    counters: PortCounters,
}

impl WebSocketListener {
    /// Starts listening. Port 0 picks a free port, and [`Address::all_interfaces`] takes IPv6 and
    /// IPv4. The relay's key is that of the settings' certificates.
    pub fn bind(
        address: &Address,
        limits: Limits,
        settings: WebSettings,
    ) -> Result<Self, BindError> {
        Self::start(address, limits, settings).map_err(|cause| {
            let address = address.clone();
            match cause.kind() {
                io::ErrorKind::AddrInUse => BindError::TcpPortInUse { address },
                io::ErrorKind::AddrNotAvailable => BindError::NotThisMachine { address },
                _ => BindError::Io { address, cause },
            }
        })
    }

    /// The address that it bound, with the real port.
    pub fn local_address(&self) -> SocketAddr {
        self.local_address
    }

    /// A way to read its figures, which stays valid wherever the listener is moved.
    pub fn counters(&self) -> PortCounters {
        self.counters.clone()
    }

    fn start(address: &Address, limits: Limits, settings: WebSettings) -> io::Result<Self> {
        let socket = listen_tcp(address)?;
        let local_address = socket.local_addr()?;
        let (queue, counters) = (Arc::new(AcceptQueue::default()), PortCounters::default());
        let thread = IoThread::start("retick-web", settings.port.threads(), {
            let queue = queue.clone();
            move || queue.finish()
        })?;
        let runtime = thread.runtime.clone();
        let _entered = runtime.enter();
        let port = Port {
            socket: TcpListener::from_std(socket)?,
            queue: queue.clone(),
            fingerprint: settings.certificates.key().fingerprint(),
            limits,
            handshakes: Places::new(settings.handshakes()),
            door: Arc::new(Door::new(settings, counters.clone())),
            counters: counters.clone(),
            visits: JoinSet::new(),
            links: JoinSet::new(),
            thread,
        };
        let (stop, stopped) = oneshot::channel();
        runtime.spawn(port.serve(stopped));
        Ok(Self { links: QueueListener::new(queue, stop), local_address, counters })
    }
}

forward_listener!(WebSocketListener);

impl fmt::Debug for WebSocketListener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let address = &self.local_address;
        f.debug_struct("WebSocketListener").field("address", address).finish_non_exhaustive()
    }
}

/// The listener's background half.
struct Port {
    socket: TcpListener,
    queue: Arc<AcceptQueue>,
    fingerprint: Fingerprint,
    limits: Limits,
    handshakes: Places,
    door: Arc<Door>,
    counters: PortCounters,
    visits: JoinSet<Option<(Box<Socket>, SocketAddr)>>,
    links: JoinSet<()>,
    thread: IoThread,
}

impl Port {
    /// Runs until the listener has stopped and its last link has finished. Downloads end with it.
    async fn serve(mut self, mut stopped: oneshot::Receiver<()>) {
        let (mut listening, mut has_warned) = (true, false);
        while listening || !self.links.is_empty() {
            tokio::select! {
                biased;
                _ = &mut stopped, if listening => listening = false,
                Some(_) = self.links.join_next() => {}
                Some(ended) = self.visits.join_next() => {
                    if let Ok(Some((socket, client))) = ended {
                        self.admit(*socket, client);
                    }
                }
                accepted = self.socket.accept() => match accepted {
                    Ok((stream, from)) => self.answer(stream, from).await,
                    Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                    Err(error) => {
                        if !std::mem::replace(&mut has_warned, true) {
                            tracing::warn!("cannot accept a TCP connection: {error}");
                        }
                        sleep(ACCEPT_RETRY_DELAY).await;
                    }
                },
            }
        }
    }

    /// A refusal is a hang-up, since anything more would cost a TLS handshake.
    async fn answer(&mut self, stream: TcpStream, from: SocketAddr) {
        match (self.queue.vacancies() > 0).then(|| self.handshakes.take(from.ip())).flatten() {
            Some(place) => drop(self.visits.spawn(self.door.clone().receive(stream, from, place))),
            None => self.counters.update(|stats| stats.refused_handshakes += 1),
        }
        // Signing costs as much as dozens of packets, so live links get a turn after each.
        yield_now().await;
    }

    fn admit(&mut self, socket: Socket, client: SocketAddr) {
        let link = WebSocketLink::new(SocketWire::new(client), self.fingerprint, self.limits);
        self.links.spawn(driver::drive(link.shared.clone(), socket, self.thread.count_link()));
        let closable = Arc::downgrade(&link.shared);
        self.queue.offer(Box::new(link), closable);
    }
}
