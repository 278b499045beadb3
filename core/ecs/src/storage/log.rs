//! The undo log, and cursors that follow it.

use std::collections::VecDeque;

use super::{Bits, IndexSet, index_of};
use crate::Tick;

/// Some slots of one block that a tick changed.
#[derive(Clone, Copy)]
#[repr(C, packed(8))]
pub(super) struct Entry {
    pub(super) slots: u128,
    block: u32,
    /// Where their old values lie, in slot order; or `ADDED`.
    start: u32,
}

const ADDED: u32 = u32::MAX;
/// A steady world reuses each frame that expires on the next tick, so it needs hardly any.
const MAX_EXPIRED_SPARES: usize = 4;
/// A buffer is kept while it is at most this many times what its tick needed.
const MAX_OVERSIZE: usize = 4;
/// The least that a `Vec` allocates is 4 or 8 elements.
const MIN_NEEDED: usize = 2;

impl Entry {
    /// For slots that were updated or removed.
    #[inline(always)]
    pub(super) fn saved(block: usize, slots: u128, start: usize) -> Self {
        Self { slots, block: block as u32, start: start as u32 }
    }

    /// For slots that were empty before.
    #[inline(always)]
    pub(super) fn added(block: usize, slots: u128) -> Self {
        Self { slots, block: block as u32, start: ADDED }
    }

    #[inline(always)]
    pub(super) fn block(self) -> usize {
        self.block as usize
    }

    #[inline(always)]
    pub(super) fn start(self) -> Option<usize> {
        (self.start != ADDED).then_some(self.start as usize)
    }
}

/// How to undo one tick. No index appears twice in it, so its entries commute.
pub(super) struct Frame<T> {
    pub(super) tick: Tick,
    pub(super) entries: Vec<Entry>,
    pub(super) values: Vec<T>,
}

impl<T> Frame<T> {
    /// Records a slot's first change in this tick. `old` is `None` if the slot was empty.
    #[inline]
    pub(super) fn record(&mut self, block: usize, bit: u128, old: Option<T>) {
        match self.entries.last_mut() {
            // Joining the last entry must keep its values in slot order.
            Some(last)
                if last.block() == block
                    && last.start().is_some() == old.is_some()
                    && bit > last.slots =>
            {
                last.slots |= bit;
            }
            _ if old.is_some() => self.entries.push(Entry::saved(block, bit, self.values.len())),
            _ => self.entries.push(Entry::added(block, bit)),
        }
        if let Some(old) = old {
            self.values.push(old);
        }
    }

    /// What the entry's slots held, and more after that; or `None` if they were empty.
    #[inline(always)]
    pub(super) fn old_values(&self, entry: &Entry) -> Option<&[T]> {
        entry.start().map(|start| &self.values[start..])
    }
}

/// The memory of a world's history, not counting heap data that old values own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HistoryBytes {
    /// What the retained ticks take.
    pub used: usize,
    /// What is allocated, with the buffers that wait to be reused.
    pub reserved: usize,
}

/// The frames of the retained ticks in which a type was written, oldest first. Only the last can be empty.
pub(super) struct Log<T> {
    pub(super) frames: VecDeque<Frame<T>>,
    spare: Vec<Frame<T>>,
}

impl<T> Log<T> {
    pub(super) fn new() -> Self {
        Self { frames: VecDeque::new(), spare: Vec::new() }
    }

    #[inline]
    pub(super) fn push(&mut self, tick: Tick) {
        let mut frame =
            self.spare.pop().unwrap_or(Frame { tick, entries: Vec::new(), values: Vec::new() });
        frame.tick = tick;
        self.frames.push_back(frame);
    }

    #[inline]
    pub(super) fn recycle(&mut self, mut frame: Frame<T>) {
        frame.entries.clear();
        frame.values.clear();
        self.spare.push(frame);
    }

    /// Takes a frame that has left the history. Were all of them kept, each would in time grow to the
    /// busiest tick ever seen. `slack` is how many values a tick may have copied and not kept.
    #[inline]
    pub(super) fn expire(&mut self, frame: Frame<T>, slack: usize) {
        let fits = |room: usize, needed: usize| room / MAX_OVERSIZE <= needed.max(MIN_NEEDED);
        let values_fit =
            size_of::<T>() == 0 || fits(frame.values.capacity(), frame.values.len() + slack);
        if values_fit
            && fits(frame.entries.capacity(), frame.entries.len())
            && self.spare.len() < MAX_EXPIRED_SPARES
        {
            self.recycle(frame);
        }
    }

    /// How many frames belong to `tick` and before.
    #[inline]
    pub(super) fn len_through(&self, tick: Tick) -> usize {
        self.frames.len()
            - self.frames.iter().rev().take_while(|frame| frame.tick.follows(tick)).count()
    }

    pub(super) fn release_spare(&mut self) {
        self.spare = Vec::new();
    }

    pub(super) fn count_bytes(&self, total: &mut HistoryBytes) {
        let bytes = |entries: usize, values: usize| {
            size_of::<Frame<T>>() + entries * size_of::<Entry>() + values * size_of::<T>()
        };
        for frame in &self.frames {
            total.used += bytes(frame.entries.len(), frame.values.len());
        }
        for frame in self.frames.iter().chain(&self.spare) {
            total.reserved += bytes(frame.entries.capacity(), frame.values.capacity());
        }
    }
}

/// Follows a log for something that keeps its own picture of the values.
///
/// The picture equals the state after the first `position` frames, except at `stale` indices. A
/// frame that is written and undone between two looks therefore costs a watcher nothing.
#[derive(Default)]
pub(super) struct Watcher {
    position: usize,
    pub(super) stale: IndexSet,
}

impl Watcher {
    pub(super) fn new(position: usize, stale: IndexSet) -> Self {
        Self { position, stale }
    }

    /// Moves to the state after `position` frames.
    pub(super) fn seek<T>(&mut self, log: &Log<T>, position: usize) {
        for frame in log.frames.range(self.position.min(position)..self.position.max(position)) {
            add_entries(&mut self.stale, &frame.entries);
        }
        self.position = position;
    }

    /// The usual step: one frame on, where the next frame wrote the same slots again and so holds
    /// their values. If `position` is such a step, takes it and returns that next frame.
    #[inline]
    pub(super) fn step_if_rewritten<'a, T>(
        &mut self,
        log: &'a Log<T>,
        position: usize,
    ) -> Option<&'a Frame<T>> {
        let next = log
            .frames
            .get(position)
            .filter(|_| position == self.position + 1 && self.stale.is_empty())?;
        same_slots(&log.frames[self.position].entries, &next.entries).then(|| {
            self.position = position;
            next
        })
    }

    /// Makes `later` the indices that the frames after this position touch.
    pub(super) fn collect_later<T>(&self, log: &Log<T>, later: &mut IndexSet) {
        later.drain(|_, _| {});
        log.frames.range(self.position..).for_each(|frame| add_entries(later, &frame.entries));
    }

    /// Call before any frame from `position` on is changed or removed.
    #[inline]
    pub(super) fn retreat<T>(&mut self, log: &Log<T>, position: usize) {
        if self.position > position {
            self.seek(log, position);
        }
    }

    /// Call before the oldest frame is removed.
    pub(super) fn pass_oldest<T>(&mut self, log: &Log<T>) {
        if self.position == 0 {
            self.seek(log, 1);
        }
        self.position -= 1;
    }
}

fn add_entries(set: &mut IndexSet, entries: &[Entry]) {
    entries.iter().for_each(|entry| set.add(entry.block(), entry.slots));
}

pub(super) fn indices_outside(entries: &[Entry], scope: &IndexSet) -> Vec<u32> {
    let outside = entries.iter().flat_map(|entry| {
        Bits(entry.slots & !scope.word(entry.block())).map(|slot| index_of(entry.block(), slot))
    });
    outside.collect()
}

pub(super) fn same_slots(one: &[Entry], other: &[Entry]) -> bool {
    // With no early exit, this is a few vector instructions for each entry.
    let difference = |(one, other): (&Entry, &Entry)| {
        one.slots ^ other.slots | u128::from(one.block ^ other.block)
    };
    one.len() == other.len()
        && one.iter().zip(other).map(difference).fold(0, |all, next| all | next) == 0
}
