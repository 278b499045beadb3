//! The values of 128 entities, in one of two layouts.
//!
//! Small plain data is *direct*: a value's position is its slot, and an empty slot holds a stale
//! copy that nothing reads. Any other type is *packed* in slot order, so that it takes no room in an
//! empty slot and is dropped when it is removed. Neither needs `unsafe`.

use super::bits::{Bits, Packing, Slot};
use crate::Stored;
use crate::codec::Codec;

/// Above this size, empty slots would waste too much memory.
const MAX_DIRECT_BYTES: usize = 128;

/// Each `held` below is the block's word of the column's set, before the change.
pub(super) struct Block<T> {
    pub(super) values: Vec<T>,
    /// `logged` counts only while this equals the table's stamp, so a new tick clears nothing.
    stamp: u64,
    /// The slots that the open frame already knows how to undo.
    logged: u128,
}

impl<T: Stored> Block<T> {
    pub(super) const DIRECT: bool = T::Codec::PLAIN && size_of::<T>() <= MAX_DIRECT_BYTES;

    pub(super) fn new() -> Self {
        Self { values: Vec::new(), stamp: 0, logged: 0 }
    }

    /// Where a held slot's value is.
    #[inline(always)]
    pub(super) fn position(held: u128, slot: Slot) -> usize {
        if Self::DIRECT { slot.number } else { Packing::new(held).position(slot) }
    }

    /// Returns what the slot held.
    #[inline]
    pub(super) fn put(&mut self, held: u128, slot: Slot, value: T) -> Option<T> {
        if held & slot.bit != 0 {
            return Some(std::mem::replace(&mut self.values[Self::position(held, slot)], value));
        }
        if !Self::DIRECT {
            self.values.insert(Packing::new(held).count_below(slot), value);
        } else if let Some(stale) = self.values.get_mut(slot.number) {
            *stale = value;
        } else {
            self.extend_to(slot, &value);
        }
        None
    }

    #[cold]
    fn extend_to(&mut self, slot: Slot, value: &T) {
        self.values.reserve_exact((slot.number + 1).next_power_of_two() - self.values.len());
        self.values.resize_with(slot.number + 1, || T::Codec::copy(value));
    }

    /// Hands over the values of `slots`, which are held, in order.
    #[inline]
    pub(super) fn take(&mut self, held: u128, slots: u128, mut each: impl FnMut(Slot, T)) {
        if Self::DIRECT {
            Bits(slots).for_each(|slot| each(slot, T::Codec::copy(&self.values[slot.number])));
        } else if slots.is_power_of_two() {
            let slot = Bits(slots).pop();
            each(slot, self.values.remove(Self::position(held, slot)));
        } else {
            let mut next = Bits(held);
            let taken = self.values.extract_if(.., |_| next.pop().bit & slots != 0);
            taken.zip(Bits(slots)).for_each(|(value, slot)| each(slot, value));
        }
    }

    #[inline(always)]
    pub(super) fn logged(&self, stamp: u64) -> u128 {
        if self.stamp == stamp { self.logged } else { 0 }
    }

    /// Adds `mask` to the logged slots, and returns the part of it that is new.
    #[inline(always)]
    pub(super) fn claim(&mut self, stamp: u64, mask: u128) -> u128 {
        if self.stamp != stamp {
            (self.stamp, self.logged) = (stamp, mask);
            return mask;
        }
        let new = mask & !self.logged;
        self.logged |= mask;
        new
    }
}

/// Where a held slot's value is in a block of `T`.
#[inline(always)]
pub(crate) fn position_in<T: Stored>(held: u128, slot: Slot) -> usize {
    Block::<T>::position(held, slot)
}
