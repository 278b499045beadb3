//! A player with no memory: it looks at the world and picks the controls for one tick.

use retick::prelude::*;

use crate::{Attack, Body, Controls, Fighter, Health, Invulnerable, Pickup, Tuning};

/// How far ahead it looks when minding the edge, in seconds. This also covers a network's delay.
const FORESIGHT: Fixed = Fixed::ratio(1, 4);
const EDGE_MARGIN: Fixed = Fixed::ratio(3, 4);
/// The cosine of the widest angle at which it swings.
const AIM: Fixed = Fixed::ratio(4, 5);
/// Chances per tick. They stand in for reaction time, and keep two bots from trading for ever.
const SWING_CHANCE: Fixed = Fixed::ratio(1, 7);
const DODGE_CHANCE: Fixed = Fixed::ratio(1, 12);
/// How long it keeps to one way of approaching.
const PLAN_TICKS: u64 = 40;

struct Rival {
    body: Body,
    attacking: bool,
    invulnerable: bool,
}

/// `None` while the seat has no fighter on the stage.
pub(crate) fn decide(world: &World, seat: Seat, rng: &mut Rng) -> Option<Controls> {
    let tuning = world.resource::<Tuning>()?;
    let (entity, _) =
        world.storage::<Fighter>().iter().find(|(_, fighter)| fighter.seat == seat)?;
    let body = world.get::<Body>(entity)?;
    let here = body.position.xz();
    let home = Controls::towards(-here);

    let soon = here + body.velocity.xz() * FORESIGHT;
    if !soon.is_within(tuning.stage.radius - EDGE_MARGIN) {
        return Some(home);
    }
    let Some(rival) = nearest_rival(world, entity, here, tuning) else { return Some(home) };
    let gap = rival.body.position.xz() - here;
    let range = tuning.attack.reach + tuning.attack.radius + tuning.fighter.radius;

    if gap.is_within(range) && !rival.invulnerable {
        let aimed = body.facing().dot(gap.normalize()) > AIM;
        let controls = Controls::towards(gap.with_length(Fixed::HALF));
        let controls = controls.attacking(aimed && rng.chance(SWING_CHANCE));
        return Some(controls.jumping(rival.attacking && rng.chance(DODGE_CHANCE)));
    }
    let hurt = world.get::<Health>(entity)?.points <= tuning.fighter.health / 2;
    let pickups = world.storage::<Pickup>().iter().map(|(_, pickup)| pickup.position.xz() - here);
    if hurt && let Some(way) = pickups.min_by_key(|way| way.length_squared()) {
        return Some(Controls::towards(way.normalize()));
    }
    let circling = rival.invulnerable && gap.is_within(range + range);
    let way = if circling { gap.perp() } else { gap.rotate(swerve(world.tick(), seat)) };
    Some(Controls::towards(way.normalize()))
}

/// Prefers those who can be hit, and follows nobody over the edge.
fn nearest_rival(world: &World, own: Entity, here: Vec2, tuning: &Tuning) -> Option<Rival> {
    let bodies = world.storage::<Body>();
    let on_stage = |body: &Body| body.position.xz().is_within(tuning.stage.radius);
    let rivals = bodies.iter().filter(|(entity, body)| *entity != own && on_stage(body));
    let rivals = rivals.map(|(entity, &body)| Rival {
        body,
        attacking: world.get::<Attack>(entity).is_some(),
        invulnerable: world.get::<Invulnerable>(entity).is_some(),
    });
    rivals.min_by_key(|rival| {
        (rival.invulnerable, (rival.body.position.xz() - here).length_squared())
    })
}

/// The angle by which it strays from the straight line. The clock seeds it, for want of a memory.
fn swerve(now: Tick, seat: Seat) -> Fixed {
    let widest = Fixed::ratio(7, 10);
    Rng::with_stream(now.0 / PLAN_TICKS, seat.number().into()).fixed_range(-widest..widest)
}
