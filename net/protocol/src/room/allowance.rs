use std::time::Duration;

/// Lets a burst through, and after that a steady rate.
pub(super) struct Allowance {
    cost: Duration,
    burst: Duration,
    /// When a whole burst can pass again.
    rested: Duration,
}

impl Allowance {
    /// `count` in each `period`, and `burst` at once.
    pub(super) fn new(count: u32, period: Duration, burst: u32) -> Self {
        let cost = period / count.max(1);
        Self { cost, burst: cost * burst, rested: Duration::ZERO }
    }

    /// Says whether one more may pass now, and if so counts it.
    pub(super) fn pass(&mut self, now: Duration) -> bool {
        let rested = self.rested.max(now) + self.cost;
        let is_open = rested <= now + self.burst;
        if is_open {
            self.rested = rested;
        }
        is_open
    }
}
