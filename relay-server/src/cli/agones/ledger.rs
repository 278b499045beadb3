//! Rooms that Agones has handed out, and whose players have yet to arrive.

use std::collections::VecDeque;
use std::time::Duration;

/// An allocation adds one to the counter some seconds before a player opens the room. Reporting only
/// open rooms would undo that, and the same place could be given away twice.
pub(super) struct Ledger {
    reservation: Duration,
    /// When each awaited room is given up, earliest first. Never longer than `capacity`.
    awaited: VecDeque<Duration>,
    capacity: usize,
    rooms: usize,
    /// What the counter reads if nobody else has changed it.
    accounted: usize,
    last_allocated: String,
    /// Covers allocations that do not touch the counter.
    held_until: Duration,
}

impl Ledger {
    pub(super) fn new(reservation: Duration, capacity: usize) -> Self {
        Self {
            reservation,
            awaited: VecDeque::new(),
            capacity,
            rooms: 0,
            accounted: 0,
            last_allocated: String::new(),
            held_until: Duration::ZERO,
        }
    }

    pub(super) fn note_last_allocated(&mut self, now: Duration, stamp: &str) {
        if stamp != self.last_allocated {
            stamp.clone_into(&mut self.last_allocated);
            self.held_until = now + self.reservation;
        }
    }

    pub(super) fn note_counter(&mut self, now: Duration, count: usize) {
        let allocated = count.saturating_sub(self.accounted);
        let kept = allocated.min(self.capacity - self.awaited.len());
        self.awaited.extend(std::iter::repeat_n(now + self.reservation, kept));
        self.accounted = count;
    }

    /// Returns what the counter should read.
    pub(super) fn note_rooms(&mut self, now: Duration, rooms: usize) -> usize {
        let arrived = rooms.saturating_sub(self.rooms).min(self.awaited.len());
        self.awaited.drain(..arrived);
        self.awaited.retain(|&deadline| deadline > now);
        self.rooms = rooms;
        (rooms + self.awaited.len()).min(self.capacity)
    }

    pub(super) fn note_reported(&mut self, count: usize) {
        self.accounted = count;
    }

    /// Whether scaling this relay down would hurt someone.
    pub(super) fn is_needed(&self, now: Duration) -> bool {
        self.rooms > 0 || !self.awaited.is_empty() || now < self.held_until
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One round of reporting. Returns the new count, and whether the relay is needed.
    fn round(ledger: &mut Ledger, seconds: u64, counter: usize, rooms: usize) -> (usize, bool) {
        let now = Duration::from_secs(seconds);
        ledger.note_counter(now, counter);
        let count = ledger.note_rooms(now, rooms);
        ledger.note_reported(count);
        (count, ledger.is_needed(now))
    }

    #[test]
    fn an_allocated_room_counts_once_from_its_allocation_until_it_closes_or_nobody_comes() {
        let ledger = &mut Ledger::new(Duration::from_secs(60), 3);
        assert_eq!(round(ledger, 0, 0, 0), (0, false));
        assert_eq!(round(ledger, 1, 2, 0), (2, true), "two are allocated");
        assert_eq!(round(ledger, 5, 2, 1), (2, true), "one of them opens");
        assert_eq!(round(ledger, 30, 2, 0), (1, true), "and closes");
        assert_eq!(round(ledger, 61, 1, 0), (0, false), "nobody came to the other");
        assert_eq!(round(ledger, 70, 0, 2), (2, true), "two open with no allocation");
        assert_eq!(round(ledger, 71, 9, 2), (3, true), "it never passes the capacity");
    }

    #[test]
    fn an_allocation_that_leaves_the_counter_alone_holds_the_relay_too() {
        let ledger = &mut Ledger::new(Duration::from_secs(60), 3);
        for (seconds, stamp, is_needed) in
            [(0, "", false), (1, "a", true), (60, "a", true), (61, "a", false), (62, "b", true)]
        {
            ledger.note_last_allocated(Duration::from_secs(seconds), stamp);
            assert_eq!(round(ledger, seconds, 0, 0), (0, is_needed));
        }
    }
}
