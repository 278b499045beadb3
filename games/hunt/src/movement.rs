//! Walking and turning. Clients predict it: it reads only their input and the scenery underfoot.

use retick::prelude::*;

use crate::game::metres_per_second;
use crate::{Controls, Down, Hunter, Map, Scenery};

const SPEED: Fixed = metres_per_second(6);
const STEPS_PER_TURN: i32 = 1 << 16;

/// Where a hunter, an arrow or a piece of scenery is.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position(pub Vec2);

/// Which way a hunter or an arrow points. It is an angle, which is cheaper to send than a vector.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Aim(u16);

impl Aim {
    pub(crate) fn along(direction: Vec2) -> Self {
        Self((direction.angle() / Fixed::TAU * STEPS_PER_TURN).round().to_int() as u16)
    }

    /// With length 1.
    pub fn direction(self) -> Vec2 {
        Vec2::from_angle(Fixed::TAU * Fixed::ratio(self.0.into(), STEPS_PER_TURN))
    }
}

system! {
    pub(crate) Walk {
        query! {
            fn turn(
                hunter: View<Hunter>,
                aim: &mut ViewMut<Aim>,
                inputs: Res<Inputs<Controls>>,
            ) None=[Down] {
                // A write counts as a change, which the relay then has to look at for each client.
                let wanted = inputs.get(hunter.seat).aim;
                if **aim != wanted {
                    **aim = wanted;
                }
            }
        }
        query! {
            fn walk(
                entity: Entity,
                hunter: View<Hunter>,
                positions: &mut LookupMut<Position>,
                scenery: Lookup<Scenery>,
                map: Res<Map>,
                inputs: Res<Inputs<Controls>>,
            ) None=[Down] {
                let Some(&Position(from)) = positions.get(entity) else { return };
                let edge = Vec2::splat(map.half_side());
                let mut to = (from + inputs.get(hunter.seat).walk() * SPEED).min(edge).max(-edge);
                if let Some((kind, at)) = map.scenery_at(to, scenery, positions.as_lookup()) {
                    to = slide_around(kind, at, to);
                }
                if to != from && let Some(position) = positions.get_mut(entity) {
                    position.0 = to;
                }
            }
        }
    }
}

fn slide_around(kind: Scenery, at: Vec2, hunter: Vec2) -> Vec2 {
    let (offset, clearance) = (hunter - at, kind.radius() + Hunter::RADIUS);
    // A little short of it, or rounding would keep nudging a hunter who leans on a tree.
    if kind.is_solid() && offset.is_within(clearance - Fixed::ratio(1, 1000)) {
        return at + offset.try_normalize().unwrap_or(Vec2::X) * clearance;
    }
    hunter
}
