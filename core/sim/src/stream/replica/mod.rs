//! The client's side of streaming.

mod view;
mod write;

use std::collections::{BTreeMap, VecDeque};

use rollback_ecs::{DecodeError, HistoryError, MAX_ENTITIES, Tick, Touched, World};

pub use self::view::{StreamedView, ViewChange, ViewChangeKind};
use self::write::Decoded;
use super::history::ViewHistory;
use super::picture::leaf;
use super::sender::MAX_UNACKNOWLEDGED_UPDATES;
use super::wire::{BitReader, Header};
use super::{FIRST_PREDICTED_INDEX, Plan};
use crate::{
    Game, Inputs, MAX_SEATS, Round, SetupError, Simulation, SimulationBuilder, TickInputs,
};

/// Past this many updates that wait, the oldest that came in a datagram is dropped.
const MAX_WAITING_UPDATES: usize = 2 * MAX_UNACKNOWLEDGED_UPDATES;
/// A longer gap between two updates empties the history, and loses its earlier events.
const MAX_BRIDGED_TICKS: u64 = 256;

/// Why a replica could not be made, or cannot go on.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum StreamError {
    /// The game has no [`streaming`](Game::streaming) rules.
    #[error("{0} cannot be streamed, because it has no `Game::streaming` rules")]
    NotStreamable(&'static str),
    /// The two ends' rules send different types or events.
    #[error("the relay's streaming rules send other types or events than this build's")]
    OtherRules,
    /// The bytes are not an update of this view.
    #[error("an update of the view is malformed: {0}")]
    Malformed(#[from] DecodeError),
    /// The first update does not give the view that the relay has.
    #[error("the first view has CRC {ours:08x} here, and {relay:08x} on the relay")]
    OtherChecksum {
        /// This replica's.
        ours: u32,
        /// The relay's.
        relay: u32,
    },
    /// The game itself could not be set up.
    #[error(transparent)]
    Setup(#[from] SetupError),
}

/// What came of one update.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Applied {
    /// Its tick.
    pub tick: Tick,
    /// The view's CRC here. If it is not the relay's, the view must be opened again.
    pub crc: u32,
    /// The view's CRC on the relay.
    pub relay_crc: u32,
    /// Whether the tick had been predicted, and the client's own entities turned out otherwise.
    pub was_mispredicted: bool,
}

/// A streamed client's world. Its ticks up to the [view's](StreamedView::tick) are written from the
/// relay's updates, with the relay's ids. The later ones are predicted, for its own entities alone.
pub struct Replica<G: Game> {
    simulation: Simulation<G>,
    waiting: BTreeMap<Tick, (Header, Vec<u8>)>,
    /// The latest prediction of each tick after the view's.
    guesses: VecDeque<Guess<G>>,
}

struct Guess<G: Game> {
    tick: Tick,
    inputs: Inputs<G::Input>,
    digest: u64,
}

impl<G: Game> Replica<G> {
    /// Starts from what [`Streamer::open`](super::Streamer::open) gave.
    pub fn new(mut builder: SimulationBuilder<G>, first: &[u8]) -> Result<Self, StreamError> {
        let (fingerprint, update) = first.split_first_chunk().ok_or(DecodeError::Truncated)?;
        let header = Header::read(&mut BitReader::new(update))?;
        let own_spawns = FIRST_PREDICTED_INDEX..MAX_ENTITIES;
        builder.world = builder.world.start_tick(header.tick).spawn_range(own_spawns);
        let mut simulation = builder.empty()?;
        let plan = simulation.plan.clone().ok_or(StreamError::NotStreamable(G::NAME))?;
        if u32::from_le_bytes(*fingerprint) != plan.fingerprint() {
            return Err(StreamError::OtherRules);
        }
        let (history, world) = (ViewHistory::default(), &mut simulation.world);
        let mut view =
            StreamedView { plan, history, arrivals: VecDeque::new(), confirmed: BTreeMap::new() };
        Decoded::read(&mut view, update)?.write(&mut view, world)?;
        if view.checksum() != header.crc {
            return Err(StreamError::OtherChecksum { ours: view.checksum(), relay: header.crc });
        }
        world.raw_scope_from(FIRST_PREDICTED_INDEX);
        let seats = world.resource::<Round>().map(|round| round.seats);
        let seats = seats.filter(|seats| (1..=MAX_SEATS).contains(seats));
        simulation.seats = seats.ok_or(DecodeError::Invalid("number of seats"))?;
        world.set_resource(Inputs::<G::Input>::for_seats(simulation.seats, &[]));
        simulation.view = Some(Box::new(view));
        Ok(Self { simulation, waiting: BTreeMap::new(), guesses: VecDeque::new() })
    }

    /// Keeps an update for [`apply_next`](Self::apply_next). One that is out of date is dropped.
    pub fn receive(&mut self, update: &[u8]) -> Result<(), StreamError> {
        let header = Header::read(&mut BitReader::new(update))?;
        let is_known = self.waiting.get(&header.tick).is_some_and(|(known, _)| known.is_ordered);
        if header.tick > self.view().tick() && !is_known {
            self.waiting.insert(header.tick, (header, update.to_vec()));
        }
        if self.waiting.len() > MAX_WAITING_UPDATES {
            let spare = self.waiting.values().find(|(header, _)| !header.is_ordered);
            let (spare, _) = spare.ok_or(DecodeError::Invalid("number of updates in order"))?;
            self.waiting.remove(&{ spare.tick });
        }
        Ok(())
    }

    /// Applies the oldest update, unless it builds on one that has yet to arrive. That undoes all
    /// prediction, so [`predict`](Self::predict) the later ticks again once none is left. After an
    /// error the replica is of no more use.
    pub fn apply_next(&mut self) -> Result<Option<Applied>, StreamError> {
        let from = self.view().tick();
        let next = self.waiting.first_entry().filter(|next| next.get().0.baseline <= from);
        let Some((header, bytes)) = next.map(|next| next.remove()) else { return Ok(None) };
        let Simulation { world, view, seats, .. } = &mut self.simulation;
        let view = view.as_mut().expect("a replica has a view");
        let update = Decoded::read(view, &bytes)?;
        world.rollback(from).expect("no tick is predicted that would push the view's out");
        if header.tick.saturating_since(from) > MAX_BRIDGED_TICKS {
            world.raw_skip_to(header.tick - MAX_BRIDGED_TICKS);
        }
        let mut guess = None;
        while world.tick() < header.tick {
            world.raw_run_scoped(&[], &mut |_| {});
            while self.guesses.pop_front_if(|it| it.tick < world.tick()).is_some() {}
            guess = self.guesses.pop_front_if(|it| it.tick == world.tick());
            let inputs = guess.as_ref().map(|guess| guess.inputs.clone());
            world.set_resource(inputs.unwrap_or_else(|| Inputs::for_seats(*seats, &[])));
            update.emit_events(&view.plan, world)?;
        }
        update.write(view, world)?;
        Ok(Some(Applied {
            tick: header.tick,
            crc: view.checksum(),
            relay_crc: header.crc,
            was_mispredicted: guess.is_some_and(|it| it.digest != digest(&view.plan, world)),
        }))
    }

    /// Runs the next tick with the systems that are marked for prediction. Of `inputs`, only the
    /// seats count, and they should be the client's own.
    ///
    /// # Panics
    /// If more ticks are predicted than the history holds.
    #[track_caller]
    pub fn predict(&mut self, inputs: &TickInputs<G>) {
        let Simulation { world, view, seats, .. } = &mut self.simulation;
        let view = view.as_ref().expect("a replica has a view");
        let inputs = Inputs::for_seats(*seats, inputs.seats());
        world.raw_run_scoped(&view.plan.predicted, &mut |world| world.set_resource(inputs.clone()));
        assert!(world.oldest_tick() <= view.tick(), "a replica predicts within its history");
        while self.guesses.pop_back_if(|it| it.tick >= world.tick()).is_some() {}
        let digest = digest(&view.plan, world);
        self.guesses.push_back(Guess { tick: world.tick(), inputs, digest });
    }

    /// Undoes the predicted ticks after `tick`, which cannot be before the view's.
    pub fn rewind(&mut self, tick: Tick) -> Result<(), HistoryError> {
        let oldest = self.view().tick();
        if tick < oldest {
            return Err(HistoryError::TooOld { asked: tick, oldest });
        }
        self.simulation.rewind(tick)
    }

    /// The world, with the predicted ticks.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    /// What the relay has sent.
    pub fn view(&self) -> &StreamedView {
        self.simulation.streamed_view().expect("a replica has a view")
    }

    /// See [`Simulation::drain_touched`].
    pub fn drain_touched(&mut self, touched: &mut Touched) {
        self.simulation.drain_touched(touched);
    }

    /// See [`Simulation::succeed`].
    pub fn succeed(&mut self, earlier: Simulation<G>) {
        self.simulation.succeed(earlier);
    }

    /// The world, for another to [succeed](Simulation::succeed). It cannot run the whole game.
    pub fn into_simulation(self) -> Simulation<G> {
        self.simulation
    }
}

/// Of the predicted entities' values. Ids are left out, since the relay gives a spawn another.
fn digest(plan: &Plan, world: &World) -> u64 {
    let (mut sum, mut bytes) = (0_u64, Vec::new());
    for index in world.raw_scoped_entities().map(|entity| Some(entity.index())) {
        for (&number, rule) in plan.components.iter().map(|it| (it, plan.rule(*it))) {
            if rule.is_sent_by_default() && world.raw_holds(rule.raw, index) {
                bytes.clear();
                world.raw_encode(rule.raw, index, &mut bytes);
                sum = sum.wrapping_add(leaf(1, number, crc32fast::hash(&bytes)));
            }
        }
    }
    sum
}
