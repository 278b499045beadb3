use std::time::Duration;

use retick::Tick;

use crate::limits::MAX_RELAY_LAG;

/// When each tick closes. Times are counted from one tick, so rounding never adds up.
#[derive(Clone, Copy)]
pub(super) struct Schedule {
    tick: Tick,
    closes: Duration,
    tick_rate: u32,
}

impl Schedule {
    pub(super) fn new(tick: Tick, closes: Duration, tick_rate: u32) -> Self {
        Self { tick, closes, tick_rate }
    }

    pub(super) fn closes(&self, tick: Tick) -> Duration {
        self.closes + Duration::from_secs(tick.saturating_since(self.tick)) / self.tick_rate
    }

    /// After a long stop, goes on from `now`. Rushing through the lost time would replace everyone's
    /// inputs for all of it.
    pub(super) fn forgive_lag(&mut self, now: Duration, next: Tick) {
        if now > self.closes(next) + MAX_RELAY_LAG {
            *self = Self::new(next, now, self.tick_rate);
        }
    }
}
