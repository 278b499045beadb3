//! Reading a table as it is.

use super::IndexSet;
use super::bits::{Bits, Slot, block_of, index_of};
use super::block::Block;
use super::table::Table;
use crate::Stored;

/// A type's current values.
pub struct Values<'a, T> {
    held: &'a IndexSet,
    blocks: &'a [Block<T>],
}

impl<T> Clone for Values<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Values<'_, T> {}

impl<'a, T: Stored> Values<'a, T> {
    /// For a type that the world has never seen.
    pub(crate) fn empty() -> Self {
        Self { held: IndexSet::EMPTY, blocks: &[] }
    }

    #[inline]
    pub(crate) fn new(held: &'a IndexSet, table: &'a Table<T>) -> Self {
        Self { held, blocks: &table.blocks }
    }

    #[inline(always)]
    pub(crate) fn held(self) -> &'a IndexSet {
        self.held
    }

    #[inline(always)]
    pub(crate) fn word(self, block: usize) -> u128 {
        self.held.word(block)
    }

    /// The values of a block whose word is not empty.
    #[inline(always)]
    pub(crate) fn block(self, block: usize) -> &'a [T] {
        &self.blocks[block].values
    }

    #[inline]
    pub(crate) fn get(self, index: u32) -> Option<&'a T> {
        let (block, slot) = (block_of(index), Slot::of(index as usize));
        let word = self.word(block);
        (word & slot.bit != 0).then(|| &self.block(block)[Block::<T>::position(word, slot)])
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = (u32, &'a T)> {
        self.held.blocks().flat_map(move |(block, word)| {
            let values = self.block(block);
            Bits(word).enumerate().map(move |(nth, slot)| {
                (index_of(block, slot), &values[if Block::<T>::DIRECT { slot.number } else { nth }])
            })
        })
    }
}
