//! Hiding in a bush.

use retick::prelude::*;

use crate::game::SECOND;
use crate::{Map, Position, Scenery};

const NOISE_TICKS: u64 = 2 * SECOND;

/// A quiet hunter in a bush. Only those who come close are sent it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Concealed;

impl Concealed {
    /// How close that is.
    pub const FOUND_WITHIN: Fixed = Fixed::from_int(3);
}

pub(crate) fn is_found(hiding: Vec2, eye: Vec2) -> bool {
    (hiding - eye).is_within(Concealed::FOUND_WITHIN)
}

/// Shooting, or being hit, gives a hunter away for a while.
#[derive(Component, Clone)]
pub(crate) struct Noise {
    pub(crate) until: Tick,
}

impl Noise {
    pub(crate) fn make(&mut self, now: Tick) {
        self.until = now + NOISE_TICKS;
    }
}

system! {
    pub(crate) Hide {
        query! {
            fn hide(
                hunter: Entity,
                position: View<Position>,
                noise: View<Noise>,
                was_concealed: Option<View<Concealed>>,
                scenery: Lookup<Scenery>,
                positions: Lookup<Position>,
                map: Res<Map>,
                now: Tick,
                concealed: &mut Edit<Concealed>,
            ) {
                let is_in_bush = map.scenery_at(position.0, scenery, positions).is_some_and(|(kind, at)| {
                    kind == Scenery::Bush && (position.0 - at).is_within(kind.radius())
                });
                match (is_in_bush && now >= noise.until, was_concealed) {
                    (true, None) => concealed.insert(hunter, Concealed),
                    (false, Some(_)) => concealed.remove(hunter),
                    _ => {}
                }
            }
        }
    }
}
