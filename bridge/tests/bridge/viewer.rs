//! An app that mirrors the test game, and a driver that a test steps and rewinds by hand.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use retick::ecs::Touched;
use retick::{Setup, Simulation, Tick, TickInputs};
use retick_bridge::{
    BridgePlugin, DesyncReported, Driver, EntityMap, Frame, GameEvent, LocalDriver, LocalInput,
    MirrorApp, MotionApp, Session, Sim, SimEntity,
};

use crate::game::{Flipped, Happening, Jumps, Marble, Marbles, Orders};

pub(crate) const SNAP_DISTANCE: i32 = 50;
pub(crate) const TICK: Duration = Duration::from_nanos(1_000_000_000 / 30);

pub(crate) fn marbles(count: u32) -> Simulation<Marbles> {
    Simulation::new(Marbles, Setup::new(1, 0, count)).unwrap()
}

pub(crate) struct Scripted {
    pub(crate) simulation: Simulation<Marbles>,
    pub(crate) confirmed: Tick,
}

impl Driver<Marbles> for Scripted {
    fn frame(&mut self, _: Duration, show: &mut dyn FnMut(Frame<'_, Marbles>)) {
        let mut touched = Touched::default();
        self.simulation.drain_touched(&mut touched);
        show(Frame::new(&self.simulation, &touched).confirmed(self.confirmed));
    }
}

/// What a user's systems saw.
#[derive(Resource, Default)]
pub(crate) struct Seen {
    pub(crate) events: Vec<(u64, Happening)>,
    pub(crate) desyncs: Vec<DesyncReported>,
    /// In the last frame.
    pub(crate) added: usize,
    pub(crate) changed: usize,
    pub(crate) moved: usize,
}

fn watch(
    mut seen: ResMut<Seen>,
    mut events: MessageReader<GameEvent<Marbles>>,
    mut desyncs: MessageReader<DesyncReported>,
    marbles: Query<(Ref<Sim<Marble>>, Ref<Transform>)>,
) {
    seen.events.extend(events.read().map(|it| (it.tick.0, it.event.clone())));
    seen.desyncs.extend(desyncs.read().cloned());
    seen.added = marbles.iter().filter(|(marble, _)| marble.is_added()).count();
    seen.changed = marbles.iter().filter(|(marble, _)| marble.is_changed()).count();
    seen.moved = marbles.iter().filter(|(_, transform)| transform.is_changed()).count();
}

#[derive(Deref, DerefMut)]
pub(crate) struct Viewer(App);

impl Viewer {
    pub(crate) fn new() -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, BridgePlugin::<Marbles>::default()))
            .mirror::<Marble>()
            .mirror::<Flipped>()
            .mirror_resource::<Jumps>()
            .interpolate(SNAP_DISTANCE as f32, |it: &Marble| {
                Transform::from_xyz(it.0 as f32, 0., 0.)
            })
            .init_resource::<Seen>()
            .add_systems(Update, watch);
        Self(app)
    }

    pub(crate) fn showing(mut self, driver: impl Driver<Marbles>) -> Self {
        self.insert_resource(Session::new(driver));
        self.frame(Duration::ZERO);
        self
    }

    pub(crate) fn scripted(count: u32) -> Self {
        Self::new().showing(Scripted { simulation: marbles(count), confirmed: Tick::ZERO })
    }

    pub(crate) fn local(count: u32) -> Self {
        Self::new().showing(LocalDriver::new(marbles(count), 0))
    }

    pub(crate) fn frame(&mut self, elapsed: Duration) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(elapsed));
        self.update();
    }

    pub(crate) fn submit(&mut self, orders: Orders) {
        self.world_mut().resource_mut::<LocalInput<Marbles>>().submit(orders);
    }

    pub(crate) fn script(&mut self) -> &mut Scripted {
        self.world_mut().resource_mut::<Session<Marbles>>().into_inner().driver_mut().unwrap()
    }

    pub(crate) fn step(&mut self, orders: Orders) -> &mut Self {
        self.script().simulation.step(&TickInputs::new(vec![Some(orders)]));
        self
    }

    pub(crate) fn idle(&mut self, ticks: u32) -> &mut Self {
        (0..ticks).fold(self, |viewer, _| viewer.step(default()))
    }

    pub(crate) fn rewind(&mut self, tick: u64) -> &mut Self {
        self.script().simulation.rewind(Tick(tick)).unwrap();
        self
    }

    pub(crate) fn confirm(&mut self, tick: u64) -> &mut Self {
        self.script().confirmed = Tick(tick);
        self
    }

    pub(crate) fn seen(&self) -> &Seen {
        self.world().resource()
    }

    /// The mirror of the first marble to have this index.
    pub(crate) fn marble(&self, index: u32) -> Option<Entity> {
        self.world().resource::<EntityMap>().get(retick::ecs::Entity::new(index, 0))
    }

    pub(crate) fn drawn_x(&self, index: u32) -> f32 {
        self.world().get::<Transform>(self.marble(index).unwrap()).unwrap().translation.x
    }

    pub(crate) fn mirrored(&mut self) -> usize {
        self.world_mut().query::<&SimEntity>().iter(self.world()).count()
    }
}
