//! Something to stream: shepherds, and ewes whose lambs must arrive with them.

use std::collections::BTreeSet;
use std::sync::Mutex;

use retick::prelude::*;
use retick::stream::Streaming;

use super::game::Word;

const EWES: i32 = 16;
const FIELD_WIDTH: i32 = 200;

/// A rule that is wrong answers differently the first time, so the streamer, which remembers
/// answers, parts ways with a filter from scratch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rules {
    Sound,
    MisplacesTheWell,
    OrphansLambs,
}

#[derive(Component, Clone)]
struct Shepherd(Seat);

#[derive(Component, Clone)]
struct Spot(i32);

#[derive(Component, Clone)]
struct Wool(u64);

/// Tells a thing from every other of the match.
type Name = (Tick, i32);

/// It ties a lamb to its ewe, and never changes.
#[derive(Component, Clone)]
struct Tether {
    name: Name,
    ewe: Entity,
}

#[derive(Component, Clone)]
struct Lamb {
    tether: Entity,
}

/// It stands far from everyone.
#[derive(Component, Clone)]
struct Well(Name);

system! {
    Stroll {
        query! {
            fn stroll(shepherd: View<Shepherd>, spot: &mut ViewMut<Spot>, inputs: Res<Inputs<Word>>) {
                spot.0 = (spot.0 + inputs.get(shepherd.0).0.len() as i32) % FIELD_WIDTH;
            }
        }
    }
    Graze {
        query! {
            fn graze(wool: &mut ViewMut<Wool>, rng: &mut ResMut<Rng>) {
                wool.0 = rng.next_u64();
            }
        }
    }
}

pub(super) fn register(world: &mut World) {
    world.add_system::<Stroll>().add_system::<Graze>();
    world.register::<Tether>().register::<Lamb>().register::<Well>();
}

pub(super) fn set_up(world: &mut World, seats: u8) {
    let round = world.tick();
    for seat in Seat::all(seats) {
        let shepherd = world.spawn();
        world.set(shepherd, &Shepherd(seat));
        world.set(shepherd, &Spot(30 * i32::from(seat.number())));
    }
    let ewes: Vec<_> = (0..EWES).map(|_| world.spawn()).collect();
    for (number, ewe) in (0..).zip(ewes) {
        let (tether, lamb, spot) =
            (world.spawn(), world.spawn(), Spot(number * FIELD_WIDTH / EWES));
        world.set(tether, &Tether { name: (round, number), ewe });
        world.set(tether, &spot);
        world.set(lamb, &Lamb { tether });
        for sheep in [ewe, lamb] {
            world.set(sheep, &spot);
            world.set(sheep, &Wool(0));
        }
    }
    let well = world.spawn();
    world.set(well, &Well((round, 0)));
}

pub(super) fn streaming(rules: Rules) -> Streaming {
    let errs_once = |flaw| {
        let asked = Mutex::new(BTreeSet::new());
        move |name: Name| rules == flaw && asked.lock().unwrap().insert(name)
    };
    let (misplaces, orphans) = (errs_once(Rules::MisplacesTheWell), errs_once(Rules::OrphansLambs));
    Streaming::new()
        .owner(|shepherd: &Shepherd| Some(shepherd.0))
        .sight(|_: &Shepherd| Fixed::from(60))
        .position(|spot: &Spot| Vec2::from_ints(spot.0, 0))
        .position(move |well: &Well| Vec2::from_ints(if misplaces(well.0) { 100 } else { -999 }, 0))
        .group(move |tether: &Tether| (!orphans(tether.name)).then_some(tether.ewe))
        .group(|lamb: &Lamb| Some(lamb.tether))
        .priority(|_: &Lamb| 3)
        .predict::<Stroll>()
}
