//! The projectile weapon. A client predicts its own arrows as far as scenery goes. Only the relay
//! knows where everyone is, so only it decides whom they strike.

use retick::prelude::*;

use crate::cover::Noise;
use crate::game::{SECOND, metres_per_second};
use crate::health::{Wound, Wounds};
use crate::{Aim, Controls, Down, Event, Hunter, Map, Position, Scenery};

const SPEED: Fixed = metres_per_second(24);
/// Short enough that an arrow never leaves the sight of an archer who runs the other way. So the
/// client that predicts it has the scenery in its path.
const FLIGHT_TICKS: u64 = SECOND * 2 / 3;
const DRAW_TICKS: u64 = SECOND / 2;
const DAMAGE: u8 = 50;

/// A hunter's arrows. Only its owner is sent this.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quiver {
    /// How many are left.
    pub arrows: u8,
    /// The first tick in which the next can fly.
    pub ready: Tick,
}

impl Quiver {
    /// What a hunter starts with, and the most that it holds.
    #[doc(hidden)]
    pub const CAPACITY: u8 = 12;

    pub(crate) fn full(ready: Tick) -> Self {
        Self { arrows: Self::CAPACITY, ready }
    }
}

/// An arrow in flight. It also has a [`Position`], an [`Aim`] and a [`SpawnKey`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Arrow {
    /// Who loosed it.
    pub seat: Seat,
}

system! {
    pub(crate) Loose {
        query! {
            fn loose(
                entity: Entity,
                hunter: View<Hunter>,
                position: View<Position>,
                aim: View<Aim>,
                quiver: &mut ViewMut<Quiver>,
                noise: &mut ViewMut<Noise>,
                now: Tick,
                inputs: Res<Inputs<Controls>>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) None=[Down] {
                if !inputs.get(hunter.seat).bow || quiver.arrows == 0 || now < quiver.ready {
                    return;
                }
                **quiver = Quiver { arrows: quiver.arrows - 1, ready: now + DRAW_TICKS };
                noise.make(now);
                let arrow = commands.spawn();
                commands.insert(arrow, Arrow { seat: hunter.seat });
                commands.insert(arrow, *position);
                commands.insert(arrow, *aim);
                // The client's arrow and the relay's have different ids, and this same key.
                commands.insert(arrow, SpawnKey::new(&hunter.seat, now));
                events.emit(Event::Loosed { hunter: entity });
            }
        }
    }

    pub(crate) Fly {
        query! {
            fn advance(position: &mut ViewMut<Position>, aim: View<Aim>) All=[Arrow] {
                position.0 += aim.direction() * SPEED;
            }
        }
        query! {
            fn fall(
                arrow: Entity,
                position: View<Position>,
                key: View<SpawnKey>,
                scenery: Lookup<Scenery>,
                positions: Lookup<Position>,
                map: Res<Map>,
                now: Tick,
                commands: &mut Commands,
            ) All=[Arrow] {
                if now >= key.tick() + FLIGHT_TICKS || map.stops_shot(position.0, scenery, positions) {
                    commands.destroy(arrow);
                }
            }
        }
    }

    pub(crate) Strike {
        query! {
            fn strike(
                entity: Entity,
                arrow: View<Arrow>,
                tip: View<Position>,
                hunters: Lookup<Hunter>,
                positions: Lookup<Position>,
                fallen: Lookup<Down>,
                wounds: &mut ResMut<Wounds>,
                commands: &mut Commands,
            ) {
                let is_struck = |&(target, hunter): &(Entity, &Hunter)| {
                    positions.get(target).is_some_and(|at| (at.0 - tip.0).is_within(Hunter::RADIUS))
                        && hunter.seat != arrow.seat
                        && !fallen.contains(target)
                };
                if let Some((victim, _)) = hunters.iter().find(is_struck) {
                    wounds.0.push(Wound { victim, by: arrow.seat, damage: DAMAGE });
                    commands.destroy(entity);
                }
            }
        }
    }
}
