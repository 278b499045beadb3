//! The bytes of an update: a [`Header`], then its events, then a record for each place in the view
//! that has changed since the baseline. Each of these is bit-packed, and starts on a byte.

mod form;
mod record;

pub(super) use crate::bits::{BitReader, BitWriter};
pub(super) use form::Form;
pub(super) use record::Record;
use rollback_ecs::{DecodeError, Tick};

/// Keeps sums of ticks far from wrapping.
const MAX_TICK: u64 = 3 << 62;

#[derive(Clone, Copy, Debug)]
pub(super) struct Header {
    pub(super) tick: Tick,
    /// The update builds on the view of this tick. In the first, it is `tick`, and stands for an
    /// empty view.
    pub(super) baseline: Tick,
    /// Whether it travels on the ordered channel.
    pub(super) is_ordered: bool,
    /// For how many ticks the oldest change that it leaves out has waited.
    pub(super) backlog_ticks: u64,
    pub(super) crc: u32,
    pub(super) events: u64,
    pub(super) records: u64,
}

impl Header {
    pub(super) const TYPICAL_BYTES: usize = 11;
    /// Of one that may go in a datagram, whose baseline is recent and whose counts are small.
    pub(super) const MAX_BYTES: usize = 32;

    pub(super) fn write(&self, out: &mut BitWriter) {
        out.flag(self.is_ordered);
        out.bits(self.crc.into(), 32);
        out.count(self.tick.0);
        out.count(self.tick.saturating_since(self.baseline));
        out.count(self.backlog_ticks);
        out.count(self.events);
        out.count(self.records);
        out.align();
    }

    pub(super) fn read(from: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let (is_ordered, crc) = (from.flag()?, from.bits(32)? as u32);
        let tick = Tick(from.count_up_to(MAX_TICK, "tick")?);
        let header = Self {
            tick,
            baseline: tick - from.count_up_to(tick.0, "baseline")?,
            is_ordered,
            backlog_ticks: from.count()?,
            crc,
            events: from.count()?,
            records: from.count()?,
        };
        from.align().map(|()| header)
    }
}
