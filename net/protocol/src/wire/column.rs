//! One seat's inputs over a run of ticks, each coded as its change from the one before.
//!
//! An unchanged input costs one bit. A changed one costs a bit for each of its bytes, and for each
//! byte that differs 2 bits if it moved by 1, 5 if by up to 5, and 10 otherwise: buttons flip, and
//! sticks move a little in a tick. A run starts from nothing, with plain bytes, so a packet can be
//! read whatever else was lost.

use retick::{Game, Input, ecs::State};

use super::Malformed;
use super::bits::{BitReader, BitWriter};
use crate::inputs::InputBytes;

/// A step of 2 or more fits if its excess over 2 fits this many bits.
const SMALL_STEP_BITS: u32 = 2;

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
        Self { format, previous: Entry::Empty, last_given: InputBytes::default() }
    }

    pub(super) fn write(&mut self, out: &mut BitWriter, entry: &Entry) {
        out.flag(*entry != self.previous);
        if *entry == self.previous {
            return;
        }
        match (&self.previous, entry) {
            (Entry::Given(_), Entry::Given(bytes)) => self.write_changes(out, bytes),
            // One input mostly follows another, so there a change of nothing announces another kind.
            (Entry::Given(same), _) => self.write_changes(out, &same.clone()),
            (_, Entry::Given(bytes)) => {
                out.flag(true);
                self.write_changes(out, bytes);
            }
            _ => out.flag(false),
        }
        match entry {
            Entry::Empty => out.bits(0_u8, 2),
            Entry::Replaced => out.bits(1_u8, 2),
            Entry::AsSent => out.bits(2_u8, 2),
            Entry::Given(_) => {}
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
        let is_first = self.last_given.is_empty();
        self.last_given.resize(bytes.len());
        for (known, &byte) in self.last_given.iter_mut().zip(bytes) {
            out.flag(*known != byte);
            match std::mem::replace(known, byte) {
                before if before == byte => {}
                _ if is_first => out.bits(byte, 8),
                before => write_step(out, byte.wrapping_sub(before) as i8),
            }
        }
    }

    pub(super) fn read(&mut self, from: &mut BitReader) -> Result<Entry, Malformed> {
        if from.flag()? {
            let may_be_given = matches!(self.previous, Entry::Given(_)) || from.flag()?;
            let given = may_be_given.then(|| self.read_changes(from)).transpose()?;
            self.previous = match given.map(Entry::Given).filter(|given| *given != self.previous) {
                Some(given) => given,
                None => match from.bits(2)? {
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
        let is_first = self.last_given.is_empty();
        self.last_given.resize(length);
        for known in self.last_given.iter_mut() {
            if from.flag()? {
                let step = if is_first { from.bits(8)? as i8 } else { read_step(from)? };
                *known = known.wrapping_add_signed(step);
            }
        }
        Ok(self.last_given.clone())
    }
}

/// `step` is not 0.
fn write_step(out: &mut BitWriter, step: i8) {
    let excess = step.unsigned_abs().checked_sub(2);
    out.flag(excess.is_some());
    if let Some(excess) = excess {
        let is_large = excess >> SMALL_STEP_BITS != 0;
        out.flag(is_large);
        if is_large {
            return out.bits(step as u8, 8);
        }
        out.bits(excess, SMALL_STEP_BITS);
    }
    out.flag(step < 0);
}

fn read_step(from: &mut BitReader) -> Result<i8, Malformed> {
    let size = match from.flag()? {
        false => 1,
        true if from.flag()? => return Ok(from.bits(8)? as i8),
        true => 2 + from.bits(SMALL_STEP_BITS)? as i8,
    };
    Ok(if from.flag()? { -size } else { size })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn given(bytes: &[u8]) -> Entry {
        Entry::Given(InputBytes::from_slice(bytes))
    }

    /// Returns the length of the coding.
    fn round_trip(fixed_bytes: Option<usize>, entries: &[Entry]) -> usize {
        let format = Format { seats: 1, fixed_bytes, max_bytes: 4 };
        let (mut out, mut column) = (BitWriter::default(), Column::new(format));
        entries.iter().for_each(|entry| column.write(&mut out, entry));
        let bytes = out.finish();
        let (mut from, mut column) = (BitReader::new(&bytes), Column::new(format));
        for entry in entries {
            assert_eq!(column.read(&mut from).as_ref(), Ok(entry), "in {entries:?}");
        }
        from.finish().unwrap();
        bytes.len()
    }

    #[test]
    fn every_step_of_a_byte_comes_back() {
        for [from, to] in (0..=u16::MAX).map(u16::to_le_bytes) {
            round_trip(Some(1), &[given(&[from]), given(&[to])]);
        }
    }

    #[test]
    fn every_order_of_kinds_and_lengths_comes_back() {
        let inputs: [&[u8]; 5] = [&[], &[0], &[7], &[7, 0], &[8, 200]];
        let mut kinds = vec![Entry::Empty, Entry::Replaced, Entry::AsSent];
        kinds.extend(inputs.map(given));
        for order in 0..8_usize.pow(4) {
            round_trip(None, &[0, 3, 6, 9].map(|shift| kinds[order >> shift & 7].clone()));
        }
    }

    #[test]
    fn a_stick_that_turns_slowly_costs_half_a_byte_a_tick() {
        let entries = Vec::from_iter((100..180).map(|x| given(&[x])));
        assert_eq!(round_trip(Some(1), &entries), 41);
    }
}
