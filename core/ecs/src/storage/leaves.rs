//! A type's share of the checksum: the wrapping sum of one leaf per value.
//!
//! Leaves are cached, and refreshed only when a sum is asked for. A tick that nobody asks about,
//! such as a prediction that is run again, is never hashed.

use std::sync::PoisonError;

use super::bits::{BLOCK_SLOTS, Bits, Packing, Slot, index_of, is_gapless};
use super::block::Block;
use super::log::{Entry, Frame, Watcher};
use super::table::Table;
use super::{Column, IndexSet};
use crate::codec::{Codec, leaf_of_bytes};
use crate::{Stored, Tick};

#[derive(Default)]
pub(super) struct Leaves {
    pub(super) watcher: Watcher,
    cache: Cache,
    /// Kept only so that an audit allocates nothing.
    later: IndexSet,
}

/// The leaf of each slot, 0 where it is empty, and their sum.
#[derive(Default)]
struct Cache {
    blocks: Vec<Option<Box<[u64; BLOCK_SLOTS]>>>,
    sum: u64,
    scratch: Vec<u8>,
}

impl Cache {
    /// Refreshes some of an entry's slots to what they held before its frame.
    #[inline]
    fn refresh_from<T: Stored>(&mut self, frame: &Frame<T>, entry: &Entry, stale: u128) {
        let (held, values) = frame.old_values(entry).map_or((0, &[][..]), |old| (entry.slots, old));
        self.refresh(entry.block(), stale, held, values, true);
    }
    /// Refreshes the `stale` slots of a block in which only `held` has values. They are `packed`, or
    /// else each is at its slot.
    #[inline(never)]
    fn refresh<T: Stored>(
        &mut self,
        block: usize,
        stale: u128,
        held: u128,
        values: &[T],
        packed: bool,
    ) {
        if block >= self.blocks.len() {
            self.blocks.resize(block + 1, None);
        }
        let leaves = self.blocks[block].get_or_insert_with(|| Box::new([0; BLOCK_SLOTS]));
        let (mut sum, first, scratch) = (self.sum, index_of(block, Slot::of(0)), &mut self.scratch);
        let mut replace = |number: usize, leaf: u64| {
            let cached = std::mem::replace(&mut leaves[number % BLOCK_SLOTS], leaf);
            sum = sum.wrapping_add(leaf).wrapping_sub(cached);
        };
        let filled = stale & held;
        if is_gapless(filled) {
            let values = &values[..filled.trailing_ones() as usize];
            (0..values.len()).for_each(|number| {
                replace(number, T::Codec::leaf(&values[number], first | number as u32, scratch))
            });
        } else {
            let packing = Packing::new(if packed { held } else { u128::MAX });
            for (nth, slot) in Bits(filled).enumerate() {
                let position = if packed && filled == held { nth } else { packing.position(slot) };
                replace(
                    slot.number,
                    T::Codec::leaf(&values[position], first | slot.number as u32, scratch),
                );
            }
        }
        Bits(stale & !held).for_each(|slot| replace(slot.number, 0));
        self.sum = sum;
    }
}

impl<T: Stored> Table<T> {
    /// The sum at a retained tick, for the price of what changed since the last one asked for.
    pub(super) fn sum_at(&self, held: &IndexSet, tick: Tick) -> u64 {
        if !T::Codec::SAVED {
            return 0;
        }
        let mut leaves = self.leaves.lock().unwrap_or_else(PoisonError::into_inner);
        let Leaves { watcher, cache, .. } = &mut *leaves;
        let position = self.log.len_through(tick);
        if let Some(next) = watcher.step_if_rewritten(&self.log, position) {
            next.entries.iter().for_each(|entry| cache.refresh_from(next, entry, entry.slots));
            return cache.sum;
        }
        watcher.seek(&self.log, position);
        let stale = &mut watcher.stale;
        // A value that has changed since is in the first later frame that touched it.
        for frame in self.log.frames.range(position..) {
            if stale.is_empty() {
                break;
            }
            for entry in &frame.entries {
                let block = entry.block();
                let word = stale.word(block);
                let found = word & entry.slots;
                if found != 0 {
                    stale.set_word(block, word ^ found);
                    cache.refresh_from(frame, entry, found);
                }
            }
        }
        stale.drain(|block, word| {
            cache.refresh(
                block,
                word,
                held.word(block),
                &self.blocks[block].values,
                !Block::<T>::DIRECT,
            )
        });
        cache.sum
    }

    /// Hashes the settled values again from `block` on, until `spent_bytes` reaches `limit_bytes`.
    /// Returns the index of one whose cached leaf is wrong, and stays at its block.
    pub(super) fn audit(
        &self,
        held: &IndexSet,
        block: &mut usize,
        spent_bytes: &mut usize,
        limit_bytes: usize,
    ) -> Option<u32> {
        if !T::Codec::SAVED {
            *block = held.end_block();
            return None;
        }
        let mut leaves = self.leaves.lock().unwrap_or_else(PoisonError::into_inner);
        let Leaves { watcher, cache, later } = &mut *leaves;
        watcher.collect_later(&self.log, later);
        while *block < held.end_block() && *spent_bytes < limit_bytes {
            let word = held.word(*block);
            for slot in Bits(word & !later.word(*block) & !watcher.stale.word(*block)) {
                let (index, value) = (
                    index_of(*block, slot),
                    &self.blocks[*block].values[Block::<T>::position(word, slot)],
                );
                let cached = cache
                    .blocks
                    .get(*block)
                    .and_then(Option::as_ref)
                    .map(|leaves| leaves[slot.number]);
                if cached != Some(T::Codec::leaf(value, index, &mut cache.scratch)) {
                    return Some(index);
                }
                *spent_bytes += T::Codec::SIZE.unwrap_or(cache.scratch.len()) + 1;
            }
            (*block, *spent_bytes) = (*block + 1, *spent_bytes + 1);
        }
        None
    }
}

impl Column {
    /// The same sum by its definition, with no cache.
    pub(crate) fn sum_from_scratch(&self, tick: Tick) -> u64 {
        let (mut sum, mut scratch) = (0_u64, Vec::new());
        self.table.encode_at(&self.held, tick, &mut |index, bytes| {
            sum = sum.wrapping_add(leaf_of_bytes(bytes, index, &mut scratch));
        });
        sum
    }
}
