//! What the relay has said of each tick, put back in order.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use retick::{Game, Input, Tick};

use super::outbox::Outbox;
use crate::inputs::{self, InputBytes, Row};
use crate::limits::{MAX_BUFFERED_TICKS, MAX_MISSING_CRCS, REORDER_WINDOW};
use crate::wire::{Frame, Malformed, Ticks};

pub(super) struct Inbox {
    /// The tick of `rows[0]`. There is always a row, since the next one builds on it.
    first: Tick,
    /// Consecutive ticks, each with when it came.
    rows: VecDeque<(Row, Duration)>,
    /// Ticks that are not rows yet. They overtake the ordered channel, so there may be gaps.
    frames: BTreeMap<Tick, Frame>,
    crcs: BTreeMap<Tick, u32>,
    /// The latest tick that the relay is known to have closed.
    closed: Tick,
    /// For each seat, its inputs for the ticks after `closed`.
    early: Vec<Vec<InputBytes>>,
    /// The match's first tick, in which all seats fill at once.
    opening: Option<Tick>,
    has_news: bool,
}

impl Inbox {
    pub(super) fn new(tick: Tick, row: Row, before_start: bool) -> Self {
        Self {
            first: tick,
            rows: VecDeque::from([(row, Duration::ZERO)]),
            frames: BTreeMap::new(),
            crcs: BTreeMap::new(),
            closed: tick,
            early: Vec::new(),
            opening: before_start.then(|| tick.next()),
            has_news: false,
        }
    }

    pub(super) fn closed(&self) -> Tick {
        self.closed
    }

    /// The inputs of every tick up to this one are known.
    pub(super) fn received(&self) -> Tick {
        self.first + (self.rows.len() as u64 - 1)
    }

    pub(super) fn row(&self, tick: Tick) -> Option<&Row> {
        let index = usize::try_from(tick.0.checked_sub(self.first.0)?).ok()?;
        self.rows.get(index).map(|(row, _)| row)
    }

    pub(super) fn crc(&self, tick: Tick) -> Option<u32> {
        self.crcs.get(&tick).copied()
    }

    /// Whether [`best_row`](Self::best_row) may have changed since this was last asked.
    pub(super) fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.has_news)
    }

    /// The relay's row for `tick`, or else the best guess at it.
    pub(super) fn best_row<I: Input>(
        &self,
        tick: Tick,
        previous: &Row,
        own: Option<&Outbox>,
    ) -> Row {
        if let Some(row) = self.row(tick) {
            return row.clone();
        }
        let ahead = tick.saturating_since(self.closed).checked_sub(1);
        let guess = |(seat, previous): (usize, &Option<InputBytes>)| {
            let early = || self.early.get(seat)?.get(ahead? as usize);
            let known = own.and_then(|own| own.input(seat, tick)).or_else(early);
            let opening = || (self.opening == Some(tick)).then(|| inputs::encode(I::neutral()));
            known.cloned().or_else(|| previous.as_deref().map(inputs::repeat::<I>)).or_else(opening)
        };
        Row { seats: previous.seats.iter().enumerate().map(guess).collect(), changes: None }
    }

    pub(super) fn absorb<G: Game>(&mut self, ticks: Ticks) -> Result<(), Malformed> {
        let Ticks { closed, frames, early, crcs } = ticks;
        if closed >= self.closed {
            for input in early.iter().flatten() {
                inputs::decode::<G::Input>(input)?;
            }
            self.has_news |= closed != self.closed || early != self.early;
            (self.closed, self.early) = (closed, early);
        }
        let (first, received) = (self.first, self.received());
        let frames = (0..).map(|age| closed - age).zip(frames.into_iter().rev());
        keep_newest(&mut self.frames, frames.filter(|&(tick, _)| tick > received));
        keep_newest(&mut self.crcs, crcs.into_iter().filter(|&(tick, _)| tick > first));
        Ok(())
    }

    /// Turns the frames that are next in line into rows. Returns how many own inputs they replace.
    pub(super) fn assemble<G: Game>(
        &mut self,
        now: Duration,
        own: Option<&mut Outbox>,
    ) -> Result<u64, Malformed> {
        let mut late_inputs = 0;
        while self.rows.len() as u64 <= MAX_BUFFERED_TICKS {
            let tick = self.received().next();
            let Some(frame) = self.frames.remove(&tick) else { break };
            let own = own.as_deref();
            let (previous, _) = self.rows.back().expect("there is always a row");
            let row = previous.followed_by::<G>(&frame, |seat| own?.input(seat, tick).cloned())?;
            late_inputs += own.map_or(0, |own| own.late_in(&frame));
            self.rows.push_back((row, now));
            self.has_news = true;
        }
        if let Some(own) = own {
            own.forget_through(self.received());
        }
        Ok(late_inputs)
    }

    /// The received ticks after `checked` whose CRC is too late to have been merely overtaken.
    pub(super) fn lost_crcs(&self, now: Duration, checked: Tick) -> Vec<Tick> {
        let rows = (0..).map(|offset| self.first + offset).zip(&self.rows);
        let overdue =
            rows.filter(|(_, (_, came))| now >= *came + REORDER_WINDOW).map(|(tick, _)| tick);
        let lost = overdue.filter(|tick| *tick > checked && !self.crcs.contains_key(tick));
        lost.take(MAX_MISSING_CRCS as usize).collect()
    }

    /// `tick` must have been received.
    pub(super) fn forget_before(&mut self, tick: Tick) {
        self.rows.drain(..tick.saturating_since(self.first) as usize);
        self.first = tick;
        self.crcs.retain(|&kept, _| kept > tick);
    }

    /// Goes on from a snapshot of `tick`, which ran with `row`.
    pub(super) fn restart(&mut self, tick: Tick, row: Row) -> Result<(), Malformed> {
        if tick < self.first {
            return Err(Malformed("the snapshot is older than the request for it"));
        }
        if tick > self.received() {
            (self.first, self.rows) = (tick, VecDeque::from([(row, Duration::ZERO)]));
            self.frames.retain(|&kept, _| kept > tick);
        }
        if tick > self.closed {
            (self.closed, self.early) = (tick, Vec::new());
        }
        self.forget_before(tick);
        Ok(())
    }
}

/// Whoever loses the oldest this way is far behind, and takes a snapshot that needs the newest.
fn keep_newest<T>(map: &mut BTreeMap<Tick, T>, items: impl Iterator<Item = (Tick, T)>) {
    map.extend(items);
    while map.len() as u64 > MAX_BUFFERED_TICKS {
        map.pop_first();
    }
}
