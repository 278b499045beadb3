//! Percentiles of whole numbers.

use std::collections::BTreeMap;

use serde::Serialize;

#[derive(Clone, Default)]
pub(super) struct Histogram(BTreeMap<u64, u64>);

/// They are null without samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(super) struct Percentiles {
    pub(super) samples: u64,
    pub(super) p50: Option<u64>,
    pub(super) p90: Option<u64>,
    pub(super) p99: Option<u64>,
    pub(super) max: Option<u64>,
}

impl Histogram {
    pub(super) fn add(&mut self, value: u64) {
        *self.0.entry(value).or_default() += 1;
    }

    pub(super) fn merged(parts: &[Self]) -> Self {
        let mut all = Self::default();
        for (&value, count) in parts.iter().flat_map(|part| &part.0) {
            *all.0.entry(value).or_default() += count;
        }
        all
    }

    pub(super) fn percentiles(&self) -> Percentiles {
        let samples = self.0.values().sum::<u64>();
        let [p50, p90, p99, max] = [50, 90, 99, 100].map(|percent| {
            let (rank, mut seen) = ((samples * percent).div_ceil(100), 0);
            self.0.iter().find_map(|(&value, count)| {
                seen += count;
                (seen >= rank).then_some(value)
            })
        });
        Percentiles { samples, p50, p90, p99, max }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank_over_all_parts() {
        let mut parts = [Histogram::default(), Histogram::default()];
        assert_eq!(parts[0].percentiles().p99, None);
        (1..=200).for_each(|value| parts[value as usize % 2].add(value));
        let Percentiles { samples, p50, p90, p99, max } = Histogram::merged(&parts).percentiles();
        assert_eq!((samples, [p50, p90, p99, max]), (200, [100, 180, 198, 200].map(Some)));
    }
}
