//! `across` with a game whose set-up depends on the machine.

use std::thread;

use retick::desync::Cause;
use retick::prelude::*;

use retick_check::{Across, MachineVerdict};

use crate::bench::Bench;
use crate::zoo::game::Zoo;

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

const SOUND: Zoo = Zoo::with::<Piling>(|world| world.set_resource(Pile { stones: 3 }));
const BROKEN: Zoo = Zoo::with::<Piling>(|world| world.set_resource(Pile { stones: 4 }));

#[test]
fn a_machine_whose_set_up_differs_is_named_at_the_first_tick() {
    let bench = Bench::with_game(SOUND);
    let machine = |name: &str, game: Zoo| {
        let across = Across::new(game, bench.address, 2).ticks(30);
        across.name(name.parse().unwrap()).data_dir(bench.folder.path())
    };
    let (sound, broken) = (machine("sound", SOUND), machine("broken", BROKEN));
    let agreement = thread::scope(|scope| {
        scope.spawn(|| broken.run().unwrap());
        sound.run().unwrap()
    });
    let odd = agreement.odd_one_out().unwrap_or_else(|| panic!("{agreement}"));
    assert_eq!((&*odd.name, odd.verdict), ("broken", MachineVerdict::Differs(Some(Tick(1)))));
    assert_eq!(odd.report.as_ref().unwrap().cause, Cause::Setup);
}
