//! Fetching items, and what to do with each kind.

use retick::prelude::*;

use super::hands::Plan;
use super::route;
use super::sight::Sight;
use crate::{Activity, Button, Carrying, Fuse, Health, Item, ItemId, ItemState, MoveId, Purpose};

/// It goes this much further for an item than for its rival.
const DETOUR: Fixed = Fixed::ONE;
const NEEDY_DETOUR: Fixed = Fixed::from_int(5);
/// It throws at a rival who is between these distances.
const THROW_FROM: Fixed = Fixed::from_int(3);
const THROW_UP_TO: Fixed = Fixed::from_int(7);
/// With this little fuse left, a bomb is thrown whatever the distance.
const PANIC_TICKS: u64 = 50;
/// It leaves an item lying this long, or it would snatch back what it has just dropped.
const NOTICE_TICKS: u64 = 45;
/// The chance at each opportunity to press.
const THROW_CHANCE: Fixed = Fixed::ratio(1, 3);

/// `None` leaves it to fight.
pub(super) fn tend(sight: &Sight<'_>, rng: &mut Rng) -> Option<Plan> {
    if !matches!(sight.action.activity, Activity::Free | Activity::Using { .. }) {
        return None;
    }
    match sight.own::<Carrying>() {
        Some(carrying) => handle(sight, carrying, rng),
        None => fetch(sight),
    }
}

/// The swing of the weapon in its hand.
pub(super) fn weapon(sight: &Sight<'_>) -> Option<MoveId> {
    match sight.data.get(sight.own::<Carrying>()?.kind)?.purpose {
        Purpose::Weapon { swing, .. } => Some(swing),
        _ => None,
    }
}

fn fetch(sight: &Sight<'_>) -> Option<Plan> {
    let distance = |item: &Item| (item.position.xz() - sight.here()).length_squared();
    let item = wanted(sight).min_by_key(|item| (!needs(sight, item.kind), distance(item)))?;
    let is_at_hand = (item.position - sight.body.position).is_within(sight.data.rules.items.reach);
    // Running on would carry it past the item before the press.
    Some(if is_at_hand { Plan::REST.with(Button::Use) } else { route::to(sight, item.position) })
}

/// The items that are worth going for.
fn wanted<'a>(sight: &'a Sight<'_>) -> impl Iterator<Item = &'a Item> {
    let items = sight.world.storage::<Item>().iter();
    let is_wanted = |&(entity, item): &(Entity, &Item)| {
        let ItemState::Lying { until } = item.state else { return false };
        let lain_ticks = u64::from(sight.data.rules.items.lifetime_ticks)
            .saturating_sub(until.saturating_since(sight.now));
        let detour = if needs(sight, item.kind) { NEEDY_DETOUR } else { DETOUR };
        let way = item.position.xz() - sight.here();
        lain_ticks >= NOTICE_TICKS
            && sight.world.get::<Fuse>(entity).is_none()
            && sight.rival.is_none_or(|rival| way.is_within(rival.gap.length() + detour))
            && sight.is_firm(item.position.xz())
    };
    items.filter(is_wanted).map(|(_, item)| item)
}

/// Whether it heals, and little of that would be wasted.
fn needs(sight: &Sight<'_>, kind: ItemId) -> bool {
    let lacking = sight.own::<Health>().map_or(0, |it| it.max.saturating_sub(it.points));
    let purpose = sight.data.get(kind).map(|kind| &kind.purpose);
    matches!(purpose, Some(Purpose::Heal { points }) if lacking >= points / 2)
}

fn handle(sight: &Sight<'_>, carrying: &Carrying, rng: &mut Rng) -> Option<Plan> {
    let running_on = route::along(sight, sight.stick);
    if needs(sight, carrying.kind) {
        return Some(running_on.with(Button::Use));
    }
    let rival = sight.rival?;
    let throw = Plan::REST.aiming(rival.gap).with(Button::Throw);
    let is_in_range = !rival.gap.is_within(THROW_FROM) && rival.gap.is_within(THROW_UP_TO);
    if let Some(fuse) = sight.world.get::<Fuse>(carrying.item) {
        let is_urgent = fuse.until.saturating_since(sight.now) < PANIC_TICKS;
        return (is_in_range || is_urgent).then_some(throw);
    }
    if !sight.is_on_beat() {
        return None;
    }
    if wanted(sight).any(|item| needs(sight, item.kind)) {
        return Some(running_on.with(Button::Drop));
    }
    let is_spare = match sight.data.get(carrying.kind)?.purpose {
        Purpose::Bomb { .. } if !rival.gap.is_within(THROW_UP_TO) && !rival.protected => {
            return Some(running_on.with(Button::Use));
        }
        Purpose::Weapon { .. } => sight.world.get::<Item>(carrying.item)?.uses <= 1,
        Purpose::Heal { .. } | Purpose::Bomb { .. } => true,
    };
    let throw = running_on.aiming(rival.gap).with(Button::Throw);
    (is_spare && is_in_range && !rival.protected && rng.chance(THROW_CHANCE)).then_some(throw)
}
