//! A cap on the rate of sending.

use std::time::Duration;
#[cfg(not(target_family = "wasm"))]
use std::time::Instant;

#[cfg(target_family = "wasm")]
use web_time::Instant;

/// A sender may run this far ahead of its rate.
const BURST: Duration = Duration::from_millis(100);

pub(crate) struct RateCap {
    bytes_per_second: usize,
    /// When all that was sent so far will have been paid for.
    paid_at: Instant,
}

impl RateCap {
    pub(crate) fn new(bytes_per_second: usize, now: Instant) -> Self {
        Self { bytes_per_second, paid_at: now }
    }

    /// How long until more may be sent.
    pub(crate) fn wait(&self, now: Instant) -> Duration {
        self.paid_at.saturating_duration_since(now + BURST)
    }

    pub(crate) fn spend(&mut self, bytes: usize, now: Instant) {
        let cost = Duration::from_secs_f64(bytes as f64 / self.bytes_per_second as f64);
        self.paid_at = self.paid_at.max(now) + cost;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_greedy_sender_gets_the_rate_and_one_burst_however_long_it_rested() {
        let start = Instant::now();
        let mut cap = RateCap::new(10_000, start);
        let mut sent = 0;
        for ms in 60_000..62_000 {
            let now = start + Duration::from_millis(ms);
            while cap.wait(now).is_zero() {
                cap.spend(100, now);
                sent += 100;
            }
        }
        assert_eq!(sent, 21_000);
    }
}
