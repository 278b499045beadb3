//! A player that needs no more than a client's view, and uses no more if it is given the whole world.

use retick::prelude::*;

use crate::game::SECOND;
use crate::{
    Concealed, Controls, Down, Empty, Hunter, Magazine, Map, Position, Quiver, Scenery, cover,
    hunter,
};

const BOW_RANGE: Fixed = Fixed::from_int(10);
/// It looks for crates this far along each axis, which is well within its sight.
const FORAGE_METRES: i32 = 12;
const ROAM_TICKS: u64 = 6 * SECOND;
/// In radians, either way.
const AIM_ERROR: Fixed = Fixed::ratio(1, 16);
/// For each tick, so that it takes a moment to react.
const TRIGGER_CHANCE: Fixed = Fixed::ratio(1, 20);

pub(crate) fn decide(world: &World, seat: Seat, rng: &mut Rng) -> Option<Controls> {
    let me = Hunter::of(world, seat)?;
    let (here, map) = (world.get::<Position>(me)?.0, world.resource::<Map>()?);
    let arrows = world.get::<Quiver>(me)?.arrows;
    let bullets = world.get::<Magazine>(world.get::<Hunter>(me)?.rifle)?.bullets;

    if let Some(prey) = nearest_prey(world, me, here).filter(|_| arrows > 0 || bullets > 0) {
        return Some(fight(prey - here, bullets > 0, rng));
    }
    let needs_loot = arrows == 0 || bullets == 0;
    let goal = match needs_loot.then(|| nearest_crate(world, map, here)).flatten() {
        Some(at) => at,
        None => {
            // It has no memory, so its whim is a function of the time.
            let mut whim = Rng::with_stream(world.tick().0 / ROAM_TICKS, seat.number().into());
            hunter::somewhere(map, world.resource()?, &mut whim.fork())
        }
    };
    Some(Controls::default().walking(goal - here).aiming(goal - here))
}

/// Circles its prey, and closes in if it is far.
fn fight(to_prey: Vec2, has_bullets: bool, rng: &mut Rng) -> Controls {
    let is_close = to_prey.is_within(BOW_RANGE);
    let shoots = rng.chance(TRIGGER_CHANCE);
    Controls::default()
        .walking(if is_close { to_prey.perp() } else { to_prey + to_prey.perp() / 2 })
        .aiming(to_prey.rotate(rng.fixed_range(-AIM_ERROR..AIM_ERROR)))
        .with_bow(shoots && (is_close || !has_bullets))
        .with_rifle(shoots)
}

fn nearest_prey(world: &World, me: Entity, here: Vec2) -> Option<Vec2> {
    let seen = world.storage::<Hunter>().iter().filter_map(|(other, _)| {
        let at = world.get::<Position>(other)?.0;
        let is_seen = (at - here).is_within(Hunter::SIGHT)
            && (world.get::<Concealed>(other).is_none() || cover::is_found(at, here));
        (is_seen && other != me && world.get::<Down>(other).is_none()).then_some(at)
    });
    seen.min_by_key(|&at| (at - here).length_squared())
}

fn nearest_crate(world: &World, map: &Map, here: Vec2) -> Option<Vec2> {
    let offsets = || (-FORAGE_METRES..=FORAGE_METRES).step_by(3);
    let points = offsets().flat_map(|x| offsets().map(move |y| here + Vec2::from_ints(x, y)));
    let crates = points.filter_map(|point| {
        let plot = map.plot_at(point)?;
        let is_full =
            world.get(plot) == Some(&Scenery::Crate) && world.get::<Empty>(plot).is_none();
        let at = world.get::<Position>(plot)?.0;
        (is_full && (at - here).is_within(Hunter::SIGHT)).then_some(at)
    });
    crates.min_by_key(|&at| (at - here).length_squared())
}
