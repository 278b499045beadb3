mod builder;
mod prepare;

use std::sync::Arc;

use retick_math::Rng;
use rollback_ecs::{HistoryError, Schedule, SystemInfo, Tick, Touched, Untracked, World};

pub use self::builder::{SetupError, SimulationBuilder};
use self::prepare::prepare;
use crate::stream::{Plan, StreamedView, ViewChange};
use crate::{
    Game, Identity, Input, InputTooLong, Inputs, LoadError, Loadouts, Seat, Setup, TickInputs,
    saved,
};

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

    /// What the game's bot would do next in `seat`, sanitized. One that is too long to send is neutral.
    pub fn bot_input(&self, seat: Seat, rng: &mut Rng) -> G::Input {
        self.checked_bot_input(seat, rng).unwrap_or_else(|_| Input::neutral())
    }

    /// The same, for those who report one that is too long.
    #[doc(hidden)]
    pub fn checked_bot_input(&self, seat: Seat, rng: &mut Rng) -> Result<G::Input, InputTooLong> {
        let input = self.game.bot(&self.world, seat, rng).sanitize();
        input.check_size().map(|()| input)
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
    #[doc(hidden)]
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

    /// What the relay has sent, if this is a [streamed](crate::stream) client's replica.
    pub fn streamed_view(&self) -> Option<&StreamedView> {
        self.view.as_deref()
    }

    /// What came into a replica's view in `tick`, and what went out of it. Empty for a tick that is
    /// not retained.
    pub fn view_changes(&self, tick: Tick) -> &[ViewChange] {
        self.world.events(tick)
    }
}

impl<G: Game> std::fmt::Debug for Simulation<G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Simulation")
            .field("game", &G::NAME)
            .field("tick", &self.tick())
            .field("seats", &self.seats)
            .finish_non_exhaustive()
    }
}
