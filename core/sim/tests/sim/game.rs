use std::ops::RangeInclusive;
use std::sync::Arc;

use retick::prelude::*;
use retick::{Simulation, TickInputs, Tuning};

#[derive(State, Clone, Debug, Default, PartialEq)]
pub(crate) struct Stride {
    pub(crate) length: u8,
    pub(crate) shout: bool,
}

impl Input for Stride {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        Self { shout: false, ..*previous }
    }

    fn sanitize(self) -> Self {
        Self { length: self.length.min(3), ..self }
    }
}

#[derive(Component, Clone, Debug, PartialEq)]
pub(crate) struct Runner {
    pub(crate) seat: Seat,
    pub(crate) distance: Fixed,
}

#[derive(Resource, Clone)]
pub(crate) struct Finish(pub(crate) u8);

group! { Track }

system! {
    Run Parent=Track {
        query! {
            fn run(runner: &mut ViewMut<Runner>, inputs: Res<Inputs<Stride>>, rng: &mut ResMut<Rng>, shouts: &mut Emit<Seat>) {
                let stride = inputs.get(runner.seat);
                if inputs.is_occupied(runner.seat) {
                    runner.distance += Fixed::from(stride.length) + Fixed::from_bits(rng.below(1000).into());
                }
                if stride.shout {
                    shouts.emit(runner.seat);
                }
            }
        }
    }
}

#[derive(State, Clone)]
pub(crate) struct Weather {
    pub(crate) wind: i8,
}

#[derive(Clone)]
pub(crate) struct Race {
    pub(crate) tick_rate: u32,
    pub(crate) weather: Weather,
    pub(crate) extra: fn(&mut World),
}

impl Default for Race {
    fn default() -> Self {
        Self { tick_rate: 60, weather: Weather { wind: 0 }, extra: |_| {} }
    }
}

impl Game for Race {
    const NAME: &'static str = "race";
    type Input = Stride;
    type Config = u8;
    type Loadout = ();
    type Event = Seat;
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        (self.extra)(world.add_system::<Run>().register::<Finish>());
    }

    fn setup(&self, world: &mut World, setup: &Setup<u8>) {
        world.set_resource(Finish(setup.config.saturating_add_signed(self.weather.wind)));
        for seat in Seat::all(setup.seats) {
            let runner = world.spawn();
            world.set(runner, &Runner { seat, distance: Fixed::ZERO });
        }
    }

    fn outcome(&self, world: &World) -> Option<Seat> {
        let (finish, mut winner) = (Fixed::from(world.resource::<Finish>()?.0), None);
        query!(world, |runner: View<Runner>| {
            winner = winner.or((runner.distance >= finish).then_some(runner.seat));
        });
        winner
    }

    fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    fn seats(&self) -> RangeInclusive<u8> {
        2..=4
    }

    fn tuning(&self) -> Tuning {
        Tuning::of(&self.weather)
    }

    fn retuned(&self, tuning: &Tuning) -> Option<Self> {
        Some(Self { weather: tuning.get()?, ..self.clone() })
    }

    fn sanitize_config(&self, finish: u8) -> u8 {
        finish.max(5)
    }
}

pub(crate) fn race() -> Simulation<Race> {
    Simulation::new(Race::default(), Setup::new(2, 7, 10)).unwrap()
}

pub(crate) fn restore(game: Race, snapshot: &[u8]) -> Result<Simulation<Race>, retick::LoadError> {
    Simulation::builder(Arc::new(game)).restore(snapshot)
}

/// Seat 0 is empty, and seat 1 strides and shouts.
pub(crate) fn dash() -> TickInputs<Race> {
    TickInputs::new(vec![None, Some(Stride { length: 3, shout: true })])
}

/// A race whose `Run` ends with a nudge to the second runner in tick 3.
pub(crate) fn nudged() -> Race {
    let extra = |world: &mut World| {
        world.extend_system("Run", |world| {
            if world.tick() == Tick(3) {
                world.get_mut::<Runner>(Entity::new(1, 0)).unwrap().distance = Fixed::from(-2);
            }
        });
    };
    Race { extra, ..Race::default() }
}
