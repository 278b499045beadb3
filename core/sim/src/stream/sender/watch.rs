//! What one client may see, tick by tick, and which of it has yet to be sent.
//!
//! Whatever is kept here follows from visible values alone. A write that changes nothing that the
//! client may know must leave no trace, or the sizes and order of its updates would give it away.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rollback_ecs::{Entity, Tick, World};

use super::album::Album;
use super::catalog::{Catalog, Standing, Traits};
use super::look::Look;
use super::touches::Touch;
use crate::stream::history::ViewHistory;
use crate::stream::key_map::KeyMap;
use crate::stream::onlooker::Eye;
use crate::stream::picture::{Causes, Key, Picture};
use crate::stream::{Audience, Onlooker, Plan, Viewer};

/// The relay's world in the current tick.
pub(super) struct Scene<'a> {
    pub(super) plan: &'a Plan,
    pub(super) world: &'a World,
    pub(super) catalog: &'a Catalog,
    pub(super) album: &'a mut Album,
}

/// A place at which what is visible differs from what was sent.
pub(super) struct Unsent {
    pub(super) picture: Option<Arc<Picture>>,
    pub(super) since: Tick,
    pub(super) causes: Causes,
}

pub(super) struct Watch {
    viewer: Viewer,
    eyes: Vec<Eye>,
    visible: KeyMap<Arc<Picture>>,
    /// Those with a condition in the client's own groups, which may be out of its sight.
    conditional_companions: BTreeSet<u32>,
    /// Visible until this tick despawned them.
    despawned: Vec<Entity>,
    pub(super) unsent: BTreeMap<Key, Unsent>,
    /// The next update must hold whatever is unsent of these, and of their groups.
    pub(super) urgent: BTreeSet<Key>,
}

impl Watch {
    /// Starts with all that is visible unsent.
    pub(super) fn new(viewer: Viewer, scene: &mut Scene<'_>) -> Self {
        let mut watch = Self {
            viewer,
            eyes: scene.catalog.eyes_of(viewer),
            visible: KeyMap::default(),
            conditional_companions: BTreeSet::new(),
            despawned: Vec::new(),
            unsent: BTreeMap::new(),
            urgent: BTreeSet::new(),
        };
        watch.look_at(0..scene.catalog.end_index(), scene, &ViewHistory::default(), false);
        watch
    }

    /// Takes in one tick.
    pub(super) fn follow(&mut self, scene: &mut Scene<'_>, sent: &ViewHistory) {
        let catalog = scene.catalog;
        let former_eyes = std::mem::replace(&mut self.eyes, catalog.eyes_of(self.viewer));
        let (mut suspects, mut regrouped) = (Vec::new(), Vec::new());
        let note = |touch: &Touch| {
            suspects.push(touch.index);
            let was_sent = |_: &u32| sent.get(Key::of(touch.index)).is_some();
            if let Some(head) = touch.former_head().filter(was_sent) {
                regrouped.extend([Key::of(touch.index), Key::of(head)]);
            }
        };
        let looks = Look::all(&former_eyes, &self.eyes);
        match self.viewer.sees_all(scene.plan) {
            true => catalog.touches.all().iter().for_each(note),
            false => catalog.touches.visit(self.viewer, looks.iter().flat_map(Look::areas), note),
        }
        looks.iter().for_each(|look| look.add_suspects(catalog, &mut suspects));
        suspects.extend(catalog.unplaced_conditional.iter().chain(&self.conditional_companions));
        suspects.sort_unstable();
        suspects.dedup();
        self.despawned.clear();
        self.look_at(suspects, scene, sent, true);
        self.urgent.extend(regrouped.into_iter().filter(|key| sent.get(*key).is_some()));
    }

    fn onlooker<'a>(&'a self, scene: &Scene<'a>) -> Onlooker<'a> {
        Onlooker { plan: scene.plan, world: scene.world, viewer: self.viewer, eyes: &self.eyes }
    }

    fn may_see(&self, traits: &Traits, standing: &Standing, scene: &Scene<'_>) -> bool {
        let (onlooker, Standing { head, position, .. }) = (self.onlooker(scene), *standing);
        let passes = |entity| !standing.is_conditional || onlooker.passes_conditions(entity);
        if standing.owners & self.viewer.seats != 0 {
            return self.viewer.owns(traits.owner) || passes(traits.entity);
        }
        position.is_none_or(|point| onlooker.is_in_sight(point))
            && passes(head)
            && (traits.entity == head || passes(traits.entity))
    }

    /// Looks at the resources, and at these indices.
    fn look_at(
        &mut self,
        indices: impl IntoIterator<Item = u32>,
        scene: &mut Scene<'_>,
        sent: &ViewHistory,
        follows_a_tick: bool,
    ) {
        let (plan, world, catalog) = (scene.plan, scene.world, scene.catalog);
        let resources = scene.album.picture(plan, world, None, false);
        self.note(Key::RESOURCES, Some(resources), false, world, sent);
        for index in indices {
            let known = catalog.traits(index).zip(catalog.standing(index));
            match known
                .is_some_and(|(_, it)| it.is_conditional && it.owners & self.viewer.seats != 0)
            {
                true => self.conditional_companions.insert(index),
                false => self.conditional_companions.remove(&index),
            };
            let visible = known.filter(|(traits, standing)| self.may_see(traits, standing, scene));
            let picture = visible.map(|(traits, _)| {
                scene.album.picture(
                    plan,
                    world,
                    Some(traits.entity),
                    self.viewer.owns(traits.owner),
                )
            });
            let is_spawn = follows_a_tick && catalog.was_just_spawned(index);
            self.note(Key::of(index), picture, is_spawn, world, sent);
        }
    }

    fn note(
        &mut self,
        key: Key,
        now: Option<&Arc<Picture>>,
        is_spawn: bool,
        world: &World,
        sent: &ViewHistory,
    ) {
        if self.visible.get(&key).map(Arc::as_ptr) == now.map(Arc::as_ptr) {
            return;
        }
        let before = match now {
            Some(picture) => self.visible.insert(key, picture.clone()),
            None => self.visible.remove(&key),
        };
        let causes = causes(before.as_deref(), now.map(Arc::as_ref), is_spawn, world);
        self.despawned
            .extend(before.and_then(|it| it.entity).filter(|_| causes.left == Some(false)));
        let sent = sent.get(key);
        if sent == now {
            self.unsent.remove(&key);
            return;
        }
        let is_urgent = match (sent, now) {
            (_, Some(now)) if now.is_owned || key == Key::RESOURCES => true,
            (Some(sent), Some(now)) => !sent.has_same_structure(now),
            (None, _) => is_spawn,
            (Some(_), None) => true,
        };
        if is_urgent {
            self.urgent.insert(key);
        }
        let fresh = || Unsent { picture: None, since: world.tick(), causes: Causes::default() };
        let unsent = self.unsent.entry(key).or_insert_with(fresh);
        unsent.picture = now.cloned();
        unsent.causes.add(&causes);
    }

    /// Hands over the events of this tick that the client may have, each with its rule's number.
    pub(super) fn select_events(&self, scene: &Scene<'_>, mut each: impl FnMut(usize, &[u8])) {
        let sees = |entity: Entity| {
            self.visible.get(&Key::of(entity.index())).is_some_and(|it| it.entity == Some(entity))
                || self.despawned.contains(&entity)
        };
        let audience = Audience { onlooker: self.onlooker(scene), sees: &sees };
        for (number, rule) in scene.plan.rules.events.iter().enumerate() {
            (rule.select)(&audience, &mut |bytes| each(number, bytes));
        }
    }
}

fn causes(
    before: Option<&Picture>,
    now: Option<&Picture>,
    is_spawn: bool,
    world: &World,
) -> Causes {
    match (before, now) {
        (Some(before), Some(now)) if before.entity == now.entity => {
            let mut switched = Vec::new();
            if !before.has_same_structure(now) {
                for (with, without) in [(before, now), (now, before)] {
                    let missing = with.numbers().filter(|number| without.value(*number).is_none());
                    switched.extend(missing.map(|it| (it, without.withheld.contains(&it))));
                }
            }
            Causes { switched, ..Causes::default() }
        }
        _ => Causes {
            entered: now.and_then(|now| now.entity).map(|_| !is_spawn),
            left: before.and_then(|before| before.entity).map(|entity| world.is_alive(entity)),
            switched: Vec::new(),
        },
    }
}
