//! One seat's inputs over a run of ticks, each coded as its change from the one before.
//!
//! An unchanged input costs one bit. A changed one costs a bit for each of its bytes, and the bytes
//! that differ. A run starts from nothing, so a packet can be read whatever else was lost.

use retick::{Game, Input, ecs::State};

use super::Malformed;
use super::bits::{BitReader, BitWriter};
use crate::inputs::InputBytes;

/// What both ends know of a match's inputs, and therefore leave out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Format {
    pub(crate) seats: u8,
    pub(crate) fixed_bytes: Option<usize>,
    pub(crate) max_bytes: usize,
}

impl Format {
    pub(crate) fn of<G: Game>(seats: u8) -> Self {
        Self { seats, fixed_bytes: G::Input::LAYOUT.fixed_size(), max_bytes: G::Input::MAX_BYTES }
    }
}

/// What one seat did in one tick.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Entry {
    /// Nobody sat there. Joins and departures are changes from and to this.
    #[default]
    Empty,
    /// The input was late, and the previous one is repeated in its place.
    Replaced,
    /// The receiver's own input was taken as it was sent.
    AsSent,
    Given(InputBytes),
}

/// What the next entry of a run is coded against.
pub(super) struct Column {
    format: Format,
    previous: Entry,
    last_given: InputBytes,
}

impl Column {
    pub(super) fn new(format: Format) -> Self {
        Self { format, previous: Entry::Empty, last_given: InputBytes::new() }
    }

    pub(super) fn write(&mut self, out: &mut BitWriter, entry: &Entry) {
        out.flag(*entry != self.previous);
        if *entry == self.previous {
            return;
        }
        out.flag(matches!(entry, Entry::Given(_)));
        match entry {
            Entry::Empty => out.bits(0_u8, 2),
            Entry::Replaced => out.bits(1_u8, 2),
            Entry::AsSent => out.bits(2_u8, 2),
            Entry::Given(bytes) => self.write_changes(out, bytes),
        }
        self.previous = entry.clone();
    }

    pub(super) fn write_inputs(&mut self, out: &mut BitWriter, inputs: &[InputBytes]) {
        out.count(inputs.len());
        inputs.iter().for_each(|input| self.write(out, &Entry::Given(input.clone())));
    }

    fn write_changes(&mut self, out: &mut BitWriter, bytes: &[u8]) {
        if self.format.fixed_bytes.is_none() {
            out.count(bytes.len());
        }
        self.last_given.resize(bytes.len(), 0);
        for (known, &byte) in self.last_given.iter_mut().zip(bytes) {
            out.flag(*known != byte);
            if *known != byte {
                out.bits(byte, 8);
                *known = byte;
            }
        }
    }

    pub(super) fn read(&mut self, from: &mut BitReader) -> Result<Entry, Malformed> {
        if from.flag()? {
            self.previous = match from.flag()? {
                true => Entry::Given(self.read_changes(from)?),
                false => match from.bits(2)? {
                    0 => Entry::Empty,
                    1 => Entry::Replaced,
                    2 => Entry::AsSent,
                    _ => return Err(Malformed("an input is of an unknown kind")),
                },
            };
        }
        Ok(self.previous.clone())
    }

    pub(super) fn read_inputs(
        &mut self,
        from: &mut BitReader,
        max_ticks: u64,
    ) -> Result<Vec<InputBytes>, Malformed> {
        from.list(max_ticks, |from| match self.read(from)? {
            Entry::Given(bytes) => Ok(bytes),
            _ => Err(Malformed("a run of inputs has a gap")),
        })
    }

    fn read_changes(&mut self, from: &mut BitReader) -> Result<InputBytes, Malformed> {
        let length = match self.format.fixed_bytes {
            Some(length) => length,
            None => from.number(self.format.max_bytes as u64)? as usize,
        };
        self.last_given.resize(length, 0);
        for known in &mut self.last_given {
            if from.flag()? {
                *known = from.bits(8)? as u8;
            }
        }
        Ok(self.last_given.clone())
    }
}
