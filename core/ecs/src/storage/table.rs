use std::sync::{Mutex, PoisonError};

use super::IndexSet;
use super::bits::{Bits, Slot, block_of, is_gapless};
use super::block::Block;
use super::leaves::Leaves;
use super::log::{Entry, Frame, Log, Watcher, same_slots};
use crate::codec::Codec;
use crate::{Stored, Tick};

/// One type's values and history. Which slots are held is kept beside it, in the column, so that
/// filters can read that while a query writes the values.
pub(crate) struct Table<T> {
    pub(super) blocks: Vec<Block<T>>,
    pub(super) log: Log<T>,
    pub(super) stamp: u64,
    /// The most values of one block that a query has copied, not all of which it kept.
    pub(super) copy_slack: usize,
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
            copy_slack: 0,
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
        match self.log.frames.back_mut() {
            // A rewind came back to this tick.
            Some(frame) if frame.tick == tick => {
                for entry in &frame.entries {
                    self.blocks[entry.block()].claim(self.stamp, entry.slots);
                }
            }
            // Or else a type that is seldom written would fill a buffer for each retained tick, and
            // a world's memory would creep up for as long as that takes.
            Some(frame) if frame.entries.is_empty() => frame.tick = tick,
            _ => self.log.push(tick),
        }
    }

    #[inline]
    pub(super) fn reach(&mut self, block: usize) {
        if block >= self.blocks.len() {
            self.blocks.resize_with(block + 1, Block::new);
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
        let old = block.put(word, slot, value);
        if old.is_none() {
            held.set_word(number, word | slot.bit);
        }
        if block.claim(self.stamp, slot.bit) != 0 {
            Self::open_frame(&mut self.log).record(number, slot.bit, old);
        }
    }

    /// Removes the values of those slots in `mask` that have one.
    #[inline]
    pub(crate) fn remove(&mut self, held: &mut IndexSet, number: usize, mask: u128) {
        let word = held.word(number);
        let removed = word & mask;
        if removed == 0 {
            return;
        }
        held.set_word(number, word ^ removed);
        let (block, frame) = (&mut self.blocks[number], Self::open_frame(&mut self.log));
        let saved = block.claim(self.stamp, removed);
        if saved != 0 {
            frame.entries.push(Entry::saved(number, saved, frame.values.len()));
        }
        // Tags and marks, which go by the block, need no look at each slot.
        if Block::<T>::DIRECT && size_of::<T>() == 0 {
            let tag = &block.values[0];
            return frame.values.extend((0..saved.count_ones()).map(|_| T::Codec::copy(tag)));
        }
        block.take(word, removed, |slot, old| {
            if saved & slot.bit != 0 {
                frame.values.push(old);
            }
        });
    }

    /// Logs a value that is about to be written, and returns its block and position.
    #[inline]
    fn prepare(&mut self, held: &IndexSet, index: u32) -> Option<(usize, usize)> {
        let (number, slot) = (block_of(index), Slot::of(index as usize));
        let word = Some(held.word(number)).filter(|word| word & slot.bit != 0)?;
        let (block, position) = (&mut self.blocks[number], Block::<T>::position(word, slot));
        if block.claim(self.stamp, slot.bit) != 0 {
            let old = T::Codec::copy(&block.values[position]);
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
        let mut undone: &[Entry] = &[];
        for Frame { entries, values, .. } in self.log.frames.range_mut(kept..) {
            // The same entities tend to move on every tick, and then a frame has nothing left to undo.
            if same_slots(std::mem::replace(&mut undone, entries), entries) {
                continue;
            }
            for entry in entries.iter().rev() {
                let block = &mut blocks[entry.block()];
                let due = block.claim(stamp, entry.slots);
                if due != 0 {
                    restore(block, held, entry, due, values);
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
                self.log.expire(frame, self.copy_slack);
            }
        }
    }
}

/// Puts back the `due` slots of an entry. Whatever follows its values in `old` is no longer needed.
#[inline(never)]
fn restore<T: Stored>(
    block: &mut Block<T>,
    held: &mut IndexSet,
    entry: &Entry,
    due: u128,
    old: &mut Vec<T>,
) {
    let (number, slots) = (entry.block(), entry.slots);
    let before = held.word(number);
    let mut word = before;
    match entry.start() {
        Some(start) if Block::<T>::DIRECT && due == slots => {
            if is_gapless(due) {
                copy_over(&mut block.values[..due.trailing_ones() as usize], &old[start..]);
            } else {
                for (slot, old) in Bits(due).zip(&old[start..]) {
                    block.values[slot.number] = T::Codec::copy(old);
                }
            }
            word |= due;
        }
        Some(start) => {
            old.truncate(start + slots.count_ones() as usize);
            for (slot, old) in
                Bits(slots).zip(old.drain(start..)).filter(|(slot, _)| due & slot.bit != 0)
            {
                block.put(word, slot, old);
                word |= slot.bit;
            }
        }
        None => {
            block.take(word, due & word, |_, _| {});
            word &= !due;
        }
    }
    if word != before {
        held.set_word(number, word);
    }
}

/// As a function of its own, it is known not to alias, and becomes one `memcpy`.
#[inline(never)]
fn copy_over<T: Stored>(values: &mut [T], old: &[T]) {
    values.iter_mut().zip(old).for_each(|(value, old)| *value = T::Codec::copy(old));
}
