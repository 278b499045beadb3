//! The Bevy entities, and the map between them and the simulated ones.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use retick::ecs as sim;

use super::{Arrival, Mirrored, Presence, Roster, presence};

/// On each Bevy entity that mirrors a simulated one, with that one's present id. A correction can
/// change the id of an entity that has a [`SpawnKey`](retick::SpawnKey).
///
/// Add children and components of your own to it, and leave despawning it to the bridge.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Deref)]
#[require(Visibility, Transform)]
pub struct SimEntity(sim::Entity);

/// Finds the Bevy entity for a handle that the simulation stores or emits. [`SimEntity`] goes the
/// other way.
#[derive(Resource, Default)]
pub struct EntityMap {
    entities: HashMap<sim::Entity, Entity>,
    /// The inverse of `entities`, which still answers when a user has despawned the entity.
    ids: HashMap<Entity, sim::Entity>,
}

impl EntityMap {
    /// The entity that mirrors `entity`, which may have [`Vanished`](crate::Vanished).
    pub fn get(&self, entity: sim::Entity) -> Option<Entity> {
        self.entities.get(&entity).copied()
    }

    fn insert(&mut self, id: sim::Entity, entity: Entity) {
        self.remove(entity);
        if let Some(ousted) = self.entities.insert(id, entity) {
            self.ids.remove(&ousted);
        }
        self.ids.insert(entity, id);
    }

    fn remove(&mut self, entity: Entity) {
        if let Some(id) = self.ids.remove(&entity) {
            self.entities.remove(&id);
        }
    }
}

/// Carries out what the roster's last read found.
pub(super) fn write(world: &mut World, roster: &Roster) {
    let arrivals = roster.touched().iter().filter(|it| it.arrival != Arrival::Stayed);
    // The map is whole before any observer of the user's runs.
    for arrived in arrivals.clone() {
        world.resource_mut::<EntityMap>().insert(arrived.id, arrived.entity);
    }
    for &Mirrored { entity, id, arrival } in arrivals {
        if arrival == Arrival::Spawned {
            world.spawn_at(entity, SimEntity(id)).expect("the roster reserved this entity");
        } else if let Some(mut current) = world.get_mut::<SimEntity>(entity) {
            current.set_if_neq(SimEntity(id));
        }
        if arrival == Arrival::Returned {
            presence::bring_back(world, entity);
        }
    }
    let mut presence = world.resource_mut::<Presence>();
    roster.gone().iter().for_each(|entity| presence.left(*entity));
    roster.settled().iter().for_each(|entity| presence.settle(*entity));
}

/// The mirror of `id`. One that came and went between two frames gets a vanished one for this frame.
pub(crate) fn find_or_stand_in(world: &mut World, id: sim::Entity) -> Entity {
    world.resource::<EntityMap>().get(id).unwrap_or_else(|| {
        let entity = world.spawn_empty().id();
        world.resource_mut::<EntityMap>().insert(id, entity);
        world.entity_mut(entity).insert(SimEntity(id));
        let mut presence = world.resource_mut::<Presence>();
        presence.left(entity);
        presence.settle(entity);
        presence::apply(world);
        entity
    })
}

pub(super) fn despawn(world: &mut World, entity: Entity) {
    // A user may have despawned it already, perhaps with a parent.
    if let Ok(mirrored) = world.get_entity_mut(entity) {
        mirrored.despawn();
    }
    world.resource_mut::<EntityMap>().remove(entity);
}
