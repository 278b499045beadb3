//! Which entities a query matches: masks are intersected level by level.

use smallvec::SmallVec;

use super::lender::{Lender, MAX_INLINE_TYPES};
use crate::storage::{BLOCK_SLOTS, Bits, IndexSet, is_gapless};

/// The slots of one block that a query visits.
#[derive(Clone, Copy)]
#[repr(C, packed(8))]
pub(super) struct Match {
    pub(super) slots: u128,
    pub(super) block: u16,
    /// How many they are, if they are the block's first ones; else 0.
    pub(super) dense_len: u8,
}

/// A query's matches. They are kept until one of the sets that decide them changes.
#[derive(Default)]
pub(super) struct Matches {
    /// The sum of those sets' revisions, each of which only grows.
    revision: Option<u64>,
    blocks: SmallVec<[Match; 8]>,
}

impl Matches {
    pub(super) fn refresh(&mut self, lender: &Lender<'_>) -> &[Match] {
        let plan = lender.plan;
        let revision =
            plan.filters.iter().map(|id| lender.held(*id).revision()).fold(0, u64::wrapping_add);
        if self.revision.replace(revision) != Some(revision) {
            self.find(lender);
        }
        &self.blocks
    }

    fn find(&mut self, lender: &Lender<'_>) {
        self.blocks.clear();
        let plan = lender.plan;
        if !plan.per_entity {
            return self.blocks.push(Match { slots: 1, block: 0, dense_len: 0 });
        }
        let sets: SmallVec<[&IndexSet; MAX_INLINE_TYPES]> =
            plan.filters.iter().map(|id| lender.held(*id)).collect();
        let (needed, excluded) = sets.split_at(plan.needed_filters);

        for middle in Bits(needed.iter().fold(u128::MAX, |mask, set| mask & set.root())) {
            let blocks =
                needed.iter().fold(u128::MAX, |mask, set| mask & set.middle(middle.number));
            for inner in Bits(blocks) {
                let block = middle.number * BLOCK_SLOTS + inner.number;
                let mut slots = needed.iter().fold(u128::MAX, |mask, set| mask & set.word(block));
                excluded.iter().for_each(|set| slots &= !set.word(block));
                if slots != 0 {
                    let dense_len = if is_gapless(slots) { slots.trailing_ones() as u8 } else { 0 };
                    self.blocks.push(Match { slots, block: block as u16, dense_len });
                }
            }
        }
    }
}
