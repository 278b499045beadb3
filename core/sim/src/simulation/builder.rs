//! From a game to a simulation, with the checks that the game is sound.

use std::ops::RangeInclusive;
use std::sync::Arc;

use retick_math::Rng;
use rollback_ecs::{ScheduleError, Tick, WorldBuilder};

use super::prepare::start_round;
use crate::stream::{Plan, RuleError};
use crate::{
    Game, Identity, Inputs, LoadError, Loadouts, MAX_SEATS, Round, Seat, Setup, Simulation,
    TickInputs,
};

/// Why a simulation could not be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The game does not allow this many seats.
    #[error("{game} is for {} to {} players, not {seats}", allowed.start(), allowed.end())]
    #[non_exhaustive]
    Seats {
        /// The game's name.
        game: &'static str,
        /// How many were asked for.
        seats: u8,
        /// How many it allows.
        allowed: RangeInclusive<u8>,
    },
    /// A type opted out of being saved, so a joining player could never be sent it.
    #[error("`{0}` is marked `#[state(unsaved)]`, so no snapshot could carry it; remove the mark")]
    UnsavedType(String),
    /// A system is a `LocalSystem`.
    #[error(
        "`{0}` is a local system, but a simulation moves between threads; declare it with `system!`"
    )]
    LocalSystem(&'static str),
    /// The game's tick rate is zero or too high.
    #[error("the tick rate must be 1 to {MAX_TICKS_PER_SECOND} per second, not {0}")]
    TickRate(u32),
    /// The systems cannot be put in order.
    #[error(transparent)]
    Schedule(#[from] ScheduleError),
    /// The game's [`streaming`](Game::streaming) rules do not fit it.
    #[error(transparent)]
    Streaming(#[from] RuleError),
}

const MAX_TICKS_PER_SECOND: u32 = 1000;

/// Chooses how a [`Simulation`] is made.
#[must_use]
pub struct SimulationBuilder<G> {
    pub(super) game: Arc<G>,
    pub(crate) world: WorldBuilder,
}

impl<G: Game> SimulationBuilder<G> {
    /// How many ticks can be rewound. The default is 64.
    pub fn history(mut self, ticks: u32) -> Self {
        self.world = self.world.history(ticks);
        self
    }

    /// The tick of the set-up. The default is 0.
    pub fn start_tick(mut self, tick: Tick) -> Self {
        self.world = self.world.start_tick(tick);
        self
    }

    /// Sets up the first round.
    pub fn build(self, setup: Setup<G::Config>) -> Result<Simulation<G>, SetupError> {
        self.build_with_loadouts(setup, [])
    }

    /// Sets up the first round with these loadouts, one for each seat in order. Seats beyond them
    /// have the default one.
    pub fn build_with_loadouts(
        self,
        setup: Setup<G::Config>,
        loadouts: impl IntoIterator<Item = G::Loadout>,
    ) -> Result<Simulation<G>, SetupError> {
        let declared = self.game.seats();
        let allowed = (*declared.start()).max(1)..=(*declared.end()).min(MAX_SEATS);
        if !allowed.contains(&setup.seats) {
            return Err(SetupError::Seats { game: G::NAME, seats: setup.seats, allowed });
        }
        let mut simulation = self.empty()?;
        simulation.seats = setup.seats;
        let inputs = Seat::all(setup.seats)
            .zip(loadouts)
            .fold(TickInputs::new(Vec::new()), |inputs, (seat, loadout)| {
                inputs.with_loadout(seat, loadout)
            });
        start_round(&*simulation.game, &mut simulation.world, setup, &inputs);
        Ok(simulation)
    }

    /// Continues from what [`Simulation::snapshot`] returned.
    pub fn restore(self, snapshot: &[u8]) -> Result<Simulation<G>, LoadError> {
        let mut simulation = self.empty()?;
        simulation.load_snapshot(snapshot)?;
        Ok(simulation)
    }

    pub(crate) fn empty(self) -> Result<Simulation<G>, SetupError> {
        let Self { game, world } = self;
        if !(1..=MAX_TICKS_PER_SECOND).contains(&game.tick_rate()) {
            return Err(SetupError::TickRate(game.tick_rate()));
        }
        let mut world = world.build();
        world.register::<Inputs<G::Input>>().register::<Round>().register::<Rng>();
        if Loadouts::<G::Loadout>::HOLD_DATA {
            world.register::<Loadouts<G::Loadout>>();
        }
        game.register(&mut world);
        world.freeze_schema();
        let schema = world.schema();
        if let Some(unsaved) = schema.iter().find(|entry| entry.shape.is_none()) {
            return Err(SetupError::UnsavedType(unsaved.name.clone()));
        }
        let schedule = world.schedule()?;
        if let Some(local) = schedule.systems().iter().find(|system| system.is_local) {
            return Err(SetupError::LocalSystem(local.name));
        }
        let plan = game.streaming().map(|rules| Plan::new(rules, &world, &schema, &schedule));
        let plan = plan.transpose()?.map(Arc::new);
        let identity = Identity::new(&*game, schema, &schedule);
        Ok(Simulation { game, world, schedule, identity, seats: 0, plan, view: None })
    }
}

impl<G: Game> std::fmt::Debug for SimulationBuilder<G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SimulationBuilder")
            .field("game", &G::NAME)
            .field("world", &self.world)
            .finish_non_exhaustive()
    }
}
