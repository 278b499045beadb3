use std::ops::RangeInclusive;

use retick::prelude::*;

use crate::{
    Controls, Event, Outcome, Tuning, attack, attendance, bot, controls, knockout, movement,
    pickup, respawn, verdict,
};

pub(crate) const MAX_FIGHTERS: u8 = 8;
const MAX_STOCKS: u8 = 9;
const TICKS_PER_SECOND: u8 = 60;
/// The length of a tick in seconds.
pub(crate) const STEP: Fixed = Fixed::ratio(1, TICKS_PER_SECOND as i32);

/// The game.
#[derive(Clone, Debug, Default)]
pub struct Arena {
    tuning: Tuning,
}

impl Arena {
    /// The game with other numbers. Peers must have the same ones.
    pub fn with_tuning(tuning: Tuning) -> Self {
        Self { tuning }
    }
}

/// What the creator of a match chooses.
#[derive(Resource, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// How many lives each fighter has, from 1 to 9.
    pub stocks: u8,
}

impl Default for Config {
    fn default() -> Self {
        Self { stocks: 3 }
    }
}

impl Game for Arena {
    const NAME: &'static str = "arena";

    type Input = Controls;
    type Config = Config;
    type Loadout = ();
    type Event = Event;
    type Outcome = Outcome;

    fn register(&self, world: &mut World) {
        world.add_system::<attendance::Arrive>();
        world.add_system::<attendance::Leave>();
        world.add_system::<controls::ReadControls>();
        world.add_system::<attack::Recover>();
        world.add_system::<movement::Steer>();
        world.add_system::<attack::Swing>();
        world.add_system::<movement::Travel>();
        world.add_system::<movement::Separate>();
        world.add_system::<attack::Strike>();
        world.add_system::<knockout::KnockOut>();
        world.add_system::<pickup::DropPickups>();
        world.add_system::<pickup::TakePickups>();
        world.add_system::<respawn::Enter>();
        world.add_system::<verdict::Judge>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<Config>) {
        world.set_resource(self.tuning.clone());
        world.set_resource(setup.config.clone());
        world.set_resource(verdict::Verdict::Open);
    }

    fn outcome(&self, world: &World) -> Option<Outcome> {
        verdict::outcome(world)
    }

    fn tick_rate(&self) -> u32 {
        TICKS_PER_SECOND.into()
    }

    fn seats(&self) -> RangeInclusive<u8> {
        2..=MAX_FIGHTERS
    }

    fn tuning(&self) -> retick::Tuning {
        retick::Tuning::of(&self.tuning)
    }

    fn retuned(&self, tuning: &retick::Tuning) -> Option<Self> {
        tuning.get().map(Self::with_tuning)
    }

    fn sanitize_config(&self, config: Config) -> Config {
        Config { stocks: config.stocks.clamp(1, MAX_STOCKS) }
    }

    fn bot(&self, world: &World, seat: Seat, rng: &mut Rng) -> Controls {
        bot::decide(world, seat, rng).unwrap_or_default()
    }
}
