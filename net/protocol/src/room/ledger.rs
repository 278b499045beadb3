//! The relay's own world, and the closed ticks that clients may still need.

use std::collections::VecDeque;

use retick::desync::Evidence;
use retick::stream::{Streamer, Viewer};
use retick::{Game, Seat, Simulation, Tick, TickInputs};

use super::archive::{Archive, Rebuild};
use crate::inputs::Row;
use crate::limits::{MAX_RELAY_MESSAGE_BYTES, RETAINED_CRC_TICKS, RETAINED_STATE_TICKS};
use crate::wire::{Entry, Frame, Ticks};
use crate::{CloseKind, CloseReason, ConnectionId};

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
    /// There is one while a view of this world is open, with the last tick that it has observed.
    streamer: Option<(Streamer, Tick)>,
}

impl<G: Game> Ledger<G> {
    /// `simulation` must have a history of [`RETAINED_STATE_TICKS`].
    pub(super) fn new(simulation: Simulation<G>) -> Self {
        Self {
            row: Row::of(&simulation),
            frames: VecDeque::new(),
            crcs: VecDeque::from([simulation.checksum()]),
            archive: Archive::new(&simulation),
            streamer: None,
            simulation,
        }
    }

    pub(super) fn copy_of(simulation: &Simulation<G>) -> Self {
        Self::new(copy(simulation, simulation.tick()))
    }

    pub(super) fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    pub(super) fn closed(&self) -> Tick {
        self.simulation.tick()
    }

    /// Closes the next tick. [`observe`](Self::observe) it before the one after.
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
        let tick = self.latest(not_after);
        let bytes = self.simulation.snapshot_at(tick).expect("the tick is retained");
        Ok((tick, fit_message(bytes)?))
    }

    fn latest(&self, not_after: Option<Tick>) -> Tick {
        let retained = self.simulation.world().oldest_tick()..=self.closed();
        not_after.filter(|tick| retained.contains(tick)).unwrap_or(self.closed())
    }

    /// The first update of a view, of the tick that a [`snapshot`](Self::snapshot) would be of. The
    /// view is left open if that is the closed tick. The game must be streamable.
    pub(super) fn open_view(
        &mut self,
        connection: ConnectionId,
        viewer: Viewer,
        bytes_per_second: u32,
        not_after: Option<Tick>,
    ) -> (Tick, Vec<u8>) {
        let start = |simulation: &mut _| Streamer::new(simulation).expect("checked on admission");
        let tick = self.latest(not_after);
        if tick < self.closed() {
            let mut past = copy(&self.simulation, tick);
            return (tick, start(&mut past).open(connection.0, viewer, bytes_per_second, &past));
        }
        let (streamer, _) =
            self.streamer.get_or_insert_with(|| (start(&mut self.simulation), tick));
        (tick, streamer.open(connection.0, viewer, bytes_per_second, &self.simulation))
    }

    pub(super) fn close_view(&mut self, connection: ConnectionId) {
        self.streamer.take_if(|(streamer, _)| {
            streamer.close(connection.0);
            streamer.is_empty()
        });
    }

    pub(super) fn has_views(&self) -> bool {
        self.streamer.is_some()
    }

    /// Shows the streamer the closed tick, unless it has seen it.
    pub(super) fn observe(&mut self) {
        let closed = self.closed();
        if let Some((streamer, observed)) = &mut self.streamer
            && std::mem::replace(observed, closed) < closed
        {
            streamer.observe(&mut self.simulation);
        }
    }

    pub(super) fn streamer(&mut self) -> Option<&mut Streamer> {
        self.streamer.as_mut().map(|(streamer, _)| streamer)
    }
}

fn copy<G: Game>(simulation: &Simulation<G>, tick: Tick) -> Simulation<G> {
    let builder = Simulation::builder(simulation.game().clone()).history(RETAINED_STATE_TICKS);
    let snapshot = simulation.snapshot_at(tick).expect("the tick is retained");
    builder.restore(&snapshot).expect("a game loads its own snapshot")
}

/// Refuses a snapshot or an update that no message can hold.
pub(super) fn fit_message(bytes: Vec<u8>) -> Result<Vec<u8>, CloseReason> {
    if bytes.len() > MAX_SNAPSHOT_BYTES {
        let detail = format!("it has {} bytes, over the {MAX_SNAPSHOT_BYTES} allowed", bytes.len());
        return Err(CloseReason::with_detail(CloseKind::BadSnapshot, detail));
    }
    Ok(bytes)
}

fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, limit: u64) {
    if queue.len() as u64 == limit {
        queue.pop_front();
    }
    queue.push_back(item);
}
