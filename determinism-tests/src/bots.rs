//! A match that bots play offline.

use std::sync::Arc;

use retick::ecs::State;
use retick::math::Rng;
use retick::{Game, Input, InputTooLong, Seat, Setup, SetupError, Simulation, Tick, TickInputs};

use crate::synctest::DEFAULT_TICKS;

const USUAL_SEATS: u8 = 2;

/// Which match to play.
pub(crate) struct BotMatch<G: Game> {
    pub(crate) game: Arc<G>,
    pub(crate) ticks: u64,
    pub(crate) seed: u64,
    pub(crate) players: u8,
    pub(crate) config: G::Config,
}

impl<G: Game> BotMatch<G> {
    pub(crate) fn new(game: G) -> Self {
        let players = USUAL_SEATS.max(*game.seats().start()).min(*game.seats().end());
        let (game, config) = (Arc::new(game), G::Config::default());
        Self { game, ticks: DEFAULT_TICKS, seed: 0, players, config }
    }

    /// The world at tick 0, and the source of its inputs.
    pub(crate) fn start(&self, history_ticks: u32) -> Result<(Simulation<G>, Bots<G>), SetupError> {
        let mut rng = Rng::new(self.seed);
        let setup = Setup::new(self.players, rng.next_u64(), self.config.clone());
        let builder = Simulation::builder(self.game.clone()).history(history_ticks);
        Ok((builder.build(setup.clone())?, Bots { rng, setup, rounds: 0, too_long: None }))
    }
}

pub(crate) struct Bots<G: Game> {
    rng: Rng,
    setup: Setup<G::Config>,
    pub(crate) rounds: u64,
    /// An input that was replaced by the neutral one, as it would be online.
    pub(crate) too_long: Option<InputTooLong>,
}

impl<G: Game> Bots<G> {
    /// A new round starts whenever the game has an outcome. One also starts in tick 1: whoever
    /// checks this match begins from a copy of tick 0, and would otherwise never run the set-up.
    /// Each round has new loadouts.
    pub(crate) fn next_inputs(&mut self, simulation: &Simulation<G>) -> TickInputs<G> {
        let seats = Seat::all(self.setup.seats);
        let inputs = seats.map(|seat| {
            let input = simulation.checked_bot_input(seat, &mut self.rng);
            let input = input.inspect_err(|error| self.too_long = Some(*error));
            Some(input.unwrap_or_else(|_| Input::neutral()))
        });
        let inputs = TickInputs::new(inputs.collect());
        if simulation.tick() != Tick::ZERO && simulation.outcome().is_none() {
            return inputs;
        }
        self.rounds += 1;
        self.setup.seed = self.rng.next_u64();
        let mut inputs = inputs.with_new_round(self.setup.clone());
        for seat in Seat::all(self.setup.seats) {
            let loadout = simulation.game().bot_loadout(seat, &mut self.rng);
            if loadout.to_bytes() != simulation.loadout(seat).to_bytes() {
                inputs = inputs.with_loadout(seat, loadout);
            }
        }
        inputs
    }
}
