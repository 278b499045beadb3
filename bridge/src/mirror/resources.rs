use bevy::prelude::*;
use retick::ecs as sim;

use super::{Changes, Mapping};
use crate::Timeline;

/// A read-only copy of the simulated resource `T`. It exists while the simulation has one.
#[derive(Resource, Debug, PartialEq, Deref)]
pub struct SimRes<T: sim::Resource>(T);

pub(super) enum Copied<S> {
    Untouched,
    Read(Option<S>),
}

impl<S: sim::Resource + PartialEq> Mapping for Copied<S> {
    fn read(&mut self, changes: &Changes<'_>) {
        if changes.resources {
            *self = Self::Read(changes.world.resource::<S>().cloned());
        }
    }

    fn write(&mut self, world: &mut World, _: &Timeline) {
        match std::mem::replace(self, Self::Untouched) {
            Self::Untouched => {}
            Self::Read(None) => self.clear(world),
            Self::Read(Some(value)) => match world.get_resource_mut::<SimRes<S>>() {
                Some(mut current) => _ = current.set_if_neq(SimRes(value)),
                None => world.insert_resource(SimRes(value)),
            },
        }
    }

    fn clear(&mut self, world: &mut World) {
        world.remove_resource::<SimRes<S>>();
    }
}
