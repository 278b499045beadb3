//! A table as it was at a retained tick.
//!
//! Finding the old values needs only the masks, so that part is compiled once and not for each type.

use super::bits::{Bits, Packing, Slot, block_of, index_of};
use super::log::Entry;
use super::{IndexSet, Table, Values};
use crate::{Stored, Tick};

/// Where in the log an old value lies: a frame, and a position among its values.
type Logged = (usize, usize);

/// What each index that has changed since held then.
#[derive(Default)]
struct Changes {
    seen: IndexSet,
    /// In order of index, once sorted.
    old: Vec<(u32, Logged)>,
}

impl Changes {
    /// Frames must be added oldest first.
    fn add_frame(&mut self, frame: usize, entries: &[Entry]) {
        for entry in entries {
            let (block, packing) = (entry.block(), Packing::new(entry.slots));
            if let Some(start) = entry.start() {
                for slot in Bits(entry.slots & !self.seen.word(block)) {
                    self.old.push((index_of(block, slot), (frame, start + packing.position(slot))));
                }
            }
            self.seen.add(block, entry.slots);
        }
    }

    /// Sorts the old values, and returns the indices that held a value then.
    fn finish(&mut self, held_now: &IndexSet) -> IndexSet {
        self.old.sort_unstable();
        let mut held = IndexSet::default();
        held_now
            .blocks()
            .for_each(|(block, word)| held.set_word(block, word & !self.seen.word(block)));
        self.old
            .iter()
            .for_each(|(index, _)| held.add(block_of(*index), Slot::of(*index as usize).bit));
        held
    }

    fn find(&self, index: u32) -> Option<Logged> {
        self.old.binary_search_by_key(&index, |(index, _)| *index).ok().map(|at| self.old[at].1)
    }
}

/// A type's values at a past tick: the current ones, with what has changed since laid over them.
pub(crate) struct Overlay<'a, T> {
    current: Values<'a, T>,
    table: &'a Table<T>,
    changes: Changes,
    pub(crate) held: IndexSet,
}

impl<'a, T: Stored> Overlay<'a, T> {
    pub(crate) fn new(held: &'a IndexSet, table: &'a Table<T>, tick: Tick) -> Self {
        let mut changes = Changes::default();
        for frame in table.log.len_through(tick)..table.log.frames.len() {
            changes.add_frame(frame, &table.log.frames[frame].entries);
        }
        Self { current: Values::new(held, table), table, held: changes.finish(held), changes }
    }

    pub(crate) fn get(&self, index: u32) -> Option<&'a T> {
        if !self.changes.seen.contains(index) {
            return self.current.get(index);
        }
        self.changes
            .find(index)
            .map(|(frame, position)| &self.table.log.frames[frame].values[position])
    }
}

impl<T: Stored> Table<T> {
    /// One value at a past tick. It scans the later ticks' masks, and allocates nothing.
    pub(crate) fn get_at<'a>(
        &'a self,
        held: &'a IndexSet,
        index: u32,
        tick: Tick,
    ) -> Option<&'a T> {
        let (block, slot) = (block_of(index), Slot::of(index as usize));
        for frame in self.log.frames.range(self.log.len_through(tick)..) {
            let mut entries = frame.entries.iter();
            if let Some(entry) = entries.find(|e| e.block() == block && e.slots & slot.bit != 0) {
                return frame
                    .old_values(entry)
                    .map(|old| &old[Packing::new(entry.slots).position(slot)]);
            }
        }
        Values::new(held, self).get(index)
    }
}
