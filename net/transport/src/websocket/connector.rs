//! Reaching a relay's TCP port.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::StreamExt;
use tokio::net::TcpStream;
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_rustls::TlsStream;
use tokio_tungstenite::client_async_with_config;
use tokio_tungstenite::tungstenite::{Error, Message};

use super::driver::{self, Socket};
use super::frame::{Frame, socket_config};
use super::link::{SocketWire, WebSocketLink};
use super::tcp::{self, Stream};
use super::{SOCKET_PATH, conditioned, tls};
use crate::connector::{CONNECT_TIMEOUT, MAX_CONNECT_TIMEOUT};
use crate::quic::io_thread::IoThread;
use crate::quic::tls::{KeyVerifier, PIN_ALPN, SERVER_NAME};
use crate::quic::trust::off_thread;
use crate::quic::{Conditions, Trust, resolve};
use crate::{Address, ConnectError, Connecting, Connector, Fingerprint, Limits, Link};

/// The head start that each of a host's addresses has over the next.
const STAGGER: Duration = Duration::from_millis(200);

/// Connects to one relay over a WebSocket, always with TLS. An attempt succeeds or fails within
/// 5 seconds.
///
/// TLS must end at the relay, since it is the relay's own key that is checked. So this passes no
/// proxy that decrypts.
#[derive(Clone, Debug)]
pub struct WebSocketConnector {
    /// What the key is pinned under.
    address: Address,
    target: Address,
    trust: Trust,
    limits: Limits,
    conditions: Conditions,
    attempts: Arc<AtomicU64>,
}

impl WebSocketConnector {
    /// A connector with [`Limits::client`] and no added delay.
    pub fn new(address: Address, trust: Trust) -> Self {
        let (target, limits, conditions) =
            (address.clone(), Limits::client(), Conditions::default());
        Self { address, target, trust, limits, conditions, attempts: Arc::default() }
    }

    /// Connects to this TCP port of the same host. The pin is still that of the address given, so
    /// that a relay has one pin on all transports.
    #[must_use]
    pub fn with_port(self, port: u16) -> Self {
        Self { target: self.address.with_port(port), ..self }
    }

    /// Uses these limits in place of [`Limits::client`].
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Worsens this client's links as such a network would worsen TCP. Nothing is lost or overtaken:
    /// a "lost" packet comes a round trip and 50 ms late, and all after it wait.
    #[must_use]
    pub fn with_conditions(self, conditions: Conditions) -> Self {
        Self { conditions, ..self }
    }

    /// Connects, reports the outcome, and drives the link to its end.
    async fn run(
        &self,
        attempt: u64,
        timeout: Duration,
        mut report: oneshot::Sender<Result<Box<dyn Link>, ConnectError>>,
        thread: &IoThread,
    ) {
        let outcome = tokio::select! {
            outcome = self.establish(attempt, timeout) => outcome,
            () = report.closed() => return,
        };
        let (socket, link) = match outcome {
            Ok(established) => established,
            Err(error) => return drop(report.send(Err(error))),
        };
        let shared = link.shared.clone();
        // If nobody wants the link any more, dropping it closes it.
        drop(report.send(Ok(Box::new(link))));
        driver::drive(shared, socket, thread.count_link()).await;
    }

    async fn establish(
        &self,
        attempt: u64,
        timeout: Duration,
    ) -> Result<(Socket, WebSocketLink), ConnectError> {
        let deadline = Instant::now() + timeout;
        let Self { address, target, trust, .. } = self;
        if target.port() == 0 {
            return Err(ConnectError::PortZero { address: target.clone() });
        }
        let required = trust.required(address).await?;
        let candidates = timeout_at(deadline, off_thread(target, resolve::destinations))
            .await
            .unwrap_or_else(|_| Err(io::Error::other("the name server did not answer")))
            .map_err(|cause| ConnectError::Unresolved { address: target.clone(), cause })?;
        let handshakes = async {
            let (stream, remote) = dial(candidates).await.map_err(|it| self.unreachable(it))?;
            let stream = match self.conditions.is_perfect() {
                true => Box::new(stream),
                false => conditioned::worsen(stream, &self.conditions, attempt),
            };
            let (stream, key) = self.encrypt(stream, required).await?;
            Ok::<_, ConnectError>((self.upgrade(stream, key).await?, remote, key))
        };
        let outcome = timeout_at(deadline, handshakes).await;
        let (socket, remote, key) = outcome.map_err(|_| self.unreachable("no answer"))??;
        if required.is_none() {
            trust.pin_first(address, key).await?;
        }
        Ok((socket, WebSocketLink::new(SocketWire::new(remote), key, self.limits)))
    }

    async fn encrypt(
        &self,
        stream: Stream,
        required: Option<Fingerprint>,
    ) -> Result<(Stream, Fingerprint), ConnectError> {
        // The key is judged afterwards, once it is known to be a relay's. Until then nothing is sent.
        let verifier = KeyVerifier::new(None, Arc::default());
        let name = SERVER_NAME.try_into().expect("it is a host name");
        let stream = match tls::connector(verifier.clone()).connect(name, stream).await {
            Ok(stream) if stream.get_ref().1.alpn_protocol() == Some(PIN_ALPN) => stream,
            Err(error) if error.kind() != ErrorKind::InvalidData => {
                return Err(ConnectError::Refused);
            }
            // Not final: the relay may only be restarting, beside a web server with that TCP port.
            _ => {
                let cause = "what answers on TCP is not a Retick relay, or is a proxy that \
                             decrypts, through which the relay's key cannot be checked";
                let target = self.target.to_string();
                return Err(ConnectError::Unreachable { target, cause: cause.to_owned() });
            }
        };
        let key = verifier.proven().expect("no handshake skips the verifier");
        if let Some(required) = required.filter(|&required| required != key) {
            return Err(self.trust.wrong_key(&self.address, required, key));
        }
        Ok((Box::new(TlsStream::from(stream)), key))
    }

    async fn upgrade(&self, stream: Stream, key: Fingerprint) -> Result<Socket, ConnectError> {
        let failed = |error| match error {
            Error::Io(_) => ConnectError::Refused,
            error => self.not_a_relay(error),
        };
        // The relay does not go by the name, and an address with a scope would not fit in a URL.
        let url = format!("wss://{SERVER_NAME}{SOCKET_PATH}");
        let upgraded = client_async_with_config(url, stream, Some(socket_config())).await;
        let (mut socket, _) = upgraded.map_err(failed)?;
        let first = socket.next().await.ok_or(ConnectError::Refused)?.map_err(failed)?;
        let Message::Binary(first) = first else { return Err(self.not_a_relay("no opening came")) };
        match Frame::parse(&first) {
            Ok(Frame::Opening(claimed)) if claimed == key => Ok(socket),
            Ok(Frame::Opening(_)) => {
                Err(self.not_a_relay("it names another key than the one that it proved"))
            }
            _ => Err(self.not_a_relay("no opening came")),
        }
    }

    fn unreachable(&self, what: impl Display) -> ConnectError {
        let cause = format!(
            "{what}. Likely causes: the relay runs without `--web`, `--web-port` is wrong, or a \
             firewall or router does not pass TCP port {}",
            self.target.port()
        );
        ConnectError::Unreachable { target: self.target.to_string(), cause }
    }

    fn not_a_relay(&self, cause: impl Display) -> ConnectError {
        let cause = cause.to_string().replace(char::is_control, " ");
        ConnectError::Handshake { address: self.target.clone(), cause }
    }
}

impl Connector for WebSocketConnector {
    fn connect(&self) -> Connecting {
        self.connect_within(CONNECT_TIMEOUT)
    }

    fn connect_within(&self, timeout: Duration) -> Connecting {
        let timeout = timeout.min(MAX_CONNECT_TIMEOUT);
        let thread = match IoThread::for_clients() {
            Ok(thread) => thread,
            Err(cause) => {
                let error = ConnectError::Io { address: self.target.clone(), cause };
                return Connecting::new(std::future::ready(Err(error)));
            }
        };
        let (connector, attempt) = (self.clone(), self.attempts.fetch_add(1, Ordering::Relaxed));
        let (report, outcome) = oneshot::channel();
        thread
            .runtime
            .clone()
            .spawn(async move { connector.run(attempt, timeout, report, &thread).await });
        Connecting::new(async move { outcome.await.expect("an attempt reports its outcome") })
    }
}

/// Tries the addresses a moment apart, and gives the first connection or else the first error.
async fn dial(candidates: Vec<SocketAddr>) -> io::Result<(TcpStream, SocketAddr)> {
    let (mut candidates, mut dials, mut failure) = (candidates.into_iter(), JoinSet::new(), None);
    loop {
        if let Some(remote) = candidates.next() {
            dials.spawn(async move {
                let stream = TcpStream::connect(remote).await?;
                stream.set_nodelay(true)?;
                tcp::keep_little_unsent(&stream);
                Ok((stream, remote))
            });
        }
        let ended = tokio::select! {
            ended = dials.join_next() => ended,
            () = sleep(STAGGER), if candidates.len() > 0 => continue,
        };
        match ended.transpose()? {
            Some(Ok(connected)) => return Ok(connected),
            Some(Err(error)) => drop(failure.get_or_insert(error)),
            None => return Err(failure.unwrap_or_else(|| ErrorKind::NotFound.into())),
        }
    }
}
