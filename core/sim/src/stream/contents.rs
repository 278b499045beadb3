//! A whole view, to compare.

use std::collections::BTreeMap;
use std::sync::Arc;

use rollback_ecs::{Entity, World};

use super::onlooker::Eye;
use super::picture::{Key, Picture};
use super::{FIRST_PREDICTED_INDEX, Onlooker, Plan, Viewer};
use crate::{Game, Simulation};

/// All that one client's view holds, for tests. Compare what a relay [would send](Self::of) with
/// what a client [has](super::StreamedView::contents).
#[derive(Clone)]
pub struct ViewContents {
    plan: Arc<Plan>,
    pictures: BTreeMap<Key, Arc<Picture>>,
    groups: Vec<Vec<Entity>>,
}

impl PartialEq for ViewContents {
    fn eq(&self, other: &Self) -> bool {
        self.pictures == other.pictures
    }
}

impl std::fmt::Debug for ViewContents {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.pictures.values()).finish()
    }
}

impl ViewContents {
    pub(super) fn new(plan: Arc<Plan>, pictures: BTreeMap<Key, Arc<Picture>>) -> Self {
        Self { plan, pictures, groups: Vec::new() }
    }

    /// What `viewer` may see of the current tick, worked out from scratch by asking the rules about
    /// every entity. `None` if the game cannot be streamed.
    pub fn of<G: Game>(simulation: &Simulation<G>, viewer: Viewer) -> Option<Self> {
        Some(Self::filter(simulation.plan.as_ref()?, simulation.world(), viewer))
    }

    fn filter(plan: &Arc<Plan>, world: &World, viewer: Viewer) -> Self {
        let rules = &plan.rules;
        let entities = || world.entities().filter(|it| it.index() < FIRST_PREDICTED_INDEX);
        let is_owned = |entity| viewer.owns(rules.owner.of(world, entity));
        let eye = |entity| {
            let position = rules.position.of(world, entity)?;
            Some(Eye { entity, position, radius: rules.sight.of(world, entity)? })
        };
        let eyes: Vec<_> = entities().filter(|it| is_owned(*it)).filter_map(eye).collect();
        let onlooker = Onlooker { plan, world, viewer, eyes: &eyes };
        let mut groups = BTreeMap::<Entity, Vec<Entity>>::new();
        entities().for_each(|it| groups.entry(head_of(plan, world, it)).or_default().push(it));
        for (&head, members) in &mut groups {
            let is_near = rules.position.of(world, head).is_none_or(|at| onlooker.is_in_sight(at));
            let is_seen = members.iter().any(|it| is_owned(*it))
                || is_near && onlooker.passes_conditions(head);
            members.retain(|&it| is_seen && (is_owned(it) || onlooker.passes_conditions(it)));
        }
        let take = |entity: Option<Entity>| {
            Arc::new(Picture::take(plan, world, entity, entity.is_some_and(is_owned), |_, _| None))
        };
        let visible = groups.values().flatten().map(|&it| (Key::of(it.index()), take(Some(it))));
        Self {
            plan: plan.clone(),
            pictures: visible.chain([(Key::RESOURCES, take(None))]).collect(),
            groups: groups.into_values().filter(|members| members.len() > 1).collect(),
        }
    }

    /// Its entities, in order of index.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.pictures.values().filter_map(|picture| picture.entity)
    }

    /// The groups of two or more. Only contents that [`of`](Self::of) made know them.
    pub fn groups(&self) -> &[Vec<Entity>] {
        &self.groups
    }

    /// Whether both have the entity with the same components, or both lack it.
    pub fn agrees_on(&self, entity: Entity, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|contents| {
            contents.pictures.get(&Key::of(entity.index())).filter(|it| it.entity == Some(entity))
        });
        ours == theirs
    }

    /// The first thing in which `other` differs, in words.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let keys = self.pictures.keys().chain(other.pictures.keys());
        let key = keys.filter(|key| self.pictures.get(key) != other.pictures.get(key)).min()?;
        let name = |picture: Option<&Arc<Picture>>| match picture.map(|it| it.entity) {
            Some(Some(entity)) => format!("entity {entity}"),
            Some(None) => "the resources".to_owned(),
            None => "nothing".to_owned(),
        };
        Some(match (self.pictures.get(key), other.pictures.get(key)) {
            (Some(ours), Some(theirs)) if ours.entity == theirs.entity => {
                let mut numbers = ours.numbers().chain(theirs.numbers());
                let differing = numbers.find(|&number| ours.value(number) != theirs.value(number));
                let part = differing.map_or("the owner", |number| &self.plan.rule(number).name);
                format!("{part} of {} differs", name(Some(ours)))
            }
            (ours, theirs) => format!("{} here is {} there", name(ours), name(theirs)),
        })
    }
}

/// Who is reached by following leaders. Of a circle, it is the one with the lowest index.
fn head_of(plan: &Plan, world: &World, entity: Entity) -> Entity {
    let leader = |entity| {
        let leader = plan.rules.leader.of(world, entity);
        leader.filter(|it| world.is_alive(*it) && it.index() < FIRST_PREDICTED_INDEX)
    };
    let (mut path, mut last) = (Vec::new(), entity);
    while let Some(next) = leader(last) {
        path.push(last);
        if let Some(start) = path.iter().position(|it| *it == next) {
            return path[start..].iter().fold(next, |lowest, it| lowest.min(*it));
        }
        last = next;
    }
    last
}
