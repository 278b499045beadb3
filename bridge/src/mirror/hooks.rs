use std::marker::PhantomData;

use bevy::ecs::system::{RegisteredSystemError, SystemId};
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use retick::ecs as sim;

use super::{Changes, Mapping};

/// Runs a user's system once for each Bevy entity, when it first has `S`.
pub(super) struct Appearance<S> {
    system: SystemId<In<Entity>>,
    served: HashSet<Entity>,
    /// An entity stays here for as long as Bevy skips the system.
    due: Vec<Entity>,
    component: PhantomData<fn(S)>,
}

impl<S> Appearance<S> {
    pub(super) fn new(system: SystemId<In<Entity>>) -> Self {
        Self { system, served: HashSet::new(), due: Vec::new(), component: PhantomData }
    }
}

impl<S: sim::Component> Mapping for Appearance<S> {
    fn read(&mut self, changes: &Changes<'_>) {
        let stored = changes.world.storage::<S>();
        for mirrored in changes.entities {
            if stored.get(mirrored.id).is_some() && self.served.insert(mirrored.entity) {
                self.due.push(mirrored.entity);
            }
        }
    }

    fn write(&mut self, world: &mut World) {
        self.due.retain(|&entity| {
            if world.get_entity(entity).is_err() {
                return false;
            }
            match world.run_system_with(self.system, entity) {
                Ok(()) => {}
                Err(RegisteredSystemError::Skipped(_)) => return true,
                Err(cause) => error!("the `on_appear` hook for `{}` failed: {cause}", S::NAME),
            }
            false
        });
    }

    fn forget(&mut self, entity: Entity) {
        self.served.remove(&entity);
    }

    fn clear(&mut self, _: &mut World) {
        self.served = HashSet::new();
        self.due = Vec::new();
    }
}
