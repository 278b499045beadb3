//! Writes by a query. They are tracked in registers, and reach the log once per block.

use super::IndexSet;
use super::bits::{Bits, Packing, Slot};
use super::block::Block;
use super::log::{Entry, Frame};
use super::table::Table;
use crate::codec::Codec;
use crate::{Stored, ViewMut};

/// Above this size, copying values that may not be needed costs more than a plain loop gains.
const MAX_CHEAP_COPY_BYTES: usize = 64;

/// A table that is lent to a query.
pub struct TableWriter<'a, T> {
    held: &'a IndexSet,
    blocks: &'a mut [Block<T>],
    frame: &'a mut Frame<T>,
    stamp: u64,
    copy_slack: &'a mut usize,
    written: Option<&'a mut IndexSet>,
}

/// A block whose values are being visited.
pub struct BlockWriter<'a, T> {
    values: &'a mut [T],
    old: &'a mut Vec<T>,
    held: u128,
    /// The slots whose old values need no copy.
    skipped: u128,
    start: usize,
    /// The visits that wrote nothing. Counted this way round, the mask vanishes from a loop that
    /// always writes, and the loop can be vectorized.
    unwritten: u128,
    wrote: bool,
}

/// What is left to record once a block has been visited.
#[derive(Clone, Copy)]
pub struct Visited {
    start: usize,
    unwritten: u128,
}

impl<'a, T: Stored> TableWriter<'a, T> {
    /// Such values are copied without a test, and the copies that prove needless are dropped when
    /// the block is left. A dense block is copied whole, before its loop.
    const COPIES_FREELY: bool = T::Codec::PLAIN && size_of::<T>() <= MAX_CHEAP_COPY_BYTES;

    #[inline]
    pub(crate) fn new(held: &'a IndexSet, table: &'a mut Table<T>) -> Self {
        Self {
            held,
            blocks: &mut table.blocks,
            frame: Table::open_frame(&mut table.log),
            stamp: table.stamp,
            copy_slack: &mut table.copy_slack,
            written: table.written.as_mut(),
        }
    }

    #[inline(always)]
    pub(crate) fn word(&self, block: usize) -> u128 {
        self.held.word(block)
    }

    /// `DENSE` promises that the block's first `len` slots, and no others, will be visited.
    #[inline(always)]
    pub(crate) fn enter<const DENSE: bool>(
        &mut self,
        number: usize,
        len: usize,
    ) -> BlockWriter<'_, T> {
        let (block, old) = (&mut self.blocks[number], &mut self.frame.values);
        let (skipped, start) =
            (if Self::COPIES_FREELY { 0 } else { block.logged(self.stamp) }, old.len());
        let values = if DENSE { &mut block.values[..len] } else { &mut block.values[..] };
        if DENSE && Self::COPIES_FREELY {
            copy_all(values, old);
        }
        let held = self.held.word(number);
        BlockWriter { values, old, held, skipped, start, unwritten: 0, wrote: false }
    }

    #[inline(always)]
    pub(crate) fn leave<const DENSE: bool>(
        &mut self,
        number: usize,
        matched: u128,
        visited: Visited,
    ) {
        let Visited { start, unwritten } = visited;
        let written = matched & !unwritten;
        let saved = self.blocks[number].claim(self.stamp, written);
        let copied = if DENSE { matched } else { written };
        if Self::COPIES_FREELY && saved != copied {
            *self.copy_slack = (self.frame.values.len() - start).max(*self.copy_slack);
            keep_only(&mut self.frame.values, start, copied, saved);
        }
        if saved != 0 {
            self.frame.entries.push(Entry::saved(number, saved, start));
        }
        if let Some(all_written) = &mut self.written {
            add_out_of_line(all_written, number, written);
        }
    }
}

impl<T: Stored> BlockWriter<'_, T> {
    #[inline(always)]
    pub(crate) fn visit<const DENSE: bool>(
        &mut self,
        slot: Slot,
        position: usize,
    ) -> ViewMut<'_, T> {
        let position = if DENSE { position } else { Block::<T>::position(self.held, slot) };
        let is_safe = DENSE && TableWriter::<T>::COPIES_FREELY || self.skipped & slot.bit != 0;
        self.wrote = false;
        ViewMut::new(
            &mut self.values[position],
            (!is_safe).then_some(&mut *self.old),
            &mut self.wrote,
        )
    }

    #[inline(always)]
    pub(crate) fn after_visit(&mut self, slot: Slot) {
        if !self.wrote {
            self.unwritten |= slot.bit;
        }
    }

    #[inline(always)]
    pub(crate) fn finish(self) -> Visited {
        Visited { start: self.start, unwritten: self.unwritten }
    }
}

/// As a function of its own, it is known not to alias, and becomes one `memcpy`.
#[inline(never)]
fn copy_all<T: Stored>(values: &[T], old: &mut Vec<T>) {
    old.extend(values.iter().map(T::Codec::copy));
}

#[inline(never)]
fn add_out_of_line(set: &mut IndexSet, block: usize, mask: u128) {
    set.add(block, mask);
}

/// From `start` on, `old` has a value for each slot of `copied`. Leaves those of `kept`.
#[inline(never)]
fn keep_only<T>(old: &mut Vec<T>, start: usize, copied: u128, kept: u128) {
    let (packing, mut end) = (Packing::new(copied), start);
    for slot in Bits(kept) {
        old.swap(end, start + packing.position(slot));
        end += 1;
    }
    old.truncate(end);
}
