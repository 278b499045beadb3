//! An app that shows the first scout's view, with both ends of the stream in its driver.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use retick::ecs::Touched;
use retick::stream::{Replica, Streamer, ViewChangeKind, Viewer};
use retick::{Input, Seat, Setup, Simulation, Tick, TickInputs};
use retick_bridge::*;

use super::scouts::{Badge, Drone, Orders, Scout, Scouts, Spot, TICK_RATE};

/// How far the client predicts.
pub(super) const LEAD_TICKS: usize = 6;
pub(super) const FRAMES_PER_TICK: usize = 4;
pub(super) const AMPLE_BYTES_PER_SECOND: u32 = 1 << 20;
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 4 / TICK_RATE as u64);
const SNAP_DISTANCE: f32 = 30.0;
const DATAGRAM_BYTES: usize = 1200;
const OWN: Seat = Seat::new(0);

enum Client {
    Simulating(Box<Simulation<Scouts>>),
    Streamed(Box<(Streamer, Replica<Scouts>)>),
}

pub(super) struct Link {
    pub(super) relay: Simulation<Scouts>,
    client: Client,
    /// What each seat does next. The first seat's orders are predicted, and reach the relay later.
    pub(super) orders: [Orders; 2],
    pub(super) unsent: VecDeque<Orders>,
    /// Whether the update of a tick is lost, if it is a datagram.
    pub(super) loses: fn(u64) -> bool,
    /// The last that the bridge gave.
    pub(super) drawn: Option<(Tick, f32)>,
    backlog: Backlog<Scouts>,
    overstep: f32,
}

impl Link {
    /// Opens the view, or opens it again.
    pub(super) fn open(&mut self, bytes_per_second: u32) {
        let mut streamer = Streamer::new(&mut self.relay).unwrap();
        let first = streamer.open(0, Viewer::of([OWN]), bytes_per_second, &self.relay);
        let replica = Replica::new(Simulation::builder(Arc::new(Scouts)), &first).unwrap();
        let streamed = Client::Streamed(Box::new((streamer, replica)));
        let earlier = match std::mem::replace(&mut self.client, streamed) {
            Client::Simulating(simulation) => *simulation,
            Client::Streamed(stream) => stream.1.into_simulation(),
        };
        let Client::Streamed(stream) = &mut self.client else { unreachable!() };
        stream.1.succeed(earlier);
        self.backlog.skip_to(self.relay.tick());
        self.predict();
    }

    pub(super) fn simulation(&self) -> &Simulation<Scouts> {
        match &self.client {
            Client::Simulating(simulation) => simulation,
            Client::Streamed(stream) => stream.1.simulation(),
        }
    }

    pub(super) fn tick(&mut self) {
        let [own, other] = self.orders;
        self.orders = [Orders::repeat(&own), Orders::repeat(&other)];
        self.unsent.push_back(own);
        let due = self.unsent.pop_front();
        let inputs = TickInputs::new(vec![due, Some(other)]);
        self.relay.step(&inputs);
        let now = self.relay.tick();
        match &mut self.client {
            Client::Simulating(simulation) => {
                simulation.rewind(now.previous()).unwrap();
                simulation.step(&inputs);
            }
            Client::Streamed(stream) => {
                let (streamer, replica) = &mut **stream;
                streamer.observe(&mut self.relay);
                let update = streamer.update(0, DATAGRAM_BYTES);
                let Some(update) = update.filter(|it| it.is_ordered || !(self.loses)(now.0)) else {
                    return replica.predict(&TickInputs::new(vec![Some(own)]));
                };
                replica.receive(&update.bytes).unwrap();
                let applied = replica.apply_next().unwrap().unwrap();
                assert_eq!(applied.crc, applied.relay_crc);
                streamer.acknowledge(0, applied.tick);
            }
        }
        self.predict();
    }

    /// From the relay's tick on.
    fn predict(&mut self) {
        for own in self.unsent.iter().copied() {
            match &mut self.client {
                Client::Simulating(it) => {
                    it.step(&TickInputs::new(vec![Some(own), Some(self.orders[1])]));
                }
                Client::Streamed(it) => it.1.predict(&TickInputs::new(vec![Some(own)])),
            }
        }
        let simulation = match &self.client {
            Client::Simulating(simulation) => simulation,
            Client::Streamed(stream) => stream.1.simulation(),
        };
        self.backlog.collect(simulation, self.relay.tick());
    }
}

impl Driver<Scouts> for Link {
    fn set_drawn(&mut self, tick: Tick, fraction: f32) {
        self.drawn = Some((tick, fraction));
    }

    fn frame(&mut self, _: Duration, show: &mut dyn FnMut(Frame<'_, Scouts>)) {
        let mut touched = Touched::default();
        match &mut self.client {
            Client::Simulating(simulation) => simulation.drain_touched(&mut touched),
            Client::Streamed(stream) => stream.1.drain_touched(&mut touched),
        }
        let frame = Frame::new(self.simulation(), &touched).confirmed(self.relay.tick());
        show(frame.overstep(self.overstep).seats([OWN]).backlog(&self.backlog));
        self.backlog.clear();
    }
}

/// What a user's systems saw.
#[derive(Resource, Default)]
pub(super) struct Log {
    /// With whether the entity could be looked up, and whether the change concerns a badge.
    pub(super) changes: Vec<(Entity, ViewChangeKind, bool, bool)>,
    pub(super) heard: Vec<(EventId, Seat)>,
    pub(super) confirmed: Vec<EventId>,
    pub(super) cancelled: Vec<EventId>,
    pub(super) ticks: Vec<ConfirmedTick>,
}

fn note(
    mut log: ResMut<Log>,
    (mut changes, mirrored): (MessageReader<ViewChanged>, Query<(), With<SimEntity>>),
    mut heard: MessageReader<GameEvent<Scouts>>,
    mut confirmed: MessageReader<EventConfirmed<Scouts>>,
    mut cancelled: MessageReader<EventCancelled<Scouts>>,
) {
    for it in changes.read() {
        let is_there = mirrored.contains(it.entity);
        log.changes.push((it.entity, it.kind().clone(), is_there, it.concerns::<Badge>()));
    }
    log.heard.extend(heard.read().map(|it| (it.id, it.event.0)));
    log.confirmed.extend(confirmed.read().map(|it| it.id));
    log.cancelled.extend(cancelled.read().map(|it| it.id));
}

#[derive(Deref, DerefMut)]
pub(super) struct Outpost {
    #[deref]
    app: App,
    /// How often a spot has been converted.
    reads: Arc<AtomicUsize>,
}

impl Outpost {
    /// It has shown no frame yet.
    pub(super) fn simulating(drones: u32, still: u32) -> Self {
        let start = || Simulation::new(Scouts, Setup::new(2, 0, (drones, still))).unwrap();
        let mut link = Link {
            relay: start(),
            client: Client::Simulating(Box::new(start())),
            orders: default(),
            unsent: vec![default(); LEAD_TICKS].into(),
            loses: |_| false,
            drawn: None,
            backlog: Backlog::after(Tick::ZERO),
            overstep: 0.0,
        };
        link.predict();
        let (mut app, reads) = (App::new(), Arc::<AtomicUsize>::default());
        let counter = reads.clone();
        app.add_plugins((TimePlugin, BridgePlugin::<Scouts>::default()))
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
            .mirror::<Scout>()
            .mirror::<Drone>()
            .mirror::<Badge>()
            .interpolate(SNAP_DISTANCE, move |spot: &Spot| {
                counter.fetch_add(1, Relaxed);
                Transform::from_xyz(spot.0 as f32, 0.0, 0.0)
            })
            .init_resource::<Log>()
            .add_systems(Update, note)
            .add_systems(ConfirmedUpdate, |tick: Res<ConfirmedTick>, mut log: ResMut<Log>| {
                log.ticks.push(*tick);
            })
            .insert_resource(Session::new(link));
        Self { app, reads }
    }

    /// After two seconds, in which the view's clock has settled.
    pub(super) fn streamed(drones: u32, still: u32) -> Self {
        let mut outpost = Self::simulating(drones, still);
        outpost.link().open(AMPLE_BYTES_PER_SECOND);
        outpost.run(60);
        outpost
    }

    pub(super) fn link(&mut self) -> &mut Link {
        self.world_mut().resource_mut::<Session<Scouts>>().into_inner().driver_mut().unwrap()
    }

    pub(super) fn settings(&mut self) -> &mut MotionSettings {
        self.world_mut().resource_mut::<MotionSettings>().into_inner()
    }

    pub(super) fn frame(&mut self) {
        let link = self.link();
        link.overstep += 1.0 / FRAMES_PER_TICK as f32;
        if link.overstep >= 1.0 {
            link.overstep = 0.0;
            link.tick();
        }
        self.update();
    }

    /// What `look` finds after each frame of so many ticks.
    pub(super) fn film<T>(&mut self, ticks: usize, mut look: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let frames = (0..ticks * FRAMES_PER_TICK).map(|_| {
            self.frame();
            look(self)
        });
        frames.collect()
    }

    pub(super) fn run(&mut self, ticks: usize) {
        self.film(ticks, |_| ());
    }

    /// Where an entity is drawn in each frame. It must be seen in all.
    pub(super) fn path(&mut self, entity: Entity, ticks: usize) -> Vec<f32> {
        self.film(ticks, |it| it.seen_at(entity).expect("it is seen"))
    }

    pub(super) fn seen_at(&self, entity: Entity) -> Option<f32> {
        let is_visible = *self.world().get::<Visibility>(entity)? != Visibility::Hidden;
        is_visible.then(|| self.world().get::<Transform>(entity).unwrap().translation.x)
    }

    pub(super) fn scout(&mut self, seat: u8) -> Entity {
        let mut scouts = self.world_mut().query::<(Entity, &Sim<Scout>)>();
        scouts.iter(self.world()).find(|(_, it)| ***it == Scout(Seat::new(seat))).unwrap().0
    }

    pub(super) fn seen_drones(&mut self) -> Vec<Entity> {
        let mut drones =
            self.world_mut().query_filtered::<Entity, (With<Sim<Drone>>, Without<Vanished>)>();
        drones.iter(self.world()).collect()
    }

    pub(super) fn timeline(&self) -> Timeline {
        *self.world().resource()
    }

    pub(super) fn timeline_of(&self, entity: Entity) -> Timeline {
        self.world().resource::<Timelines>().of(entity)
    }

    pub(super) fn log(&self) -> &Log {
        self.world().resource()
    }

    pub(super) fn take_reads(&self) -> usize {
        self.reads.swap(0, Relaxed)
    }
}
