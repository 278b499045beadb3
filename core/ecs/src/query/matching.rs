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
    pub(super) len: u8,
    /// Whether they are the block's first `len`.
    pub(super) is_dense: bool,
}

/// A query's matches. They are kept until one of the sets that decide them changes.
#[derive(Default)]
pub(super) struct Matches {
    /// The sum of those sets' revisions, each of which only grows.
    revision: Option<u64>,
    pub(super) entities: usize,
    pub(super) blocks: SmallVec<[Match; 8]>,
    /// The slots of the blocks that are not dense, in order. Reading a number is cheaper than finding a bit.
    pub(super) sparse_slots: SmallVec<[u8; 64]>,
}

impl Matches {
    pub(super) fn refresh(&mut self, lender: &Lender<'_>) -> &Self {
        let plan = lender.plan;
        if lender.world.is_scoped {
            self.revision = None;
            self.find(lender);
            return self;
        }
        let revision =
            plan.filters.iter().map(|id| lender.held(*id).revision()).fold(0, u64::wrapping_add);
        if self.revision.replace(revision) != Some(revision) {
            self.find(lender);
        }
        self
    }

    fn find(&mut self, lender: &Lender<'_>) {
        self.blocks.clear();
        self.sparse_slots.clear();
        self.entities = 0;
        let plan = lender.plan;
        if !plan.per_entity {
            self.sparse_slots.push(0);
            return self.blocks.push(Match { slots: 1, block: 0, len: 1, is_dense: false });
        }
        let scope = lender.world.is_scoped.then_some(&lender.world.scope);
        let sets: SmallVec<[&IndexSet; MAX_INLINE_TYPES]> =
            scope.into_iter().chain(plan.filters.iter().map(|id| lender.held(*id))).collect();
        let (needed, excluded) = sets.split_at(plan.needed_filters + usize::from(scope.is_some()));

        for middle in Bits(needed.iter().fold(u128::MAX, |mask, set| mask & set.root())) {
            let blocks =
                needed.iter().fold(u128::MAX, |mask, set| mask & set.middle(middle.number));
            for inner in Bits(blocks) {
                let block = middle.number * BLOCK_SLOTS + inner.number;
                let mut slots = needed.iter().fold(u128::MAX, |mask, set| mask & set.word(block));
                excluded.iter().for_each(|set| slots &= !set.word(block));
                if slots != 0 {
                    self.add(block, slots);
                }
            }
        }
    }

    fn add(&mut self, block: usize, slots: u128) {
        let (is_dense, start) = (is_gapless(slots), self.sparse_slots.len());
        let len = if is_dense {
            slots.trailing_ones() as usize
        } else {
            Bits(slots).for_each(|slot| self.sparse_slots.push(slot.number as u8));
            self.sparse_slots.len() - start
        };
        self.entities += len;
        self.blocks.push(Match { slots, block: block as u16, len: len as u8, is_dense });
    }
}
