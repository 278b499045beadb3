//! An app that shows the shooting range, under a driver that a test steps and rewinds by hand.

pub(crate) mod game;

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimePlugin;
use game::{Barrel, Deed, Deeds, Homing, Leader, News, Range, Shot, Worn};
use retick::ecs::Touched;
use retick::{Setup, Simulation, Tick, TickInputs};
use retick_bridge::{
    Backlog, BridgePlugin, ConnectionState, Driver, EntityMap, EventCancelled, EventConfirmed,
    EventId, Frame, GameEvent, MirrorApp, Session, SessionStatus, Sim, SimEntity,
};

pub(crate) fn range(barrels: u32) -> Simulation<Range> {
    Simulation::new(Range, Setup::new(1, 0, barrels)).unwrap()
}

pub(crate) struct Hands {
    pub(crate) simulation: Simulation<Range>,
    pub(crate) confirmed: Tick,
    pub(crate) backlog: Backlog<Range>,
    pub(crate) reset: Option<Tick>,
    pub(crate) state: ConnectionState,
}

impl Hands {
    pub(crate) fn step(&mut self, deeds: &[Deed]) {
        self.simulation.step(&TickInputs::new(vec![Some(Deeds(deeds.to_vec()))]));
    }

    pub(crate) fn new_round(&mut self, barrels: u32) {
        self.simulation.step(&TickInputs::new(vec![]).with_new_round(Setup::new(1, 0, barrels)));
    }

    /// Keeps the events of the newly confirmed ticks, as a network thread does.
    pub(crate) fn confirm(&mut self, tick: Tick) {
        self.backlog.collect(&self.simulation, tick);
        self.confirmed = tick;
    }

    pub(crate) fn load(&mut self, snapshot: &[u8]) {
        self.simulation.load_snapshot(snapshot).unwrap();
        self.confirmed = self.simulation.tick();
        self.backlog = Backlog::after(self.confirmed);
    }
}

impl Driver<Range> for Hands {
    fn frame(&mut self, _: Duration, show: &mut dyn FnMut(Frame<'_, Range>)) {
        let mut touched = Touched::default();
        self.simulation.drain_touched(&mut touched);
        let frame = Frame::new(&self.simulation, &touched).confirmed(self.confirmed);
        show(frame.backlog(&self.backlog).reset(self.reset.take()));
        self.backlog.clear();
    }

    fn status(&self) -> SessionStatus {
        self.state.into()
    }
}

#[derive(Component, Debug, PartialEq)]
pub(crate) struct AimedAt(pub(crate) Option<Entity>);

#[derive(Resource, Debug, PartialEq)]
pub(crate) struct Followed(pub(crate) Option<Entity>);

/// A child that a hook attached.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub(crate) enum Model {
    Shot,
    Barrel,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Word {
    Heard,
    Confirmed,
    Cancelled,
}

/// What a user's systems saw.
#[derive(Resource, Default)]
pub(crate) struct Log {
    pub(crate) words: Vec<(EventId, Word, u64, News)>,
    /// How many times a mirrored value was written in the last frame.
    pub(crate) writes: usize,
}

type Written = Or<(Changed<SimEntity>, Changed<Sim<Worn>>, Changed<AimedAt>)>;

fn listen(
    mut log: ResMut<Log>,
    mut heard: MessageReader<GameEvent<Range>>,
    mut confirmed: MessageReader<EventConfirmed<Range>>,
    mut cancelled: MessageReader<EventCancelled<Range>>,
    written: Query<(), Written>,
) {
    log.words.extend(heard.read().map(|it| (it.id, Word::Heard, it.tick.0, it.event)));
    log.words.extend(confirmed.read().map(|it| (it.id, Word::Confirmed, it.tick.0, it.event)));
    log.words.extend(cancelled.read().map(|it| (it.id, Word::Cancelled, it.tick.0, it.event)));
    log.writes = written.iter().count();
}

fn dress(model: Model) -> impl Fn(In<Entity>, Query<&Sim<Worn>>, Commands) {
    move |In(entity), worn, mut commands| {
        assert!(worn.contains(entity), "a hook finds the mirrored components in place");
        commands.entity(entity).with_child(model);
    }
}

#[derive(Deref, DerefMut)]
pub(crate) struct Gallery(App);

impl Gallery {
    pub(crate) fn new(barrels: u32) -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, BridgePlugin::<Range>::default()))
            .on_appear::<Shot, _>(dress(Model::Shot))
            .on_appear::<Barrel, _>(dress(Model::Barrel))
            .mirror::<Worn>()
            .mirror::<Shot>()
            .mirror::<Barrel>()
            .mirror_linked(|homing: &Homing, links| AimedAt(links.get(homing.0)))
            .mirror_resource_linked(|it: &Leader, links| {
                Followed(it.0.and_then(|id| links.get(id)))
            })
            .init_resource::<Log>()
            .add_systems(Update, listen);
        let mut gallery = Self(app);
        gallery.begin(barrels);
        gallery
    }

    pub(crate) fn begin(&mut self, barrels: u32) {
        let (simulation, backlog) = (range(barrels), Backlog::after(Tick::ZERO));
        let state = ConnectionState::Playing;
        let hands = Hands { simulation, confirmed: Tick::ZERO, backlog, reset: None, state };
        self.insert_resource(Session::new(hands)).update();
    }

    pub(crate) fn hands(&mut self) -> &mut Hands {
        self.world_mut().resource_mut::<Session<Range>>().into_inner().driver_mut().unwrap()
    }

    pub(crate) fn step(&mut self, deeds: &[Deed]) -> &mut Self {
        self.hands().step(deeds);
        self
    }

    pub(crate) fn idle(&mut self, ticks: u32) -> &mut Self {
        (0..ticks).fold(self, |gallery, _| gallery.step(&[]))
    }

    pub(crate) fn rewind(&mut self, tick: u64) -> &mut Self {
        self.hands().simulation.rewind(Tick(tick)).unwrap();
        self
    }

    pub(crate) fn confirm(&mut self, tick: u64) -> &mut Self {
        self.hands().confirm(Tick(tick));
        self
    }

    /// Runs on and confirms everything, until no correction is waited for.
    pub(crate) fn settle(&mut self) -> &mut Self {
        let head = self.idle(20).hands().simulation.tick();
        self.confirm(head.0).update();
        self
    }

    /// The mirror of what is at this index now.
    pub(crate) fn at(&mut self, index: u32) -> Entity {
        let id = self.hands().simulation.world().entity_at(index).unwrap();
        self.world().resource::<EntityMap>().get(id).unwrap()
    }

    pub(crate) fn models(&self, entity: Entity) -> Vec<Model> {
        let children = self.world().get::<Children>(entity).map_or(&[][..], |it| &it[..]);
        children.iter().map(|child| *self.world().get::<Model>(*child).unwrap()).collect()
    }

    pub(crate) fn count<C: Component>(&mut self) -> usize {
        self.world_mut().query::<&C>().iter(self.world()).count()
    }

    pub(crate) fn exists(&self, entity: Entity) -> bool {
        self.world().get_entity(entity).is_ok()
    }

    pub(crate) fn log(&self) -> &Log {
        self.world().resource()
    }

    pub(crate) fn words(&self) -> Vec<(Word, u64, News)> {
        self.log().words.iter().map(|&(_, word, tick, news)| (word, tick, news)).collect()
    }
}
