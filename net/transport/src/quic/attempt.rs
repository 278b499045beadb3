//! One attempt to connect: the name, the race between its addresses, and the handshakes.

use std::future::pending;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use quinn::{Endpoint, TokioRuntime};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};

use super::carrier::Carrier;
use super::conditioned_socket::ConditionedSocket;
use super::io_thread::IoThread;
use super::link::{QuicLink, QuicWire};
use super::tls::{self, KeyVerifier};
use super::trust::off_thread;
use super::{QuicConnector, driver, plain_socket, resolve, socket, tuning};
use crate::{ConnectError, Fingerprint, Link};

/// The head start that each of a host's addresses has over the next.
const STAGGER: Duration = Duration::from_millis(200);
/// How often a silent address gets a new handshake, which sends its first packet twice in this time.
const KNOCK_INTERVAL: Duration = Duration::from_millis(500);
/// How long the socket stays open after its link, to repeat a close that was lost.
const MAX_DRAIN: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(super) struct Attempt {
    pub(super) connector: QuicConnector,
    pub(super) number: u64,
    pub(super) timeout: Duration,
}

struct Established {
    endpoint: Endpoint,
    carrier: Carrier,
    fingerprint: Fingerprint,
}

impl Attempt {
    /// Connects, reports the outcome, and drives the link to its end.
    pub(super) async fn run(
        self,
        mut report: oneshot::Sender<Result<Box<dyn Link>, ConnectError>>,
        thread: &IoThread,
    ) {
        let outcome = tokio::select! {
            outcome = self.establish() => outcome,
            () = report.closed() => return,
        };
        let Established { endpoint, carrier, fingerprint } = match outcome {
            Ok(established) => established,
            Err(error) => return drop(report.send(Err(error))),
        };
        let link = QuicLink::new(QuicWire::new(&carrier), fingerprint, self.connector.limits);
        let shared = link.shared.clone();
        // If nobody wants the link any more, dropping it closes it.
        drop(report.send(Ok(Box::new(link))));
        driver::drive(shared, carrier, thread.count_link()).await;
        let _ = timeout(MAX_DRAIN, endpoint.wait_idle()).await;
    }

    async fn establish(&self) -> Result<Established, ConnectError> {
        let deadline = Instant::now() + self.timeout;
        let QuicConnector { address, trust, .. } = &self.connector;
        if address.port() == 0 {
            return Err(ConnectError::PortZero { address: address.clone() });
        }
        let required = trust.required(address).await?;
        let candidates = timeout_at(deadline, off_thread(address, resolve::destinations))
            .await
            .unwrap_or_else(|_| Err(io::Error::other("the name server did not answer")))
            .map_err(|cause| ConnectError::Unresolved { address: address.clone(), cause })?;

        let established = self.race(candidates, required, deadline).await?;
        if required.is_none() {
            trust.pin_first(address, established.fingerprint).await?;
        }
        Ok(established)
    }

    async fn race(
        &self,
        candidates: Vec<SocketAddr>,
        required: Option<Fingerprint>,
        deadline: Instant,
    ) -> Result<Established, ConnectError> {
        let mut candidates = candidates.into_iter();
        let mut handshakes = JoinSet::new();
        let no_answer = || ConnectError::NoAnswer { address: self.connector.address.clone() };
        // What a relay said tells the user more than silence, and silence more than a missing family.
        let mut failure = None;
        loop {
            if let Some(remote) = candidates.next() {
                handshakes.spawn(self.clone().knock(remote, required));
            }
            let ended = tokio::select! {
                ended = handshakes.join_next() => ended,
                () = sleep(STAGGER), if candidates.len() > 0 => continue,
                () = sleep_until(deadline) => {
                    let said = failure.filter(|error| !matches!(error, ConnectError::Io { .. }));
                    return Err(said.unwrap_or_else(no_answer));
                }
            };
            let Some(ended) = ended else { return Err(failure.unwrap_or_else(no_answer)) };
            match ended.expect("a handshake does not panic") {
                Err(error @ (ConnectError::Io { .. } | ConnectError::NoAnswer { .. })) => {
                    failure.get_or_insert(error);
                }
                Err(
                    error @ (ConnectError::Refused
                    | ConnectError::Handshake { .. }
                    | ConnectError::Unavailable { .. }),
                ) => {
                    failure = Some(error);
                }
                connected_or_wrong_key => return connected_or_wrong_key,
            }
        }
    }

    /// QUIC doubles its wait after each unanswered packet, and would miss a restarted relay by
    /// seconds. So beside one patient handshake, for slow paths, runs a series of short ones.
    async fn knock(
        self,
        remote: SocketAddr,
        required: Option<Fingerprint>,
    ) -> Result<Established, ConnectError> {
        let answered = Arc::new(AtomicBool::new(false));
        let is_answered = || answered.load(Ordering::SeqCst);
        let patient = async {
            let verifier = KeyVerifier::new(required, answered.clone());
            let outcome = self.handshake(remote, required, &verifier).await;
            if is_answered() && verifier.proven().is_none() { pending().await } else { outcome }
        };
        let short = async {
            sleep(KNOCK_INTERVAL).await;
            while !is_answered() {
                let next = Instant::now() + KNOCK_INTERVAL;
                let verifier = KeyVerifier::new(required, answered.clone());
                let mut handshake = pin!(self.handshake(remote, required, &verifier));
                match (timeout_at(next, &mut handshake).await, verifier.proven()) {
                    (Ok(outcome), Some(_)) => return outcome,
                    (Err(_), Some(_)) => return handshake.await,
                    (_, None) => sleep_until(next).await,
                }
            }
            pending().await
        };
        tokio::select! {
            outcome = patient => outcome,
            outcome = short => outcome,
        }
    }

    async fn handshake(
        &self,
        remote: SocketAddr,
        required: Option<Fingerprint>,
        verifier: &Arc<KeyVerifier>,
    ) -> Result<Established, ConnectError> {
        let connector = &self.connector;
        let endpoint = self.open_endpoint(remote).map_err(|cause| connector.io_error(cause))?;
        let config = connector.config(verifier.clone());
        let connecting = (endpoint.connect_with(config, remote, tls::SERVER_NAME))
            .map_err(|cause| connector.io_error(io::Error::other(cause)))?;
        let outcome = connecting.await;

        if let Some((required, presented)) = required.zip(verifier.proven())
            && required != presented
        {
            return Err(connector.trust.wrong_key(&connector.address, required, presented));
        }
        let connection = outcome.map_err(|error| connector.handshake_error(&error))?;
        let fingerprint = verifier.proven().expect("no handshake skips the verifier");
        #[cfg(feature = "webtransport")]
        if connector.in_session {
            let session = super::web::open(&connection, fingerprint).await;
            let session =
                Some(session.map_err(|cause| connector.session_error(&connection, cause))?);
            return Ok(Established {
                endpoint,
                carrier: Carrier { connection, session },
                fingerprint,
            });
        }
        Ok(Established { endpoint, carrier: Carrier::quic(connection), fingerprint })
    }

    fn open_endpoint(&self, remote: SocketAddr) -> io::Result<Endpoint> {
        let runtime = Arc::new(TokioRuntime);
        let mut socket = plain_socket::wrap(socket::bind_toward(remote)?)?;
        let conditions = &self.connector.conditions;
        if !conditions.is_perfect() {
            socket = Arc::new(ConditionedSocket::new(socket, conditions.delay_lines(self.number)));
        }
        Endpoint::new_with_abstract_socket(tuning::client_endpoint(), None, socket, runtime)
    }
}
