//! A whole game and its own harness program. Try `sim --seeds 0..100`, or `--help`.

use std::process::ExitCode;

use retick::prelude::*;

const ROPE_LENGTH: i32 = 100;

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Pull {
    held: bool,
}

impl Input for Pull {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        previous.clone()
    }
}

#[derive(Resource, Clone, Default)]
struct Rope {
    offset: i32,
}

system! {
    Tug {
        query! {
            fn tug(inputs: Res<Inputs<Pull>>, rope: &mut ResMut<Rope>) {
                for (seat, _) in inputs.occupied().filter(|(_, pull)| pull.held) {
                    rope.offset += if seat.number() % 2 == 0 { 1 } else { -1 };
                }
            }
        }
    }
}

/// Even seats pull against odd ones.
struct TugOfWar;

impl Game for TugOfWar {
    const NAME: &'static str = "tug-of-war";
    type Input = Pull;
    type Config = ();
    type Loadout = ();
    type Event = ();
    type Outcome = &'static str;

    fn register(&self, world: &mut World) {
        world.add_system::<Tug>();
    }

    fn setup(&self, world: &mut World, _: &Setup<()>) {
        world.set_resource(Rope::default());
    }

    fn outcome(&self, world: &World) -> Option<&'static str> {
        let offset = world.resource::<Rope>()?.offset;
        (offset.abs() >= ROPE_LENGTH).then_some(if offset > 0 { "even wins" } else { "odd wins" })
    }
}

fn main() -> ExitCode {
    retick_check::run(TugOfWar)
}
