//! Where one local player's inputs come from.

use retick::math::Rng;
use retick::{Game, Input, Seat, Simulation};

#[doc(hidden)]
pub enum Controls<G: Game> {
    Player { pending: Option<G::Input>, last: G::Input },
    Bot { seed: u64, rng: Option<Rng> },
}

#[doc(hidden)]
impl<G: Game> Controls<G> {
    pub fn player() -> Self {
        Self::Player { pending: None, last: G::Input::neutral() }
    }

    pub fn bot(seed: u64) -> Self {
        Self::Bot { seed, rng: None }
    }

    /// Until the match has started, only what is held is kept: a press in the lobby must not fire when
    /// it starts. One that is made during an outage waits for the next tick.
    pub fn submit(&mut self, reading: G::Input, has_started: bool) {
        match self {
            Self::Player { pending, .. } if !has_started => {
                *pending = Some(Input::repeat(&reading));
            }
            Self::Player { pending: Some(pending), .. } => pending.latch(reading),
            Self::Player { pending, .. } => *pending = Some(reading),
            Self::Bot { .. } => {}
        }
    }

    pub fn next(&mut self, simulation: &Simulation<G>, seat: Seat) -> G::Input {
        match self {
            Self::Player { pending, last } => {
                *last = pending.take().unwrap_or_else(|| Input::repeat(last)).sanitize();
                last.clone()
            }
            Self::Bot { seed, rng } => {
                // Bots that were given one seed must not move as one.
                let seed = *seed ^ u64::from(seat.number()).rotate_right(8);
                simulation.bot_input(seat, rng.get_or_insert_with(|| Rng::new(seed)))
            }
        }
    }
}
