//! Reading a table, as it is or as it was.

use std::iter::Peekable;

use super::IndexSet;
use super::bits::{Bits, Packing, Slot, block_of, index_of};
use super::table::{Block, Table};
use crate::Tick;

/// A type's current values.
pub struct Values<'a, T> {
    held: &'a IndexSet,
    words: &'a [u128],
    blocks: &'a [Block<T>],
}

impl<T> Clone for Values<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Values<'_, T> {}

impl<'a, T> Values<'a, T> {
    /// For a type that the world has never seen.
    pub(crate) fn empty() -> Self {
        Self { held: IndexSet::EMPTY, words: &[], blocks: &[] }
    }

    #[inline]
    pub(crate) fn new(held: &'a IndexSet, table: &'a Table<T>) -> Self {
        Self { held, words: held.words(), blocks: &table.blocks }
    }

    pub(crate) fn held(self) -> &'a IndexSet {
        self.held
    }

    #[inline(always)]
    pub(crate) fn word(self, block: usize) -> u128 {
        self.words.get(block).copied().unwrap_or(0)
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
        (word & slot.bit != 0).then(|| &self.block(block)[Packing::new(word).position(slot)])
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = (u32, &'a T)> {
        self.held.blocks().flat_map(move |(block, word)| {
            Bits(word).map(move |slot| index_of(block, slot)).zip(self.block(block))
        })
    }
}

/// A type's values at a past tick: the current ones, with what has changed since laid over them.
pub(crate) struct Overlay<'a, T> {
    current: Values<'a, T>,
    /// In order of index.
    old: Vec<(u32, Option<&'a T>)>,
}

impl<'a, T> Overlay<'a, T> {
    pub(crate) fn empty() -> Self {
        Self { current: Values::empty(), old: Vec::new() }
    }

    pub(crate) fn new(held: &'a IndexSet, table: &'a Table<T>, tick: Tick) -> Self {
        let (mut seen, mut old) = (IndexSet::default(), Vec::new());
        for frame in table.log.frames.range(table.log.len_through(tick)..) {
            for entry in &frame.entries {
                let (block, packing) = (entry.block as usize, Packing::new(entry.saved));
                for slot in Bits(entry.touched() & !seen.word(block)) {
                    let value = || &frame.values[entry.start as usize + packing.position(slot)];
                    old.push((index_of(block, slot), (entry.saved & slot.bit != 0).then(value)));
                }
                seen.add(block, entry.touched());
            }
        }
        old.sort_unstable_by_key(|(index, _)| *index);
        Self { current: Values::new(held, table), old }
    }

    pub(crate) fn get(&self, index: u32) -> Option<&'a T> {
        match self.old.binary_search_by_key(&index, |(index, _)| *index) {
            Ok(at) => self.old[at].1,
            Err(_) => self.current.get(index),
        }
    }

    pub(crate) fn into_values(self) -> impl Iterator<Item = (u32, &'a T)> {
        let (mut current, mut old) =
            (self.current.iter().peekable(), self.old.into_iter().peekable());
        std::iter::from_fn(move || next_merged(&mut current, &mut old))
    }
}

fn next_merged<V>(
    current: &mut Peekable<impl Iterator<Item = (u32, V)>>,
    old: &mut Peekable<impl Iterator<Item = (u32, Option<V>)>>,
) -> Option<(u32, V)> {
    loop {
        let next_current = current.peek().map_or(u32::MAX, |(index, _)| *index);
        let Some((index, value)) = old.next_if(|(index, _)| *index <= next_current) else {
            return current.next();
        };
        current.next_if(|(other, _)| *other == index);
        if let Some(value) = value {
            return Some((index, value));
        }
    }
}

impl<T> Table<T> {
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
            if let Some(entry) =
                entries.find(|e| e.block as usize == block && e.touched() & slot.bit != 0)
            {
                let position = || entry.start as usize + Packing::new(entry.saved).position(slot);
                return (entry.saved & slot.bit != 0).then(|| &frame.values[position()]);
            }
        }
        Values::new(held, self).get(index)
    }
}
