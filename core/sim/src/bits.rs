//! Bits, lowest first, for streamed views and for `retick-protocol`.

use rollback_ecs::DecodeError;

/// A count goes in groups of this many bits, each with a flag that says whether another follows.
const COUNT_GROUP_BITS: u32 = 3;

#[derive(Default)]
pub struct BitWriter {
    bytes: Vec<u8>,
    /// Fewer than 64 bits that are not in `bytes` yet.
    waiting: u64,
    waiting_bits: u32,
}

impl BitWriter {
    #[inline]
    pub fn with_capacity(bytes: usize) -> Self {
        Self { bytes: Vec::with_capacity(bytes), ..Self::default() }
    }

    /// `value` must fit in `width` bits, which is at most 64.
    #[inline]
    pub fn bits(&mut self, value: u64, width: u32) {
        let joined = u128::from(self.waiting) | u128::from(value) << self.waiting_bits;
        (self.waiting, self.waiting_bits) = (joined as u64, self.waiting_bits + width);
        if self.waiting_bits >= u64::BITS {
            self.bytes.extend_from_slice(&self.waiting.to_le_bytes());
            (self.waiting, self.waiting_bits) = ((joined >> 64) as u64, self.waiting_bits - 64);
        }
    }

    /// Returns `is_set`, so that what it announces can follow.
    #[inline]
    pub fn flag(&mut self, is_set: bool) -> bool {
        self.bits(is_set.into(), 1);
        is_set
    }

    #[inline]
    pub fn count(&mut self, mut count: u64) {
        loop {
            self.bits(count % (1 << COUNT_GROUP_BITS), COUNT_GROUP_BITS);
            count >>= COUNT_GROUP_BITS;
            if !self.flag(count != 0) {
                return;
            }
        }
    }

    /// Pads to a whole byte, and gives all that was written.
    pub fn align(&mut self) -> &[u8] {
        let len = self.waiting_bits.div_ceil(8) as usize;
        self.bytes.extend_from_slice(&self.waiting.to_le_bytes()[..len]);
        (self.waiting, self.waiting_bits) = (0, 0);
        &self.bytes
    }

    pub fn append(&mut self, bytes: &[u8]) {
        self.align();
        self.bytes.extend_from_slice(bytes);
    }

    pub fn clear(&mut self) {
        self.align();
        self.bytes.clear();
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }
}

pub struct BitReader<'a> {
    bytes: &'a [u8],
    /// How many bits of the first byte have been read.
    offset: u32,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0 }
    }

    #[inline]
    pub fn bits(&mut self, width: u32) -> Result<u64, DecodeError> {
        let end = self.offset + width;
        let covering = self.bytes.get(..end.div_ceil(8) as usize).ok_or(DecodeError::Truncated)?;
        let word = covering.iter().rev().fold(0, |high, low| high << 8 | u128::from(*low));
        let value = word >> self.offset & ((1 << width) - 1);
        (self.bytes, self.offset) = (&self.bytes[end as usize / 8..], end % 8);
        Ok(value as u64)
    }

    #[inline]
    pub fn flag(&mut self) -> Result<bool, DecodeError> {
        Ok(self.bits(1)? == 1)
    }

    #[inline]
    pub fn count(&mut self) -> Result<u64, DecodeError> {
        let mut count = 0;
        for shift in (0..u64::BITS).step_by(COUNT_GROUP_BITS as usize) {
            count |= self.bits(COUNT_GROUP_BITS)? << shift;
            if !self.flag()? {
                return Ok(count);
            }
        }
        Err(DecodeError::Invalid("count"))
    }

    pub fn count_up_to(&mut self, most: u64, what: &'static str) -> Result<u64, DecodeError> {
        Some(self.count()?).filter(|count| *count <= most).ok_or(DecodeError::Invalid(what))
    }

    pub fn align(&mut self) -> Result<(), DecodeError> {
        match self.bits((8 - self.offset) % 8)? {
            0 => Ok(()),
            _ => Err(DecodeError::Invalid("padding")),
        }
    }

    /// All that is left, from the next whole byte on.
    pub fn rest(self) -> &'a [u8] {
        &self.bytes[self.offset.div_ceil(8) as usize..]
    }

    pub fn finish(&self) -> Result<(), DecodeError> {
        if self.bytes.is_empty() { Ok(()) } else { Err(DecodeError::TrailingBytes) }
    }
}
