//! The user's end of a QUIC or WebTransport link, and the state that it shares with the driver.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Waker;
use std::time::Instant;

use quinn::Connection;
use tokio::sync::Notify;

use super::carrier::Carrier;
use super::rate::RateCap;
use crate::close::Farewell;
use crate::inbox::{Arrival, Inbox};
use crate::limits::{check_datagram, queued_bytes};
use crate::lobby::Closable;
use crate::{
    CloseCode, Closed, Fingerprint, Limits, Link, LinkStats, PeerAddress, Received, SendError,
    Transport, lock,
};

/// What a datagram costs beyond its payload, in IP, UDP and QUIC headers.
const DATAGRAM_OVERHEAD_BYTES: usize = 64;

pub(super) struct Shared {
    pub(super) limits: Limits,
    pub(super) inbox: Inbox,
    pub(super) outbox: Mutex<Outbox>,
    /// Set when this end closes a link that was open.
    pub(super) farewell: OnceLock<Farewell>,
    wire: Mutex<Wire>,
    // Each of these has one waiter, in the driver.
    pub(super) more_to_write: Notify,
    pub(super) inbox_shrank: Notify,
    pub(super) closing: Notify,
}

#[derive(Default)]
pub(super) struct Outbox {
    pub(super) messages: VecDeque<Vec<u8>>,
    /// Also counts the message that is being written.
    pub(super) bytes: usize,
}

/// A finished link lets go of its connection, which would keep the socket open.
enum Wire {
    Live(Connection),
    Finished(PeerAddress, LinkStats),
}

impl Shared {
    pub(super) fn finish(&self) {
        *lock(&self.outbox) = Outbox::default();
        let last = Wire::Finished(self.peer_address(), self.wire_stats());
        *lock(&self.wire) = last;
        self.inbox.wake();
    }

    fn peer_address(&self) -> PeerAddress {
        match &*lock(&self.wire) {
            Wire::Live(connection) => connection.remote_address().into(),
            Wire::Finished(address, _) => *address,
        }
    }

    fn wire_stats(&self) -> LinkStats {
        let stats = match &*lock(&self.wire) {
            Wire::Live(connection) => connection.stats(),
            Wire::Finished(_, stats) => return *stats,
        };
        LinkStats {
            rtt: stats.path.rtt,
            sent_packets: stats.path.sent_packets,
            lost_packets: stats.path.lost_packets,
            received_packets: stats.udp_rx.datagrams,
            sent_bytes: stats.udp_tx.bytes,
            received_bytes: stats.udp_rx.bytes,
            ..LinkStats::default()
        }
    }
}

impl Closable for Shared {
    fn close(&self, farewell: Farewell) {
        if self.inbox.close(farewell.said()) {
            self.farewell.get_or_init(|| farewell);
            self.more_to_write.notify_one();
            self.inbox_shrank.notify_one();
            self.closing.notify_one();
        }
    }
}

pub(super) struct QuicLink {
    pub(super) shared: Arc<Shared>,
    fingerprint: Fingerprint,
    transport: Transport,
    datagram_prefix: &'static [u8],
    datagram_rate: RateCap,
    throttled_datagrams: u64,
}

impl QuicLink {
    /// The link does nothing until `driver::drive` runs on its `shared`.
    pub(super) fn new(carrier: &Carrier, fingerprint: Fingerprint, limits: Limits) -> Self {
        let shared = Arc::new(Shared {
            limits,
            inbox: Inbox::default(),
            outbox: Mutex::default(),
            farewell: OnceLock::new(),
            wire: Mutex::new(Wire::Live(carrier.connection.clone())),
            more_to_write: Notify::new(),
            inbox_shrank: Notify::new(),
            closing: Notify::new(),
        });
        let datagram_rate = RateCap::new(limits.datagram_bytes_per_second, Instant::now());
        let (transport, datagram_prefix) = (carrier.transport(), carrier.datagram_prefix());
        Self {
            shared,
            fingerprint,
            transport,
            datagram_prefix,
            datagram_rate,
            throttled_datagrams: 0,
        }
    }

    fn pop(&mut self) -> Result<Option<(Received, Arrival)>, Closed> {
        let received = self.shared.inbox.pop()?;
        if let Some((Received::Message(_), _)) = received {
            self.shared.inbox_shrank.notify_one();
        }
        Ok(received)
    }
}

impl Link for QuicLink {
    fn send_datagram(&mut self, datagram: &[u8]) -> Result<(), SendError> {
        check_datagram(datagram)?;
        self.shared.inbox.check_open()?;
        let now = Instant::now();
        if !self.datagram_rate.wait(now).is_zero() {
            self.throttled_datagrams += 1;
            return Ok(());
        }
        self.datagram_rate.spend(datagram.len() + DATAGRAM_OVERHEAD_BYTES, now);
        if let Wire::Live(connection) = &*lock(&self.shared.wire) {
            // A failure here is a lost datagram. If the connection is gone, the driver says why.
            let _ = connection.send_datagram([self.datagram_prefix, datagram].concat().into());
        }
        Ok(())
    }

    fn send_message(&mut self, message: Vec<u8>) -> Result<(), SendError> {
        let shared = &*self.shared;
        shared.limits.check_outgoing_message(&message)?;
        let backlog_bytes = lock(&shared.outbox).bytes;
        if !shared.limits.allows_backlog(backlog_bytes) {
            shared.close(Farewell::not_reading());
        }
        shared.inbox.check_open()?;
        let mut outbox = lock(&shared.outbox);
        outbox.bytes += queued_bytes(&message);
        outbox.messages.push_back(message);
        shared.more_to_write.notify_one();
        Ok(())
    }

    fn receive(&mut self) -> Result<Option<Received>, Closed> {
        Ok(self.pop()?.map(|(received, _)| received))
    }

    fn receive_timed(&mut self) -> Result<Option<(Received, Instant)>, Closed> {
        Ok(self.pop()?.map(|(received, arrival)| (received, arrival.0)))
    }

    fn close(&mut self, code: CloseCode, text: &str) {
        self.shared.close(Farewell::new(code, text));
        self.shared.inbox.discard_unread();
    }

    fn is_finished(&self) -> bool {
        matches!(*lock(&self.shared.wire), Wire::Finished(..))
    }

    fn set_waker(&mut self, waker: Waker) {
        self.shared.inbox.set_waker(waker);
    }

    fn set_wake_on_datagrams(&mut self, wake: bool) {
        self.shared.inbox.set_wake_on_datagrams(wake);
    }

    fn peer_address(&self) -> PeerAddress {
        self.shared.peer_address()
    }

    fn relay_fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    fn transport(&self) -> Transport {
        self.transport
    }

    fn stats(&self) -> LinkStats {
        let backlog_bytes = lock(&self.shared.outbox).bytes;
        let throttled_datagrams = self.throttled_datagrams;
        LinkStats { backlog_bytes, throttled_datagrams, ..self.shared.wire_stats() }
    }
}

impl Drop for QuicLink {
    fn drop(&mut self) {
        self.shared.close(Farewell::dropped());
    }
}

impl fmt::Debug for QuicLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QuicLink").field("peer", &self.peer_address()).finish_non_exhaustive()
    }
}
