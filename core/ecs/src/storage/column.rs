//! A table whose type is known only at run time.

use std::any::Any;
use std::sync::PoisonError;

use super::log::{Watcher, indices_outside};
use super::{Bits, HistoryBytes, IndexSet, Overlay, Slot, Table, Values, block_of};
use crate::codec::Codec;
use crate::{DecodeError, Reader, Stored, Tick};

/// A table, and the indices that hold a value in it.
pub(crate) struct Column<T: ?Sized = dyn AnyTable> {
    pub(crate) held: IndexSet,
    pub(crate) table: T,
}

impl Column {
    pub(crate) fn new<T: Stored>() -> Box<Self> {
        Box::new(Column { held: IndexSet::default(), table: Table::<T>::new() })
    }

    #[inline]
    pub(crate) fn values<T: Stored>(&self) -> Values<'_, T> {
        Values::new(&self.held, self.table.typed())
    }

    /// The typed parts, opened for writes that belong to `tick`.
    #[inline]
    pub(crate) fn open<T: Stored>(&mut self, tick: Tick) -> (&mut IndexSet, &mut Table<T>) {
        let table = self.table.typed_mut::<T>();
        table.open(tick);
        (&mut self.held, table)
    }

    /// Removes the values of those slots in `mask` that have one.
    #[inline]
    pub(crate) fn remove(&mut self, tick: Tick, block: usize, mask: u128) {
        if self.held.word(block) & mask != 0 {
            self.table.remove(&mut self.held, tick, block, mask);
        }
    }

    pub(crate) fn clear(&mut self, tick: Tick) {
        while let Some(block) = self.held.first_block() {
            self.remove(tick, block, u128::MAX);
        }
    }
}

impl dyn AnyTable {
    #[inline]
    pub(crate) fn typed<T: Stored>(&self) -> &Table<T> {
        (self as &dyn Any).downcast_ref().expect("a column is reached by its own type")
    }

    #[inline]
    pub(crate) fn typed_mut<T: Stored>(&mut self) -> &mut Table<T> {
        (self as &mut dyn Any).downcast_mut().expect("a column is reached by its own type")
    }
}

/// What the world does to all tables alike. `held` is always the column's own set.
pub(crate) trait AnyTable: Any + Send + Sync {
    fn remove(&mut self, held: &mut IndexSet, tick: Tick, block: usize, mask: u128);
    fn rewind(&mut self, held: &mut IndexSet, tick: Tick);
    fn forget_through(&mut self, tick: Tick);
    fn release_spare(&mut self);
    fn count_history(&self, total: &mut HistoryBytes);

    fn sum_at(&self, held: &IndexSet, tick: Tick) -> u64;

    fn audit(
        &self,
        held: &IndexSet,
        block: &mut usize,
        spent_bytes: &mut usize,
        limit_bytes: usize,
    ) -> Option<u32>;

    /// Starts to collect what queries write, for `Changed` filters.
    fn collect_writes(&mut self);
    fn collected_writes(&mut self) -> Option<&mut IndexSet>;
    /// Hands over the slots that were touched since the last call; at the first, all that are held.
    fn drain_touched(&mut self, held: &IndexSet, each: &mut dyn FnMut(usize, u128));

    fn has_values_at(&self, held: &IndexSet, tick: Tick) -> bool;
    /// Hands over each value at a retained tick, in order, as canonical bytes. An unsaved type has none.
    fn encode_at(&self, held: &IndexSet, tick: Tick, each: &mut dyn FnMut(u32, &[u8]));
    /// Appends the canonical bytes of the current value, if there is one.
    fn encode_one(&self, held: &IndexSet, index: u32, out: &mut Vec<u8>);
    /// Takes back what `tick`, the latest, did to the indices that are not in `scope`.
    fn undo_outside(&mut self, held: &mut IndexSet, tick: Tick, scope: &IndexSet);
    /// Decodes a value and writes it, with tracking.
    fn insert_decoded(
        &mut self,
        held: &mut IndexSet,
        tick: Tick,
        index: u32,
        bytes: &[u8],
    ) -> Result<(), DecodeError>;
    /// A column of the same type with no history, and a value from `reader` for each of `held`.
    fn decode_column(
        &self,
        held: IndexSet,
        reader: &mut Reader<'_>,
    ) -> Result<Box<Column>, DecodeError>;
}

impl<T: Stored> AnyTable for Table<T> {
    fn remove(&mut self, held: &mut IndexSet, tick: Tick, block: usize, mask: u128) {
        self.open(tick);
        self.remove(held, block, mask);
    }

    fn rewind(&mut self, held: &mut IndexSet, tick: Tick) {
        self.rewind(held, tick);
    }

    fn forget_through(&mut self, tick: Tick) {
        self.forget_through(tick);
    }

    fn release_spare(&mut self) {
        self.log.release_spare();
    }

    fn count_history(&self, total: &mut HistoryBytes) {
        self.log.count_bytes(total);
    }

    fn sum_at(&self, held: &IndexSet, tick: Tick) -> u64 {
        self.sum_at(held, tick)
    }

    fn audit(
        &self,
        held: &IndexSet,
        block: &mut usize,
        spent_bytes: &mut usize,
        limit_bytes: usize,
    ) -> Option<u32> {
        self.audit(held, block, spent_bytes, limit_bytes)
    }

    fn collect_writes(&mut self) {
        self.written.get_or_insert_default();
    }

    fn collected_writes(&mut self) -> Option<&mut IndexSet> {
        self.written.as_mut()
    }

    fn drain_touched(&mut self, held: &IndexSet, each: &mut dyn FnMut(usize, u128)) {
        let latest = self.log.frames.len();
        let touched = self.touched.get_or_insert_with(|| Watcher::new(latest, held.clone()));
        touched.seek(&self.log, latest);
        touched.stale.drain(each);
    }

    fn has_values_at(&self, held: &IndexSet, tick: Tick) -> bool {
        !Overlay::new(held, self, tick).held.is_empty()
    }

    fn encode_at(&self, held: &IndexSet, tick: Tick, each: &mut dyn FnMut(u32, &[u8])) {
        if !T::Codec::SAVED {
            return;
        }
        let mut bytes = Vec::new();
        let values = Overlay::new(held, self, tick);
        values.held.for_each(&mut |index| {
            bytes.clear();
            T::Codec::encode(values.get(index).expect("a held index has a value"), &mut bytes);
            each(index, &bytes);
        });
    }

    fn encode_one(&self, held: &IndexSet, index: u32, out: &mut Vec<u8>) {
        if let Some(value) = Values::new(held, self).get(index) {
            T::Codec::encode(value, out);
        }
    }

    fn undo_outside(&mut self, held: &mut IndexSet, tick: Tick, scope: &IndexSet) {
        let Some(frame) = self.log.frames.back().filter(|frame| frame.tick == tick) else { return };
        for index in indices_outside(&frame.entries, scope) {
            let old = self.get_at(held, index, tick.previous()).map(T::Codec::copy);
            self.open(tick);
            match old {
                Some(old) => self.insert(held, index, old),
                None => self.remove(held, block_of(index), Slot::of(index as usize).bit),
            }
        }
    }

    fn insert_decoded(
        &mut self,
        held: &mut IndexSet,
        tick: Tick,
        index: u32,
        bytes: &[u8],
    ) -> Result<(), DecodeError> {
        let value = Reader::new(bytes).within(bytes, T::Codec::decode)?;
        self.open(tick);
        self.insert(held, index, value);
        Ok(())
    }

    fn decode_column(
        &self,
        held: IndexSet,
        reader: &mut Reader<'_>,
    ) -> Result<Box<Column>, DecodeError> {
        let mut table = Self::new();
        for (block, word) in held.blocks() {
            reader.charge::<T>(word.count_ones() as usize)?;
            table.reach(block);
            for slot in Bits(word) {
                table.blocks[block].put(word & (slot.bit - 1), slot, T::Codec::decode(reader)?);
            }
        }
        table.written = self.written.as_ref().map(|_| IndexSet::default());
        table.leaves.get_mut().unwrap_or_else(PoisonError::into_inner).watcher.stale = held.clone();
        Ok(Box::new(Column { held, table }))
    }
}
