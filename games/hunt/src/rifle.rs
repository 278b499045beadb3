//! The hitscan weapon. A player aims at where the others were a moment ago, so the relay tests the
//! shot against those past places. Clients are not sent them, and do not predict the shot.

use retick::math::{Ray, Sphere};
use retick::prelude::*;
use retick::stream::{Trail, ViewDelay};

use crate::cover::Noise;
use crate::game::SECOND;
use crate::health::{Wound, Wounds};
use crate::{Aim, Controls, Down, Event, Hunter, Map, Position, Scenery};

const RANGE_METRES: i32 = 22;
/// The bullet looks for scenery this many times in a metre.
const PROBES_PER_METRE: i32 = 8;
const RELOAD_TICKS: u64 = SECOND;
const DAMAGE: u8 = 35;
/// Half a second, which is more than a relay allows by default.
const TRAIL_TICKS: usize = 32;

/// The item in a hunter's hands. It has no position: it is seen with its holder, or not at all.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rifle {
    /// The entity of its [`Hunter`].
    pub holder: Entity,
    /// That hunter's seat.
    pub seat: Seat,
}

/// A rifle's ammunition. Only its owner is sent this.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Magazine {
    /// How many are left.
    pub bullets: u8,
    /// The first tick in which the next can be fired.
    pub ready: Tick,
}

impl Magazine {
    /// What a rifle starts with, and the most that it holds.
    #[doc(hidden)]
    pub const CAPACITY: u8 = 6;

    pub(crate) fn full(ready: Tick) -> Self {
        Self { bullets: Self::CAPACITY, ready }
    }
}

/// Where a hunter has been. It is state, so it rewinds and replays with everything else.
#[derive(Component, Clone)]
pub(crate) struct Hitbox(Trail<Vec2, TRAIL_TICKS>);

impl Hitbox {
    pub(crate) fn new(now: Tick, at: Vec2) -> Self {
        Self(Trail::new(now, at))
    }

    /// As a player with this delay had it on the screen.
    fn as_drawn(&self, now: Tick, delay: ViewDelay) -> Sphere {
        let (earlier, later, fraction) = self.0.at(now, delay);
        Sphere::new(flat(earlier.lerp(later, fraction)), Hunter::RADIUS)
    }
}

system! {
    pub(crate) Track {
        query! {
            fn track(hitbox: &mut ViewMut<Hitbox>, position: View<Position>, now: Tick) Changed=[Position] {
                hitbox.0.record(now, position.0);
            }
        }
    }

    pub(crate) Fire {
        query! {
            fn fire(
                entity: Entity,
                hunter: View<Hunter>,
                position: View<Position>,
                aim: View<Aim>,
                noise: &mut ViewMut<Noise>,
                magazines: &mut LookupMut<Magazine>,
                hitboxes: Lookup<Hitbox>,
                scenery: Lookup<Scenery>,
                positions: Lookup<Position>,
                map: Res<Map>,
                now: Tick,
                inputs: Res<Inputs<Controls>>,
                wounds: &mut ResMut<Wounds>,
                events: &mut Emit<Event>,
            ) None=[Down] {
                let controls = inputs.get(hunter.seat);
                if !controls.rifle || !take_bullet(hunter.rifle, magazines, now) {
                    return;
                }
                noise.make(now);
                let ray = Ray::new(flat(position.0), flat(aim.direction()));
                let reach = (0..RANGE_METRES * PROBES_PER_METRE)
                    .map(|probe| Fixed::ratio(probe, PROBES_PER_METRE))
                    .find(|&distance| map.stops_shot(ray.at(distance).xz(), scenery, positions))
                    .unwrap_or(Fixed::from_int(RANGE_METRES));
                events.emit(Event::Fired { hunter: entity, from: position.0, to: ray.at(reach).xz() });

                let hits = hitboxes.iter().filter_map(|(target, hitbox)| {
                    let distance = ray.cast_sphere(hitbox.as_drawn(now, controls.view_delay))?;
                    (target != entity && distance <= reach).then_some((distance, target))
                });
                if let Some((_, victim)) = hits.min() {
                    wounds.0.push(Wound { victim, by: hunter.seat, damage: DAMAGE });
                }
            }
        }
    }
}

fn take_bullet(rifle: Entity, magazines: &mut LookupMut<Magazine>, now: Tick) -> bool {
    let is_ready = magazines.get(rifle).is_some_and(|held| held.bullets > 0 && now >= held.ready);
    if is_ready && let Some(magazine) = magazines.get_mut(rifle) {
        *magazine = Magazine { bullets: magazine.bullets - 1, ready: now + RELOAD_TICKS };
    }
    is_ready
}

/// The shape tests are in three dimensions.
fn flat(point: Vec2) -> Vec3 {
    point.at_height(Fixed::ZERO)
}
