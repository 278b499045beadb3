//! How much a link carries.

use std::time::Duration;

use retick_transport::LinkStats;

/// The least time over which bytes are counted.
const WINDOW: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Bandwidth {
    pub(crate) sent_per_second: u32,
    pub(crate) received_per_second: u32,
    /// When the open window began, and the link's totals then.
    since: Duration,
    totals: LinkStats,
}

impl Bandwidth {
    pub(crate) fn new(now: Duration, totals: LinkStats) -> Self {
        Self { since: now, totals, ..Self::default() }
    }

    /// Asks for the link's totals only when a window ends, since that may take a lock.
    pub(crate) fn update(&mut self, now: Duration, totals: impl FnOnce() -> LinkStats) {
        let elapsed = now.saturating_sub(self.since);
        if elapsed < WINDOW {
            return;
        }
        let (earlier, totals) = (self.totals, totals());
        let rate =
            |from: u64, to: u64| (to.saturating_sub(from) as f64 / elapsed.as_secs_f64()) as u32;
        *self = Self {
            sent_per_second: rate(earlier.sent_bytes, totals.sent_bytes),
            received_per_second: rate(earlier.received_bytes, totals.received_bytes),
            since: now,
            totals,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn totals(sent_bytes: u64, received_bytes: u64) -> LinkStats {
        let mut totals = LinkStats::default();
        (totals.sent_bytes, totals.received_bytes) = (sent_bytes, received_bytes);
        totals
    }

    #[test]
    fn each_window_counts_its_own_bytes_over_its_own_length() {
        let mut meter = Bandwidth::new(WINDOW, totals(5000, 5000));
        let mut rates_at = |millis, sent, received| {
            meter.update(Duration::from_millis(millis), || totals(sent, received));
            (meter.sent_per_second, meter.received_per_second)
        };
        assert_eq!(rates_at(1999, 6000, 6000), (0, 0));
        assert_eq!(rates_at(3000, 7000, 11_000), (1000, 3000));
        assert_eq!(rates_at(4000, 7100, 11_000), (100, 0));
    }
}
