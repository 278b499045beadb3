//! A bomb's fuse and blast.

use retick::prelude::*;

use crate::blow::{Attack, Blows, Push};
use crate::hitbox::{Targets, ball};
use crate::{Body, Cause, Data, Event, Fighter, Invulnerable, Item, Purpose};

/// On a bomb that is lit.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fuse {
    /// Who lit it or threw it last, and is credited with the blast.
    pub by: Seat,
    /// When it was lit.
    pub since: Tick,
    /// The tick of the blast.
    pub until: Tick,
}

impl Fuse {
    pub(crate) fn lit(by: Seat, ticks: u16, now: Tick) -> Self {
        Self { by, since: now, until: now + ticks.into() }
    }
}

system! {
    pub(crate) Explode {
        query! {
            fn explode(
                entity: Entity,
                now: Tick,
                item: View<Item>,
                fuse: View<Fuse>,
                fighters: Lookup<Fighter>,
                bodies: Lookup<Body>,
                invulnerable: Lookup<Invulnerable>,
                blows: &mut ResMut<Blows>,
                data: Res<Data>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) {
                if now >= fuse.until
                    && let Some(kind) = data.get(item.kind)
                    && let Purpose::Bomb { radius, hit, .. } = kind.purpose
                {
                    let (by, position) = (fuse.by, item.position);
                    let targets = Targets { fighters, bodies, invulnerable };
                    blows.deal(
                        targets.within(ball(position, radius)),
                        Attack {
                            attacker: Some(by),
                            cause: Cause::Blast,
                            hit,
                            push: Push::From(position.xz()),
                        },
                    );
                    events.emit(Event::Exploded { by, position, radius });
                    commands.destroy(entity);
                }
            }
        }
    }
}
