//! The user's end of a link whose bytes a background task moves, and the queues between the two.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Waker;
use std::time::Instant;

use tokio::sync::Notify;

use crate::accept::Closable;
use crate::close::Farewell;
use crate::inbox::Inbox;
use crate::limits::{check_datagram, queued_bytes};
use crate::quic::rate::RateCap;
use crate::{
    CloseCode, Closed, Fingerprint, Limits, Link, LinkStats, PeerAddress, Received, SendError,
    Transport, lock,
};

/// What differs between the back ends.
pub(crate) trait Wire: Send + Sync + 'static {
    /// Whether datagrams wait for the task that writes the messages.
    const QUEUES_DATAGRAMS: bool;

    fn send_datagram(&self, datagram: &[u8]);
    fn transport(&self) -> Transport;
    fn peer_address(&self) -> PeerAddress;
    fn stats(&self) -> LinkStats;
    fn finish(&self);
    fn is_finished(&self) -> bool;
}

pub(crate) struct Shared<W> {
    pub(crate) wire: W,
    pub(crate) limits: Limits,
    pub(crate) inbox: Inbox,
    outbox: Mutex<Outbox>,
    /// Set, with the time, when this end closes a link that was open.
    pub(crate) farewell: OnceLock<(Farewell, Instant)>,
    // Each of these has one waiter, in the driver.
    pub(crate) more_to_write: Notify,
    pub(crate) inbox_shrank: Notify,
    pub(crate) closing: Notify,
}

#[derive(Default)]
struct Outbox {
    messages: VecDeque<Vec<u8>>,
    /// Also counts the message that is being written.
    bytes: usize,
}

impl<W: Wire> Shared<W> {
    /// It counts towards the backlog until it is [`written`](Self::written).
    pub(crate) fn next_message(&self) -> Option<Vec<u8>> {
        lock(&self.outbox).messages.pop_front()
    }

    pub(crate) fn written(&self, message: &[u8]) {
        lock(&self.outbox).bytes -= queued_bytes(message);
    }

    pub(crate) fn finish(&self) {
        *lock(&self.outbox) = Outbox::default();
        self.wire.finish();
        self.inbox.wake();
    }

    fn backlog_bytes(&self) -> usize {
        lock(&self.outbox).bytes
    }
}

impl<W: Wire> Closable for Shared<W> {
    fn close(&self, farewell: Farewell) {
        if self.inbox.close(farewell.said()) {
            self.farewell.get_or_init(|| (farewell, Instant::now()));
            self.more_to_write.notify_one();
            self.inbox_shrank.notify_one();
            self.closing.notify_one();
        }
    }
}

pub(crate) struct QueuedLink<W: Wire> {
    pub(crate) shared: Arc<Shared<W>>,
    fingerprint: Fingerprint,
    datagram_rate: RateCap,
    throttled_datagrams: u64,
}

impl<W: Wire> QueuedLink<W> {
    /// The link does nothing until its back end's driver runs on its `shared`.
    pub(crate) fn new(wire: W, fingerprint: Fingerprint, limits: Limits) -> Self {
        let shared = Arc::new(Shared {
            wire,
            limits,
            inbox: Inbox::default(),
            outbox: Mutex::default(),
            farewell: OnceLock::new(),
            more_to_write: Notify::new(),
            inbox_shrank: Notify::new(),
            closing: Notify::new(),
        });
        let datagram_rate = RateCap::new(limits.datagram_bytes_per_second, Instant::now());
        Self { shared, fingerprint, datagram_rate, throttled_datagrams: 0 }
    }
}

impl<W: Wire> Link for QueuedLink<W> {
    fn send_datagram(&mut self, datagram: &[u8]) -> Result<(), SendError> {
        check_datagram(datagram)?;
        self.shared.inbox.check_open()?;
        let now = Instant::now();
        if !self.datagram_rate.wait(now).is_zero() {
            self.throttled_datagrams += 1;
            return Ok(());
        }
        // What a queue charges for each is also about what its headers take.
        self.datagram_rate.spend(queued_bytes(datagram), now);
        self.shared.wire.send_datagram(datagram);
        if W::QUEUES_DATAGRAMS {
            self.shared.more_to_write.notify_one();
        }
        Ok(())
    }

    fn send_message(&mut self, message: Vec<u8>) -> Result<(), SendError> {
        let shared = &*self.shared;
        shared.limits.check_outgoing_message(&message)?;
        if !shared.limits.allows_backlog(shared.backlog_bytes()) {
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
        Ok(self.receive_timed()?.map(|(received, _)| received))
    }

    fn receive_timed(&mut self) -> Result<Option<(Received, Instant)>, Closed> {
        let received = self.shared.inbox.receive_timed()?;
        if let Some((Received::Message(_), _)) = received {
            self.shared.inbox_shrank.notify_one();
        }
        Ok(received)
    }

    fn close(&mut self, code: CloseCode, text: &str) {
        self.shared.close(Farewell::new(code, text));
        self.shared.inbox.discard_unread();
    }

    fn is_finished(&self) -> bool {
        self.shared.wire.is_finished()
    }

    fn set_waker(&mut self, waker: Waker) {
        self.shared.inbox.set_waker(waker);
    }

    fn set_wake_on_datagrams(&mut self, wake: bool) {
        self.shared.inbox.set_wake_on_datagrams(wake);
    }

    fn peer_address(&self) -> PeerAddress {
        self.shared.wire.peer_address()
    }

    fn relay_fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    fn transport(&self) -> Transport {
        self.shared.wire.transport()
    }

    fn stats(&self) -> LinkStats {
        let (backlog_bytes, throttled_datagrams) =
            (self.shared.backlog_bytes(), self.throttled_datagrams);
        LinkStats { backlog_bytes, throttled_datagrams, ..self.shared.wire.stats() }
    }
}

impl<W: Wire> Drop for QueuedLink<W> {
    fn drop(&mut self) {
        self.shared.close(Farewell::dropped());
    }
}

impl<W: Wire> fmt::Debug for QueuedLink<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Link")
            .field("transport", &self.transport())
            .field("peer", &self.peer_address())
            .finish_non_exhaustive()
    }
}
