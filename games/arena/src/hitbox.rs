//! What touches whom. Every hitbox and hurtbox is an upright capsule, or a ball.

use retick::math::Capsule;
use retick::prelude::*;

use crate::{
    Action, Body, Data, Effect, Fighter, Hazard, Invulnerable, Item, Projectile, Reach, Seats,
};

/// A shape that the rules test in this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hitbox {
    /// What it is for.
    pub kind: HitboxKind,
    /// It stands upright. A ball has both ends in one place.
    pub shape: Capsule,
}

/// What a [`Hitbox`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HitboxKind {
    /// Where a fighter can be hit.
    Hurt,
    /// It hits.
    Hit,
    /// It grabs.
    Grab,
}

/// Every hitbox and hurtbox of the world's present tick.
pub fn hitboxes(world: &World) -> Vec<Hitbox> {
    let Some(data) = world.resource::<Data>() else { return Vec::new() };
    let mut all = Vec::new();
    for (entity, body) in world.storage::<Body>().iter() {
        if world.get::<Invulnerable>(entity).is_none() {
            all.push(Hitbox { kind: HitboxKind::Hurt, shape: body.hurtbox() });
        }
        if let Some(action) = world.get::<Action>(entity) {
            all.extend(action.hitboxes(body, world.tick(), data));
        }
    }
    let projectiles = world.storage::<Projectile>().iter().map(|(_, it)| it.hitbox());
    let items = world.storage::<Item>().iter().filter_map(|(_, it)| it.hitbox(data));
    let hazards = world.storage::<Hazard>().iter().filter_map(|(_, it)| it.hitbox(data));
    let shapes = projectiles.chain(items).chain(hazards);
    all.extend(shapes.map(|shape| Hitbox { kind: HitboxKind::Hit, shape }));
    all
}

impl Action {
    /// The strikes and grabs of the fighter's move that are out in this tick.
    pub fn hitboxes(&self, body: &Body, now: Tick, data: &Data) -> impl Iterator<Item = Hitbox> {
        self.live_parts(now, data).filter_map(|part| {
            let (kind, strike) = match part.effect {
                Effect::Strike(strike) => (HitboxKind::Hit, strike),
                Effect::Grab(strike) => (HitboxKind::Grab, strike),
                _ => return None,
            };
            Some(Hitbox { kind, shape: strike.hitbox.of(body) })
        })
    }
}

impl Reach {
    pub(crate) fn of(self, body: &Body) -> Capsule {
        ball(body.ahead(self.ahead), self.radius)
    }
}

pub(crate) fn ball(center: Vec3, radius: Fixed) -> Capsule {
    Capsule::new(center, center, radius)
}

/// Quicker than [`Capsule::overlaps_capsule`], which must search for the nearest points.
fn touch(a: Capsule, b: Capsule) -> bool {
    let gap = (a.start.y - b.end.y).max(b.start.y - a.end.y).max(Fixed::ZERO);
    (a.start - b.start).xz().at_height(gap).is_within(a.radius + b.radius)
}

/// The fighters who can be hit.
#[derive(Clone, Copy)]
pub(crate) struct Targets<'a> {
    pub(crate) fighters: Lookup<'a, Fighter>,
    pub(crate) bodies: Lookup<'a, Body>,
    pub(crate) invulnerable: Lookup<'a, Invulnerable>,
}

impl<'a> Targets<'a> {
    pub(crate) fn touching(
        self,
        hitbox: Capsule,
    ) -> impl Iterator<Item = (Entity, Seat, &'a Body)> {
        self.bodies
            .iter()
            .filter(move |(it, body)| {
                touch(hitbox, body.hurtbox()) && !self.invulnerable.contains(*it)
            })
            .filter_map(move |(entity, body)| Some((entity, self.fighters.get(entity)?.seat, body)))
    }

    pub(crate) fn within(self, hitbox: Capsule) -> Seats {
        self.touching(hitbox).map(|(_, seat, _)| seat).collect()
    }
}

/// Sorts places by their distance from `here`. Equally near ones go by where they are, since the
/// order of entities is that of seats.
pub(crate) fn nearness(here: Vec3, there: Vec3) -> (Fixed, [Fixed; 3]) {
    ((there - here).length_squared(), there.to_array())
}
