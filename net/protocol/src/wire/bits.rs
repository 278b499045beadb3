//! Bit-packed fields, least significant bit first.

use retick::ecs::DecodeError;
use retick::{Tick, bits};

use super::Malformed;

/// Enough for the usual datagram, so that writing it allocates once.
const USUAL_BYTES: usize = 96;

pub(super) struct BitWriter(bits::BitWriter);

impl Default for BitWriter {
    fn default() -> Self {
        Self(bits::BitWriter::with_capacity(USUAL_BYTES))
    }
}

impl BitWriter {
    pub(super) fn flag(&mut self, flag: bool) {
        self.0.flag(flag);
    }

    /// The low `count` bits of `value`.
    pub(super) fn bits(&mut self, value: impl Into<u64>, count: u32) {
        self.0.bits(value.into() & !u64::MAX.unbounded_shl(count), count);
    }

    /// Small numbers take few bits: 4 below 8, 8 below 64, and so on.
    pub(super) fn number(&mut self, value: u64) {
        self.0.count(value);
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
        self.0.finish()
    }

    /// Ends with `rest`, from the next whole byte on.
    pub(super) fn finish_with(mut self, rest: &[u8]) -> Vec<u8> {
        self.0.append(rest);
        self.0.finish()
    }
}

pub(super) struct BitReader<'a>(bits::BitReader<'a>);

impl<'a> BitReader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self(bits::BitReader::new(bytes))
    }

    pub(super) fn flag(&mut self) -> Result<bool, Malformed> {
        self.0.flag().map_err(malformed)
    }

    pub(super) fn bits(&mut self, count: u32) -> Result<u64, Malformed> {
        self.0.bits(count).map_err(malformed)
    }

    pub(super) fn number(&mut self, max: u64) -> Result<u64, Malformed> {
        self.0.count_up_to(max, "number").map_err(malformed)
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
        self.0.rest()
    }

    pub(super) fn finish(self) -> Result<(), Malformed> {
        match self.rest().is_empty() {
            true => Ok(()),
            false => Err(Malformed("bytes follow its end")),
        }
    }
}

fn malformed(error: DecodeError) -> Malformed {
    match error {
        DecodeError::Truncated => Malformed("it is cut short"),
        _ => Malformed("a number is beyond its limit"),
    }
}

pub(super) fn offset(tick: Tick, distance: i64) -> Result<Tick, Malformed> {
    tick.0
        .checked_add_signed(distance)
        .map(Tick)
        .ok_or(Malformed("it names a tick before the first"))
}
