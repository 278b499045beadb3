//! Handing a link's traffic to the browser, no faster than the limits allow.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use web_time::Instant;

use super::alarm::{STOPWATCH_STEP, Stopwatch};
use super::rate::RateCap;
use super::receiver::Receiver;
use crate::close::Farewell;
use crate::limits::queued_bytes;
use crate::{CloseCode, Transport};

const MAX_PART_BYTES: usize = 16 * 1024;
/// Past this, datagrams are dropped: a stale one is worse than a lost one.
pub(super) const MAX_UNSENT_DATAGRAM_BYTES: usize = 4 * 1024;
/// How long a close waits for earlier messages to arrive.
const MAX_LINGER: Duration = Duration::from_secs(2);
/// A WebSocket does not say when it has room again.
const BACKLOG_INTERVAL: Duration = Duration::from_millis(4);

/// The sending side of a transport. Dropping it ends the connection.
pub(super) trait Pipe {
    fn transport(&self) -> Transport;
    /// Returns whether the browser had room for it.
    fn send_datagram(&mut self, datagram: &[u8]) -> bool;
    /// Sends `part`, which starts at `offset` in a message of `length` bytes.
    fn send_part(&mut self, part: &[u8], offset: usize, length: usize);
    fn send_farewell(&mut self, farewell: &Farewell);
    /// How much of the messages the browser still holds.
    fn unsent_message_bytes(&mut self) -> usize;
    /// Looks after an open link, at least once in each [`STOPWATCH_STEP`] of a running page.
    fn keep_alive(&mut self) {}
}

pub(super) struct Sender {
    receiver: Rc<Receiver>,
    /// `None` once the link has finished.
    pipe: Option<Box<dyn Pipe>>,
    messages: VecDeque<Vec<u8>>,
    /// How much of the first message has been sent.
    offset: usize,
    pub(super) backlog_bytes: usize,
    message_rate: RateCap,
    datagram_rate: RateCap,
    /// Runs while the browser has no room for a waiting message.
    stalled: Option<Stopwatch>,
    closing_since: Option<Instant>,
    has_said_farewell: bool,
}

impl Sender {
    pub(super) fn new(receiver: Rc<Receiver>, pipe: Box<dyn Pipe>) -> Self {
        let (limits, now) = (receiver.limits, Instant::now());
        Self {
            receiver,
            pipe: Some(pipe),
            messages: VecDeque::new(),
            offset: 0,
            backlog_bytes: 0,
            message_rate: RateCap::new(limits.message_bytes_per_second, now),
            datagram_rate: RateCap::new(limits.datagram_bytes_per_second, now),
            stalled: None,
            closing_since: None,
            has_said_farewell: false,
        }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.pipe.is_none()
    }

    pub(super) fn send_datagram(&mut self, datagram: &[u8]) {
        let now = Instant::now();
        if !self.datagram_rate.wait(now).is_zero() {
            self.receiver.stats.borrow_mut().throttled_datagrams += 1;
        } else if self.pipe.as_mut().is_some_and(|pipe| pipe.send_datagram(datagram)) {
            self.datagram_rate.spend(datagram.len(), now);
            count(&self.receiver, datagram);
        }
    }

    pub(super) fn send_message(&mut self, message: Vec<u8>) {
        self.backlog_bytes += queued_bytes(&message);
        self.messages.push_back(message);
        self.send_parts();
        if !self.messages.is_empty() {
            self.receiver.wake_task();
        }
    }

    /// Does what is due, and says how soon to call again. `None` means that the link has finished.
    pub(super) fn advance(&mut self) -> Option<Duration> {
        let receiver = self.receiver.clone();
        self.send_parts();
        let stall_timeout = 2 * receiver.limits.idle_timeout;
        if self.stalled.as_mut().is_some_and(|stalled| stalled.read() >= stall_timeout) {
            receiver.close(Farewell::not_reading());
        }
        let pipe = self.pipe.as_mut()?;
        let mut is_over = false;
        if let Some(farewell) = receiver.farewell.get() {
            let gives_up = farewell.code == CloseCode::NOT_READING;
            if (self.messages.is_empty() || gives_up && self.offset == 0)
                && !std::mem::replace(&mut self.has_said_farewell, true)
            {
                pipe.send_farewell(farewell);
            }
            let waited = self.closing_since.get_or_insert_with(Instant::now).elapsed();
            is_over = gives_up || waited >= MAX_LINGER;
        } else {
            pipe.keep_alive();
        }
        if is_over || receiver.is_cut.get() {
            (self.pipe, self.backlog_bytes) = (None, 0);
            self.messages.clear();
            return None;
        }
        Some(if self.messages.is_empty() { STOPWATCH_STEP } else { BACKLOG_INTERVAL })
    }

    fn send_parts(&mut self) {
        let (Some(pipe), now) = (&mut self.pipe, Instant::now()) else { return };
        while let Some(message) = self.messages.front() {
            if pipe.unsent_message_bytes() >= MAX_PART_BYTES {
                self.stalled.get_or_insert_with(Stopwatch::start);
                return;
            }
            self.stalled = None;
            if !self.message_rate.wait(now).is_zero() {
                return;
            }
            let part = &message[self.offset..message.len().min(self.offset + MAX_PART_BYTES)];
            pipe.send_part(part, self.offset, message.len());
            self.message_rate.spend(part.len(), now);
            count(&self.receiver, part);
            self.offset += part.len();
            if self.offset == message.len() {
                self.backlog_bytes -= queued_bytes(message);
                self.offset = 0;
                self.messages.pop_front();
            }
        }
    }
}

fn count(receiver: &Receiver, sent: &[u8]) {
    let mut stats = receiver.stats.borrow_mut();
    stats.sent_packets += 1;
    stats.sent_bytes += sent.len() as u64;
}
