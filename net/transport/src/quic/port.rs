//! The listener's background half, which turns first packets into links.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quinn::{Endpoint, Incoming};
use tokio::sync::oneshot;
use tokio::task::{AbortHandle, JoinSet, consume_budget, yield_now};
use tokio::time::timeout;

use super::carrier::Carrier;
use super::io_thread::IoThread;
use super::link::{QuicLink, QuicWire};
use super::screen::{Screen, Ticket, Verdict};
use super::{PortCounters, driver};
use crate::accept::AcceptQueue;
use crate::{Fingerprint, Limits};

/// A little longer than a client keeps trying.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);
/// How long the port stays open after its last link, to repeat closes that were lost.
const MAX_DRAIN: Duration = Duration::from_millis(250);

/// What a port speaks beside plain QUIC.
#[derive(Clone, Default)]
pub(super) struct Protocols {
    #[cfg(feature = "webtransport")]
    pub(super) web: Option<Arc<super::web::Gate>>,
}

impl Protocols {
    /// A session's request is part of its handshake, and so under the same limits.
    async fn handshake(&self, incoming: Incoming) -> Result<Carrier, Box<dyn Error + Send + Sync>> {
        #[cfg(feature = "webtransport")]
        if let Some(gate) = &self.web {
            return gate.admit(incoming).await;
        }
        Ok(Carrier::quic(incoming.await?))
    }
}

pub(super) struct Port {
    pub(super) endpoint: Endpoint,
    pub(super) protocols: Protocols,
    pub(super) queue: Arc<AcceptQueue>,
    pub(super) fingerprint: Fingerprint,
    pub(super) limits: Limits,
    pub(super) screen: Screen,
    pub(super) counters: PortCounters,
    pub(super) handshakes: JoinSet<(Ticket, Option<Carrier>)>,
    pub(super) aborts: HashMap<Ticket, AbortHandle>,
    pub(super) links: JoinSet<()>,
    pub(super) thread: IoThread,
}

impl Port {
    /// Runs until the listener has stopped and its last link has finished.
    pub(super) async fn serve(mut self, mut stopped: oneshot::Receiver<()>) {
        let mut listening = true;
        while listening || !self.links.is_empty() {
            tokio::select! {
                // What frees a place comes before what takes one.
                biased;
                _ = &mut stopped, if listening => listening = false,
                Some(_) = self.links.join_next() => {}
                Some(ended) = self.handshakes.join_next() => self.conclude(ended.ok()),
                Some(incoming) = self.endpoint.accept() => self.answer(incoming).await,
            }
            self.counters.update(|stats| stats.handshakes_under_way = self.screen.under_way());
        }
        self.handshakes.shutdown().await;
        let _ = timeout(MAX_DRAIN, self.endpoint.wait_idle()).await;
    }

    async fn answer(&mut self, incoming: Incoming) {
        let peer = incoming.remote_address();
        let verdict = if self.screen.under_way() >= self.queue.vacancies() {
            Verdict::Refuse
        } else {
            self.screen.judge(Instant::now(), peer.ip(), incoming.remote_address_validated())
        };
        match verdict {
            Verdict::Begin { ticket, displaced } => {
                if let Some(displaced) = displaced.and_then(|ticket| self.aborts.remove(&ticket)) {
                    displaced.abort();
                }
                let protocols = self.protocols.clone();
                let abort = self.handshakes.spawn(async move {
                    let outcome = timeout(HANDSHAKE_TIMEOUT, protocols.handshake(incoming)).await;
                    if let Ok(Err(error)) = &outcome {
                        tracing::debug!(%peer, ?error, "handshake failed");
                    }
                    (ticket, outcome.ok().and_then(Result::ok))
                });
                self.aborts.insert(ticket, abort);
                // Signing costs as much as dozens of packets, so live links get a turn after each.
                yield_now().await;
            }
            Verdict::Retry => {
                self.counters.update(|stats| stats.retried_handshakes += 1);
                // This fails only for an address that is already validated.
                let _ = incoming.retry();
            }
            Verdict::Refuse => {
                self.counters.update(|stats| stats.refused_handshakes += 1);
                incoming.refuse();
            }
        }
        consume_budget().await;
    }

    /// A displaced handshake ends with `None`.
    fn conclude(&mut self, ended: Option<(Ticket, Option<Carrier>)>) {
        let carrier = ended.and_then(|(ticket, carrier)| {
            self.screen.end(ticket);
            self.aborts.remove(&ticket);
            carrier
        });
        match carrier {
            Some(carrier) => self.admit(carrier),
            None => self.counters.update(|stats| stats.failed_handshakes += 1),
        }
    }

    fn admit(&mut self, carrier: Carrier) {
        let link = QuicLink::new(QuicWire::new(&carrier), self.fingerprint, self.limits);
        self.links.spawn(driver::drive(link.shared.clone(), carrier, self.thread.count_link()));
        let closable = Arc::downgrade(&link.shared);
        self.queue.offer(Box::new(link), closable);
    }
}
