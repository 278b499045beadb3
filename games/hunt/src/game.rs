use retick::prelude::*;
use retick::stream::AllowReplication;

use crate::{
    Config, Controls, Event, Loot, Outcome, Rifle, Scores, bot, bow, cover, health, hunter, loot,
    map, movement, rifle, score, view,
};

/// The tick rate.
pub const TICKS_PER_SECOND: u8 = 60;
/// A second, in ticks.
pub(crate) const SECOND: u64 = TICKS_PER_SECOND as u64;

/// A speed in metres per tick.
pub(crate) const fn metres_per_second(speed: i32) -> Fixed {
    Fixed::ratio(speed, TICKS_PER_SECOND as i32)
}

/// The game.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hunt;

impl Game for Hunt {
    const NAME: &'static str = "hunt";

    type Input = Controls;
    type Config = Config;
    type Loadout = ();
    type Event = Event;
    type Outcome = Outcome;

    /// Systems run in the order in which they are added.
    fn register(&self, world: &mut World) {
        world.register::<SpawnKey>().register::<Rifle>().register::<AllowReplication<Loot>>();

        world.add_system::<hunter::Leave>();
        world.add_system::<hunter::Enter>();
        world.add_system::<movement::Walk>();
        world.add_system::<rifle::Track>();
        world.add_system::<loot::Rummage>();
        world.add_system::<loot::Restock>();

        world.add_system::<bow::Loose>();
        world.add_system::<bow::Fly>();
        world.add_system::<bow::Strike>();
        world.add_system::<rifle::Fire>();

        world.add_system::<health::Suffer>();
        world.add_system::<cover::Hide>();
        world.add_system::<score::Judge>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<Config>) {
        map::lay_out(world, setup);
        world.set_resource(Scores::new(world.tick(), setup));
        world.set_resource(health::Wounds::default());
    }

    fn streaming(&self) -> Option<Streaming> {
        Some(view::rules())
    }

    fn outcome(&self, world: &World) -> Option<Outcome> {
        world.resource::<Scores>()?.outcome
    }

    fn tick_rate(&self) -> u32 {
        TICKS_PER_SECOND.into()
    }

    fn sanitize_config(&self, config: Config) -> Config {
        config.sanitize()
    }

    fn event_key(&self, event: &Event) -> Option<EventKey> {
        event.key()
    }

    fn bot(&self, world: &World, seat: Seat, rng: &mut Rng) -> Controls {
        bot::decide(world, seat, rng).unwrap_or_default()
    }
}
