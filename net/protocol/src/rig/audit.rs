//! Holds each update that a streamed client applies against the relay's filtered world.

use std::collections::BTreeMap;

use retick::Tick;
use retick::ecs::Entity;
use retick::stream::ViewContents;

/// The relay's filtered world for one connection, at each tick after which it was polled.
pub(super) type Truths = BTreeMap<Tick, ViewContents>;

/// What [`Rig::audit_views`](super::Rig::audit_views) has found of one client.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewAudit {
    /// How many updates were checked.
    pub updates: u64,
    /// How many of them left the view behind the relay's, for want of budget.
    pub cut_updates: u64,
    /// How often such an update changed a group.
    pub groups_under_pressure: u64,
    /// The last tick at which the view equalled the relay's filtered world.
    pub whole_at: Option<Tick>,
    /// Every change up to this tick was found in the view.
    pub confirmed_tick: Option<Tick>,
    /// The first thing that was wrong.
    pub fault: Option<ViewFault>,
    latest: Option<(Tick, ViewContents)>,
}

/// What was wrong with a view.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ViewFault {
    /// It held what the relay's filtered world did not, or lacked what it called confirmed.
    #[error("its view of tick {} is not the relay's filtered world: {detail}", tick.0)]
    #[non_exhaustive]
    Differs {
        /// The update's tick.
        tick: Tick,
        /// The first difference.
        detail: String,
    },
    /// An update changed one member of a group, and left another behind.
    #[error("the update of tick {} brought only a part of the group {group:?}", tick.0)]
    #[non_exhaustive]
    TornGroup {
        /// The update's tick.
        tick: Tick,
        /// The members.
        group: Vec<Entity>,
    },
}

impl ViewAudit {
    /// Takes the view as the update of `tick` left it, which claims to be whole up to `confirmed`.
    pub(super) fn check(
        &mut self,
        truths: &mut Truths,
        tick: Tick,
        confirmed: Tick,
        view: ViewContents,
    ) {
        match truths.get(&tick) {
            Some(truth) => {
                self.updates += 1;
                if view == *truth {
                    self.whole_at = Some(tick);
                } else if self.fault.is_none() {
                    self.cut_updates += 1;
                    let values = check_values(truths, tick, confirmed, &view);
                    self.fault = values.and_then(|()| self.check_groups(truths, tick, &view)).err();
                }
                self.confirmed_tick = Some(confirmed);
            }
            // The room sent it between two ticks of one poll. Later views may still hold its values.
            None => drop(truths.insert(tick, view.clone())),
        }
        if let Some((&oldest, _)) = truths.range(..=confirmed).next_back() {
            *truths = truths.split_off(&oldest);
        }
        self.latest = Some((tick, view));
    }

    fn check_groups(
        &mut self,
        truths: &Truths,
        tick: Tick,
        view: &ViewContents,
    ) -> Result<(), ViewFault> {
        // An update may repeat a datagram that was lost, and put off what came after it.
        let first = self.latest.as_ref().map_or(tick, |(previous, _)| previous.next().min(tick));
        for group in truths[&tick].groups() {
            let matches = |other| group.iter().all(|&member| view.agrees_on(member, other));
            let is_absent = || !view.entities().any(|entity| group.contains(&entity));
            if self.latest.as_ref().is_some_and(|(_, before)| matches(before)) {
                continue;
            } else if truths.range(first..=tick).rev().any(|(_, then)| matches(then)) {
                self.groups_under_pressure += 1;
            } else if !is_absent() {
                return Err(ViewFault::TornGroup { tick, group: group.clone() });
            }
        }
        Ok(())
    }
}

/// A view may lag, but each entity must be as it truly was at some tick since the confirmed one.
fn check_values(
    truths: &Truths,
    tick: Tick,
    confirmed: Tick,
    view: &ViewContents,
) -> Result<(), ViewFault> {
    let differs = |detail| Err(ViewFault::Differs { tick, detail });
    let truth = &truths[&tick];
    if confirmed >= tick {
        return view.difference(truth).map_or(Ok(()), differs);
    }
    let visible: Vec<_> = truth.entities().collect();
    let held: Vec<_> = view.entities().collect();
    if let Some(entity) = held.iter().find(|entity| visible.binary_search(entity).is_err()) {
        return differs(format!("it holds entity {entity}, which it may not see"));
    }
    let since = truths.range(..=confirmed).next_back().map(|(&since, _)| since);
    for entity in visible {
        let mut candidates = truths.range(since.unwrap_or_default()..=tick).rev();
        let may_be_on_its_way = since.is_none() && held.binary_search(&entity).is_err();
        if !may_be_on_its_way && !candidates.any(|(_, then)| view.agrees_on(entity, then)) {
            let since = confirmed.0;
            return differs(format!("entity {entity} has not been like this since tick {since}"));
        }
    }
    Ok(())
}
