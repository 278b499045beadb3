use std::marker::PhantomData;

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use retick::ecs as sim;

use super::links::{Convert, References, resolve};
use super::{Changes, Mapping};

/// A read-only copy of the simulated component `T`.
#[derive(Component, Debug, PartialEq, Deref)]
pub struct Sim<T: sim::Component>(pub(super) T);

pub(super) struct Converted<S, B> {
    convert: Convert<S, B>,
    references: References,
    values: Vec<(Entity, Option<B>)>,
}

/// Marks the entities whose `B` came from `S`. Only they lose it with `S`, so that several
/// simulated types can give the same Bevy type.
#[derive(Component)]
struct GivenBy<S: sim::Component, B: Component>(PhantomData<fn(S) -> B>);

impl<S, B> Converted<S, B> {
    pub(super) fn new(convert: Convert<S, B>) -> Self {
        Self { convert, references: References::default(), values: Vec::new() }
    }
}

impl<S: sim::Component, B: Component<Mutability = Mutable> + PartialEq> Mapping
    for Converted<S, B>
{
    fn read(&mut self, changes: &Changes<'_>) {
        let stored = changes.world.storage::<S>();
        let touched = changes.entities.iter().map(|mirrored| (mirrored.id, mirrored.entity));
        for (id, entity) in touched.chain(self.references.outdated(changes)) {
            let (value, targets) = resolve(&self.convert, stored.get(id), changes);
            self.references.set(entity, id, targets);
            self.values.push((entity, value));
        }
    }

    fn write_removals(&mut self, world: &mut World) {
        for (entity, _) in self.values.iter().filter(|(_, value)| value.is_none()) {
            if let Ok(mut mirrored) = world.get_entity_mut(*entity)
                && mirrored.contains::<GivenBy<S, B>>()
            {
                mirrored.remove::<(B, GivenBy<S, B>)>();
            }
        }
    }

    fn write(&mut self, world: &mut World) {
        for (entity, value) in self.values.drain(..) {
            let Some(value) = value else { continue };
            let Ok(mut mirrored) = world.get_entity_mut(entity) else { continue };
            if mirrored.contains::<GivenBy<S, B>>() {
                set_if_different(&mut mirrored, value);
            } else {
                mirrored.insert((value, GivenBy::<S, B>(PhantomData)));
            }
        }
    }

    fn forget(&mut self, entity: Entity) {
        self.references.remove(entity);
    }

    fn clear(&mut self, _: &mut World) {
        self.references = References::default();
    }
}

pub(crate) fn set_if_different<B: Component<Mutability = Mutable> + PartialEq>(
    entity: &mut EntityWorldMut<'_>,
    value: B,
) {
    if let Some(mut current) = entity.get_mut::<B>() {
        current.set_if_neq(value);
    } else {
        entity.insert(value);
    }
}
