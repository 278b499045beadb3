//! Putting together the updates that come in several datagrams.

use std::collections::BTreeMap;

use retick::Tick;

use crate::limits::{MAX_UNFINISHED_UPDATES, MAX_UPDATE_PARTS};
use crate::wire::Part;

#[derive(Default)]
pub(crate) struct Parts(BTreeMap<Tick, [Option<Vec<u8>>; MAX_UPDATE_PARTS]>);

impl Parts {
    /// Takes a part of the update to `tick`, and returns that update if it is now whole.
    pub(crate) fn add(&mut self, tick: Tick, part: Part) -> Option<Vec<u8>> {
        let parts = self.0.entry(tick).or_default();
        parts[part.index] = Some(part.bytes);
        if parts[..part.count].iter().all(Option::is_some) {
            return Some(
                self.0.remove(&tick)?.into_iter().take(part.count).flatten().flatten().collect(),
            );
        }
        if self.0.len() > MAX_UNFINISHED_UPDATES {
            self.0.pop_first();
        }
        None
    }
}
