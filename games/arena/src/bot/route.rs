//! Getting about: along edges, over gaps, onto platforms, and back from the void.

use retick::prelude::*;

use super::danger;
use super::hands::{Plan, stick_for};
use super::sight::Sight;
use crate::Button;

/// How far ahead a bot follows its own motion, in seconds. This also covers a network's delay.
const FORESIGHT: Fixed = Fixed::ratio(1, 5);
/// How far ahead it wants ground.
const STRIDE: Fixed = Fixed::ratio(9, 5);
/// How far ahead the other side of a gap may be.
const LEAP: Fixed = Fixed::ratio(21, 5);
const PATH_SAMPLES: i32 = 4;
/// It starts back towards the middle from further out than this.
const MIDDLE_RADIUS: Fixed = Fixed::from_int(4);

/// The way back, if it is off the stage or about to be.
pub(super) fn recover(sight: &Sight<'_>) -> Option<Plan> {
    let (body, here) = (sight.body, sight.here());
    let soon = here + body.velocity.xz() * FORESIGHT + danger::drift(sight);
    let is_leaping = || {
        let landing = here + body.velocity.xz().with_length(LEAP);
        sight.can_jump() && (sight.is_wall(soon) || sight.is_firm(landing))
    };
    if sight.is_above_ground(soon) || is_leaping() {
        return None;
    }
    let refuge = sight.refuge(soon)?;
    let way = refuge.xz() - if body.grounded { soon } else { here };
    let plan = Plan::moving(stick_for(sight, way));
    let is_sinking = body.velocity.y < Fixed::ZERO && !sight.is_above_ground(here);
    if !is_sinking || !sight.action.is_free() {
        return Some(plan);
    }
    let height = body.position.y - refuge.y;
    Some(match body.air_jumps < sight.character.air_jumps {
        true => plan.with_if(Button::Jump, height < Fixed::ONE),
        false => plan.with_if(Button::Dash, height > Fixed::ZERO && !way.is_within(STRIDE * 2)),
    })
}

pub(super) fn to_middle(sight: &Sight<'_>) -> Plan {
    match sight.here().is_within(MIDDLE_RADIUS) {
        true => Plan::REST,
        false => to(sight, Vec3::ZERO),
    }
}

/// It stops short of a place that it cannot safely reach.
pub(super) fn to(sight: &Sight<'_>, place: Vec3) -> Plan {
    // From an outlying platform, the way to any other is through the middle.
    let is_apart = |point| sight.shares_platform_with(point) == Some(false);
    let place = if is_apart(place.xz()) && is_apart(Vec2::ZERO) { Vec3::ZERO } else { place };
    let (here, way) = (sight.here(), place.xz() - sight.here());
    let stick = stick_for(sight, way);
    let is_beyond_gap = sight.action.is_free()
        && !way.is_within(STRIDE)
        && !sight.is_firm(here + stick * STRIDE)
        && sight.is_firm(here + stick * LEAP)
        && sight.is_firm(place.xz());
    if is_beyond_gap {
        return Plan::moving(stick).with_if(Button::Jump, sight.can_jump());
    }
    let plan = step(sight, way, way.length().min(STRIDE));
    let is_above = place.y > sight.knees() && way.is_within(LEAP);
    plan.with_if(Button::Jump, is_above && sight.can_jump())
}

/// As nearly this way as is safe.
pub(super) fn along(sight: &Sight<'_>, way: Vec2) -> Plan {
    step(sight, way, STRIDE)
}

fn step(sight: &Sight<'_>, way: Vec2, length: Fixed) -> Plan {
    let ahead = |stick: Vec2| sight.here() + stick * length;
    let is_safe = |stick: &Vec2| {
        let point = ahead(*stick);
        let has_footing = match sight.action.is_free() {
            true => sight.is_firm(point) || sight.is_wall(point),
            false => is_level_way(sight, *stick * length),
        };
        has_footing && !danger::leads_into(sight, point)
    };
    let straight = stick_for(sight, way);
    // Keeping to a detour that it has begun stops it from wavering along an edge.
    let held = Some(sight.stick).filter(|held| held.dot(way) > Fixed::ZERO);
    let detours = [1, -1].into_iter().map(|side| straight.rotate(Fixed::PI / 4 * side));
    let Some(stick) = [straight].into_iter().chain(held).chain(detours).find(is_safe) else {
        return Plan::REST;
    };
    Plan::moving(stick).with_if(Button::Jump, sight.can_jump() && sight.is_wall(ahead(stick)))
}

/// Whether something that carries it `distance` this way leaves it on the stage.
pub(super) fn has_room(sight: &Sight<'_>, way: Vec2, distance: Fixed) -> bool {
    // It takes a while to stop.
    is_level_way(sight, way.with_length(distance + distance.min(STRIDE)))
}

fn is_level_way(sight: &Sight<'_>, way: Vec2) -> bool {
    let mut points =
        (1..=PATH_SAMPLES).map(|it| sight.here() + way * Fixed::ratio(it, PATH_SAMPLES));
    points.all(|point| sight.is_above_ground(point))
}
