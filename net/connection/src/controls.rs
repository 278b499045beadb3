//! Where one local player's inputs come from.

use retick::math::Rng;
use retick::{Game, Input, Seat, Simulation};

use crate::readings::Readings;

#[doc(hidden)]
pub struct Controls<G: Game> {
    source: Source<G>,
    readings: Readings<G::Input>,
}

enum Source<G: Game> {
    Player { last: G::Input },
    Bot { seed: u64, rng: Option<Rng> },
}

#[doc(hidden)]
impl<G: Game> Controls<G> {
    pub fn player() -> Self {
        Self { source: Source::Player { last: G::Input::neutral() }, readings: Readings::default() }
    }

    pub fn bot(seed: u64) -> Self {
        Self { source: Source::Bot { seed, rng: None }, readings: Readings::default() }
    }

    pub(crate) fn is_bot(&self) -> bool {
        matches!(self.source, Source::Bot { .. })
    }

    /// Until the match has started, only what is held is kept: a press in the lobby must not fire when
    /// it starts. One that is made during an outage waits for the next tick.
    pub fn submit(&mut self, reading: G::Input, has_started: bool) {
        match self.source {
            Source::Player { .. } if has_started => self.readings.push(reading),
            Source::Player { .. } => {
                self.readings.clear();
                self.readings.push(Input::repeat(&reading));
            }
            Source::Bot { .. } => {}
        }
    }

    pub fn next(&mut self, simulation: &Simulation<G>, seat: Seat) -> G::Input {
        match &mut self.source {
            Source::Player { last } => {
                *last = self.readings.pop().unwrap_or_else(|| Input::repeat(last)).sanitize();
                last.clone()
            }
            Source::Bot { seed, rng } => {
                // Bots that were given one seed must not move as one.
                let seed = *seed ^ u64::from(seat.number()).rotate_right(8);
                let rng = rng.get_or_insert_with(|| Rng::new(seed));
                simulation.checked_bot_input(seat, rng).unwrap_or_else(|error| {
                    self.readings.drop_too_long(error);
                    Input::neutral()
                })
            }
        }
    }
}
