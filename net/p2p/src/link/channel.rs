//! Messages that arrive whole and in order, over packets that may not.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::packet::Content;
use crate::limits::MAX_MESSAGE_BYTES;

const SEGMENT_BYTES: usize = 1000;
/// As many as a receipt has bits.
const WINDOW_SEGMENTS: u32 = u64::BITS;
/// In each direction.
const MAX_BACKLOG_BYTES: usize = 4 * MAX_MESSAGE_BYTES;
const RESEND_INTERVAL: Duration = Duration::from_millis(100);
/// Receipts also show that a peer is alive.
const RECEIPT_INTERVAL: Duration = Duration::from_millis(100);

/// A limit was passed, so the stream has a hole and is of no more use.
pub(super) struct Overflow;

#[derive(Default)]
pub(super) struct Channel {
    /// Messages, each after its length.
    unsent: VecDeque<u8>,
    /// By number, with the time at which each is to be sent again.
    in_flight: BTreeMap<u32, (Duration, Vec<u8>)>,
    next_to_send: u32,
    early: BTreeMap<u32, Vec<u8>>,
    next_to_receive: u32,
    received: VecDeque<u8>,
    receipt_due: Duration,
    has_overflowed: bool,
}

impl Channel {
    pub(super) fn send(&mut self, message: &[u8]) {
        self.has_overflowed |= self.unsent.len() + message.len() > MAX_BACKLOG_BYTES;
        if !self.has_overflowed {
            self.unsent.extend((message.len() as u32).to_le_bytes());
            self.unsent.extend(message);
        }
    }

    pub(super) fn is_delivered(&self) -> bool {
        self.unsent.is_empty() && self.in_flight.is_empty()
    }

    pub(super) fn receive(&mut self) -> Result<Option<Vec<u8>>, Overflow> {
        if self.has_overflowed {
            return Err(Overflow);
        }
        let Some((length, rest)) = self.received.make_contiguous().split_first_chunk() else {
            return Ok(None);
        };
        let length = u32::from_le_bytes(*length) as usize;
        if length > MAX_MESSAGE_BYTES {
            return Err(Overflow);
        }
        let prefix = size_of::<u32>();
        let is_whole = rest.len() >= length;
        Ok(is_whole.then(|| self.received.drain(..prefix + length).skip(prefix).collect()))
    }

    /// Returns whether the segment could be one of this stream.
    pub(super) fn handle_segment(&mut self, number: u32, bytes: Vec<u8>) -> bool {
        let ahead = number.checked_sub(self.next_to_receive);
        if bytes.len() > SEGMENT_BYTES || ahead >= Some(WINDOW_SEGMENTS) {
            return false;
        }
        if ahead.is_some() && self.received.len() < MAX_BACKLOG_BYTES {
            self.early.insert(number, bytes);
        }
        while let Some(bytes) = self.early.remove(&self.next_to_receive) {
            self.received.extend(bytes);
            self.next_to_receive += 1;
        }
        self.receipt_due = Duration::ZERO;
        true
    }

    pub(super) fn handle_receipt(&mut self, next: u32, later: u64) {
        self.in_flight.retain(|number, _| {
            number.checked_sub(next).is_some_and(|bit| later.unbounded_shr(bit) & 1 == 0)
        });
    }

    /// What is to be sent now.
    pub(super) fn transmit(&mut self, now: Duration) -> Vec<Content> {
        let oldest = self.in_flight.keys().next().copied().unwrap_or(self.next_to_send);
        while !self.unsent.is_empty() && self.next_to_send - oldest < WINDOW_SEGMENTS {
            let bytes = self.unsent.drain(..self.unsent.len().min(SEGMENT_BYTES)).collect();
            self.in_flight.insert(self.next_to_send, (now, bytes));
            self.next_to_send += 1;
        }
        let mut contents = Vec::new();
        for (number, (due, bytes)) in self.in_flight.iter_mut().filter(|(_, it)| it.0 <= now) {
            *due = now + RESEND_INTERVAL;
            contents.push(Content::Segment { number: *number, bytes: bytes.clone() });
        }
        if self.receipt_due <= now {
            self.receipt_due = now + RECEIPT_INTERVAL;
            let next = self.next_to_receive;
            let later = self.early.keys().fold(0, |bits, number| bits | 1 << (number - next));
            contents.push(Content::Receipt { next, later });
        }
        contents
    }
}
