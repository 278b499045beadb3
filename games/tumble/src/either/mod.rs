//! The rules of both dimensions. Each includes them, and gives them the items named below.

mod bot;
mod crates;
mod level;
mod pusher;
mod score;

use std::ops::RangeInclusive;

use retick::prelude::*;

use super::{HAS_DEPTH, NAME, Tumble, about_z, at, parts, physics, terrain};
use crate::{Config, Controls, Event, Outcome, Progress, TICKS_PER_SECOND};

const MAX_PUSHERS: u8 = 4;

impl Game for Tumble {
    const NAME: &'static str = NAME;
    type Input = Controls;
    type Config = Config;
    type Loadout = ();
    type Event = Event;
    type Outcome = Outcome;

    /// Systems run in the order in which they are added.
    fn register(&self, world: &mut World) {
        world.register::<SpawnKey>();
        world.add_system::<pusher::Attend>().add_system::<pusher::Steer>();
        physics::register(world);
        world.add_system::<crates::Smash>().add_system::<crates::Unstrap>();
        world.add_system::<score::Judge>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<Config>) {
        world.set_resource(physics::Physics::new(TICKS_PER_SECOND));
        let ticks = u64::from(setup.config.seconds) * u64::from(TICKS_PER_SECOND);
        let deadline = Tick(world.tick().0.wrapping_add(ticks));
        world.set_resource(Progress { deadline, broken: 0, outcome: None });
        level::lay_out(world, setup);
    }

    fn outcome(&self, world: &World) -> Option<Outcome> {
        world.resource::<Progress>()?.outcome
    }

    fn tick_rate(&self) -> u32 {
        TICKS_PER_SECOND
    }

    fn seats(&self) -> RangeInclusive<u8> {
        1..=MAX_PUSHERS
    }

    fn sanitize_config(&self, config: Config) -> Config {
        config.sanitize()
    }

    fn event_key(&self, event: &Event) -> Option<EventKey> {
        Some(event.key())
    }

    fn bot(&self, world: &World, seat: Seat, rng: &mut Rng) -> Controls {
        bot::decide(world, seat, rng).unwrap_or_default()
    }
}
