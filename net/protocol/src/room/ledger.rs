//! The relay's own world, and the closed ticks that clients may still need.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use retick::desync::Evidence;
use retick::ecs::State;
use retick::math::Rng;
use retick::{Game, Seat, Setup, SetupError, Simulation, Tick, TickInputs};

use super::archive::{Archive, Rebuild};
use super::seats::Seats;
use crate::inputs::{self, Row};
use crate::limits::{MAX_RELAY_MESSAGE_BYTES, RETAINED_CRC_TICKS, RETAINED_STATE_TICKS};
use crate::output::round_number;
use crate::wire::{Entry, Frame, Ticks};
use crate::{CloseKind, CloseReason, RoomEvent};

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
    config: G::Config,
    round_seeds: Rng,
    bot_rng: Rng,
    round_pause: Duration,
    next_round: Option<Tick>,
}

impl<G: Game> Ledger<G> {
    pub(super) fn new(
        game: Arc<G>,
        start: Tick,
        setup: Setup<G::Config>,
        round_pause: Duration,
    ) -> Result<Self, SetupError> {
        let (config, mut round_seeds) = (setup.config.clone(), Rng::new(!setup.seed));
        let builder = Simulation::builder(game).history(RETAINED_STATE_TICKS).start_tick(start);
        let simulation = builder.build(setup)?;
        Ok(Self {
            row: Row::of(&simulation),
            frames: VecDeque::new(),
            crcs: VecDeque::from([simulation.checksum()]),
            archive: Archive::new(&simulation),
            config,
            bot_rng: Rng::new(round_seeds.next_u64()),
            round_seeds,
            round_pause,
            next_round: None,
            simulation,
        })
    }

    pub(super) fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    pub(super) fn closed(&self) -> Tick {
        self.simulation.tick()
    }

    /// Closes the next tick with whatever the seats hold, and returns what each did.
    pub(super) fn close_tick(&mut self, seats: &mut Seats) -> &[Entry] {
        let tick = self.closed().next();
        let mut frame = Frame { entries: Vec::new(), new_round: self.new_round(tick) };
        let mut as_sent_mask = 0;
        for seat in Seat::all(self.simulation.seats()) {
            frame.entries.push(if seats.is_bot(seat) {
                Entry::Given(inputs::encode(self.simulation.bot_input(seat, &mut self.bot_rng)))
            } else {
                let (entry, as_sent) = seats.close(seat, tick);
                as_sent_mask |= u64::from(as_sent) << seat.number();
                entry
            });
        }
        // The relay reads the frame as its clients will, so the two cannot disagree on its meaning.
        self.row = self.row.followed_by::<G>(&frame, |_| None).expect("our own frame is readable");
        self.row.step(&mut self.simulation);
        push_bounded(&mut self.crcs, self.simulation.checksum(), RETAINED_CRC_TICKS);
        self.archive.push(&self.simulation, self.row.clone());
        &push_bounded(&mut self.frames, (frame, as_sent_mask), Ticks::MAX_FRAMES).0.entries
    }

    pub(super) fn start_round_in_next_tick(&mut self) {
        self.next_round = Some(self.closed().next());
    }

    fn new_round(&mut self, tick: Tick) -> Option<Vec<u8>> {
        self.next_round.take_if(|due| *due == tick)?;
        let seed = self.round_seeds.next_u64();
        Some(Setup::new(self.simulation.seats(), seed, self.config.clone()).to_bytes())
    }

    /// If the tick that just closed ended a round, says so and plans the next one.
    pub(super) fn note_outcome(&mut self) -> Option<RoomEvent<G::Outcome>> {
        if self.next_round.is_some() {
            return None;
        }
        let (outcome, tick) = (self.simulation.outcome()?, self.closed());
        let pause_ticks = (self.round_pause * self.simulation.identity().tick_rate()).as_secs();
        self.next_round = Some(tick + pause_ticks.max(1));
        Some(RoomEvent::RoundEnded { round: round_number(&self.simulation), tick, outcome })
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

    /// The frames after `known`, as the player in `seat` is sent them.
    pub(super) fn frames_after(&self, known: Tick, seat: Option<Seat>) -> Vec<Frame> {
        let count = self.closed().saturating_since(known) as usize;
        let first = self.frames.len().checked_sub(count).expect("older frames were sent in order");
        let frames = self.frames.range(first..).map(|(frame, as_sent_mask)| {
            let mut frame = frame.clone();
            if let Some(seat) = seat.filter(|seat| as_sent_mask >> seat.number() & 1 == 1) {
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

fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, limit: u64) -> &T {
    if queue.len() as u64 == limit {
        queue.pop_front();
    }
    queue.push_back(item);
    &queue[queue.len() - 1]
}
