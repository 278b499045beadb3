//! A stretch of the confirmed stream, as it travels in a datagram or an ordered message.

use retick::Tick;

use super::bits::{BitReader, BitWriter};
use super::column::Column;
use super::{Entry, Format, Malformed};
use crate::inputs::InputBytes;
use crate::limits::{
    MAX_CLIENT_MESSAGE_BYTES, MAX_CLOSED_PER_POLL_TICKS, MAX_EARLY_TICKS, MAX_MISSING_CRCS,
    MAX_REPEATED_TICKS,
};

/// One closed tick.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Frame {
    pub(crate) entries: Vec<Entry>,
    /// The round that this tick starts and the loadouts that it changes, as `TickInputs` of no seats.
    pub(crate) changes: Option<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ticks {
    /// The relay's last closed tick.
    pub(crate) closed: Tick,
    /// Consecutive ticks that end with `closed`.
    pub(crate) frames: Vec<Frame>,
    /// For each seat, the inputs that the relay already has for the ticks after `closed`.
    pub(crate) early: Vec<Vec<InputBytes>>,
    pub(crate) crcs: Vec<(Tick, u32)>,
}

impl Ticks {
    /// The most that can be unsent when a room notices that a client is behind.
    pub(crate) const MAX_FRAMES: u64 = MAX_REPEATED_TICKS + MAX_CLOSED_PER_POLL_TICKS;

    /// Says only that `closed` has closed.
    pub(crate) fn bare(closed: Tick) -> Self {
        Self { closed, frames: Vec::new(), early: Vec::new(), crcs: Vec::new() }
    }

    pub(crate) fn to_bytes(&self, format: Format) -> Vec<u8> {
        let mut out = BitWriter::default();
        self.write(&mut out, format);
        out.finish()
    }

    pub(crate) fn from_bytes(bytes: &[u8], format: Format, near: Tick) -> Result<Self, Malformed> {
        let mut from = BitReader::new(bytes);
        let ticks = Self::read(&mut from, format, near)?;
        from.finish().map(|()| ticks)
    }

    pub(super) fn write(&self, out: &mut BitWriter, format: Format) {
        out.tick(self.closed);
        out.count(self.frames.len());
        for seat in 0..usize::from(format.seats) {
            let mut column = Column::new(format);
            self.frames.iter().for_each(|frame| column.write(out, &frame.entries[seat]));
            column.write_inputs(out, self.early.get(seat).map_or(&[], Vec::as_slice));
        }

        let frames = self.frames.iter().enumerate();
        let changes = frames.filter_map(|(index, frame)| Some((index, frame.changes.as_ref()?)));
        out.count(changes.clone().count());
        for (index, bytes) in changes {
            out.count(index);
            out.count(bytes.len());
            bytes.iter().for_each(|&byte| out.bits(byte, 8));
        }

        out.count(self.crcs.len());
        for &(tick, crc) in &self.crcs {
            out.number(self.closed.saturating_since(tick));
            out.bits(crc, 32);
        }
    }

    pub(super) fn read(
        from: &mut BitReader,
        format: Format,
        near: Tick,
    ) -> Result<Self, Malformed> {
        let closed = from.tick(near)?;
        let count = from.number(Self::MAX_FRAMES.min(closed.0))?;
        let mut frames = vec![Frame::default(); count as usize];
        let mut early = Vec::new();
        for _ in 0..format.seats {
            let mut column = Column::new(format);
            for frame in &mut frames {
                frame.entries.push(column.read(from)?);
            }
            early.push(column.read_inputs(from, MAX_EARLY_TICKS)?);
        }

        for _ in 0..from.number(count)? {
            let index = from.number(count - 1)? as usize;
            // A config came in a hello, so it is no longer than one, and all loadouts are shorter.
            let max_bytes = 2 * MAX_CLIENT_MESSAGE_BYTES as u64;
            frames[index].changes = Some(from.list(max_bytes, |from| Ok(from.bits(8)? as u8))?);
        }

        let crcs = from.list(Self::MAX_FRAMES + MAX_MISSING_CRCS, |from| {
            Ok((from.tick_before(closed)?, from.bits(32)? as u32))
        })?;
        Ok(Self { closed, frames, early, crcs })
    }
}
