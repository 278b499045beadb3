use std::marker::PhantomData;

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use retick::ecs as sim;

use super::entities::mirror_of;
use super::{Changes, Convert, Mapping};
use crate::Timeline;

/// A read-only copy of the simulated component `T`.
#[derive(Component, Debug, PartialEq, Deref)]
pub struct Sim<T: sim::Component>(pub(super) T);

pub(super) struct Converted<S, B> {
    convert: Convert<S, B>,
    values: Vec<(sim::Entity, Option<B>)>,
}

/// Marks the entities whose `B` came from `S`. Only they lose it with `S`, so that several
/// simulated types can give the same Bevy type.
#[derive(Component)]
struct GivenBy<S: sim::Component, B: Component>(PhantomData<fn(S) -> B>);

impl<S, B> Converted<S, B> {
    pub(super) fn new(convert: Convert<S, B>) -> Self {
        Self { convert, values: Vec::new() }
    }
}

impl<S: sim::Component, B: Component<Mutability = Mutable> + PartialEq> Mapping
    for Converted<S, B>
{
    fn read(&mut self, changes: &Changes<'_>) {
        let value = |entity| changes.world.get::<S>(entity).map(&self.convert);
        self.values.extend(changes.entities.iter().map(|&entity| (entity, value(entity))));
    }

    fn write(&mut self, world: &mut World, _: &Timeline) {
        for (entity, value) in self.values.drain(..) {
            let Some(mut mirrored) = mirror_of(world, entity) else { continue };
            match (value, mirrored.contains::<GivenBy<S, B>>()) {
                (Some(value), true) => set_if_different(&mut mirrored, value),
                (Some(value), false) => _ = mirrored.insert((value, GivenBy::<S, B>(PhantomData))),
                (None, true) => _ = mirrored.remove::<(B, GivenBy<S, B>)>(),
                (None, false) => {}
            }
        }
    }

    fn clear(&mut self, _: &mut World) {}
}

pub(super) fn set_if_different<B: Component<Mutability = Mutable> + PartialEq>(
    entity: &mut EntityWorldMut<'_>,
    value: B,
) {
    if let Some(mut current) = entity.get_mut::<B>() {
        current.set_if_neq(value);
    } else {
        entity.insert(value);
    }
}
