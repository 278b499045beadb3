//! The copy of the simulation in the Bevy world. Its work is in proportion to the touched set.

mod components;
mod entities;
mod interpolation;
mod resources;

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use components::Converted;
pub use components::Sim;
use entities::Roster;
pub use entities::{EntityMap, SimEntity, Vanished};
pub use interpolation::Blend;
use interpolation::Interpolated;
use resources::Copied;
pub use resources::SimRes;
use retick::{Tick, ecs as sim};

use crate::Timeline;

/// Says how simulated state appears in Bevy. Call these before the first
/// [`Session`](crate::Session) is inserted.
///
/// A Bevy value is written only when it differs, so `Changed` and `Added` mean what they say.
pub trait MirrorApp {
    /// Copies component `S` as [`Sim<S>`].
    fn mirror<S: sim::Component + PartialEq>(&mut self) -> &mut Self;

    /// Keeps the Bevy component that `convert` makes on each entity that has `S`.
    fn mirror_as<S: sim::Component, B: Component<Mutability = Mutable> + PartialEq>(
        &mut self,
        convert: impl Fn(&S) -> B + Send + Sync + 'static,
    ) -> &mut Self;

    /// Like [`mirror_as`](Self::mirror_as), but blends between the last two ticks in every frame.
    /// A change of more than `snap_distance` in one tick is a teleport, and is not blended.
    ///
    /// When `S` is removed, the Bevy component stays as it was last drawn, because an entity's
    /// children need its `Transform`.
    fn interpolate<S: sim::Component, B: Blend>(
        &mut self,
        snap_distance: f32,
        convert: impl Fn(&S) -> B + Send + Sync + 'static,
    ) -> &mut Self;

    /// Copies resource `S` as [`SimRes<S>`].
    fn mirror_resource<S: sim::Resource + PartialEq>(&mut self) -> &mut Self;
}

impl MirrorApp for App {
    fn mirror<S: sim::Component + PartialEq>(&mut self) -> &mut Self {
        self.mirror_as(|value: &S| Sim(value.clone()))
    }

    fn mirror_as<S: sim::Component, B: Component<Mutability = Mutable> + PartialEq>(
        &mut self,
        convert: impl Fn(&S) -> B + Send + Sync + 'static,
    ) -> &mut Self {
        add(self, Converted::new(Box::new(convert)))
    }

    fn interpolate<S: sim::Component, B: Blend>(
        &mut self,
        snap_distance: f32,
        convert: impl Fn(&S) -> B + Send + Sync + 'static,
    ) -> &mut Self {
        add(self, Interpolated::new(snap_distance, Box::new(convert)))
    }

    fn mirror_resource<S: sim::Resource + PartialEq>(&mut self) -> &mut Self {
        add(self, Copied::<S>::Untouched)
    }
}

fn add(app: &mut App, mapping: impl Mapping) -> &mut App {
    app.world_mut().get_resource_or_init::<Mirror>().mappings.push(Box::new(mapping));
    app
}

type Convert<S, B> = Box<dyn Fn(&S) -> B + Send + Sync>;

/// What may differ from the last frame.
struct Changes<'a> {
    world: &'a sim::World,
    /// Only living ones.
    entities: &'a [sim::Entity],
    resources: bool,
}

/// One simulated type's way into Bevy. Each `read` is followed by one `write`.
trait Mapping: Send + Sync + 'static {
    fn read(&mut self, changes: &Changes<'_>);
    fn write(&mut self, world: &mut World, timeline: &Timeline);
    /// Forgets the match. Its entities are despawned by the caller.
    fn clear(&mut self, world: &mut World);
}

#[derive(Resource)]
pub(crate) struct Mirror {
    roster: Roster,
    mappings: Vec<Box<dyn Mapping>>,
    /// Whether the next read takes everything, as it must from a simulation not seen before.
    is_blank: bool,
}

impl FromWorld for Mirror {
    fn from_world(world: &mut World) -> Self {
        world.init_resource::<EntityMap>();
        Self { roster: Roster::default(), mappings: Vec::new(), is_blank: true }
    }
}

impl Mirror {
    pub(crate) fn read(&mut self, world: &sim::World, touched: &sim::Touched, confirmed: Tick) {
        let everything = std::mem::take(&mut self.is_blank) || touched.reloaded();
        if everything {
            self.roster.read_all(world, confirmed);
        } else {
            self.roster.read(world, touched.indices(), confirmed);
        }
        let resources = everything || touched.resources();
        let changes = Changes { world, entities: self.roster.touched(), resources };
        self.mappings.iter_mut().for_each(|mapping| mapping.read(&changes));
    }

    pub(crate) fn write(&mut self, world: &mut World, timeline: &Timeline) {
        self.roster.write(world);
        self.mappings.iter_mut().for_each(|mapping| mapping.write(world, timeline));
    }

    pub(crate) fn clear(&mut self, world: &mut World) {
        if !std::mem::replace(&mut self.is_blank, true) {
            self.roster.clear(world);
            self.mappings.iter_mut().for_each(|mapping| mapping.clear(world));
        }
    }
}
