use std::sync::{Mutex, PoisonError};

use super::IndexSet;
use super::bits::{Bits, Packing, Slot, block_of};
use super::leaves::Leaves;
use super::log::{Entry, Frame, Log, Watcher};
use crate::stored::Codec;
use crate::{Stored, Tick};

pub(super) struct Block<T> {
    pub(super) values: Vec<T>,
    /// `logged` counts only while this equals the table's stamp, so a new tick clears nothing.
    stamp: u64,
    /// The slots that the open frame already knows how to undo.
    logged: u128,
}

impl<T> Block<T> {
    #[inline(always)]
    pub(super) fn logged(&self, stamp: u64) -> u128 {
        if self.stamp == stamp { self.logged } else { 0 }
    }

    #[inline(always)]
    pub(super) fn set_logged(&mut self, stamp: u64, logged: u128) {
        (self.stamp, self.logged) = (stamp, logged);
    }

    /// Adds `mask` to the logged slots, and returns the part of it that is new.
    #[inline(always)]
    pub(super) fn claim(&mut self, stamp: u64, mask: u128) -> u128 {
        let logged = self.logged(stamp);
        self.set_logged(stamp, logged | mask);
        mask & !logged
    }
}

/// One type's values and history. Which slots are held is kept beside it, in the column, so that
/// filters can read that while a query writes the values.
pub(crate) struct Table<T> {
    pub(super) blocks: Vec<Block<T>>,
    pub(super) log: Log<T>,
    pub(super) stamp: u64,
    /// The tick whose frame is last in the log and described by the blocks' `logged` masks.
    open: Option<Tick>,
    /// What the running query has written, if any `Changed` filter names this type.
    pub(super) written: Option<IndexSet>,
    /// Behind a lock only so that checksums can be asked of a shared world.
    pub(super) leaves: Mutex<Leaves>,
    /// Made by the first drain, so that a world that nothing mirrors does not pay for it.
    pub(super) touched: Option<Watcher>,
}

impl<T: Stored> Table<T> {
    pub(crate) fn new() -> Self {
        Self {
            blocks: Vec::new(),
            log: Log::new(),
            stamp: 0,
            open: None,
            written: None,
            leaves: Mutex::default(),
            touched: None,
        }
    }

    #[inline]
    fn each_watcher(&mut self, each: impl Fn(&mut Watcher, &Log<T>)) {
        if let Some(touched) = &mut self.touched {
            each(touched, &self.log);
        }
        if T::Codec::SAVED {
            each(
                &mut self.leaves.get_mut().unwrap_or_else(PoisonError::into_inner).watcher,
                &self.log,
            );
        }
    }

    /// Must precede any write that belongs to `tick`.
    #[inline]
    pub(crate) fn open(&mut self, tick: Tick) {
        if self.open != Some(tick) {
            self.begin(tick);
        }
        let last = self.log.frames.len() - 1;
        self.each_watcher(|watcher, log| watcher.retreat(log, last));
    }

    fn begin(&mut self, tick: Tick) {
        self.open = Some(tick);
        self.stamp += 1;
        match self.log.frames.back() {
            // A rewind came back to this tick.
            Some(frame) if frame.tick == tick => {
                for entry in &frame.entries {
                    self.blocks[entry.block as usize].claim(self.stamp, entry.touched());
                }
            }
            _ => self.log.push(tick),
        }
    }

    #[inline]
    pub(super) fn reach(&mut self, block: usize) {
        if block >= self.blocks.len() {
            self.blocks.resize_with(block + 1, || Block {
                values: Vec::new(),
                stamp: 0,
                logged: 0,
            });
        }
    }

    #[inline]
    pub(super) fn open_frame(log: &mut Log<T>) -> &mut Frame<T> {
        log.frames.back_mut().expect("a table is opened before it is written")
    }

    #[inline]
    pub(crate) fn insert(&mut self, held: &mut IndexSet, index: u32, value: T) {
        let (number, slot) = (block_of(index), Slot::of(index as usize));
        self.reach(number);
        let (block, word) = (&mut self.blocks[number], held.word(number));
        let old = if word & slot.bit != 0 {
            Some(std::mem::replace(&mut block.values[Packing::new(word).position(slot)], value))
        } else {
            block.values.insert(Packing::new(word).count_below(slot), value);
            held.set_word(number, word | slot.bit);
            None
        };
        if block.claim(self.stamp, slot.bit) != 0 {
            Self::open_frame(&mut self.log).record(number, slot.bit, old);
        }
    }

    /// Removes the values of those slots in `mask` that have one.
    #[inline]
    pub(crate) fn remove(&mut self, held: &mut IndexSet, number: usize, mask: u128) {
        let mut word = held.word(number);
        if word != 0 && word & !mask == 0 {
            return self.remove_block(held, number, word);
        }
        for slot in Bits(word & mask) {
            let block = &mut self.blocks[number];
            let old = block.values.remove(Packing::new(word).position(slot));
            word ^= slot.bit;
            held.set_word(number, word);
            if block.claim(self.stamp, slot.bit) != 0 {
                Self::open_frame(&mut self.log).record(number, slot.bit, Some(old));
            }
        }
    }

    fn remove_block(&mut self, held: &mut IndexSet, number: usize, word: u128) {
        held.set_word(number, 0);
        let (block, frame) = (&mut self.blocks[number], Self::open_frame(&mut self.log));
        let saved = block.claim(self.stamp, word);
        if saved != 0 {
            let start = frame.values.len() as u32;
            frame.entries.push(Entry { saved, added: 0, block: number as u32, start });
        }
        if saved == word {
            frame.values.append(&mut block.values);
        } else if saved == 0 {
            block.values.clear();
        } else {
            let old = Bits(word).zip(block.values.drain(..));
            frame.values.extend(old.filter(|(slot, _)| saved & slot.bit != 0).map(|(_, old)| old));
        }
    }

    /// Logs a value that is about to be written, and returns its block and position.
    #[inline]
    fn prepare(&mut self, held: &IndexSet, index: u32) -> Option<(usize, usize)> {
        let (number, slot) = (block_of(index), Slot::of(index as usize));
        let word = Some(held.word(number)).filter(|word| word & slot.bit != 0)?;
        let (block, position) = (&mut self.blocks[number], Packing::new(word).position(slot));
        if block.claim(self.stamp, slot.bit) != 0 {
            let old = block.values[position].clone();
            Self::open_frame(&mut self.log).record(number, slot.bit, Some(old));
        }
        Some((number, position))
    }

    /// Tells `Changed` filters of a write that the running query makes by handle.
    #[inline]
    pub(crate) fn note_written(&mut self, index: u32) {
        if let Some(written) = &mut self.written {
            written.add(block_of(index), Slot::of(index as usize).bit);
        }
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, held: &IndexSet, index: u32) -> Option<&mut T> {
        let (block, position) = self.prepare(held, index)?;
        Some(&mut self.blocks[block].values[position])
    }

    /// The indices must differ.
    pub(crate) fn pair_mut(&mut self, held: &IndexSet, indices: [u32; 2]) -> Option<[&mut T; 2]> {
        let (first, second) = (self.prepare(held, indices[0])?, self.prepare(held, indices[1])?);
        if first.0 == second.0 {
            return self.blocks[first.0].values.get_disjoint_mut([first.1, second.1]).ok();
        }
        let [one, other] = self.blocks.get_disjoint_mut([first.0, second.0]).ok()?;
        Some([&mut one.values[first.1], &mut other.values[second.1]])
    }

    /// Undoes the ticks after `tick`.
    ///
    /// A slot's value at `tick` is in the oldest of their frames that touched it. So they are read
    /// oldest first, and each slot is restored once however many ticks wrote it.
    pub(crate) fn rewind(&mut self, held: &mut IndexSet, tick: Tick) {
        let kept = self.log.len_through(tick);
        if kept == self.log.frames.len() {
            return;
        }
        self.each_watcher(|watcher, log| watcher.retreat(log, kept));
        self.open = None;
        self.stamp += 1;
        let (blocks, stamp) = (self.blocks.as_mut_slice(), self.stamp);
        for frame in self.log.frames.range_mut(kept..) {
            for entry in frame.entries.iter().rev() {
                let block = &mut blocks[entry.block as usize];
                let logged = block.logged(stamp);
                let due = entry.touched() & !logged;
                if due != 0 {
                    block.set_logged(stamp, logged | due);
                    restore(&mut block.values, held, entry, due, &mut frame.values);
                }
            }
        }
        while self.log.frames.len() > kept
            && let Some(frame) = self.log.frames.pop_back()
        {
            self.log.recycle(frame);
        }
    }

    /// Drops the frames of `tick` and before, which no rewind will need.
    pub(crate) fn forget_through(&mut self, tick: Tick) {
        while self.log.frames.front().is_some_and(|frame| !frame.tick.follows(tick)) {
            self.each_watcher(Watcher::pass_oldest);
            if let Some(frame) = self.log.frames.pop_front() {
                self.open.take_if(|open| *open == frame.tick);
                self.log.recycle(frame);
            }
        }
    }
}

/// Puts back the `due` slots of an entry. Whatever follows its values in `old` is no longer needed.
#[inline]
fn restore<T: Stored>(
    values: &mut Vec<T>,
    held: &mut IndexSet,
    entry: &Entry,
    due: u128,
    old: &mut Vec<T>,
) {
    let (number, saved, start) = (entry.block as usize, entry.saved, entry.start as usize);
    let mut word = held.word(number);
    if T::Codec::PLAIN && due == saved && due & !word == 0 {
        // Only updates, which is the common case: nothing moves.
        let old = &old[start..];
        if due == word {
            values.iter_mut().zip(old).for_each(|(value, old)| *value = T::Codec::copy(old));
        } else {
            let packing = Packing::new(word);
            Bits(due)
                .zip(old)
                .for_each(|(slot, old)| values[packing.position(slot)] = T::Codec::copy(old));
        }
        return;
    }
    for slot in Bits(entry.added & due & word).rev() {
        values.remove(Packing::new(word).position(slot));
        word ^= slot.bit;
    }
    old.truncate(start + saved.count_ones() as usize);
    for (slot, old) in Bits(saved).zip(old.drain(start..)).filter(|(slot, _)| due & slot.bit != 0) {
        if word & slot.bit != 0 {
            values[Packing::new(word).position(slot)] = old;
        } else {
            values.insert(Packing::new(word).count_below(slot), old);
            word |= slot.bit;
        }
    }
    held.set_word(number, word);
}
