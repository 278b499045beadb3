//! A game with as many entities as a test likes, and builds that break it in several ways.

use std::sync::atomic::{AtomicU32, Ordering};

use retick::prelude::*;
use serde::{Deserialize, Serialize};

use super::games::Pad;

#[derive(Resource, Clone, Debug, Default, PartialEq)]
pub(super) struct Pasture {
    pub(super) sheep: u32,
    /// The first and last tick at which a broken build goes wrong.
    pub(super) fault: (u64, u64),
}

/// The number of the sheep that a broken build shears.
pub(super) const VICTIM: u32 = 3;

#[derive(Component, Clone)]
struct Sheep {
    number: u32,
    wool: [u64; 4],
}

#[derive(Component, Clone)]
struct Bell {
    #[state(serde)]
    rings: Counter,
}

#[derive(Serialize, Deserialize, Default)]
struct Counter(AtomicU32);

impl Clone for Counter {
    fn clone(&self) -> Self {
        Self(self.0.load(Ordering::Relaxed).into())
    }
}

#[derive(Resource, Clone, Default)]
struct Dog {
    path: i64,
}

impl Pasture {
    fn is_faulty(&self, now: Tick) -> bool {
        (self.fault.0..=self.fault.1).contains(&now.0)
    }
}

system! {
    Herd {
        query! {
            fn herd(inputs: Res<Inputs<Pad>>, dog: &mut ResMut<Dog>) {
                dog.path += inputs.occupied().map(|(_, pad)| i64::from(pad.x)).sum::<i64>();
            }
        }
    }
}

mod sound {
    use super::*;

    system! {
        pub(super) Shear { query! { fn shear(_pasture: Res<Pasture>) {} } }
        pub(super) Ring { query! { fn ring(_bell: View<Bell>) {} } }
    }
}

/// The same names in another module, so the identity is the same.
mod broken {
    use super::*;

    system! {
        pub(super) Shear {
            query! {
                fn shear(now: Tick, pasture: Res<Pasture>, sheep: &mut ViewMut<Sheep>) {
                    if pasture.is_faulty(now) && sheep.number == VICTIM {
                        sheep.wool[2] -= 1;
                    }
                }
            }
        }

        pub(super) Ring {
            query! {
                fn ring(now: Tick, pasture: Res<Pasture>, bell: View<Bell>) {
                    if pasture.is_faulty(now) {
                        bell.rings.0.fetch_add(1, Ordering::Relaxed);
                    }
                }
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flock {
    Sound,
    /// A tracked write in `Shear`.
    Shorn,
    /// A write in `Ring` that bypasses change tracking.
    Ringing,
}

impl Game for Flock {
    const NAME: &'static str = "flock";
    type Input = Pad;
    type Config = Pasture;
    type Loadout = ();
    type Event = ();
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        world.register::<Sheep>().add_system::<Herd>();
        match self {
            Self::Shorn => world.add_system::<broken::Shear>(),
            _ => world.add_system::<sound::Shear>(),
        };
        match self {
            Self::Ringing => world.add_system::<broken::Ring>(),
            _ => world.add_system::<sound::Ring>(),
        };
    }

    fn setup(&self, world: &mut World, setup: &Setup<Pasture>) {
        world.set_resource(setup.config.clone());
        world.set_resource(Dog::default());
        for number in 0..setup.config.sheep {
            let entity = world.spawn();
            world.set(entity, &Sheep { number, wool: [1_000_000; 4] });
        }
        let tower = world.spawn();
        world.set(tower, &Bell { rings: Counter::default() });
    }

    fn outcome(&self, _: &World) -> Option<Seat> {
        None
    }
}
