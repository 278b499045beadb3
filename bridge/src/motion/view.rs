//! The user's choice of the confirmed view.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use crate::mirror::Presence;

/// Draws a mirrored entity from confirmed ticks, a little in the past, where no rollback reaches.
/// It applies to the entity's interpolated components, and to when it appears and disappears.
///
/// Add or remove it at any time: the entity runs slower or faster until it is in step. If it is
/// added in the frame in which the entity is spawned, the entity has [`Vanished`](crate::Vanished)
/// until its spawn comes into view.
///
/// A streamed client draws all that it does not predict in this way, with or without the component.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(on_add = note_choice, on_remove = note_choice)]
pub struct ConfirmedView;

#[derive(Resource, Default)]
pub(super) struct ViewChoices {
    /// Those that gained or lost a [`ConfirmedView`] since the last frame.
    pub(super) changed: EntityHashSet,
    /// Those that were spawned in this frame, later than the time in view. One that is also in
    /// `changed` is hidden at once, since by the next frame it would have been drawn.
    pub(super) early: EntityHashSet,
}

fn note_choice(mut world: DeferredWorld<'_>, HookContext { entity, .. }: HookContext) {
    let Some(mut choices) = world.get_resource_mut::<ViewChoices>() else { return };
    if choices.changed.insert(entity) && choices.early.contains(&entity) {
        world.resource_mut::<Presence>().set(entity, Some(false));
    }
}

/// An observer of the spawn may have made its choice already.
pub(super) fn announce_early(world: &mut World, early: EntityHashSet) {
    let chosen = world.resource::<ViewChoices>().changed.intersection(&early).copied();
    for entity in chosen.collect::<Vec<_>>() {
        world.resource_mut::<Presence>().set(entity, Some(false));
    }
    world.resource_mut::<ViewChoices>().early = early;
}
