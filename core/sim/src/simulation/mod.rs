use std::ops::RangeInclusive;
use std::sync::Arc;

use retick_math::Rng;
use rollback_ecs::{
    HistoryError, Schedule, ScheduleError, SystemInfo, Tick, Touched, Untracked, World,
    WorldBuilder,
};

use crate::stream::{Plan, RuleError, StreamedView, ViewChange};
use crate::{
    Game, Identity, Input, Inputs, LoadError, Loadouts, MAX_SEATS, Round, Seat, Setup, TickInputs,
    loadout, saved,
};

/// Why a simulation could not be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The game does not allow this many seats.
    #[error("{game} is for {} to {} players, not {seats}", allowed.start(), allowed.end())]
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
    game: Arc<G>,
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

/// A match of `G` that can be stepped, rewound, checksummed and saved.
pub struct Simulation<G> {
    game: Arc<G>,
    pub(crate) world: World,
    schedule: Schedule,
    identity: Identity,
    pub(crate) seats: u8,
    pub(crate) plan: Option<Arc<Plan>>,
    /// Only a replica has one.
    pub(crate) view: Option<Box<StreamedView>>,
}

impl<G: Game> Simulation<G> {
    /// A match at tick 0, with the default history.
    pub fn new(game: G, setup: Setup<G::Config>) -> Result<Self, SetupError> {
        Self::builder(Arc::new(game)).build(setup)
    }

    /// For a game that several simulations share, other settings, or a start from a snapshot.
    pub fn builder(game: Arc<G>) -> SimulationBuilder<G> {
        SimulationBuilder { game, world: World::builder() }
    }

    /// The rules.
    pub fn game(&self) -> &Arc<G> {
        &self.game
    }

    /// What two peers must agree on to play this game together.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// The state at the current tick. [`World::at`] reads the retained ones.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The last tick that ran.
    pub fn tick(&self) -> Tick {
        self.world.tick()
    }

    /// How many seats the match has.
    pub fn seats(&self) -> u8 {
        self.seats
    }

    /// Runs the next tick. The inputs are taken as they are, so sanitize them first. Seats that
    /// `inputs` leaves out are empty.
    pub fn step(&mut self, inputs: &TickInputs<G>) {
        let (game, seats) = (&*self.game, self.seats);
        self.world.run_with(|world| prepare(game, world, seats, inputs));
    }

    /// Shows the world to `observe` once the inputs are in it, and after each system.
    pub(crate) fn step_observed(&mut self, inputs: &TickInputs<G>, observe: impl FnMut(&World)) {
        let (game, seats) = (&*self.game, self.seats);
        self.world.run_observed(|world| prepare(game, world, seats, inputs), observe);
    }

    pub(crate) fn systems(&self) -> &[SystemInfo] {
        self.schedule.systems()
    }

    /// See [`World::audit`]. Call it once for each checked tick.
    pub fn audit(&self) -> Option<Untracked> {
        self.world.audit()
    }

    /// Goes back to a retained tick, and forgets the later ones with their events.
    pub fn rewind(&mut self, tick: Tick) -> Result<(), HistoryError> {
        self.world.rollback(tick)
    }

    /// The CRC of the current tick.
    pub fn checksum(&self) -> u32 {
        self.world.checksum()
    }

    /// The CRC of a retained tick, without rewinding.
    pub fn checksum_at(&self, tick: Tick) -> Result<u32, HistoryError> {
        self.world.checksum_at(tick)
    }

    /// What the systems emitted in `tick`. Empty for a tick that is not retained.
    pub fn events(&self, tick: Tick) -> &[G::Event] {
        self.world.events(tick)
    }

    /// The seats' inputs in the current tick. They are state, so a snapshot carries them.
    pub fn inputs(&self) -> TickInputs<G> {
        let inputs = self.world.resource::<Inputs<G::Input>>();
        TickInputs::new(inputs.map(|inputs| inputs.seats().to_vec()).unwrap_or_default())
    }

    /// The seat's loadout in the current tick.
    pub fn loadout(&self, seat: Seat) -> G::Loadout {
        let loadouts = self.world.resource::<Loadouts<G::Loadout>>();
        loadouts.map(|loadouts| loadouts.get(seat)).unwrap_or_default()
    }

    /// How the round ended, once it has.
    pub fn outcome(&self) -> Option<G::Outcome> {
        self.game.outcome(&self.world)
    }

    /// What the game's bot would do next in `seat`, sanitized.
    pub fn bot_input(&self, seat: Seat, rng: &mut Rng) -> G::Input {
        self.game.bot(&self.world, seat, rng).sanitize()
    }

    /// See [`World::drain_touched`].
    pub fn drain_touched(&mut self, touched: &mut Touched) {
        self.world.drain_touched(touched);
    }

    /// The current tick with the game's identity, as bytes that any platform can load.
    pub fn snapshot(&self) -> Vec<u8> {
        self.snapshot_at(self.tick()).expect("the current tick is retained")
    }

    /// A snapshot of a retained tick, without rewinding.
    pub fn snapshot_at(&self, tick: Tick) -> Result<Vec<u8>, HistoryError> {
        let world = self.world.at(tick)?.snapshot().expect("unsaved types were refused at set-up");
        Ok(saved::wrap(&self.identity, self.seats, &world))
    }

    /// Replaces the state and empties the history. After an error nothing has changed.
    pub fn load_snapshot(&mut self, snapshot: &[u8]) -> Result<(), LoadError> {
        let (seats, world) = saved::unwrap(&self.identity, snapshot)?;
        self.world.load_snapshot(world)?;
        (self.seats, self.view) = (seats, None);
        Ok(())
    }

    /// Takes the place of `earlier` for whatever mirrors it: the next
    /// [`drain_touched`](Self::drain_touched) reports a reload that covers both worlds.
    pub fn succeed(&mut self, earlier: Self) {
        self.world.raw_succeed(earlier.world);
    }

    /// Whether the game has [`streaming`](Game::streaming) rules.
    pub fn is_streamable(&self) -> bool {
        self.plan.is_some()
    }

    /// Whether those rules say [`stream_only`](crate::stream::Streaming::stream_only).
    pub fn is_stream_only(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| plan.is_stream_only())
    }

    /// What the relay has sent, if this is the simulation of a [`Replica`](crate::stream::Replica).
    pub fn streamed_view(&self) -> Option<&StreamedView> {
        self.view.as_deref()
    }

    /// What came into a replica's view in `tick`, and what went out of it. Empty for a tick that is
    /// not retained.
    pub fn view_changes(&self, tick: Tick) -> &[ViewChange] {
        self.world.events(tick)
    }
}

fn prepare<G: Game>(game: &G, world: &mut World, seats: u8, inputs: &TickInputs<G>) {
    if let Some(setup) = inputs.new_round() {
        return start_round(game, world, Setup { seats, ..setup.clone() }, inputs);
    }
    world.set_resource(Inputs::for_seats(seats, inputs.seats()));
    if !inputs.loadouts().is_empty()
        && let Some(loadouts) = loadout::changed(game, world, seats, inputs.loadouts())
    {
        world.set_resource(loadouts);
    }
}

fn start_round<G: Game>(
    game: &G,
    world: &mut World,
    mut setup: Setup<G::Config>,
    inputs: &TickInputs<G>,
) {
    setup.config = game.sanitize_config(setup.config);
    let step = u32::from(!inputs.restarts_round());
    let number = world.resource::<Round>().map_or(1, |round| round.number.wrapping_add(step));
    let loadouts = loadout::changed(game, world, setup.seats, inputs.loadouts());
    world.clear();
    world.set_resource(Round { number, started: world.tick(), seats: setup.seats });
    world.set_resource(Rng::new(setup.seed));
    world.set_resource(Inputs::for_seats(setup.seats, inputs.seats()));
    if let Some(loadouts) = loadouts {
        world.set_resource(loadouts);
    }
    game.setup(world, &setup);
}
