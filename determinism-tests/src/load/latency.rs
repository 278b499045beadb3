//! The time from reading an input to having its tick confirmed.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use retick::Tick;
use serde::Serialize;

/// One client's inputs that wait for their ticks.
#[derive(Default)]
pub(super) struct Unconfirmed {
    read: VecDeque<(Tick, Duration)>,
    inputs_seen: u64,
}

impl Unconfirmed {
    /// The client has read `inputs` in all. The new ones are for consecutive ticks up to `newest`.
    pub(super) fn note_read(&mut self, now: Duration, inputs: u64, newest: Tick) {
        let new = inputs - std::mem::replace(&mut self.inputs_seen, inputs);
        self.read.extend((0..new).rev().map(|age| (newest - age, now)));
    }

    /// How long the next input up to `confirmed` has waited.
    pub(super) fn take(&mut self, now: Duration, confirmed: Tick) -> Option<Duration> {
        self.read.pop_front_if(|(tick, _)| *tick <= confirmed).map(|(_, read)| now - read)
    }
}

/// Times, counted by whole milliseconds and rounded up.
#[derive(Clone, Default)]
pub(super) struct Histogram(BTreeMap<u64, u64>);

/// In milliseconds. They are null without samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(super) struct Percentiles {
    pub(super) samples: u64,
    pub(super) p50: Option<u64>,
    pub(super) p90: Option<u64>,
    pub(super) p99: Option<u64>,
    pub(super) max: Option<u64>,
}

impl Histogram {
    pub(super) fn add(&mut self, time: Duration) {
        *self.0.entry(time.as_micros().div_ceil(1000) as u64).or_default() += 1;
    }

    pub(super) fn merged(parts: &[Self]) -> Self {
        let mut all = Self::default();
        for (&millis, count) in parts.iter().flat_map(|part| &part.0) {
            *all.0.entry(millis).or_default() += count;
        }
        all
    }

    pub(super) fn percentiles(&self) -> Percentiles {
        let samples = self.0.values().sum::<u64>();
        let [p50, p90, p99, max] = [50, 90, 99, 100].map(|percent| {
            let (rank, mut seen) = ((samples * percent).div_ceil(100), 0);
            self.0.iter().find_map(|(&millis, count)| {
                seen += count;
                (seen >= rank).then_some(millis)
            })
        });
        Percentiles { samples, p50, p90, p99, max }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn ms(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    #[test]
    fn percentiles_are_by_nearest_rank_over_all_parts() {
        let mut parts = [Histogram::default(), Histogram::default()];
        assert_eq!(parts[0].percentiles().p99, None);
        (1..=200).for_each(|millis| parts[millis as usize % 2].add(ms(millis) - ms(1) / 2));
        let Percentiles { samples, p50, p90, p99, max } = Histogram::merged(&parts).percentiles();
        assert_eq!((samples, [p50, p90, p99, max]), (200, [100, 180, 198, 200].map(Some)));
    }

    #[test]
    fn each_input_waits_from_its_own_reading_until_its_own_tick() {
        let mut inputs = Unconfirmed::default();
        inputs.note_read(ms(10), 2, Tick(6));
        inputs.note_read(ms(20), 2, Tick(6));
        inputs.note_read(ms(30), 3, Tick(9));
        let mut waits =
            |now, tick| Vec::from_iter(std::iter::from_fn(|| inputs.take(ms(now), Tick(tick))));
        assert!(waits(40, 4).is_empty());
        assert_eq!(waits(50, 5), [ms(40)]);
        assert_eq!(waits(70, 9), [ms(60), ms(40)]);
    }
}
