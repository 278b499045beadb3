//! Keeping out of hazards that have warned, and away from lit bombs.

use retick::prelude::*;

use super::hands::Plan;
use super::route;
use super::sight::Sight;
use crate::{Danger, Fuse, Hazard, HazardState, Item, ItemState, Purpose};

const CLEARANCE: Fixed = Fixed::ratio(3, 10);
/// How much of the lane in front of a roller it keeps out of.
const LANE_LENGTH: Fixed = Fixed::from_int(6);
const WIND_SECONDS: Fixed = Fixed::ratio(3, 4);

/// The ground within `radius` of a line.
struct Zone {
    start: Vec2,
    line: Vec2,
    radius: Fixed,
}

impl Zone {
    /// From the line to `point`.
    fn offset(&self, point: Vec2) -> Vec2 {
        let offset = point - self.start;
        if self.line == Vec2::ZERO {
            return offset;
        }
        let share = offset.dot(self.line) / self.line.length_squared();
        offset - self.line * share.clamp(Fixed::ZERO, Fixed::ONE)
    }

    fn holds(&self, point: Vec2) -> bool {
        self.offset(point).is_within(self.radius)
    }
}

/// The way out, if it is in danger.
pub(super) fn evade(sight: &Sight<'_>) -> Option<Plan> {
    let here = sight.here();
    let zone = zones(sight).find(|zone| zone.holds(here))?;
    let out = zone.offset(here).try_normalize().unwrap_or(Vec2::Y);
    let mut plans = [out, out.perp(), -out.perp()].into_iter().map(|way| route::along(sight, way));
    plans.find(|plan| plan.stick != Vec2::ZERO)
}

/// Whether going to `point` takes it into a danger, or deeper into one.
pub(super) fn leads_into(sight: &Sight<'_>, point: Vec2) -> bool {
    let depth = |zone: &Zone, point| -zone.offset(point).length_squared();
    zones(sight).any(|zone| zone.holds(point) && depth(&zone, point) > depth(&zone, sight.here()))
}

/// How far the wind is about to carry it.
pub(super) fn drift(sight: &Sight<'_>) -> Vec2 {
    let hazards = sight.world.storage::<Hazard>().iter().filter(|(_, it)| is_known(sight, it));
    let wind = |(_, hazard): (_, &Hazard)| {
        let kind = hazard.kind(sight.data)?;
        let Danger::Gust { wind } = kind.danger else { return None };
        (sight.here() - hazard.position.xz()).is_within(kind.radius).then_some(wind)
    };
    hazards.filter_map(wind).fold(Vec2::ZERO, |sum, wind| sum + wind * WIND_SECONDS)
}

fn zones(sight: &Sight<'_>) -> impl Iterator<Item = Zone> {
    let hazards = sight.world.storage::<Hazard>().iter().filter_map(|(_, it)| of_hazard(sight, it));
    let bombs = sight.world.storage::<Fuse>().iter();
    let bombs = bombs.filter_map(|(entity, fuse)| of_bomb(sight, sight.world.get(entity)?, fuse));
    let margin = sight.body.radius + CLEARANCE;
    hazards.chain(bombs).map(move |zone| Zone { radius: zone.radius + margin, ..zone })
}

fn is_known(sight: &Sight<'_>, hazard: &Hazard) -> bool {
    match hazard.state {
        HazardState::Idle => false,
        // It leaves late, so a rival can still keep it there.
        HazardState::Warning => hazard.progress(sight.now) >= Fixed::HALF,
        HazardState::Active => true,
    }
}

fn of_hazard(sight: &Sight<'_>, hazard: &Hazard) -> Option<Zone> {
    let (kind, start) =
        (hazard.kind(sight.data).filter(|_| is_known(sight, hazard))?, hazard.position.xz());
    let line = match kind.danger {
        Danger::Geyser { .. } | Danger::Meteor { .. } => Vec2::ZERO,
        Danger::Roller { to, .. } => (to.xz() - start).clamp_length(LANE_LENGTH),
        Danger::Gust { .. } => return None,
    };
    Some(Zone { start, line, radius: kind.radius })
}

fn of_bomb(sight: &Sight<'_>, item: &Item, fuse: &Fuse) -> Option<Zone> {
    let Purpose::Bomb { radius, .. } = sight.data.get(item.kind)?.purpose else { return None };
    let is_known = matches!(item.state, ItemState::Lying { .. }) && sight.has_noticed(fuse.since);
    is_known.then(|| Zone { start: item.position.xz(), line: Vec2::ZERO, radius })
}
