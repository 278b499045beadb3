use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use retick::ecs as sim;

use super::links::{Convert, resolve};
use super::{Changes, Mapping};

/// A read-only copy of the simulated resource `T`. It exists while the simulation has one.
#[derive(Resource, Debug, PartialEq, Deref)]
pub struct SimRes<T: sim::Resource>(pub(super) T);

pub(super) struct ConvertedResource<S, R> {
    convert: Convert<S, R>,
    /// The handles that it refers to, in order.
    targets: Vec<sim::Entity>,
    /// Read, and not yet written.
    value: Option<R>,
    is_simulated: bool,
    /// Whether it has written Bevy's `R`. Only then does it remove one.
    is_given: bool,
}

impl<S, R> ConvertedResource<S, R> {
    pub(super) fn new(convert: Convert<S, R>) -> Self {
        Self { convert, targets: Vec::new(), value: None, is_simulated: false, is_given: false }
    }
}

impl<S: sim::Resource, R: Resource<Mutability = Mutable> + PartialEq> Mapping
    for ConvertedResource<S, R>
{
    fn read(&mut self, changes: &Changes<'_>) {
        let is_target = |id: &sim::Entity| self.targets.binary_search(id).is_ok();
        if changes.resources || changes.roster.remapped().iter().any(is_target) {
            (self.value, self.targets) = resolve(&self.convert, changes.world.resource(), changes);
            self.targets.sort_unstable();
            self.is_simulated = self.value.is_some();
        }
    }

    fn write_removals(&mut self, world: &mut World) {
        if !self.is_simulated {
            self.clear(world);
        }
    }

    fn write(&mut self, world: &mut World) {
        let Some(value) = self.value.take() else { return };
        self.is_given = true;
        match world.get_resource_mut::<R>() {
            Some(mut current) => _ = current.set_if_neq(value),
            None => world.insert_resource(value),
        }
    }

    fn clear(&mut self, world: &mut World) {
        if std::mem::take(&mut self.is_given) {
            world.remove_resource::<R>();
        }
    }
}
