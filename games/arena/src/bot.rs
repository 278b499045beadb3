//! A player with no memory: it looks at the world and picks the controls for one tick.

use retick::prelude::*;

use crate::fighter::in_seat;
use crate::{Body, Button, Controls};

const RANGE: Fixed = Fixed::from_int(2);
const SWING_CHANCE: Fixed = Fixed::ratio(1, 7);

/// `None` while the seat has no fighter on the stage.
pub(crate) fn decide(world: &World, seat: Seat, rng: &mut Rng) -> Option<Controls> {
    let own = in_seat(world.storage(), seat)?;
    let here = world.get::<Body>(own)?.position.xz();
    let rivals = world.storage::<Body>().iter().filter(|(it, body)| *it != own && body.grounded);
    let gaps = rivals.map(|(_, body)| body.position.xz() - here);
    let gap = gaps.min_by_key(|gap| gap.length_squared()).unwrap_or(-here);
    let swings = gap.is_within(RANGE) && rng.chance(SWING_CHANCE);
    Some(Controls::towards(gap).with_if(Button::Light, swings))
}
