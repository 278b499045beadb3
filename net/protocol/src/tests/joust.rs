//! A small game with loadouts and a config that need sanitizing.

use std::ops::RangeInclusive;

use retick::prelude::*;

use super::games::Pad;

pub(super) const TOP_SPEED: u8 = 9;
pub(super) const BOT_SPEED: u8 = 7;
/// What the game's bot always does.
pub(super) const BOT_PAD: Pad = Pad { x: 1, y: 2, aim: 3, fire: true };

#[derive(State, Clone, Debug, Default, PartialEq)]
pub(super) struct Horse {
    pub(super) speed: u8,
    pub(super) motto: String,
}

pub(super) fn horse(speed: u8) -> Horse {
    Horse { speed, motto: String::new() }
}

#[derive(Resource, Clone)]
pub(super) struct Lists {
    /// As the set-up found them.
    pub(super) first_speeds: Vec<u8>,
    pub(super) round_ticks: u64,
    age: u64,
    distance: u64,
}

system! {
    Ride {
        query! {
            fn ride(inputs: Res<Inputs<Pad>>, horses: Res<Loadouts<Horse>>, lists: &mut ResMut<Lists>) {
                lists.age += 1;
                for (seat, pad) in inputs.occupied() {
                    lists.distance += u64::from(horses.get(seat).speed) + u64::from(pad.aim);
                }
            }
        }
    }
}

pub(super) struct Joust {
    seats: RangeInclusive<u8>,
}

pub(super) const JOUST: Joust = Joust { seats: 1..=retick::MAX_SEATS };
pub(super) const DUEL: Joust = Joust { seats: 2..=2 };

impl Game for Joust {
    const NAME: &'static str = "joust";
    type Input = Pad;
    /// How many ticks a round lasts.
    type Config = u64;
    type Loadout = Horse;
    type Event = ();
    type Outcome = u64;

    fn seats(&self) -> RangeInclusive<u8> {
        self.seats.clone()
    }

    fn register(&self, world: &mut World) {
        world.add_system::<Ride>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<u64>) {
        let horses = world.resource::<Loadouts<Horse>>().unwrap();
        let first_speeds = Seat::all(setup.seats).map(|seat| horses.get(seat).speed).collect();
        world.set_resource(Lists { first_speeds, round_ticks: setup.config, age: 0, distance: 0 });
    }

    fn outcome(&self, world: &World) -> Option<u64> {
        let lists = world.resource::<Lists>()?;
        (lists.age >= lists.round_ticks).then_some(lists.round_ticks)
    }

    fn streaming(&self) -> Option<Streaming> {
        Some(Streaming::new().resource::<Lists>())
    }

    fn sanitize_config(&self, ticks: u64) -> u64 {
        if ticks == 0 { 10_000 } else { ticks.max(60) }
    }

    fn sanitize_loadout(&self, horse: Horse) -> Horse {
        Horse { speed: horse.speed.min(TOP_SPEED), ..horse }
    }

    fn bot_loadout(&self, _: Seat, _: &mut Rng) -> Horse {
        horse(BOT_SPEED)
    }

    fn bot(&self, _: &World, _: Seat, _: &mut Rng) -> Pad {
        BOT_PAD
    }
}

pub(super) fn lists(simulation: &retick::Simulation<Joust>) -> &Lists {
    simulation.world().resource().unwrap()
}
