//! Arithmetic on the 128-bit masks of all three levels.

const BLOCK_BITS: u32 = 7;
pub(crate) const BLOCK_SLOTS: usize = 1 << BLOCK_BITS;

#[inline(always)]
pub(crate) fn block_of(index: u32) -> usize {
    (index >> BLOCK_BITS) as usize
}

#[inline(always)]
pub(crate) fn index_of(block: usize, slot: Slot) -> u32 {
    (block as u32) << BLOCK_BITS | slot.number as u32
}

/// One of a mask's 128 places, both as a number and as a bit, since each is dear to derive.
#[derive(Clone, Copy)]
pub struct Slot {
    pub(crate) number: usize,
    pub(crate) bit: u128,
}

impl Slot {
    /// The place of an index in its block, or of a block in its middle block.
    #[inline(always)]
    pub(crate) fn of(number: usize) -> Self {
        let number = number % BLOCK_SLOTS;
        Self { number, bit: 1 << number }
    }
}

/// The set bits of a mask, lowest first.
#[derive(Clone, Copy)]
pub(crate) struct Bits(pub(crate) u128);

impl Bits {
    /// The next bit of a mask that is known to have one. Unlike `next` it has no branch, so it
    /// vanishes from a loop that does not use the result.
    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Slot {
        let rest = self.0 & self.0.wrapping_sub(1);
        let slot =
            Slot { number: self.0.trailing_zeros() as usize % BLOCK_SLOTS, bit: self.0 ^ rest };
        self.0 = rest;
        slot
    }
}

impl Iterator for Bits {
    type Item = Slot;

    #[inline(always)]
    fn next(&mut self) -> Option<Slot> {
        (self.0 != 0).then(|| self.pop())
    }
}

/// Whether no clear bit lies below a set one.
#[inline(always)]
pub(crate) fn is_gapless(mask: u128) -> bool {
    mask & mask.wrapping_add(1) == 0
}

/// The slots whose values are packed into a slice.
#[derive(Clone, Copy)]
pub(crate) struct Packing {
    held: u128,
    /// Most blocks are, which spares the bit count.
    gapless: bool,
}

impl Packing {
    #[inline(always)]
    pub(crate) fn new(held: u128) -> Self {
        Self { held, gapless: is_gapless(held) }
    }

    /// Where a held slot's value is.
    #[inline(always)]
    pub(crate) fn position(self, slot: Slot) -> usize {
        if self.gapless { slot.number } else { self.count_below(slot) }
    }

    /// Where an empty slot's value would go.
    #[inline(always)]
    pub(crate) fn count_below(self, slot: Slot) -> usize {
        count_ones(self.held & slot.bit.wrapping_sub(1))
    }
}

/// Dozens of instructions on a baseline x86-64, which would crowd the loops that seldom need them.
#[inline(never)]
fn count_ones(mask: u128) -> usize {
    mask.count_ones() as usize
}
