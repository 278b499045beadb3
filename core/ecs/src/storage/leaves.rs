//! A type's share of the checksum: the wrapping sum of one leaf per value.
//!
//! Leaves are cached, and refreshed only when a sum is asked for. A tick that nobody asks about,
//! such as a prediction that is run again, is never hashed.

use std::sync::PoisonError;

use super::bits::{BLOCK_SLOTS, Bits, Packing, Slot, index_of};
use super::log::Watcher;
use super::table::Table;
use super::{IndexSet, Overlay};
use crate::stored::Codec;
use crate::{Stored, Tick};

/// Binds a value's hash to the index that holds it. The mixing is not linear, so two entities that
/// swap values, or change in the same way, do not cancel out in the sum.
#[inline(always)]
fn leaf(index: u32, hash: u64) -> u64 {
    // SplitMix64's increment and finalizer.
    let mut mixed = hash.wrapping_add(u64::from(index).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

#[derive(Default)]
pub(super) struct Leaves {
    pub(super) watcher: Watcher,
    cache: Cache,
}

/// The leaf of each slot, 0 where it is empty, and their sum.
#[derive(Default)]
struct Cache {
    blocks: Vec<Option<Box<[u64; BLOCK_SLOTS]>>>,
    sum: u64,
    scratch: Vec<u8>,
}

impl Cache {
    /// Refreshes the `stale` slots of a block in which `held` has `values` and the rest is empty.
    #[inline]
    fn refresh<T: Stored>(&mut self, block: usize, stale: u128, held: u128, values: &[T]) {
        if block >= self.blocks.len() {
            self.blocks.resize(block + 1, None);
        }
        let leaves = self.blocks[block].get_or_insert_with(|| Box::new([0; BLOCK_SLOTS]));
        let (packing, mut sum) = (Packing::new(held), self.sum);
        let mut replace = |cached: &mut u64, new: u64| {
            sum = sum.wrapping_add(new).wrapping_sub(std::mem::replace(cached, new));
        };
        if stale == held && packing.is_gapless() {
            let first = index_of(block, Slot::of(0));
            let values = &values[..held.trailing_ones() as usize];
            for (at, (value, cached)) in values.iter().zip(leaves.iter_mut()).enumerate() {
                replace(cached, leaf(first | at as u32, T::Codec::hash(value, &mut self.scratch)));
            }
        } else if stale == held {
            for (slot, value) in Bits(held).zip(values) {
                let hash = T::Codec::hash(value, &mut self.scratch);
                replace(&mut leaves[slot.number], leaf(index_of(block, slot), hash));
            }
        } else {
            for slot in Bits(stale & held) {
                let hash = T::Codec::hash(&values[packing.position(slot)], &mut self.scratch);
                replace(&mut leaves[slot.number], leaf(index_of(block, slot), hash));
            }
            Bits(stale & !held).for_each(|slot| replace(&mut leaves[slot.number], 0));
        }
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
        let Leaves { watcher, cache } = &mut *leaves;
        let position = self.log.len_through(tick);
        watcher.seek(&self.log, position);
        let stale = &mut watcher.stale;
        // A value that has changed since is in the first later frame that touched it.
        for frame in self.log.frames.range(position..) {
            if stale.is_empty() {
                break;
            }
            for entry in &frame.entries {
                let block = entry.block as usize;
                let word = stale.word(block);
                let found = word & entry.touched();
                if found != 0 {
                    stale.set_word(block, word ^ found);
                    cache.refresh(block, found, entry.saved, &frame.values[entry.start as usize..]);
                }
            }
        }
        stale.drain(|block, word| {
            cache.refresh(block, word, held.word(block), &self.blocks[block].values)
        });
        cache.sum
    }

    /// The same sum by its definition, with no cache.
    pub(super) fn sum_from_scratch(&self, held: &IndexSet, tick: Tick) -> u64 {
        if !T::Codec::SAVED {
            return 0;
        }
        let mut scratch = Vec::new();
        let values = Overlay::new(held, self, tick);
        let leaves = values
            .into_values()
            .map(|(index, value)| leaf(index, T::Codec::hash(value, &mut scratch)));
        leaves.fold(0, u64::wrapping_add)
    }
}
