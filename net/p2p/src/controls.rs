//! Where one local player's inputs come from.

use ggrs::Frame;
use retick::math::Rng;
use retick::{Game, Input, Seat, Simulation};

use crate::WireInput;
use crate::options::{Player, PlayerKind};

pub(crate) struct Controls<G: Game> {
    bot_seed: Option<u64>,
    rng: Option<Rng>,
    pending: Option<G::Input>,
    last: G::Input,
    /// ggrs asks again on each stalled call, but keeps only its first answer for a frame.
    pub(crate) given: Option<(Frame, WireInput<G::Input>)>,
}

impl<G: Game> Controls<G> {
    pub(crate) fn new(player: &Player<G>) -> Self {
        let bot_seed = if let PlayerKind::Bot { seed } = player.0 { Some(seed) } else { None };
        Self { bot_seed, rng: None, pending: None, last: Input::neutral(), given: None }
    }

    /// Until the match has started, only what is held is kept: an earlier press must not fire then.
    pub(crate) fn submit(&mut self, reading: G::Input, has_started: bool) {
        match &mut self.pending {
            pending if !has_started => *pending = Some(Input::repeat(&reading)),
            Some(pending) => pending.latch(reading),
            pending => *pending = Some(reading),
        }
    }

    pub(crate) fn next(&mut self, simulation: &Simulation<G>, seat: Seat) -> G::Input {
        if let Some(seed) = self.bot_seed {
            // Bots that were given one seed must not move as one.
            let seed = seed ^ u64::from(seat.number()).rotate_right(8);
            return simulation.bot_input(seat, self.rng.get_or_insert_with(|| Rng::new(seed)));
        }
        self.last = self.pending.take().unwrap_or_else(|| Input::repeat(&self.last)).sanitize();
        self.last.clone()
    }
}
