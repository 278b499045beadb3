//! How far rollbacks move the players.

use retick::ecs::{Past, World};
use retick::math::{Fixed, Vec3};
use retick::{Round, Seat, Tick};

use crate::cli::Locate;

const THOUSAND: Fixed = Fixed::from_int(1000);

/// Where one client last showed each seat's player.
pub(super) struct Shown {
    locate: Locate,
    tick: Tick,
    round: Option<Round>,
    places: Vec<Option<Vec3>>,
}

impl Shown {
    pub(super) fn new(locate: Locate) -> Self {
        Self { locate, tick: Tick::ZERO, round: None, places: Vec::new() }
    }

    /// Gives `moved` each player whose place at the tick last shown has changed since, with the
    /// distance in thousandths. A new round moves everyone, and is no correction.
    pub(super) fn update(&mut self, world: &World, mut moved: impl FnMut(Seat, u64)) {
        let round = |past: Past<'_>| past.resource::<Round>().copied();
        if let Some(past) = world.at(self.tick).ok().filter(|&past| round(past) == self.round) {
            for (seat, shown) in seats(self.round).zip(&self.places) {
                if let Some((shown, corrected)) = shown.zip((self.locate)(past, seat))
                    && let thousandths @ 1.. = (shown.distance(corrected) * THOUSAND).to_int()
                {
                    moved(seat, thousandths as u64);
                }
            }
        }
        let present = world.at(world.tick()).expect("the present is retained");
        (self.tick, self.round) = (present.tick(), round(present));
        self.places.clear();
        self.places.extend(seats(self.round).map(|seat| (self.locate)(present, seat)));
    }
}

fn seats(round: Option<Round>) -> impl Iterator<Item = Seat> {
    Seat::all(round.map_or(0, |round| round.seats))
}

#[cfg(test)]
mod tests {
    use retick::prelude::*;
    use retick::{Simulation, TickInputs};

    use super::*;

    #[derive(Resource, Clone)]
    struct Walked(i32);

    #[derive(State, Clone, Debug, PartialEq)]
    struct Stride(i32);

    impl Input for Stride {
        fn neutral() -> Self {
            Self(0)
        }

        fn repeat(previous: &Self) -> Self {
            previous.clone()
        }
    }

    system! {
        Walking {
            query! {
                fn walk(walked: &mut ResMut<Walked>, inputs: Res<Inputs<Stride>>) {
                    walked.0 += inputs.occupied().map(|(_, stride)| stride.0).sum::<i32>();
                }
            }
        }
    }

    struct Walk;

    impl Game for Walk {
        const NAME: &'static str = "walk";
        type Input = Stride;
        type Config = ();
        type Loadout = ();
        type Event = ();
        type Outcome = Seat;

        fn register(&self, world: &mut World) {
            world.add_system::<Walking>();
        }

        fn setup(&self, world: &mut World, _: &Setup<()>) {
            world.set_resource(Walked(0));
        }

        fn outcome(&self, _: &World) -> Option<Seat> {
            None
        }
    }

    #[test]
    fn a_changed_past_counts_and_neither_movement_nor_a_new_round_does() {
        let setup = Setup::new(1, 0, ());
        let mut simulation = Simulation::new(Walk, setup.clone()).unwrap();
        let mut shown =
            Shown::new(|past, _| Some(Vec3::from_ints(past.resource::<Walked>()?.0, 0, 0)));
        let mut after = |kept, ticks: &[TickInputs<Walk>]| {
            simulation.rewind(Tick(kept)).unwrap();
            ticks.iter().for_each(|inputs| simulation.step(inputs));
            let mut distances = Vec::new();
            shown.update(simulation.world(), |_, distance| distances.push(distance));
            distances
        };
        let stride = |length| TickInputs::new(vec![Some(Stride(length))]);
        assert!(after(0, &[stride(1)]).is_empty());
        assert!(after(1, &[stride(1)]).is_empty());
        assert_eq!(after(1, &[stride(4), stride(9)]), [3000]);
        assert!(after(2, &[stride(0).with_new_round(setup)]).is_empty());
    }
}
