use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Write};

use ggrs::{Frame, GgrsRequest};
use retick::desync::Evidence;
use retick::ecs::Touched;
use retick::math::Rng;
use retick::{Game, Round, Setup, Simulation, Tick, TickInputs};

use crate::limits::{HISTORY_TICKS, MAX_UNREAD_EVENTS};
use crate::tape::Tape;
use crate::{Error, GgrsConfig, PeerEvent, WireInput};

/// Spreads consecutive rounds over all seeds.
const SEED_STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;

/// Maps ggrs's save, load and advance onto a [`Simulation`] and its history. It owns no session and
/// no socket, so it fits under any ggrs session that starts at frame 0.
///
/// Frame `n` is the state after `n` ticks. To save is to give ggrs the [`checksum`](Self::checksum).
pub struct Stepper<G: Game> {
    simulation: Simulation<G>,
    first_tick: Tick,
    /// The tick that ggrs stands at. The simulation's is the same, unless it has stopped.
    position: Tick,
    stop: Option<Tick>,
    confirmed: Tick,
    /// The latest ticks, up to the simulation's.
    rows: VecDeque<Row<G>>,
    rounds: Option<(Setup<G::Config>, u64)>,
    tape: Option<Tape<G>>,
    replay_error: Option<io::Error>,
    events: VecDeque<PeerEvent<G::Outcome>>,
}

struct Row<G: Game> {
    inputs: TickInputs<G>,
    /// The first tick in which the round had an outcome. It is rewound with the rows, so all peers
    /// start the next round on the same tick.
    round_ended: Option<Tick>,
    /// Only in that first tick, with the round's number.
    outcome: Option<(u32, G::Outcome)>,
}

impl<G: Game> Stepper<G> {
    /// Frame 0 is the simulation's current tick. Its history must be longer than ggrs's prediction.
    pub fn new(simulation: Simulation<G>) -> Self {
        let tick = simulation.tick();
        Self {
            simulation,
            first_tick: tick,
            position: tick,
            stop: None,
            confirmed: tick,
            rows: VecDeque::new(),
            rounds: None,
            tape: None,
            replay_error: None,
            events: VecDeque::new(),
        }
    }

    /// Starts a new round `pause_ticks` after each outcome, with the config of `setup` and a seed
    /// that follows from its seed. All peers must give the same.
    #[must_use]
    pub fn with_rounds(mut self, setup: Setup<G::Config>, pause_ticks: u64) -> Self {
        self.rounds = Some((setup, pause_ticks.max(1)));
        self
    }

    /// Writes the [confirmed](Self::confirm) ticks to `sink`, as a replay. That runs each of them
    /// once more, on a copy.
    ///
    /// # Panics
    /// If a frame has run.
    #[must_use]
    pub fn with_replay(mut self, sink: impl Write + Send + Sync + 'static) -> Self {
        assert_eq!(self.position, self.first_tick, "a replay must begin at frame 0");
        match Tape::new(&self.simulation, Box::new(sink)) {
            Ok(tape) => self.tape = Some(tape),
            Err(error) => self.give_up_replay(error),
        }
        self
    }

    /// The world, with its predicted ticks.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    /// See [`Simulation::drain_touched`].
    pub fn drain_touched(&mut self, touched: &mut Touched) {
        self.simulation.drain_touched(touched);
    }

    /// The frame that ggrs stands at.
    pub fn frame(&self) -> Frame {
        self.position.saturating_since(self.first_tick) as Frame
    }

    /// What to save for the current frame: the world's CRC. Saving twice is harmless.
    pub fn checksum(&self) -> u128 {
        self.simulation.checksum().into()
    }

    /// Goes back to `frame`.
    pub fn load(&mut self, frame: Frame) -> Result<(), Error> {
        let (from, to) = (self.simulation.tick(), self.tick_of(frame));
        if to < self.confirmed || to > self.position {
            let (confirmed, position) = (self.confirmed, self.position);
            return Err(Error::Ggrs(format!(
                "it asked for tick {to}, but only ticks {confirmed} to {position} can be loaded"
            )));
        }
        if to < from {
            self.simulation.rewind(to)?;
            self.rows.truncate(self.rows.len().saturating_sub(from.saturating_since(to) as usize));
            self.announce(PeerEvent::Rewound { from, to });
        }
        self.position = to;
        Ok(())
    }

    /// Runs one frame with each seat's input, which it sanitizes. `None` is an empty seat.
    pub fn advance(&mut self, seats: Vec<Option<G::Input>>) {
        self.position = self.position.next();
        if self.stop.is_some_and(|stop| self.position > stop) {
            return;
        }
        let sanitized = seats.into_iter().map(|seat| seat.map(retick::Input::sanitize));
        let mut inputs = TickInputs::new(sanitized.collect());
        let mut round_ended = self.rows.back().and_then(|row| row.round_ended);
        if let (Some(ended), Some((first, pause))) = (round_ended, &self.rounds)
            && self.position.saturating_since(ended) >= *pause
        {
            let seed = first.seed ^ u64::from(self.round()).wrapping_mul(SEED_STRIDE);
            let setup = Setup::new(first.seats, Rng::new(seed).next_u64(), first.config.clone());
            (inputs, round_ended) = (inputs.with_new_round(setup), None);
        }
        self.simulation.step(&inputs);
        let outcome = round_ended.is_none().then(|| self.simulation.outcome()).flatten();
        if outcome.is_some() {
            round_ended = Some(self.position);
        }
        let outcome = outcome.map(|outcome| (self.round(), outcome));
        self.rows.push_back(Row { inputs, round_ended, outcome });
        if self.rows.len() > HISTORY_TICKS as usize {
            self.rows.pop_front();
        }
    }

    /// Does all that one call of ggrs's `advance_frame` asks for.
    pub fn handle(&mut self, requests: Vec<GgrsRequest<GgrsConfig<G>>>) -> Result<(), Error> {
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, None, Some(self.checksum()));
                }
                GgrsRequest::LoadGameState { frame, .. } => self.load(frame)?,
                GgrsRequest::AdvanceFrame { inputs } => self.advance(WireInput::seats(&inputs)),
            }
        }
        Ok(())
    }

    /// Says that ggrs will never load a frame before `frame`. Ticks that have yet to run stay
    /// unconfirmed. Call it at least once in 512 ticks.
    ///
    /// Right after the requests of an `advance_frame`, that is `confirmed_frame() + 1`. At any other
    /// time ggrs's figure may be ahead of a rollback that is still to come.
    pub fn confirm(&mut self, frame: Frame) {
        while self.confirmed < self.tick_of(frame).min(self.simulation.tick()) {
            let tick = self.confirmed.next();
            self.confirmed = tick;
            let Some(place) = self.place_of(tick) else {
                self.give_up_replay(io::Error::other("ticks were confirmed too late to record"));
                continue;
            };
            if let Some(Err(error)) =
                self.tape.as_mut().map(|it| it.record(&self.rows[place].inputs))
            {
                self.give_up_replay(error);
            }
            if let Some((round, outcome)) = self.rows[place].outcome.take() {
                self.announce(PeerEvent::RoundEnded { round, tick, outcome });
            }
        }
    }

    /// The last tick that can no longer change.
    pub fn confirmed_tick(&self) -> Tick {
        self.confirmed
    }

    /// The next [`PeerEvent::Rewound`] or [`PeerEvent::RoundEnded`].
    pub fn poll_event(&mut self) -> Option<PeerEvent<G::Outcome>> {
        self.events.pop_front()
    }

    /// Ends the replay at the confirmed tick. Dropping the stepper does so too.
    pub fn finish_replay(&mut self) {
        if let Some(Err(error)) = self.tape.take().map(Tape::finish) {
            self.give_up_replay(error);
        }
    }

    /// Why the replay was cut short, if it was. The match goes on without it.
    pub fn replay_error(&self) -> Option<&io::Error> {
        self.replay_error.as_ref()
    }

    /// Keeps the simulation from going past `tick`, or the confirmed tick if that is later. ggrs may
    /// go on, as it must for the other peers' sake.
    pub(crate) fn stop_at(&mut self, tick: Tick) {
        let stop = self.stop.unwrap_or(tick).min(tick).max(self.confirmed);
        let from = self.simulation.tick();
        if stop < from && self.simulation.rewind(stop).is_ok() {
            self.rows
                .truncate(self.rows.len().saturating_sub(from.saturating_since(stop) as usize));
            self.announce(PeerEvent::Rewound { from, to: stop });
        }
        self.stop = Some(stop);
    }

    pub(crate) fn inputs(&self, tick: Tick) -> Option<&TickInputs<G>> {
        Some(&self.rows[self.place_of(tick)?].inputs)
    }

    pub(crate) fn evidence(&self, tick: Tick) -> Option<Evidence<G>> {
        if tick == self.first_tick {
            // The set-up has no tick before it. An inquiry into the next one compares it first.
            let snapshot = self.simulation.snapshot_at(tick).ok()?;
            let mut copy =
                Simulation::builder(self.simulation.game().clone()).restore(&snapshot).ok()?;
            let inputs = TickInputs::new(Vec::new());
            copy.step(&inputs);
            return Evidence::capture(&copy, tick.next(), &inputs).ok();
        }
        Evidence::capture(&self.simulation, tick, self.inputs(tick)?).ok()
    }

    pub(crate) fn announce(&mut self, event: PeerEvent<G::Outcome>) {
        if self.events.len() == MAX_UNREAD_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }

    fn tick_of(&self, frame: Frame) -> Tick {
        self.first_tick + frame.max(0) as u64
    }

    fn place_of(&self, tick: Tick) -> Option<usize> {
        let age = self.simulation.tick().0.checked_sub(tick.0)?;
        self.rows.len().checked_sub(usize::try_from(age).ok()? + 1)
    }

    fn round(&self) -> u32 {
        self.simulation.world().resource::<Round>().map_or(1, |round| round.number)
    }

    fn give_up_replay(&mut self, error: io::Error) {
        if self.replay_error.is_none() {
            tracing::error!("the replay stops here: {error}");
            (self.tape, self.replay_error) = (None, Some(error));
        }
    }
}

impl<G: Game> Drop for Stepper<G> {
    fn drop(&mut self) {
        self.finish_replay();
    }
}

impl<G: Game> fmt::Debug for Stepper<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stepper")
            .field("tick", &self.position)
            .field("confirmed", &self.confirmed)
            .finish_non_exhaustive()
    }
}
