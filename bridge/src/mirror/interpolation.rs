use bevy::ecs::component::Mutable;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use retick::{Tick, ecs as sim};

use super::{Changes, Mapping, Mirrored, set_if_different};
use crate::Timeline;

type Convert<S, B> = Box<dyn Fn(&S) -> B + Send + Sync>;

/// A Bevy component that can be drawn between two ticks.
pub trait Blend: Component<Mutability = Mutable> + Clone + PartialEq {
    /// The value at `fraction` of the way from `self` to `next`.
    #[must_use]
    fn blend(&self, next: &Self, fraction: f32) -> Self;

    /// How far apart two values are, in the unit of the snap distance.
    fn distance(&self, other: &Self) -> f32;
}

impl Blend for Transform {
    fn blend(&self, next: &Self, fraction: f32) -> Self {
        Self {
            translation: self.translation.lerp(next.translation, fraction),
            rotation: self.rotation.slerp(next.rotation, fraction),
            scale: self.scale.lerp(next.scale, fraction),
        }
    }

    fn distance(&self, other: &Self) -> f32 {
        self.translation.distance(other.translation)
    }
}

/// One entity's change in one tick. Both ends come from the simulation's history, so they are
/// right after a rollback, and when a frame spans several ticks.
struct Motion<B> {
    tick: Tick,
    /// `None` if there is nothing to blend from.
    from: Option<B>,
    to: B,
}

pub(super) struct Interpolated<S, B> {
    convert: Convert<S, B>,
    snap_distance: f32,
    /// An entity leaves this once it is drawn at rest, and then costs nothing.
    moving: HashMap<Entity, Motion<B>>,
}

impl<S, B> Interpolated<S, B> {
    pub(super) fn new(snap_distance: f32, convert: Convert<S, B>) -> Self {
        Self { convert, snap_distance, moving: HashMap::new() }
    }
}

impl<S: sim::Component, B: Blend> Mapping for Interpolated<S, B> {
    fn read(&mut self, changes: &Changes<'_>) {
        let tick = changes.world.tick();
        let before = changes.world.at(tick.previous()).ok();
        for &Mirrored { entity, id, .. } in changes.entities {
            let Some(to) = changes.world.get::<S>(id).map(&self.convert) else {
                self.moving.remove(&entity);
                continue;
            };
            let from = before.as_ref().and_then(|past| past.get::<S>(id)).map(&self.convert);
            let from = from.filter(|from| *from != to && from.distance(&to) <= self.snap_distance);
            self.moving.insert(entity, Motion { tick, from, to });
        }
    }

    fn write(&mut self, world: &mut World, timeline: &Timeline) {
        self.moving.retain(|&entity, Motion { tick, from, to }| {
            let Ok(mut mirrored) = world.get_entity_mut(entity) else { return false };
            // Had it changed in a later tick, it would have been touched and read again.
            let from = from.as_ref().filter(|_| *tick == timeline.tick);
            let drawn = from.map_or_else(|| to.clone(), |from| from.blend(to, timeline.overstep));
            set_if_different(&mut mirrored, drawn);
            from.is_some()
        });
    }

    fn clear(&mut self, _: &mut World) {
        self.moving.clear();
    }
}
