//! The relay's own world, and the closed ticks that clients may still need.

use std::collections::VecDeque;

use retick::desync::Evidence;
use retick::{Game, Seat, Simulation, Tick, TickInputs};

use super::archive::{Archive, Rebuild};
use crate::inputs::Row;
use crate::limits::{MAX_RELAY_MESSAGE_BYTES, RETAINED_CRC_TICKS, RETAINED_STATE_TICKS};
use crate::wire::{Entry, Frame, Ticks};
use crate::{CloseKind, CloseReason};

/// A snapshot's message has a few fields besides.
const MAX_SNAPSHOT_BYTES: usize = MAX_RELAY_MESSAGE_BYTES - 1024;

pub(super) struct Ledger<G: Game> {
    simulation: Simulation<G>,
    row: Row,
    /// Both end with the simulation's tick. A frame comes with a mask of the seats whose input is
    /// as it was sent.
    frames: VecDeque<(Frame, u64)>,
    crcs: VecDeque<u32>,
    archive: Archive,
}

impl<G: Game> Ledger<G> {
    /// `simulation` must have a history of [`RETAINED_STATE_TICKS`].
    pub(super) fn new(simulation: Simulation<G>) -> Self {
        Self {
            row: Row::of(&simulation),
            frames: VecDeque::new(),
            crcs: VecDeque::from([simulation.checksum()]),
            archive: Archive::new(&simulation),
            simulation,
        }
    }

    pub(super) fn copy_of(simulation: &Simulation<G>) -> Self {
        let builder = Simulation::builder(simulation.game().clone()).history(RETAINED_STATE_TICKS);
        Self::new(builder.restore(&simulation.snapshot()).expect("a game loads its own snapshot"))
    }

    pub(super) fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    pub(super) fn closed(&self) -> Tick {
        self.simulation.tick()
    }

    /// Closes the next tick.
    pub(super) fn append(&mut self, frame: Frame, as_sent_mask: u64) {
        // The relay reads the frame as its clients will, so the two cannot disagree on its meaning.
        self.row = self.row.followed_by::<G>(&frame, |_| None).expect("our own frame is readable");
        self.row.step(&mut self.simulation);
        push_bounded(&mut self.crcs, self.simulation.checksum(), RETAINED_CRC_TICKS);
        self.archive.push(&self.simulation, self.row.clone());
        push_bounded(&mut self.frames, (frame, as_sent_mask), Ticks::MAX_FRAMES);
    }

    /// What each seat did in the closed tick.
    pub(super) fn entries(&self) -> &[Entry] {
        self.frames.back().map_or(&[], |(frame, _)| &frame.entries)
    }

    pub(super) fn is_occupied(&self, seat: Seat) -> bool {
        matches!(self.row.seats.get(seat.index()), Some(Some(_)))
    }

    pub(super) fn crc(&self, tick: Tick) -> Option<u32> {
        let age = usize::try_from(self.closed().0.checked_sub(tick.0)?).ok()?;
        self.crcs.iter().nth_back(age).copied()
    }

    /// What the closed tick ran with.
    pub(super) fn inputs(&self) -> TickInputs<G> {
        self.row.inputs()
    }

    /// A copy of `tick`, if the history still holds it and the one before.
    pub(super) fn evidence(&self, tick: Tick) -> Option<Evidence<G>> {
        Evidence::capture(&self.simulation, tick, &self.archive.row(tick)?.inputs()).ok()
    }

    pub(super) fn rebuild(&self, tick: Tick) -> Option<Rebuild<G>> {
        self.archive.rebuild(self.simulation.game().clone(), tick)
    }

    /// The frames after `known`, as the client that plays `seats` is sent them.
    pub(super) fn frames_after(&self, known: Tick, seats: &[Seat]) -> Vec<Frame> {
        let count = self.closed().saturating_since(known) as usize;
        let first = self.frames.len().checked_sub(count).expect("older frames were sent in order");
        let frames = self.frames.range(first..).map(|(frame, as_sent_mask)| {
            let mut frame = frame.clone();
            for seat in seats.iter().filter(|seat| as_sent_mask >> seat.number() & 1 == 1) {
                frame.entries[seat.index()] = Entry::AsSent;
            }
            frame
        });
        frames.collect()
    }

    /// A snapshot of the closed tick, or of `not_after` if that is earlier and still retained.
    pub(super) fn snapshot(&self, not_after: Option<Tick>) -> Result<(Tick, Vec<u8>), CloseReason> {
        let retained = self.simulation.world().oldest_tick()..=self.closed();
        let tick = not_after.filter(|tick| retained.contains(tick)).unwrap_or(self.closed());
        let bytes = self.simulation.snapshot_at(tick).expect("the tick is retained");
        if bytes.len() > MAX_SNAPSHOT_BYTES {
            let detail =
                format!("it has {} bytes, over the {MAX_SNAPSHOT_BYTES} allowed", bytes.len());
            return Err(CloseReason::with_detail(CloseKind::BadSnapshot, detail));
        }
        Ok((tick, bytes))
    }
}

fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, limit: u64) {
    if queue.len() as u64 == limit {
        queue.pop_front();
    }
    queue.push_back(item);
}
