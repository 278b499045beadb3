//! References between entities.

use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use retick::ecs as sim;

use super::{Changes, Roster};

/// Turns the handles in a simulated value into Bevy entities. The bridge notes which were asked for,
/// and converts the value again when one of them comes, goes or turns out to be another thing.
pub struct Links<'a> {
    roster: &'a Roster,
    asked: Vec<sim::Entity>,
}

impl Links<'_> {
    /// The entity that mirrors `target`. As in the simulation, there is none once the target is gone,
    /// even if that is only predicted.
    pub fn get(&mut self, target: sim::Entity) -> Option<Entity> {
        self.asked.push(target);
        self.roster.get(target)
    }
}

pub(super) type Convert<S, B> = Box<dyn Fn(&S, &mut Links<'_>) -> B + Send + Sync>;

/// Converts `value`, if there is one, and also gives the handles that the result depends on.
pub(super) fn resolve<S, B>(
    convert: &Convert<S, B>,
    value: Option<&S>,
    changes: &Changes<'_>,
) -> (Option<B>, Vec<sim::Entity>) {
    let mut links = Links { roster: changes.roster, asked: Vec::new() };
    (value.map(|value| convert(value, &mut links)), links.asked)
}

/// Who refers to whom, through one component.
#[derive(Default)]
pub(super) struct References {
    /// For each holder, its simulated id and its targets.
    targets: HashMap<Entity, (sim::Entity, Vec<sim::Entity>)>,
    holders: HashMap<sim::Entity, HashSet<Entity>>,
}

impl References {
    pub(super) fn set(&mut self, holder: Entity, id: sim::Entity, targets: Vec<sim::Entity>) {
        self.remove(holder);
        for target in &targets {
            self.holders.entry(*target).or_default().insert(holder);
        }
        if !targets.is_empty() {
            self.targets.insert(holder, (id, targets));
        }
    }

    pub(super) fn remove(&mut self, holder: Entity) {
        for target in self.targets.remove(&holder).into_iter().flat_map(|(_, targets)| targets) {
            if let Some(holders) = self.holders.get_mut(&target)
                && holders.remove(&holder)
                && holders.is_empty()
            {
                self.holders.remove(&target);
            }
        }
    }

    /// The holders whose targets changed, and that `changes` does not list itself.
    pub(super) fn outdated(&self, changes: &Changes<'_>) -> Vec<(sim::Entity, Entity)> {
        let holders = changes.roster.remapped().iter().filter_map(|id| self.holders.get(id));
        let is_listed = |id: sim::Entity| {
            changes.entities.binary_search_by_key(&id.index(), |it| it.id.index()).is_ok()
        };
        let mut outdated: Vec<_> = (holders.flatten())
            .map(|holder| (self.targets[holder].0, *holder))
            .filter(|(id, holder)| changes.roster.get(*id) == Some(*holder) && !is_listed(*id))
            .collect();
        outdated.sort_unstable();
        outdated.dedup();
        outdated
    }
}
