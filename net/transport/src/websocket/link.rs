//! The user's end of a WebSocket link, and the state that it shares with the driver.

use std::collections::VecDeque;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Waker;
use std::time::Instant;

use tokio::sync::Notify;

use crate::close::Farewell;
use crate::inbox::{Arrival, Inbox};
use crate::limits::{check_datagram, queued_bytes};
use crate::lobby::Closable;
use crate::quic::rate::RateCap;
use crate::{
    CloseCode, Closed, Fingerprint, Limits, Link, LinkStats, PeerAddress, Received, SendError,
    Transport, lock,
};

/// Small, so that after a stall the peer gets fresh datagrams and not hundreds of stale ones.
const MAX_UNSENT_DATAGRAM_BYTES: usize = 4 * 1024;

pub(super) struct Shared {
    pub(super) limits: Limits,
    pub(super) inbox: Inbox,
    pub(super) outbox: Mutex<Outbox>,
    pub(super) stats: Mutex<LinkStats>,
    /// Set when this end closes a link that was open.
    pub(super) farewell: OnceLock<(Farewell, Instant)>,
    is_finished: AtomicBool,
    // Each of these has one waiter, in the driver.
    pub(super) more_to_write: Notify,
    pub(super) inbox_shrank: Notify,
    pub(super) closing: Notify,
}

#[derive(Default)]
pub(super) struct Outbox {
    pub(super) messages: VecDeque<Vec<u8>>,
    /// Also counts the message that is being written.
    pub(super) message_bytes: usize,
    datagrams: VecDeque<Vec<u8>>,
    datagram_bytes: usize,
}

impl Outbox {
    /// Returns how many older ones it pushed out.
    fn push_datagram(&mut self, datagram: &[u8]) -> u64 {
        self.datagram_bytes += queued_bytes(datagram);
        self.datagrams.push_back(datagram.to_vec());
        let mut dropped = 0;
        while self.datagram_bytes > MAX_UNSENT_DATAGRAM_BYTES
            && let Some(oldest) = self.datagrams.pop_front()
        {
            self.datagram_bytes -= queued_bytes(&oldest);
            dropped += 1;
        }
        dropped
    }

    pub(super) fn take_datagrams(&mut self) -> VecDeque<Vec<u8>> {
        self.datagram_bytes = 0;
        std::mem::take(&mut self.datagrams)
    }
}

impl Shared {
    pub(super) fn finish(&self) {
        *lock(&self.outbox) = Outbox::default();
        self.is_finished.store(true, Ordering::SeqCst);
        self.inbox.wake();
    }
}

impl Closable for Shared {
    fn close(&self, farewell: Farewell) {
        if self.inbox.close(farewell.said()) {
            self.farewell.get_or_init(|| (farewell, Instant::now()));
            self.more_to_write.notify_one();
            self.inbox_shrank.notify_one();
            self.closing.notify_one();
        }
    }
}

pub(super) struct WebSocketLink {
    pub(super) shared: Arc<Shared>,
    peer: PeerAddress,
    fingerprint: Fingerprint,
    datagram_rate: RateCap,
}

impl WebSocketLink {
    /// The link does nothing until `driver::drive` runs on its `shared`.
    pub(super) fn new(peer: PeerAddress, fingerprint: Fingerprint, limits: Limits) -> Self {
        let shared = Arc::new(Shared {
            limits,
            inbox: Inbox::default(),
            outbox: Mutex::default(),
            stats: Mutex::default(),
            farewell: OnceLock::new(),
            is_finished: AtomicBool::new(false),
            more_to_write: Notify::new(),
            inbox_shrank: Notify::new(),
            closing: Notify::new(),
        });
        let datagram_rate = RateCap::new(limits.datagram_bytes_per_second, Instant::now());
        Self { shared, peer, fingerprint, datagram_rate }
    }

    fn pop(&mut self) -> Result<Option<(Received, Arrival)>, Closed> {
        let received = self.shared.inbox.pop()?;
        if let Some((Received::Message(_), _)) = received {
            self.shared.inbox_shrank.notify_one();
        }
        Ok(received)
    }
}

impl Link for WebSocketLink {
    fn send_datagram(&mut self, datagram: &[u8]) -> Result<(), SendError> {
        let shared = &*self.shared;
        check_datagram(datagram)?;
        shared.inbox.check_open()?;
        let now = Instant::now();
        if !self.datagram_rate.wait(now).is_zero() {
            lock(&shared.stats).throttled_datagrams += 1;
            return Ok(());
        }
        // What a queue charges for each is also about what its headers take.
        self.datagram_rate.spend(queued_bytes(datagram), now);
        let dropped = lock(&shared.outbox).push_datagram(datagram);
        if dropped > 0 {
            let mut stats = lock(&shared.stats);
            stats.sent_packets += dropped;
            stats.lost_packets += dropped;
        }
        shared.more_to_write.notify_one();
        Ok(())
    }

    fn send_message(&mut self, message: Vec<u8>) -> Result<(), SendError> {
        let shared = &*self.shared;
        shared.limits.check_outgoing_message(&message)?;
        let backlog_bytes = lock(&shared.outbox).message_bytes;
        if !shared.limits.allows_backlog(backlog_bytes) {
            shared.close(Farewell::not_reading());
        }
        shared.inbox.check_open()?;
        let mut outbox = lock(&shared.outbox);
        outbox.message_bytes += queued_bytes(&message);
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
        self.shared.is_finished.load(Ordering::SeqCst)
    }

    fn set_waker(&mut self, waker: Waker) {
        self.shared.inbox.set_waker(waker);
    }

    fn set_wake_on_datagrams(&mut self, wake: bool) {
        self.shared.inbox.set_wake_on_datagrams(wake);
    }

    fn transport(&self) -> Transport {
        Transport::WebSocket
    }

    fn peer_address(&self) -> PeerAddress {
        self.peer
    }

    fn relay_fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    fn stats(&self) -> LinkStats {
        let backlog_bytes = lock(&self.shared.outbox).message_bytes;
        LinkStats { backlog_bytes, ..*lock(&self.shared.stats) }
    }
}

impl Drop for WebSocketLink {
    fn drop(&mut self) {
        self.shared.close(Farewell::dropped());
    }
}

impl fmt::Debug for WebSocketLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WebSocketLink").field("peer", &self.peer).finish_non_exhaustive()
    }
}
