//! Stingers and shards. A fan of them hits each fighter once, however many of them touch it.

use retick::math::Capsule;
use retick::prelude::*;

use crate::blow::{Attack, Blows, Push};
use crate::game::STEP;
use crate::hitbox::{Targets, ball};
use crate::{
    Action, Body, Cause, Config, Data, Effect, Event, Fighter, Invulnerable, PartId, Seats, Shot,
    Slot,
};

/// A fighter with this many in flight fires no more. A shared limit would favour low seats.
const MAX_PROJECTILES_PER_FIGHTER: usize = 32;

/// Something that a move fired.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Projectile {
    /// Who fired it, and cannot be hit by it.
    pub owner: Seat,
    /// The part of a move that fired it.
    pub part: PartId,
    /// Where its middle is.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// Its size.
    pub radius: Fixed,
    /// When it vanishes.
    pub until: Tick,
    slot: Slot,
    power: Fixed,
    /// Where its fan was fired from.
    origin: Vec2,
    /// Whom its fan has hit.
    struck: Seats,
}

impl Projectile {
    /// Its look and numbers.
    pub fn shot<'a>(&self, data: &'a Data) -> Option<&'a Shot> {
        match self.part.effect(data)? {
            Effect::Projectile(shot) => Some(shot),
            _ => None,
        }
    }

    /// Where it hits.
    pub fn hitbox(&self) -> Capsule {
        ball(self.position, self.radius)
    }

    fn is_in_fan_with(&self, other: &Self) -> bool {
        (self.owner, self.part, self.until) == (other.owner, other.part, other.until)
    }
}

system! {
    pub(crate) Fire {
        query! {
            fn fire(
                now: Tick,
                fighter: View<Fighter>,
                action: View<Action>,
                body: View<Body>,
                projectiles: Lookup<Projectile>,
                data: Res<Data>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) {
                let Some(performance) = action.performance() else { return };
                let owner = fighter.seat;
                let mut fired = 0;
                for part in action.live_parts(now, &data).filter(|part| part.begins) {
                    let Effect::Projectile(shot) = part.effect else { continue };
                    let flying = projectiles.iter().filter(|(_, it)| it.owner == owner).count();
                    let room = MAX_PROJECTILES_PER_FIGHTER.saturating_sub(flying + fired);
                    for number in (0..shot.count).take(room) {
                        let direction = body.facing().rotate(angle_in_fan(shot, number));
                        let direction = direction.at_height(Fixed::ZERO);
                        let entity = commands.spawn();
                        commands.insert(entity, SpawnKey::new(&(owner, part.id, number), now));
                        commands.insert(
                            entity,
                            Projectile {
                                owner,
                                part: part.id,
                                position: body.middle() + direction * body.radius,
                                velocity: direction * shot.speed,
                                radius: shot.radius,
                                until: now + shot.lifetime_ticks.into(),
                                slot: performance.slot,
                                power: performance.power,
                                origin: body.position.xz(),
                                struck: Seats::NONE,
                            },
                        );
                        fired += 1;
                    }
                    events.emit(Event::Fired { seat: owner, part: part.id });
                }
            }
        }
    }

    pub(crate) Fly {
        query! {
            fn fly(projectile: &mut ViewMut<Projectile>) {
                let velocity = projectile.velocity;
                projectile.position += velocity * STEP;
            }
        }
        query! {
            fn hit(
                entity: Entity,
                now: Tick,
                projectiles: &mut LookupMut<Projectile>,
                fighters: Lookup<Fighter>,
                bodies: Lookup<Body>,
                invulnerable: Lookup<Invulnerable>,
                blows: &mut ResMut<Blows>,
                config: Res<Config>,
                data: Res<Data>,
                commands: &mut Commands,
            ) All=[Projectile] {
                let Some(&projectile) = projectiles.get(entity) else { return };
                let stage = data.get(config.stage);
                let spent = now >= projectile.until
                    || stage.is_some_and(|stage| stage.is_solid_at(projectile.position));
                let Some(shot) = projectile.shot(&data).filter(|_| !spent) else {
                    return commands.destroy(entity);
                };
                let targets = Targets { fighters, bodies, invulnerable };
                let owner = Seats::only(projectile.owner);
                let touched = targets.within(projectile.hitbox()).without(owner);
                if touched.is_empty() {
                    return;
                }
                commands.destroy(entity);
                blows.deal(
                    touched.without(projectile.struck),
                    Attack {
                        attacker: Some(projectile.owner),
                        cause: Cause::Move(projectile.slot),
                        hit: shot.hit.times(projectile.power),
                        push: Push::From(projectile.origin),
                    },
                );
                spare(touched, &projectile, projectiles);
            }
        }
    }
}

/// Keeps the fan of `projectile` from hitting `seats` again.
fn spare(seats: Seats, projectile: &Projectile, projectiles: &mut LookupMut<'_, Projectile>) {
    let mut fan = [None; MAX_PROJECTILES_PER_FIGHTER];
    let members = projectiles.iter().filter(|(_, it)| it.is_in_fan_with(projectile));
    fan.iter_mut().zip(members).for_each(|(slot, (entity, _))| *slot = Some(entity));
    for entity in fan.into_iter().flatten() {
        if let Some(member) = projectiles.get_mut(entity) {
            member.struck = member.struck.and(seats);
        }
    }
}

/// In radians from the fan's middle.
fn angle_in_fan(shot: &Shot, number: u8) -> Fixed {
    let half_gaps = 2 * i32::from(number) + 1 - i32::from(shot.count);
    (shot.spread * half_gaps / 2).to_radians()
}
