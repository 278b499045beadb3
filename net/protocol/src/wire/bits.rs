//! Bit-packed fields, least significant bit first.

use retick::Tick;

use super::Malformed;

/// A number is written in groups of this many bits, each followed by a "more" flag.
const GROUP_BITS: u32 = 3;

/// Enough for the usual datagram, so that writing it allocates once.
const USUAL_BYTES: usize = 96;

pub(super) struct BitWriter {
    bytes: Vec<u8>,
    length_bits: u32,
}

impl Default for BitWriter {
    fn default() -> Self {
        Self { bytes: Vec::with_capacity(USUAL_BYTES), length_bits: 0 }
    }
}

impl BitWriter {
    pub(super) fn flag(&mut self, flag: bool) {
        let used = self.length_bits % 8;
        match self.bytes.last_mut() {
            Some(last) if used > 0 => *last |= u8::from(flag) << used,
            _ => self.bytes.push(flag.into()),
        }
        self.length_bits += 1;
    }

    /// The low `count` bits of `value`.
    pub(super) fn bits(&mut self, value: impl Into<u64>, mut count: u32) {
        let mut value = value.into();
        while count > 0 {
            let used = self.length_bits % 8;
            if used == 0 {
                self.bytes.push(0);
            }
            let taken = count.min(8 - used);
            self.bytes[self.length_bits as usize / 8] |=
                ((value & ((1 << taken) - 1)) << used) as u8;
            (value, count, self.length_bits) =
                (value >> taken, count - taken, self.length_bits + taken);
        }
    }

    /// Small numbers take few bits: 4 below 8, 8 below 64, and so on.
    pub(super) fn number(&mut self, mut value: u64) {
        loop {
            self.bits(value, GROUP_BITS);
            value >>= GROUP_BITS;
            self.flag(value != 0);
            if value == 0 {
                return;
            }
        }
    }

    pub(super) fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    pub(super) fn signed(&mut self, value: i64) {
        self.number(((value << 1) ^ (value >> 63)) as u64);
    }

    /// The low 16 bits. The reader finds the rest from a tick that it knows to be near.
    pub(super) fn tick(&mut self, tick: Tick) {
        self.bits(tick.0, 16);
    }

    pub(super) fn finish(self) -> Vec<u8> {
        self.bytes
    }

    /// Ends with `rest`, from the next whole byte on.
    pub(super) fn finish_with(mut self, rest: &[u8]) -> Vec<u8> {
        self.bytes.extend_from_slice(rest);
        self.bytes
    }
}

pub(super) struct BitReader<'a> {
    bytes: &'a [u8],
    position_bits: usize,
}

impl<'a> BitReader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position_bits: 0 }
    }

    pub(super) fn flag(&mut self) -> Result<bool, Malformed> {
        let byte = self.bytes.get(self.position_bits / 8).ok_or(Malformed("it is cut short"))?;
        let flag = byte >> (self.position_bits % 8) & 1 == 1;
        self.position_bits += 1;
        Ok(flag)
    }

    pub(super) fn bits(&mut self, count: u32) -> Result<u64, Malformed> {
        let (start, end) = (self.position_bits, self.position_bits + count as usize);
        let bytes =
            self.bytes.get(start / 8..end.div_ceil(8)).ok_or(Malformed("it is cut short"))?;
        let word = bytes.iter().rfold(0, |word, &byte| word << 8 | u128::from(byte));
        self.position_bits = end;
        Ok((word >> (start % 8) & ((1 << count) - 1)) as u64)
    }

    pub(super) fn number(&mut self, max: u64) -> Result<u64, Malformed> {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(GROUP_BITS as usize) {
            value |= self.bits(GROUP_BITS)? << shift;
            if value > max {
                break;
            }
            if !self.flag()? {
                return Ok(value);
            }
        }
        Err(Malformed("a number is beyond its limit"))
    }

    /// A count of at most `max`, and then that many items.
    pub(super) fn list<T>(
        &mut self,
        max: u64,
        mut item: impl FnMut(&mut Self) -> Result<T, Malformed>,
    ) -> Result<Vec<T>, Malformed> {
        (0..self.number(max)?).map(|_| item(self)).collect()
    }

    pub(super) fn signed(&mut self) -> Result<i64, Malformed> {
        let zigzag = self.number(u32::MAX.into())? as i64;
        Ok((zigzag >> 1) ^ -(zigzag & 1))
    }

    pub(super) fn tick(&mut self, near: Tick) -> Result<Tick, Malformed> {
        let distance = (self.bits(16)? as u16).wrapping_sub(near.0 as u16) as i16;
        offset(near, distance.into())
    }

    /// A tick that is written as its distance before `later`.
    pub(super) fn tick_before(&mut self, later: Tick) -> Result<Tick, Malformed> {
        offset(later, -(self.number(u16::MAX.into())? as i64))
    }

    /// All that is left, from the next whole byte on.
    pub(super) fn rest(self) -> &'a [u8] {
        &self.bytes[self.position_bits.div_ceil(8)..]
    }

    pub(super) fn finish(self) -> Result<(), Malformed> {
        match self.position_bits.div_ceil(8) == self.bytes.len() {
            true => Ok(()),
            false => Err(Malformed("bytes follow its end")),
        }
    }
}

pub(super) fn offset(tick: Tick, distance: i64) -> Result<Tick, Malformed> {
    tick.0
        .checked_add_signed(distance)
        .map(Tick)
        .ok_or(Malformed("it names a tick before the first"))
}
