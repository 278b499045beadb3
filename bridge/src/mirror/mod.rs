//! The copy of the simulation in the Bevy world. Its work is in proportion to the touched set.
//!
//! A driver may hold up its network thread while it lends the simulation. So a frame has two halves:
//! `read` copies what changed, and `write` then changes the Bevy world, with the user's hooks.

mod app;
mod components;
mod entities;
mod hooks;
mod identity;
mod links;
mod presence;
mod resources;
mod roster;

pub use app::MirrorApp;
use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;
pub use components::Sim;
pub(crate) use components::set_if_different;
pub(crate) use entities::find_or_stand_in;
pub use entities::{EntityMap, SimEntity};
pub use links::Links;
pub(crate) use presence::Presence;
pub use presence::Vanished;
pub use resources::SimRes;
use retick::stream::StreamedView;
use retick::{Game, ecs as sim};
use roster::Roster;

use crate::{Frame, Timeline};

/// A spawn or an event that a correction moves by at most this much is still the same one.
pub(crate) const MAX_DRIFT_TICKS: u64 = 8;

pub(crate) fn plugin(app: &mut App) {
    let hide = (presence::apply, presence::keep_hidden).chain();
    app.init_resource::<Mirror>()
        .add_plugins(crate::motion::plugin)
        .add_systems(PostUpdate, hide.before(VisibilitySystems::VisibilityPropagate))
        .add_systems(Last, despawn_settled);
}

/// A living simulated entity, with its Bevy entity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mirrored {
    /// Reserved by `read`, and spawned before any mapping's `write`. It outlasts a change of `id`.
    pub(crate) entity: Entity,
    pub(crate) id: sim::Entity,
    pub(crate) arrival: Arrival,
}

/// What became of a Bevy entity in one read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arrival {
    Stayed,
    Spawned,
    /// A correction gave it another simulated id.
    Renamed,
    /// It was gone at the last read.
    Returned,
}

/// What may differ from the last frame.
pub(crate) struct Changes<'a> {
    pub(crate) world: &'a sim::World,
    /// `None` unless this client is streamed.
    pub(crate) streamed: Option<&'a StreamedView>,
    pub(crate) timeline: Timeline,
    /// The living ones that were touched.
    pub(crate) entities: &'a [Mirrored],
    /// Those that left the simulation in this read.
    pub(crate) gone: &'a [Entity],
    pub(crate) resources: bool,
    /// The history that earlier reads saw is void, and `entities` lists everything.
    pub(crate) reloaded: bool,
    /// The driver jumped to another time. It implies `reloaded`.
    pub(crate) seeked: bool,
    roster: &'a Roster,
}

/// One simulated type's way into Bevy. Each `read` is followed by one `write`.
pub(crate) trait Mapping: Send + Sync + 'static {
    /// Called before the driver lends its frame, if it does.
    fn prepare(&mut self, _world: &mut World) {}
    fn read(&mut self, changes: &Changes<'_>);
    /// Called before any mapping's `write`, so that one never takes away what another has just given.
    fn write_removals(&mut self, _world: &mut World) {}
    fn write(&mut self, world: &mut World);
    /// The entity is despawned.
    fn forget(&mut self, _entity: Entity) {}
    /// Forgets the match. Its entities are despawned by the caller.
    fn clear(&mut self, _world: &mut World) {}
}

pub(crate) fn add_mapping(app: &mut App, mapping: impl Mapping) -> &mut App {
    let mut mirror = app.world_mut().get_resource_or_init::<Mirror>();
    mirror.mappings.push(Box::new(mapping));
    mirror.has_grown = true;
    app
}

#[derive(Resource)]
pub(crate) struct Mirror {
    roster: Roster,
    mappings: Vec<Box<dyn Mapping>>,
    /// Written after the mappings, so that a hook finds the mirrored components in place.
    hooks: Vec<Box<dyn Mapping>>,
    /// One for each hook.
    kinds: Vec<identity::Kind>,
    /// As of the last read.
    timeline: Option<Timeline>,
    /// A mapping or a hook was added, which has seen nothing yet.
    has_grown: bool,
}

impl FromWorld for Mirror {
    fn from_world(world: &mut World) -> Self {
        world.init_resource::<EntityMap>();
        world.init_resource::<Presence>();
        Self {
            roster: Roster::new(world.entity_allocator().build_remote_allocator()),
            mappings: Vec::new(),
            hooks: Vec::new(),
            kinds: Vec::new(),
            timeline: None,
            has_grown: false,
        }
    }
}

impl Mirror {
    pub(crate) fn prepare(&mut self, world: &mut World) {
        self.mappings.iter_mut().for_each(|mapping| mapping.prepare(world));
    }

    pub(crate) fn read<G: Game>(&mut self, frame: &Frame<'_, G>) {
        let (world, confirmed) = (frame.simulation.world(), frame.confirmed);
        let timeline = Timeline::of(frame);
        let last = self.timeline.replace(timeline);
        let seeked = frame.reset.is_some();
        let went_back = last.is_none_or(|last| confirmed < last.confirmed);
        let reloaded =
            std::mem::take(&mut self.has_grown) || seeked || went_back || frame.touched.reloaded();
        self.roster.read(frame, &self.kinds, reloaded);

        let changes = Changes {
            world,
            streamed: frame.simulation.streamed_view(),
            timeline,
            entities: self.roster.touched(),
            gone: self.roster.gone(),
            resources: reloaded || frame.touched.resources(),
            reloaded,
            seeked,
            roster: &self.roster,
        };
        self.mappings.iter_mut().chain(&mut self.hooks).for_each(|it| it.read(&changes));
    }

    pub(crate) fn write(&mut self, world: &mut World) {
        entities::write(world, &self.roster);
        self.mappings.iter_mut().for_each(|mapping| mapping.write_removals(world));
        self.mappings.iter_mut().chain(&mut self.hooks).for_each(|it| it.write(world));
        presence::apply(world);
    }

    pub(crate) fn clear(&mut self, world: &mut World) {
        if self.timeline.take().is_some() {
            let mut all = self.roster.clear();
            all.extend(std::mem::take(&mut *world.resource_mut::<Presence>()).absent());
            all.into_iter().for_each(|entity| entities::despawn(world, entity));
            world.insert_resource(EntityMap::default());
            self.mappings.iter_mut().chain(&mut self.hooks).for_each(|it| it.clear(world));
        }
    }
}

/// Last in the frame, so that the handler of an entity's last event can still look it up.
fn despawn_settled(world: &mut World) {
    let settled = world.resource_mut::<Presence>().take_settled();
    let Mirror { mappings, hooks, .. } = world.resource_mut::<Mirror>().into_inner();
    for mapping in mappings.iter_mut().chain(hooks) {
        settled.iter().for_each(|entity| mapping.forget(*entity));
    }
    settled.into_iter().for_each(|entity| entities::despawn(world, entity));
}
