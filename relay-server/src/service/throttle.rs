//! Keeping a flood out of the log, or out of a room.

use std::time::Duration;

/// Lets a burst through, and after that one in each interval.
pub(crate) struct Throttle {
    interval: Duration,
    burst: Duration,
    /// When a whole burst can pass again.
    rested: Duration,
    omitted: u64,
}

impl Throttle {
    pub(crate) fn new(burst: u32, interval: Duration) -> Self {
        Self { interval, burst: interval * burst, rested: Duration::ZERO, omitted: 0 }
    }

    /// If one may pass now, how many were held back since the last.
    pub(crate) fn pass(&mut self, now: Duration) -> Option<u64> {
        let rested = self.rested.max(now) + self.interval;
        if rested > now + self.burst {
            self.omitted += 1;
            return None;
        }
        self.rested = rested;
        Some(std::mem::take(&mut self.omitted))
    }
}
