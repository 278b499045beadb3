use std::collections::VecDeque;

use bevy::prelude::*;
use retick::Tick;

use super::{ChecksumComparison, ChecksumDifference, ChecksumRecord};

/// The latest records of the [`AppChecksumPlugin`](crate::AppChecksumPlugin).
#[derive(Resource, Clone, Debug)]
pub struct AppChecksums {
    /// In rising order of tick.
    records: VecDeque<ChecksumRecord>,
    max_records: usize,
}

impl AppChecksums {
    pub(super) fn new(max_records: usize) -> Self {
        Self { records: VecDeque::new(), max_records }
    }

    /// The newest record.
    pub fn latest(&self) -> Option<&ChecksumRecord> {
        self.records.back()
    }

    /// The record of `tick`, if it is kept.
    pub fn at(&self, tick: Tick) -> Option<&ChecksumRecord> {
        let index = self.records.binary_search_by_key(&tick, ChecksumRecord::tick).ok()?;
        self.records.get(index)
    }

    /// All that are kept, oldest first.
    pub fn records(&self) -> impl DoubleEndedIterator<Item = &ChecksumRecord> + ExactSizeIterator {
        self.records.iter()
    }

    /// Compares another app's records, in any order, with these, at the ticks that both have.
    pub fn compare<'a>(
        &self,
        theirs: impl IntoIterator<Item = &'a ChecksumRecord>,
    ) -> ChecksumComparison {
        let pairs = theirs.into_iter().filter_map(|theirs| Some((self.at(theirs.tick())?, theirs)));
        let mut pairs: Vec<_> = pairs.collect();
        pairs.sort_by_key(|(ours, _)| ours.tick());
        let first = pairs.iter().find_map(|(ours, theirs)| ChecksumDifference::first(ours, theirs));
        match (first, pairs.len()) {
            (Some(difference), _) => ChecksumComparison::Different(difference),
            (None, 0) => ChecksumComparison::NoCommonTick,
            (None, ticks) => ChecksumComparison::Equal { ticks },
        }
    }

    pub(super) fn clear(&mut self) {
        self.records.clear();
    }

    /// A tick comes again after a replay seeks back, or a relay resumes from an earlier one.
    pub(super) fn forget_from(&mut self, tick: Tick) {
        self.records.truncate(self.records.partition_point(|record| record.tick() < tick));
    }

    pub(super) fn push(&mut self, record: ChecksumRecord) {
        if self.records.len() == self.max_records {
            self.records.pop_front();
        }
        self.records.push_back(record);
    }
}
