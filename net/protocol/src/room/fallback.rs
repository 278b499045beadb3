//! Which simulating clients desync so often that they are streamed instead.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::limits::{DESYNC_MEMORY, MAX_REMEMBERED_CLIENTS};
use crate::{Name, PublicKey};

/// It goes by name and key, so reconnecting neither wipes the count nor undoes the move.
pub(super) struct Fallback {
    /// `None` if nobody is ever moved.
    after_desyncs: Option<u32>,
    records: BTreeMap<(Name, PublicKey), Record>,
}

#[derive(Default)]
struct Record {
    /// Those within [`DESYNC_MEMORY`] of the latest. Each cost a snapshot, so they are few.
    desyncs: Vec<Duration>,
    is_moved: bool,
}

impl Fallback {
    pub(super) fn new(after_desyncs: Option<u32>) -> Self {
        Self { after_desyncs, records: BTreeMap::new() }
    }

    pub(super) fn note_desync(&mut self, now: Duration, name: &Name, key: PublicKey) {
        let Some(after_desyncs) = self.after_desyncs else { return };
        let record = self.records.entry((name.clone(), key)).or_default();
        record.desyncs.retain(|&then| now < then + DESYNC_MEMORY);
        record.desyncs.push(now);
        record.is_moved |= record.desyncs.len() >= after_desyncs as usize;
        if self.records.len() > MAX_REMEMBERED_CLIENTS
            && let Some((calmest, _)) = self.records.iter().min_by_key(|(_, r)| r.desyncs.last())
        {
            self.records.remove(&calmest.clone());
        }
    }

    pub(super) fn is_moved(&self, name: &Name, key: PublicKey) -> bool {
        self.records.get(&(name.clone(), key)).is_some_and(|record| record.is_moved)
    }
}
