use std::time::Duration;

use retick::ecs::Touched;
use retick::math::Rng;
use retick::{Game, Input, Seat, Simulation, TickInputs};

use crate::{Driver, Frame, LocalInput};

/// After a longer frame the match slows down instead of rushing.
const MAX_FRAME_TICKS: u32 = 16;
const PLAYER: Seat = Seat::new(0);

/// Plays offline, on Bevy's clock: the local player in seat 0, and the game's bot in the others.
pub struct LocalDriver<G: Game> {
    simulation: Simulation<G>,
    touched: Touched,
    bots: Rng,
    pending: LocalInput<G>,
    last: G::Input,
    unspent: Duration,
}

impl<G: Game> LocalDriver<G> {
    /// Continues `simulation`. The bots' choices come from `bot_seed`.
    pub fn new(simulation: Simulation<G>, bot_seed: u64) -> Self {
        Self {
            simulation,
            touched: Touched::default(),
            bots: Rng::new(bot_seed),
            pending: LocalInput::default(),
            last: G::Input::neutral(),
            unspent: Duration::ZERO,
        }
    }

    /// The match, for its outcome, its CRC or a snapshot.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    fn step(&mut self) {
        self.last = self.pending.take().unwrap_or_else(|| Input::repeat(&self.last)).sanitize();
        let seats = Seat::all(self.simulation.seats()).map(|seat| match seat {
            PLAYER => Some(self.last.clone()),
            _ => Some(self.simulation.bot_input(seat, &mut self.bots)),
        });
        let inputs = TickInputs::new(seats.collect());
        self.simulation.step(&inputs);
    }
}

impl<G: Game> Driver<G> for LocalDriver<G> {
    fn submit(&mut self, input: G::Input) {
        self.pending.submit(input);
    }

    fn frame(&mut self, elapsed: Duration, show: &mut dyn FnMut(Frame<'_, G>)) {
        let period = Duration::from_secs(1) / self.simulation.identity().tick_rate();
        self.unspent += elapsed.min(period * MAX_FRAME_TICKS);
        while self.unspent >= period {
            self.unspent -= period;
            self.step();
        }
        self.touched.clear();
        self.simulation.drain_touched(&mut self.touched);
        let overstep = self.unspent.div_duration_f32(period);
        show(Frame::new(&self.simulation, &self.touched).overstep(overstep).seat(Some(PLAYER)));
    }
}
