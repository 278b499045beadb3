//! The link interface.

use std::fmt;
use std::task::Waker;

use crate::{CloseCode, Closed, Fingerprint, LinkStats, PeerAddress, Transport};

/// One end of a connection between a client and a relay.
///
/// *Datagrams* may be lost or reordered, and never wait for one another. *Messages* arrive whole,
/// once and in order, or the link closes. There is no order between the two kinds.
///
/// Dropping a link closes it with [`CloseCode::DROPPED`]; a close already begun carries on.
pub trait Link: fmt::Debug + Send {
    /// Sends up to [`MAX_DATAGRAM_BYTES`](crate::MAX_DATAGRAM_BYTES), unreliably.
    ///
    /// A stale datagram is worse than a lost one, so only about 4 KiB wait to leave.
    fn send_datagram(&mut self, datagram: &[u8]) -> Result<(), SendError>;

    /// Queues a message. If the backlog is past its [limit](crate::Limits::with_backlog_bytes),
    /// closes the link with [`CloseCode::NOT_READING`] instead.
    fn send_message(&mut self, message: Vec<u8>) -> Result<(), SendError>;

    /// The next thing that has arrived, or `None` for now.
    ///
    /// # Errors
    ///
    /// Once the link has ended and all that arrived before then has been read, every call says why.
    fn receive(&mut self) -> Result<Option<Received>, Closed>;

    /// As [`receive`](Self::receive), with the moment at which the thing reached this process.
    ///
    /// Messages are read before datagrams, so the times rise only within each kind.
    #[cfg(not(target_family = "wasm"))]
    fn receive_timed(&mut self) -> Result<Option<(Received, std::time::Instant)>, Closed> {
        Ok(self.receive()?.map(|received| (received, std::time::Instant::now())))
    }

    /// Ends the link and discards what is unread. Only the first close counts.
    ///
    /// The peer receives the messages already sent, then `code` and `text`. Messages that need more
    /// than 2 seconds are given up. This goes on in the background, even if the link is dropped.
    fn close(&mut self, code: CloseCode, text: &str);

    /// Whether the link has ended and has nothing left to send. This follows a close within 3 s.
    fn is_finished(&self) -> bool;

    /// Sets the waker to wake each time something arrives, and when the link ends or finishes.
    ///
    /// It stays until replaced, and is woken at once if something is already waiting, so a link can
    /// pass between threads without missing anything.
    fn set_waker(&mut self, waker: Waker);

    /// Whether datagrams wake the waker, as they do at first. Everything else always does.
    ///
    /// A thread that reads on every tick anyway saves a wake-up for each packet, and learns from
    /// `receive_timed` when each came. A back end that keeps no such times must go on waking.
    fn set_wake_on_datagrams(&mut self, _wake: bool) {}

    /// Where the other end is now. It can change while the link lasts.
    fn peer_address(&self) -> PeerAddress;

    /// The key that the relay proved to have. Both ends see the same one.
    fn relay_fingerprint(&self) -> Fingerprint;

    /// What carries it. A link that wraps another gives that one's.
    fn transport(&self) -> Transport {
        Transport::Other
    }

    /// Figures up to now, or up to the link's end.
    fn stats(&self) -> LinkStats;

    /// Blocks until [`is_finished`](Self::is_finished) or the time-out, and returns the former.
    ///
    /// Call it between a close and the process's exit. It replaces the waker.
    #[cfg(not(target_family = "wasm"))]
    fn wait_finished(&mut self, timeout: std::time::Duration) -> bool {
        let parker = crate::Parker::new();
        self.set_waker(parker.waker());
        parker.park_until_done(timeout, || self.is_finished())
    }
}

/// Something that arrived on a link. There will be no third kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Received {
    /// From [`Link::send_datagram`].
    Datagram(Vec<u8>),
    /// From [`Link::send_message`].
    Message(Vec<u8>),
}

/// Why something was not sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// It is over this end's limit. The link stays open.
    #[error("cannot send {size} bytes at once: the limit is {limit}")]
    TooLarge {
        /// Its size in bytes.
        size: usize,
        /// The most that may be sent, in bytes.
        limit: usize,
    },
    /// The link has ended. [`Link::receive`] reports the same, after anything still unread.
    #[error(transparent)]
    Closed(#[from] Closed),
}
