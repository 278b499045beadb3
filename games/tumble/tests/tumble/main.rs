//! The game in both dimensions.

mod census;
mod futures;
mod goldens;
mod matches;

use retick::prelude::*;
use retick::{Simulation, TickInputs};

fn bots<G: Game>(simulation: &Simulation<G>, rng: &mut Rng) -> TickInputs<G> {
    let seats = Seat::all(simulation.seats());
    TickInputs::new(seats.map(|seat| Some(simulation.bot_input(seat, rng))).collect())
}
