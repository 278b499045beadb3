//! The one game of these tests: a race, with faults that can be switched on.

use std::sync::atomic::{AtomicU32, Ordering};

use retick::Tuning;
use retick::prelude::*;

/// Its encoding is two or three bytes long.
#[derive(State, Clone, Debug, Default, PartialEq)]
pub(crate) struct Stride {
    pub(crate) length: u8,
    pub(crate) leap: Option<u8>,
}

impl Input for Stride {
    const MAX_BYTES: usize = 3;

    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        Self { leap: None, ..*previous }
    }

    fn sanitize(self) -> Self {
        Self { length: self.length % 4, leap: self.leap.map(|leap| leap % 4) }
    }

    fn latch(&mut self, newer: Self) {
        *self = Self { leap: newer.leap.or(self.leap), ..newer };
    }
}

#[derive(Component, Clone, Debug, PartialEq)]
pub(crate) struct Runner {
    pub(crate) seat: Seat,
    pub(crate) distance: u32,
    pub(crate) leaps: u32,
}

#[derive(Resource, Clone)]
struct Finish(u32);

system! {
    Run {
        query! {
            fn run(runner: &mut ViewMut<Runner>, inputs: Res<Inputs<Stride>>, rng: &mut ResMut<Rng>) {
                let stride = inputs.get(runner.seat);
                runner.distance += u32::from(stride.length + stride.leap.unwrap_or(0)) + rng.below(2);
                runner.leaps += u32::from(stride.leap.is_some());
            }
        }
    }
}

/// Not a tick at which ggrs compares checksums.
pub(crate) const FAULTY_TICK: Tick = Tick(47);

#[derive(Clone, Copy, Default)]
pub(crate) enum Fault {
    #[default]
    None,
    /// The second runner gains a leap in the faulty tick, every time.
    Nudge,
    /// The same, with another number of leaps every time.
    Unsteady,
    /// Every runner is set up with a leap.
    FalseStart,
}

#[derive(Clone, Default)]
pub(crate) struct Race {
    pub(crate) fault: Fault,
    pub(crate) wind: u8,
}

fn add_leaps(world: &mut World, leaps: u32) {
    if world.tick() == FAULTY_TICK {
        world.get_mut::<Runner>(Entity::new(1, 0)).unwrap().leaps += leaps;
    }
}

impl Game for Race {
    const NAME: &'static str = "race";
    type Input = Stride;
    /// How far it is to the finish. At 0 the race never ends.
    type Config = u32;
    /// A head start.
    type Loadout = u8;
    type Event = ();
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        static RUNS: AtomicU32 = AtomicU32::new(0);
        world.add_system::<Run>().register::<Finish>();
        match self.fault {
            Fault::None | Fault::FalseStart => {}
            Fault::Nudge => _ = world.extend_system("Run", |world| add_leaps(world, 1)),
            Fault::Unsteady => {
                world.extend_system("Run", |world| {
                    add_leaps(world, RUNS.fetch_add(1, Ordering::Relaxed));
                });
            }
        }
    }

    fn setup(&self, world: &mut World, setup: &Setup<u32>) {
        world.set_resource(Finish(setup.config));
        for seat in Seat::all(setup.seats) {
            let distance = world.resource::<Loadouts<u8>>().unwrap().get(seat).into();
            let runner = world.spawn();
            world.set(
                runner,
                &Runner { seat, distance, leaps: matches!(self.fault, Fault::FalseStart).into() },
            );
        }
    }

    fn outcome(&self, world: &World) -> Option<Seat> {
        let (finish, mut winner) = (world.resource::<Finish>()?.0, None);
        query!(world, |runner: View<Runner>| {
            winner = winner.or((finish > 0 && runner.distance >= finish).then_some(runner.seat));
        });
        winner
    }

    fn tick_rate(&self) -> u32 {
        240
    }

    fn tuning(&self) -> Tuning {
        Tuning::of(&self.wind)
    }

    fn sanitize_loadout(&self, head_start: u8) -> u8 {
        head_start.min(20)
    }
}
