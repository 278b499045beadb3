//! A game that is all the things that tend to differ between platforms, and bots to record it.

mod sweep;

use std::sync::Arc;

use retick::math::Rng;
use retick::replay::{Recorder, RecorderOptions};
use retick::{Game, Seat, Setup, Simulation, TickInputs};

pub use crate::sweep::{Config, Sweep};

/// The last seat is empty for the second half of every stretch this long.
const ABSENCE_PERIOD_TICKS: u64 = 400;

/// An offline match of bots, with a new round after each outcome.
pub struct BotMatch<G: Game> {
    simulation: Simulation<G>,
    setup: Setup<G::Config>,
    rng: Rng,
}

impl<G: Game> BotMatch<G> {
    /// At tick 0.
    ///
    /// # Panics
    /// If the game does not allow the set-up.
    pub fn new(game: G, setup: Setup<G::Config>) -> Self {
        Self::with_loadouts(game, setup, Vec::new())
    }

    /// As [`new`](Self::new), with the loadouts of the first seats.
    pub fn with_loadouts(game: G, setup: Setup<G::Config>, loadouts: Vec<G::Loadout>) -> Self {
        let rng = Rng::new(!setup.seed);
        let simulation =
            Simulation::builder(Arc::new(game)).build_with_loadouts(setup.clone(), loadouts);
        Self { simulation: simulation.expect("a valid set-up"), rng, setup }
    }

    /// The match so far.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    /// Runs a tick, and returns what it ran with.
    pub fn step(&mut self) -> TickInputs<G> {
        let seats = self.setup.seats;
        let is_away = self.simulation.tick().0 % ABSENCE_PERIOD_TICKS >= ABSENCE_PERIOD_TICKS / 2;
        let present = Seat::all(seats - u8::from(is_away && seats > 2));
        let bots = present.map(|seat| Some(self.simulation.bot_input(seat, &mut self.rng)));
        let mut inputs = TickInputs::new(bots.collect());
        if self.simulation.outcome().is_some() {
            self.setup.seed = self.rng.next_u64();
            inputs = inputs.with_new_round(self.setup.clone());
        }
        self.simulation.step(&inputs);
        inputs
    }

    /// The replay of its next `ticks`.
    pub fn record(mut self, ticks: u64, options: RecorderOptions) -> Vec<u8> {
        let mut recorder = Recorder::new(&self.simulation, options);
        for _ in 0..ticks {
            let inputs = self.step();
            recorder.record(&self.simulation, &inputs);
        }
        recorder.finish()
    }
}
