//! A worse network, on purpose.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

// Together these leave a handshake time to finish before connecting gives up.
const MAX_RTT_MS: f64 = 3000.0;
const MAX_JITTER_MS: f64 = 1000.0;
/// In each direction. Past it packets are lost, as at a router.
pub(crate) const MAX_DELAYED_PACKETS: usize = 4096;

/// Delay and loss that a client or a peer adds to its own packets. The default adds none.
///
/// Each direction gets half the round trip and the full loss rate. A packet's delay is drawn evenly
/// from a span as wide as the jitter, so packets can overtake one another. The span is centred on
/// half the round trip, or starts at zero if it would reach below that.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conditions {
    pub(crate) rtt: Duration,
    jitter: Duration,
    loss: f64,
    seed: u64,
}

impl Conditions {
    /// Takes the values of `--rtt`, `--jitter` and `--loss`.
    ///
    /// # Errors
    ///
    /// If one is negative, not a number, or above 3,000 ms, 1,000 ms and 100% respectively.
    pub fn new(rtt_ms: f64, jitter_ms: f64, loss_percent: f64) -> Result<Self, ConditionsError> {
        let check = |flag, value: f64, max, unit| {
            if (0.0..=max).contains(&value) {
                Ok(value)
            } else {
                Err(ConditionsError { flag, value, max, unit })
            }
        };
        let time = |flag, ms, max| {
            check(flag, ms, max, "milliseconds").map(|ms| Duration::from_micros((ms * 1e3) as u64))
        };
        Ok(Self {
            rtt: time("--rtt", rtt_ms, MAX_RTT_MS)?,
            jitter: time("--jitter", jitter_ms, MAX_JITTER_MS)?,
            loss: check("--loss", loss_percent, 100.0, "percent")? / 100.0,
            seed: 0,
        })
    }

    /// Sets the seed, which decides the fate of each direction's first packet, second, and so on.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The round trip that is added.
    pub fn rtt(&self) -> Duration {
        self.rtt
    }

    /// The span over which each packet's delay varies.
    pub fn jitter(&self) -> Duration {
        self.jitter
    }

    /// The share of packets that is lost in each direction, from 0 to 100.
    pub fn loss_percent(&self) -> f64 {
        self.loss * 100.0
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Whether packets are left alone.
    pub(crate) fn is_perfect(&self) -> bool {
        self.rtt.is_zero() && self.jitter.is_zero() && self.loss == 0.0
    }

    /// The two directions of a connector's `attempt`-th connection. Attempts differ, or one that an
    /// unlucky seed defeats would be defeated again.
    pub(crate) fn delay_lines<P>(&self, attempt: u64) -> [DelayLine<P>; 2] {
        let mut seeds = fastrand::Rng::with_seed(self.seed ^ attempt.rotate_left(32));
        [(); 2].map(|()| DelayLine {
            conditions: *self,
            random: seeds.fork(),
            packets: BTreeMap::new(),
            pushed: 0,
        })
    }
}

/// A value that [`Conditions::new`] refuses.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{flag} must be from 0 to {max} {unit}, not {value}")]
pub struct ConditionsError {
    flag: &'static str,
    value: f64,
    max: f64,
    unit: &'static str,
}

/// The packets on their way in one direction.
#[derive(Debug)]
pub(crate) struct DelayLine<P> {
    conditions: Conditions,
    random: fastrand::Rng,
    /// By time of arrival, then by order of sending.
    packets: BTreeMap<(Instant, u64), P>,
    pushed: u64,
}

impl<P> DelayLine<P> {
    pub(crate) fn push(&mut self, now: Instant, packet: P) {
        let Conditions { rtt, jitter, loss, .. } = self.conditions;
        let lost = self.random.f64() < loss;
        let delay = rtt.saturating_sub(jitter) / 2 + jitter.mul_f64(self.random.f64());
        self.pushed += 1;
        if !lost && self.packets.len() < MAX_DELAYED_PACKETS {
            self.packets.insert((now + delay, self.pushed), packet);
        }
    }

    pub(crate) fn next_due(&self) -> Option<Instant> {
        self.packets.first_key_value().map(|(&(due, _), _)| due)
    }

    pub(crate) fn pop_due(&mut self, now: Instant) -> Option<P> {
        self.packets.first_entry().filter(|first| first.key().0 <= now).map(|first| first.remove())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends packets at one instant, and gives the number and the delay of each that arrives.
    fn arrivals(mut line: DelayLine<usize>, count: usize) -> Vec<(usize, Duration)> {
        let start = Instant::now();
        (0..count).for_each(|packet| line.push(start, packet));
        std::iter::from_fn(|| {
            let due = line.next_due()?;
            assert!(line.pop_due(due - Duration::from_nanos(1)).is_none());
            Some((line.pop_due(due)?, due - start))
        })
        .collect()
    }

    #[test]
    fn each_direction_has_half_the_round_trip_an_even_span_and_the_full_loss() {
        for line in Conditions::new(150.0, 20.0, 5.0).unwrap().delay_lines(0) {
            let arrived = arrivals(line, 4000);
            assert!((3750..3850).contains(&arrived.len()), "{}", arrived.len());
            let mut quarters = [0; 4];
            for (_, delay) in arrived {
                assert!((65..85).contains(&delay.as_millis()), "{delay:?}");
                quarters[(delay.as_millis() as usize - 65) / 5] += 1;
            }
            assert!(quarters.iter().all(|count| (850..1050).contains(count)), "{quarters:?}");
        }
    }

    #[test]
    fn jitter_alone_keeps_its_whole_span() {
        let [line, _] = Conditions::new(0.0, 20.0, 0.0).unwrap().delay_lines(0);
        let arrived = arrivals(line, 1000);
        assert_eq!((arrived[0].1.as_millis(), arrived[999].1.as_millis()), (0, 19));
    }

    #[test]
    fn the_seed_the_attempt_and_the_direction_decide_the_fates() {
        let fates = |seed, attempt| {
            let conditions = Conditions::new(50.0, 20.0, 30.0).unwrap().with_seed(seed);
            conditions.delay_lines(attempt).map(|line| arrivals(line, 50))
        };
        assert_eq!(fates(1, 0), fates(1, 0));
        assert_ne!(fates(1, 0), fates(2, 0));
        assert_ne!(fates(1, 0), fates(1, 1));
        assert_ne!(fates(1, 0)[0], fates(1, 0)[1]);
    }

    #[test]
    fn without_jitter_order_is_kept_and_a_full_line_loses_the_newest() {
        let [line, _] = Conditions::new(10.0, 0.0, 0.0).unwrap().delay_lines(0);
        let arrived = arrivals(line, MAX_DELAYED_PACKETS + 10);
        assert!(arrived.iter().map(|(packet, _)| *packet).eq(0..MAX_DELAYED_PACKETS));
    }

    #[test]
    fn a_bad_value_is_refused_by_its_flag() {
        for ([rtt, jitter, loss], message) in [
            ([-1.0, 0.0, 0.0], "--rtt must be from 0 to 3000 milliseconds, not -1"),
            ([f64::INFINITY, 0.0, 0.0], "--rtt must be from 0 to 3000 milliseconds, not inf"),
            ([0.0, f64::NAN, 0.0], "--jitter must be from 0 to 1000 milliseconds, not NaN"),
            ([0.0, 0.0, 100.5], "--loss must be from 0 to 100 percent, not 100.5"),
        ] {
            assert_eq!(Conditions::new(rtt, jitter, loss).unwrap_err().to_string(), message);
        }
    }
}
