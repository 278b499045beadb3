//! Counting inquiries, of which each end allows only a few at a time.

use std::time::Duration;

use crate::limits::INQUIRY_REFILL_INTERVAL;

/// Forgets one inquiry in each [`INQUIRY_REFILL_INTERVAL`].
#[derive(Default)]
pub(crate) struct Quota {
    /// When all will be forgotten.
    full_at: Duration,
}

impl Quota {
    pub(crate) fn spent(&self, now: Duration) -> u32 {
        let left = self.full_at.saturating_sub(now);
        left.as_nanos().div_ceil(INQUIRY_REFILL_INTERVAL.as_nanos()) as u32
    }

    pub(crate) fn spend(&mut self, now: Duration) {
        self.full_at = self.full_at.max(now) + INQUIRY_REFILL_INTERVAL;
    }
}
