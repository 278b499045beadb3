//! Writes by a query. They are tracked in registers, and reach the log once per block.

use super::IndexSet;
use super::bits::{Bits, Packing, Slot};
use super::log::{Entry, Frame};
use super::table::{Block, Table};
use crate::stored::Codec;
use crate::{Stored, ViewMut};

/// Above this size, copying values that may not be written costs more than a plain loop gains.
const MAX_PRECOPIED_BYTES: usize = 64;

/// A table that is lent to a query.
pub struct TableWriter<'a, T> {
    words: &'a [u128],
    blocks: &'a mut [Block<T>],
    frame: &'a mut Frame<T>,
    stamp: u64,
    written: Option<&'a mut IndexSet>,
}

/// A block whose values are being visited.
pub struct BlockWriter<'a, T> {
    values: &'a mut [T],
    old: &'a mut Vec<T>,
    packing: Packing,
    logged: u128,
    start: usize,
    /// The visits that wrote nothing. Counted this way round, the mask vanishes from a loop that
    /// always writes, and the loop can be vectorized.
    unwritten: u128,
    wrote: bool,
}

/// What is left to record once a block has been visited.
#[derive(Clone, Copy)]
pub struct Visited {
    logged: u128,
    start: usize,
    unwritten: u128,
}

impl<'a, T: Stored> TableWriter<'a, T> {
    const PRECOPIES: bool = T::Codec::PLAIN && size_of::<T>() <= MAX_PRECOPIED_BYTES;

    pub(crate) fn new(held: &'a IndexSet, table: &'a mut Table<T>) -> Self {
        Self {
            words: held.words(),
            blocks: &mut table.blocks,
            frame: Table::open_frame(&mut table.log),
            stamp: table.stamp,
            written: table.written.as_mut(),
        }
    }

    #[inline(always)]
    pub(crate) fn word(&self, block: usize) -> u128 {
        self.words.get(block).copied().unwrap_or(0)
    }

    /// `DENSE` promises that all `len` values of the block will be visited.
    #[inline(always)]
    pub(crate) fn enter<const DENSE: bool>(
        &mut self,
        number: usize,
        len: usize,
    ) -> BlockWriter<'_, T> {
        let packing = Packing::new(self.word(number));
        let block = &mut self.blocks[number];
        let (logged, start) = (block.logged(self.stamp), self.frame.values.len());
        let values = if DENSE { &mut block.values[..len] } else { &mut block.values[..] };
        if DENSE && Self::PRECOPIES {
            self.frame.values.extend(values.iter().map(T::Codec::copy));
        }
        BlockWriter {
            values,
            old: &mut self.frame.values,
            packing,
            logged,
            start,
            unwritten: 0,
            wrote: false,
        }
    }

    #[inline(always)]
    pub(crate) fn leave<const DENSE: bool>(
        &mut self,
        number: usize,
        matched: u128,
        visited: Visited,
    ) {
        let Visited { logged, start, unwritten } = visited;
        let written = matched & !unwritten;
        let saved = written & !logged;
        if DENSE && Self::PRECOPIES && saved != matched {
            keep_only(&mut self.frame.values, start, matched, saved);
        }
        if saved != 0 {
            self.blocks[number].set_logged(self.stamp, logged | saved);
            self.frame.entries.push(Entry {
                saved,
                added: 0,
                block: number as u32,
                start: start as u32,
            });
        }
        if let Some(all_written) = &mut self.written {
            all_written.add(number, written);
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
        let position = if DENSE { position } else { self.packing.position(slot) };
        let is_safe = DENSE && TableWriter::<T>::PRECOPIES || self.logged & slot.bit != 0;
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
        Visited { logged: self.logged, start: self.start, unwritten: self.unwritten }
    }
}

/// From `start` on, `old` has a value for each slot of `copied`. Leaves those of `kept`.
fn keep_only<T>(old: &mut Vec<T>, start: usize, copied: u128, kept: u128) {
    let (packing, mut end) = (Packing::new(copied), start);
    for slot in Bits(kept) {
        old.swap(end, start + packing.position(slot));
        end += 1;
    }
    old.truncate(end);
}
