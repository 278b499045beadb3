//! The one kind of datagram that each end sends.

use retick::{Seat, Tick};

use super::bits::{BitReader, BitWriter};
use super::column::Column;
use super::{Format, Malformed, Tag, Ticks, ViewNews};
use crate::inputs::InputBytes;
use crate::limits::{
    MAX_DATAGRAM_BYTES, MAX_INPUT_LEAD_TICKS, MAX_LOCAL_PLAYERS, MAX_MISSING_CRCS,
};

pub(crate) const SEQUENCE_BITS: u32 = 12;
const SEAT_BITS: u32 = 6;
/// Stands before the pace in a streamed client's datagram, so that no other spends a bit on it.
const STREAMED: u64 = 3;

/// One seat's inputs for consecutive ticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct InputRun {
    pub(crate) seat: Seat,
    pub(crate) first: Tick,
    pub(crate) inputs: Vec<InputBytes>,
}

impl InputRun {
    pub(crate) fn list_to_bytes(runs: &[Self], format: Format) -> Vec<u8> {
        let mut out = BitWriter::default();
        Self::write_list(runs, &mut out, format);
        out.finish()
    }

    pub(crate) fn list_from_bytes(
        bytes: &[u8],
        format: Format,
        near: Tick,
    ) -> Result<Vec<Self>, Malformed> {
        let mut from = BitReader::new(bytes);
        let runs = Self::read_list(&mut from, format, near)?;
        from.finish().map(|()| runs)
    }

    fn write_list(runs: &[Self], out: &mut BitWriter, format: Format) {
        out.count(runs.len());
        runs.iter().for_each(|run| run.write(out, format));
    }

    fn read_list(from: &mut BitReader, format: Format, near: Tick) -> Result<Vec<Self>, Malformed> {
        from.list(MAX_LOCAL_PLAYERS.into(), |from| Self::read(from, format, near))
    }

    fn write(&self, out: &mut BitWriter, format: Format) {
        out.bits(self.seat.number(), SEAT_BITS);
        out.tick(self.first);
        Column::new(format).write_inputs(out, &self.inputs);
    }

    fn read(from: &mut BitReader, format: Format, near: Tick) -> Result<Self, Malformed> {
        Ok(Self {
            seat: Seat::new(from.bits(SEAT_BITS)? as u8),
            first: from.tick(near)?,
            inputs: Column::new(format).read_inputs(from, MAX_INPUT_LEAD_TICKS)?,
        })
    }
}

/// What a client says of itself, for the relay's log alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Report {
    pub(crate) rtt_ms: u64,
    pub(crate) loss_percent: u8,
    pub(crate) rollbacks: u64,
    pub(crate) stalled_ticks: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ClientDatagram {
    pub(crate) sequence: u16,
    /// The low bits of the client's clock in milliseconds, for the relay to echo.
    pub(crate) stamp: u16,
    /// The client has the inputs of every tick up to this one, or its view stands at this tick.
    pub(crate) received: Tick,
    /// Received ticks whose CRC did not arrive.
    pub(crate) missing_crcs: Vec<Tick>,
    pub(crate) report: Option<Report>,
    pub(crate) runs: Vec<InputRun>,
}

impl ClientDatagram {
    pub(crate) fn to_bytes(&self, tag: Tag, format: Format) -> Vec<u8> {
        let mut out = start(tag, self.sequence);
        out.bits(self.stamp, 16);
        out.tick(self.received);
        out.count(self.missing_crcs.len());
        self.missing_crcs.iter().for_each(|&tick| out.number(self.received.saturating_since(tick)));
        out.flag(self.report.is_some());
        if let Some(report) = self.report {
            out.number(report.rtt_ms);
            out.number(report.loss_percent.into());
            out.number(report.rollbacks);
            out.number(report.stalled_ticks);
        }
        InputRun::write_list(&self.runs, &mut out, format);
        out.finish()
    }

    /// `None` if the datagram bears another tag.
    pub(crate) fn from_bytes(
        bytes: &[u8],
        tag: Tag,
        format: Format,
        near: Tick,
    ) -> Result<Option<Self>, Malformed> {
        let Some((mut from, sequence)) = open(bytes, tag)? else { return Ok(None) };
        let stamp = from.bits(16)? as u16;
        let received = from.tick(near)?;
        let missing_crcs = from.list(MAX_MISSING_CRCS, |from| from.tick_before(received))?;
        let report = match from.flag()? {
            true => Some(Report {
                rtt_ms: from.number(u16::MAX.into())?,
                loss_percent: from.number(100)? as u8,
                rollbacks: from.number(u64::MAX)?,
                stalled_ticks: from.number(u64::MAX)?,
            }),
            false => None,
        };
        let runs = InputRun::read_list(&mut from, format, near)?;
        from.finish()?;
        Ok(Some(Self { sequence, stamp, received, missing_crcs, report, runs }))
    }
}

/// The newest client datagram that the relay has seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Echo {
    pub(crate) stamp: u16,
    /// From its arrival until this datagram was sent.
    pub(crate) held_ms: u16,
}

/// What the relay's clock is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    Waiting {
        present: u8,
    },
    /// The first open tick is due to close this long after the datagram was sent. With the echo,
    /// this says how early the client's datagrams arrive.
    Running {
        next_close_ms: i64,
    },
    Over,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RelayDatagram {
    pub(crate) sequence: u16,
    pub(crate) echo: Option<Echo>,
    pub(crate) pace: Pace,
    /// How many of the client's datagrams the relay misses.
    pub(crate) loss_percent: u8,
    /// The relay has the inputs of all the client's seats for this many ticks after the closed one.
    pub(crate) inputs_held: u64,
    /// [Bare](Ticks::bare) for a streamed client: nothing but the closed tick travels then.
    pub(crate) ticks: Ticks,
    pub(crate) view: Option<ViewNews>,
}

impl RelayDatagram {
    pub(crate) fn to_bytes(&self, tag: Tag, format: Format) -> Vec<u8> {
        let mut out = start(tag, self.sequence);
        out.flag(self.echo.is_some());
        if let Some(echo) = self.echo {
            out.bits(echo.stamp, 16);
            out.number(echo.held_ms.into());
        }
        if self.view.is_some() {
            out.bits(STREAMED, 2);
        }
        match self.pace {
            Pace::Waiting { present } => {
                out.bits(0_u8, 2);
                out.number(present.into());
            }
            Pace::Running { next_close_ms } => {
                out.bits(1_u8, 2);
                out.signed(next_close_ms);
            }
            Pace::Over => out.bits(2_u8, 2),
        }
        out.number(self.loss_percent.into());
        out.number(self.inputs_held);
        if let Some(view) = &self.view {
            out.tick(self.ticks.closed);
            return view.write(out);
        }
        self.ticks.write(&mut out, format);
        out.finish()
    }

    /// `None` if the datagram bears another tag.
    pub(crate) fn from_bytes(
        bytes: &[u8],
        tag: Tag,
        format: Format,
        near: Tick,
    ) -> Result<Option<Self>, Malformed> {
        let Some((mut from, sequence)) = open(bytes, tag)? else { return Ok(None) };
        let echo = match from.flag()? {
            true => Some(Echo {
                stamp: from.bits(16)? as u16,
                held_ms: from.number(u16::MAX.into())? as u16,
            }),
            false => None,
        };
        let (is_streamed, phase) = match from.bits(2)? {
            STREAMED => (true, from.bits(2)?),
            phase => (false, phase),
        };
        let pace = match phase {
            0 => Pace::Waiting { present: from.number(format.seats.into())? as u8 },
            1 => Pace::Running { next_close_ms: from.signed()? },
            2 => Pace::Over,
            _ => return Err(Malformed("the match is in an unknown phase")),
        };
        let loss_percent = from.number(100)? as u8;
        let inputs_held = from.number(MAX_INPUT_LEAD_TICKS)?;
        let (ticks, view) = match is_streamed {
            true => (Ticks::bare(from.tick(near)?), Some(ViewNews::read(from)?)),
            false => (Ticks::read(&mut from, format, near)?, from.finish().map(|()| None)?),
        };
        Ok(Some(Self { sequence, echo, pace, loss_percent, inputs_held, ticks, view }))
    }
}

fn start(tag: Tag, sequence: u16) -> BitWriter {
    let mut out = BitWriter::default();
    out.bits(tag, Tag::BITS);
    out.bits(sequence, SEQUENCE_BITS);
    out
}

fn open(bytes: &[u8], tag: Tag) -> Result<Option<(BitReader<'_>, u16)>, Malformed> {
    if bytes.len() > MAX_DATAGRAM_BYTES {
        return Err(Malformed("a datagram is too long"));
    }
    let mut from = BitReader::new(bytes);
    if from.bits(Tag::BITS)? != u64::from(tag) {
        return Ok(None);
    }
    let sequence = from.bits(SEQUENCE_BITS)? as u16;
    Ok(Some((from, sequence)))
}
