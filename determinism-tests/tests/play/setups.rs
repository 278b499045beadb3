//! `across` with a game whose set-up depends on the machine.

use std::thread;

use retick::desync::Cause;
use retick::prelude::*;
use retick_arena::Arena;
use retick_check::{Across, MachineVerdict};

use crate::bench::Bench;

#[derive(Resource, Clone, Default)]
struct Pile {
    stones: u32,
}

system! {
    Piling {
        query! {
            fn add(pile: &mut ResMut<Pile>) {
                pile.stones += 1;
            }
        }
    }
}

struct Cairn {
    first_stones: u32,
}

impl Game for Cairn {
    const NAME: &'static str = "cairn";
    type Input = <Arena as Game>::Input;
    type Config = ();
    type Loadout = ();
    type Event = ();
    type Outcome = &'static str;

    fn register(&self, world: &mut World) {
        world.add_system::<Piling>();
    }

    fn setup(&self, world: &mut World, _: &Setup<()>) {
        world.set_resource(Pile { stones: self.first_stones });
    }

    fn outcome(&self, _: &World) -> Option<&'static str> {
        None
    }
}

#[test]
fn a_machine_whose_set_up_differs_is_named_at_the_first_tick() {
    let bench = Bench::with_game(Cairn { first_stones: 3 });
    let machine = |name: &str, first_stones| {
        let across = Across::new(Cairn { first_stones }, bench.address, 2).ticks(30);
        across.name(name.parse().unwrap()).data_dir(bench.folder.path())
    };
    let (sound, broken) = (machine("sound", 3), machine("broken", 4));
    let agreement = thread::scope(|scope| {
        scope.spawn(|| broken.run().unwrap());
        sound.run().unwrap()
    });
    let odd = agreement.odd_one_out().unwrap_or_else(|| panic!("{agreement}"));
    assert_eq!((&*odd.name, odd.verdict), ("broken", MachineVerdict::Differs(Some(Tick(1)))));
    assert_eq!(odd.report.as_ref().unwrap().cause, Cause::Setup);
}
