use std::time::Duration;

/// Turns the time that frames take into whole ticks.
pub(super) struct Pacer {
    period: Duration,
    unspent: Duration,
}

impl Pacer {
    pub(super) fn new(tick_rate: u32) -> Self {
        Self { period: Duration::from_secs(1) / tick_rate, unspent: Duration::ZERO }
    }

    /// How many ticks have come due. Time beyond `most` of them is dropped, so that the match slows
    /// down instead of rushing.
    pub(super) fn advance(&mut self, elapsed: Duration, most: u32) -> u32 {
        self.unspent += elapsed.min(self.period * most);
        let mut due = 0;
        while self.unspent >= self.period && due < most {
            self.unspent -= self.period;
            due += 1;
        }
        due
    }

    /// Makes the picture show the last tick as it is.
    pub(super) fn settle(&mut self) {
        self.unspent = self.period;
    }

    pub(super) fn overstep(&self) -> f32 {
        self.unspent.div_duration_f32(self.period)
    }
}
