//! What a streamed client's datagram holds in place of ticks.

use super::Malformed;
use super::bits::{BitReader, BitWriter};
use crate::limits::{MAX_DATAGRAM_BYTES, MAX_UPDATE_PARTS};

/// No streamed datagram has more than this before its part.
const MAX_HEADER_BYTES: usize = 40;
const MAX_PART_BYTES: usize = MAX_DATAGRAM_BYTES - MAX_HEADER_BYTES;
const PART_NUMBER_BITS: u32 = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ViewNews {
    /// Goes up whenever the view is opened again, since an update fits no other edition.
    pub(crate) edition: u8,
    /// How many of this connection's inputs the relay has replaced.
    pub(crate) late_inputs: u64,
    /// Of the update to the closed tick.
    pub(crate) part: Option<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    /// Less than `count`, which is at most [`MAX_UPDATE_PARTS`].
    pub(crate) index: usize,
    pub(crate) count: usize,
    pub(crate) bytes: Vec<u8>,
}

impl Part {
    /// The longest update that can be [`cut`](Self::cut).
    pub(crate) const MAX_UPDATE_BYTES: usize = MAX_UPDATE_PARTS * MAX_PART_BYTES;

    pub(crate) fn cut(update: &[u8]) -> impl Iterator<Item = Self> {
        let chunks = update.chunks(MAX_PART_BYTES);
        let count = chunks.len();
        chunks.enumerate().map(move |(index, bytes)| Self { index, count, bytes: bytes.to_vec() })
    }
}

impl ViewNews {
    pub(super) fn write(&self, mut out: BitWriter) -> Vec<u8> {
        out.number(self.edition.into());
        out.number(self.late_inputs);
        out.bits(self.part.as_ref().map_or(0, |part| part.count as u8), PART_NUMBER_BITS);
        let Some(part) = &self.part else { return out.finish() };
        out.bits(part.index as u8, PART_NUMBER_BITS);
        out.finish_with(&part.bytes)
    }

    pub(super) fn read(mut from: BitReader) -> Result<Self, Malformed> {
        let edition = from.number(u8::MAX.into())? as u8;
        let late_inputs = from.number(u64::MAX)?;
        let part = match from.bits(PART_NUMBER_BITS)? as usize {
            0 => from.finish().map(|()| None)?,
            count => match from.bits(PART_NUMBER_BITS)? as usize {
                index if index < count => Some(Part { index, count, bytes: from.rest().to_vec() }),
                _ => return Err(Malformed("a part lies beyond the end of its update")),
            },
        };
        Ok(Self { edition, late_inputs, part })
    }
}
