//! What the games of the zoo share: runners on a track. Each game adds one system of its own, which
//! runs between two sound ones.

use retick::ecs::System;
use retick::prelude::*;

const TRACK_METRES: u32 = 400;

#[derive(State, Clone, Debug, PartialEq)]
pub(crate) struct Pad {
    sprint: bool,
}

impl Input for Pad {
    fn neutral() -> Self {
        Self { sprint: false }
    }

    fn repeat(previous: &Self) -> Self {
        previous.clone()
    }
}

#[derive(Component, Clone)]
struct Runner {
    seat: Seat,
    metres: u32,
}

system! {
    Run {
        query! {
            fn run(inputs: Res<Inputs<Pad>>, runner: &mut ViewMut<Runner>) {
                runner.metres += 1 + u32::from(inputs.get(runner.seat).sprint);
            }
        }
    }

    Lap {
        query! {
            fn lap(runner: &mut ViewMut<Runner>) {
                runner.metres %= TRACK_METRES;
            }
        }
    }
}

/// One type for all the games, so that the protocol is compiled once.
#[derive(Clone, Copy)]
pub(crate) struct Zoo {
    register: fn(&mut World),
    populate: fn(&mut World),
}

impl Zoo {
    /// Only the runners.
    pub(crate) const PLAIN: Self = Self { register: |_| {}, populate: |_| {} };

    /// The game with the system `S`. `populate` sets up what that system works on.
    pub(crate) const fn with<S: System>(populate: fn(&mut World)) -> Self {
        Self { register: |world| _ = world.add_system::<S>(), populate }
    }
}

impl Game for Zoo {
    const NAME: &'static str = "zoo";
    const RULES_VERSION: u32 = 7;

    type Input = Pad;
    type Config = ();
    type Loadout = ();
    type Event = ();
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        world.add_system::<Run>();
        (self.register)(world);
        world.add_system::<Lap>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<()>) {
        for seat in Seat::all(setup.seats) {
            spawn(world, Runner { seat, metres: 0 });
        }
        (self.populate)(world);
    }

    fn outcome(&self, _: &World) -> Option<Seat> {
        None
    }
}

pub(crate) fn spawn(world: &mut World, component: impl Component) {
    let entity = world.spawn();
    world.set(entity, &component);
}
