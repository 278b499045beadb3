//! A Bevy entity for each simulated one.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use retick::{Tick, ecs as sim};

/// On each Bevy entity that mirrors a simulated one. Add children and components of your own to it,
/// and leave despawning it to the bridge.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Deref)]
#[require(Visibility, Transform)]
pub struct SimEntity(sim::Entity);

/// On a mirrored entity that is gone in the prediction. It is hidden and keeps all its components,
/// until a correction brings it back or the despawn is confirmed.
#[derive(Component, Debug)]
pub struct Vanished {
    visibility: Visibility,
}

/// Finds the Bevy entity for a handle that the simulation stores or emits.
#[derive(Resource, Default)]
pub struct EntityMap(HashMap<sim::Entity, Entity>);

impl EntityMap {
    /// The entity that mirrors `entity`, which may have [`Vanished`].
    pub fn get(&self, entity: sim::Entity) -> Option<Entity> {
        self.0.get(&entity).copied()
    }
}

pub(super) fn mirror_of(world: &mut World, entity: sim::Entity) -> Option<EntityWorldMut<'_>> {
    let mirrored = world.resource::<EntityMap>().get(entity)?;
    world.get_entity_mut(mirrored).ok()
}

enum Step {
    Show,
    Hide,
    Despawn,
}

#[derive(Default)]
pub(super) struct Roster {
    /// By index.
    shown: HashMap<u32, sim::Entity>,
    /// With the tick at which each was first missed.
    hidden: HashMap<sim::Entity, Tick>,
    touched: Vec<sim::Entity>,
    steps: Vec<(sim::Entity, Step)>,
}

impl Roster {
    /// The living entities that the last read looked at.
    pub(super) fn touched(&self) -> &[sim::Entity] {
        &self.touched
    }

    pub(super) fn read_all(&mut self, world: &sim::World, confirmed: Tick) {
        let mut indices: Vec<u32> = world.entities().map(sim::Entity::index).collect();
        indices.extend(self.shown.keys());
        indices.sort_unstable();
        indices.dedup();
        // A snapshot may be of an earlier tick than those that were shown.
        self.hidden.values_mut().for_each(|missed| *missed = world.tick().min(*missed));
        self.read(world, indices.into_iter(), confirmed);
    }

    pub(super) fn read(
        &mut self,
        world: &sim::World,
        indices: impl Iterator<Item = u32>,
        confirmed: Tick,
    ) {
        self.touched.clear();
        for index in indices {
            let current = world.entity_at(index);
            self.touched.extend(current);
            let previous = match current {
                Some(entity) => self.shown.insert(index, entity),
                None => self.shown.remove(&index),
            };
            if previous == current {
                continue;
            }
            if let Some(gone) = previous {
                self.hidden.insert(gone, world.tick());
                self.steps.push((gone, Step::Hide));
            }
            if let Some(arrived) = current {
                self.hidden.remove(&arrived);
                self.steps.push((arrived, Step::Show));
            }
        }

        // A correction may have put the despawn off to a tick that is still only predicted.
        let settled = world.at(confirmed).ok();
        let lives_on = |entity| settled.as_ref().is_some_and(|past| past.is_alive(entity));
        let gone =
            self.hidden.extract_if(|entity, missed| confirmed >= *missed && !lives_on(*entity));
        self.steps.extend(gone.map(|(entity, _)| (entity, Step::Despawn)));
    }

    pub(super) fn write(&mut self, world: &mut World) {
        for (entity, step) in self.steps.drain(..) {
            match step {
                Step::Show => show(world, entity),
                Step::Hide => hide(world, entity),
                Step::Despawn => despawn(world, entity),
            }
        }
    }

    pub(super) fn clear(&mut self, world: &mut World) {
        let Self { shown, hidden, .. } = std::mem::take(self);
        shown.into_values().chain(hidden.into_keys()).for_each(|entity| despawn(world, entity));
    }
}

fn show(world: &mut World, entity: sim::Entity) {
    if let Some(mut mirrored) = mirror_of(world, entity) {
        if let Some(Vanished { visibility }) = mirrored.take() {
            mirrored.insert(visibility);
        }
    } else {
        let mirrored = world.spawn(SimEntity(entity)).id();
        world.resource_mut::<EntityMap>().0.insert(entity, mirrored);
    }
}

fn hide(world: &mut World, entity: sim::Entity) {
    if let Some(mut mirrored) = mirror_of(world, entity) {
        let visibility = mirrored.get().copied().unwrap_or_default();
        mirrored.insert((Vanished { visibility }, Visibility::Hidden));
    }
}

fn despawn(world: &mut World, entity: sim::Entity) {
    if let Some(mirrored) = mirror_of(world, entity) {
        mirrored.despawn();
    }
    world.resource_mut::<EntityMap>().0.remove(&entity);
}
