//! The hunt, with any number of deer that move in every tick, far from the middle of the map.

use retick::prelude::*;
use retick_hunt::{Config, Controls, Event, Hunt, Outcome, Position};

const DEER_IN_A_ROW: i32 = 100;
const PASTURE: Vec2 = Vec2::from_ints(90, 90);

#[derive(Component, Clone)]
struct Deer;

system! {
    Graze {
        query! {
            fn graze(position: &mut ViewMut<Position>, now: Tick) All=[Deer] {
                position.0.x += Fixed::ratio(if now.0 % 120 < 60 { 1 } else { -1 }, 10);
            }
        }
    }
}

#[derive(Default)]
pub struct Wood {
    pub deer: i32,
}

impl Game for Wood {
    const NAME: &'static str = Hunt::NAME;

    type Input = Controls;
    type Config = Config;
    type Loadout = ();
    type Event = Event;
    type Outcome = Outcome;

    fn register(&self, world: &mut World) {
        Hunt.register(world);
        world.add_system::<Graze>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<Config>) {
        Hunt.setup(world, setup);
        for number in 0..self.deer {
            let (deer, place) =
                (world.spawn(), Vec2::from_ints(number % DEER_IN_A_ROW, number / DEER_IN_A_ROW));
            world.set(deer, &Deer);
            world.set(deer, &Position(PASTURE + place));
        }
    }

    fn streaming(&self) -> Option<Streaming> {
        Hunt.streaming()
    }

    fn outcome(&self, world: &World) -> Option<Outcome> {
        Hunt.outcome(world)
    }

    fn sanitize_config(&self, config: Config) -> Config {
        Hunt.sanitize_config(config)
    }

    fn bot(&self, world: &World, seat: Seat, rng: &mut Rng) -> Controls {
        Hunt.bot(world, seat, rng)
    }
}
