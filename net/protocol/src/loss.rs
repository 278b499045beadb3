//! Counting lost datagrams by their sequence numbers.

use crate::wire::SEQUENCE_BITS;

const SEQUENCE_MASK: u16 = (1 << SEQUENCE_BITS) - 1;
/// Close below the wrap, so that every connection soon shows that wrapping works.
pub(crate) const FIRST_SEQUENCE: u16 = SEQUENCE_MASK - 100;
/// A datagram counts as lost once this many later ones were sent and it is still missing.
const REORDER_DATAGRAMS: u16 = 16;
/// About how many datagrams the estimate remembers.
const MEMORY_DATAGRAMS: u32 = 512;

pub(crate) fn next_sequence(counter: &mut u16) -> u16 {
    *counter = (*counter + 1) & SEQUENCE_MASK;
    *counter
}

#[derive(Default)]
pub(crate) struct LossMeter {
    newest: Option<u16>,
    /// Bit `n` is set while datagram `newest - n` is missing.
    missing: u16,
    judged: u32,
    loss: f32,
}

impl LossMeter {
    /// Notes an arrival, and says whether it is the newest so far.
    pub(crate) fn record(&mut self, sequence: u16) -> bool {
        let Some(newest) = self.newest else {
            self.newest = Some(sequence);
            return true;
        };
        let behind = newest.wrapping_sub(sequence) & SEQUENCE_MASK;
        if behind <= SEQUENCE_MASK / 2 {
            self.missing &= !1_u16.unbounded_shl(behind.into());
            return false;
        }
        let ahead = sequence.wrapping_sub(newest) & SEQUENCE_MASK;
        for _ in 0..ahead.min(8 * REORDER_DATAGRAMS) {
            let lost = self.missing >> (REORDER_DATAGRAMS - 1);
            self.judged = (self.judged + 1).min(MEMORY_DATAGRAMS);
            self.loss += (f32::from(lost) - self.loss) / self.judged as f32;
            self.missing = self.missing << 1 | 1;
        }
        self.missing &= !1;
        self.newest = Some(sequence);
        true
    }

    /// The recent share of lost datagrams, from 0 to 1.
    pub(crate) fn loss(&self) -> f32 {
        self.loss
    }

    pub(crate) fn percent(&self) -> u8 {
        (self.loss * 100.0).round() as u8
    }
}
