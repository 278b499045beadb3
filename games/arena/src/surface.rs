//! Honey and ice.

use retick::prelude::*;

use crate::{Action, Body, Config, Data, Effect, Event, Fighter, PartId, Patch};

/// A fighter who has this many makes no more.
const MAX_SURFACES_PER_FIGHTER: usize = 6;
/// How far above or below a surface feet are still in it.
const DEPTH: Fixed = Fixed::ratio(1, 10);

/// A round patch on a platform. It hinders those who stand at its height, apart from its owner.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Surface {
    /// Who made it.
    pub owner: Seat,
    /// The part of a move that made it.
    pub part: PartId,
    /// Its middle, on the ground.
    pub position: Vec3,
    /// Its size. It may reach past the platform's edge.
    pub radius: Fixed,
    /// When it appeared.
    pub since: Tick,
    /// When it vanishes.
    pub until: Tick,
}

impl Surface {
    /// Its look and numbers.
    pub fn patch<'a>(&self, data: &'a Data) -> Option<&'a Patch> {
        match self.part.effect(data)? {
            Effect::Surface(patch) => Some(patch),
            _ => None,
        }
    }

    pub(crate) fn covers(&self, feet: Vec3) -> bool {
        let offset = feet - self.position;
        offset.y.abs() <= DEPTH && offset.xz().is_within(self.radius)
    }
}

/// What the ground multiplies a fighter's speed and grip by.
pub(crate) struct Footing {
    pub(crate) speed: Fixed,
    pub(crate) grip: Fixed,
}

impl Footing {
    /// Surfaces do not add up: the lowest of each factor counts, whichever came first.
    pub(crate) fn of(seat: Seat, body: &Body, surfaces: Lookup<'_, Surface>, data: &Data) -> Self {
        surfaces
            .iter()
            .filter(|(_, it)| body.grounded && it.owner != seat && it.covers(body.position))
            .filter_map(|(_, surface)| surface.patch(data))
            .map(|patch| Self { speed: patch.speed, grip: patch.grip })
            .reduce(|a, b| Self { speed: a.speed.min(b.speed), grip: a.grip.min(b.grip) })
            .unwrap_or(Self { speed: Fixed::ONE, grip: Fixed::ONE })
    }
}

system! {
    pub(crate) Cover {
        query! {
            fn dry_up(entity: Entity, now: Tick, surface: View<Surface>, commands: &mut Commands) {
                if now >= surface.until {
                    commands.destroy(entity);
                }
            }
        }
        query! {
            fn cover(
                now: Tick,
                fighter: View<Fighter>,
                action: View<Action>,
                body: View<Body>,
                surfaces: Lookup<Surface>,
                config: Res<Config>,
                data: Res<Data>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) {
                let owner = fighter.seat;
                let mut made = 0;
                for part in action.live_parts(now, &data).filter(|part| part.begins) {
                    let Effect::Surface(patch) = part.effect else { continue };
                    let owned = surfaces.iter().filter(|(_, it)| it.owner == owner).count();
                    let above = body.ahead(patch.ahead);
                    let ground = data.get(config.stage).and_then(|it| it.ground_under(above));
                    if let Some(height) = ground
                        && owned + made < MAX_SURFACES_PER_FIGHTER
                    {
                        let entity = commands.spawn();
                        commands.insert(entity, SpawnKey::new(&(owner, part.id), now));
                        commands.insert(
                            entity,
                            Surface {
                                owner,
                                part: part.id,
                                position: above.xz().at_height(height),
                                radius: patch.radius,
                                since: now,
                                until: now + patch.lifetime_ticks.into(),
                            },
                        );
                        events.emit(Event::Covered { seat: owner, part: part.id });
                        made += 1;
                    }
                }
            }
        }
    }
}
