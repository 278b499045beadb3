//! What the browser's events do to a link.

use std::cell::{Cell, OnceCell, RefCell};
use std::future::poll_fn;
use std::task::{Poll, Waker};

use super::frames::{Decoded, Frame};
use crate::close::Farewell;
use crate::inbox::Inbox;
use crate::{Closed, Fingerprint, Limits, LinkStats, MAX_DATAGRAM_BYTES};

/// A page cannot hold a WebSocket back, so it gives the link up when this many of the largest
/// messages are unread.
const MAX_UNREAD_LARGEST_MESSAGES: usize = 2;

pub(super) struct Receiver {
    pub(super) limits: Limits,
    pub(super) inbox: Inbox,
    pub(super) stats: RefCell<LinkStats>,
    /// Set if this end closed the link.
    pub(super) farewell: OnceCell<Farewell>,
    /// Nothing that is sent from now on would be read.
    pub(super) is_cut: Cell<bool>,
    /// Of whoever waits for the opening, and then of the task that sends.
    pub(super) task: RefCell<Waker>,
    fingerprint: Cell<Option<Fingerprint>>,
}

impl Receiver {
    pub(super) fn new(limits: Limits) -> Self {
        Self {
            limits,
            inbox: Inbox::default(),
            stats: RefCell::default(),
            farewell: OnceCell::new(),
            is_cut: Cell::new(false),
            task: RefCell::new(Waker::noop().clone()),
            fingerprint: Cell::new(None),
        }
    }

    /// Waits for the relay's first frame.
    pub(super) async fn opening(&self) -> Result<Fingerprint, String> {
        poll_fn(|context| match (self.fingerprint.get(), self.inbox.check_open()) {
            (Some(fingerprint), _) => Poll::Ready(Ok(fingerprint)),
            (None, Err(Closed::Failed(cause))) => Poll::Ready(Err(cause)),
            (None, Err(closed)) => Poll::Ready(Err(closed.to_string())),
            (None, Ok(())) => {
                self.task.replace(context.waker().clone());
                Poll::Pending
            }
        })
        .await
    }

    pub(super) fn count(&self, bytes: usize) {
        let mut stats = self.stats.borrow_mut();
        stats.received_packets += 1;
        stats.received_bytes += bytes as u64;
    }

    pub(super) fn take(&self, decoded: Decoded) {
        let unread_limit = self.limits.incoming_message_bytes * MAX_UNREAD_LARGEST_MESSAGES;
        match decoded {
            Ok(Some(Frame::Opening(fingerprint))) => {
                self.fingerprint.set(Some(fingerprint));
                self.wake_task();
            }
            Ok(Some(Frame::Datagram(datagram))) if datagram.len() <= MAX_DATAGRAM_BYTES => {
                self.inbox.push_datagram(datagram);
            }
            Ok(Some(Frame::Message(_))) if self.inbox.message_bytes() > unread_limit => {
                self.close(Farewell::not_reading());
            }
            Ok(Some(Frame::Message(message))) => self.inbox.push_message(message),
            Ok(Some(Frame::Farewell(code, text))) => self.cut(Farewell::new(code, &text).heard()),
            Ok(Some(Frame::Datagram(_)) | None) => {}
            Err(fault) => self.close(fault),
        }
    }

    /// Ends the link from this end. Only the first end counts.
    pub(super) fn close(&self, farewell: Farewell) {
        if self.inbox.check_open().is_ok() {
            self.inbox.close(self.farewell.get_or_init(|| farewell).said());
            self.wake_task();
        }
    }

    /// The relay or the network has ended the link.
    pub(super) fn cut(&self, closed: Closed) {
        self.is_cut.set(true);
        self.inbox.close(closed);
        self.wake_task();
    }

    pub(super) fn wake_task(&self) {
        let task = self.task.borrow().clone();
        task.wake();
    }
}
