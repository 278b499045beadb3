//! An app that shows the pucks, with a driver whose clock, inputs and past a test sets.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy::transform::TransformPlugin;
use retick::ecs::Touched;
use retick::{Setup, Simulation, Tick, TickInputs};
use retick_bridge::{
    BridgePlugin, Corrections, Driver, Frame, Interpolation, MirrorApp, MotionApp, MotionSettings,
    Session, Sim, Vanished,
};

use super::pucks::{Place, Puck, Pucks, Shot, Stick, TICK_RATE};

pub(super) const SNAP_DISTANCE: f32 = 50.0;
pub(super) const LAYER: f32 = 0.7;
/// Four frames to a tick.
pub(super) const FRAME_TICKS: f32 = 0.25;

/// As in a 2D game.
pub(super) fn pose(place: &Place) -> Transform {
    let turned = Quat::from_rotation_z((place.degrees as f32).to_radians());
    Transform::from_xyz(place.x as f32, 0.0, LAYER).with_rotation(turned)
}

pub(super) fn posed() -> Interpolation<Place, Transform> {
    Interpolation::new(SNAP_DISTANCE, pose)
}

pub(super) struct Script {
    pub(super) simulation: Simulation<Pucks>,
    /// Of each tick, from tick 1.
    pub(super) played: Vec<TickInputs<Pucks>>,
    pub(super) confirmed: Tick,
    pub(super) reset: Option<Tick>,
    overstep: f32,
}

impl Driver<Pucks> for Script {
    fn frame(&mut self, _: Duration, show: &mut dyn FnMut(Frame<'_, Pucks>)) {
        let mut touched = Touched::default();
        self.simulation.drain_touched(&mut touched);
        let frame = Frame::new(&self.simulation, &touched).confirmed(self.confirmed);
        show(frame.overstep(self.overstep).reset(self.reset.take()));
    }
}

/// How many `Transform`s changed in the last frame.
#[derive(Resource, Default)]
struct Written(usize);

#[derive(Deref, DerefMut)]
pub(super) struct Rink {
    #[deref]
    app: App,
    /// What each seat does in the next tick. It is repeated afterwards.
    pub(super) sticks: [Stick; 2],
    /// How far the confirmed tick is behind. With `None` it stands still.
    pub(super) lag_ticks: Option<u64>,
}

impl Rink {
    /// With no session yet.
    pub(super) fn empty(how: Interpolation<Place, Transform>) -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, TransformPlugin, BridgePlugin::<Pucks>::default()))
            .mirror::<Puck>()
            .mirror::<Shot>()
            .interpolate_with(how)
            .init_resource::<Written>()
            .add_systems(Last, |moved: Query<(), Changed<Transform>>, mut it: ResMut<Written>| {
                it.0 = moved.iter().count();
            });
        Self { app, sticks: default(), lag_ticks: Some(6) }
    }

    pub(super) fn begin(mut self, things: u32) -> Self {
        let simulation = Simulation::new(Pucks, Setup::new(2, 0, things)).unwrap();
        let (played, confirmed) = (Vec::new(), Tick::ZERO);
        let script = Script { simulation, played, confirmed, reset: None, overstep: 0.0 };
        self.insert_resource(Session::new(script));
        self.frame(0.0);
        self
    }

    /// After 12 ticks in which the first puck moved at `speed`.
    pub(super) fn with(how: Interpolation<Place, Transform>, speed: i32) -> Self {
        Self::empty(how).warmed(speed)
    }

    pub(super) fn warmed(self, speed: i32) -> Self {
        let mut rink = self.begin(0);
        rink.sticks[0].speed = speed;
        rink.run(48);
        rink
    }

    pub(super) fn new(speed: i32) -> Self {
        Self::with(posed(), speed)
    }

    pub(super) fn script(&mut self) -> &mut Script {
        self.world_mut().resource_mut::<Session<Pucks>>().into_inner().driver_mut().unwrap()
    }

    /// Draws the next frame, which is `ticks` later, and gives the first puck's place.
    pub(super) fn frame(&mut self, ticks: f32) -> f32 {
        self.script().overstep += ticks;
        while self.script().overstep >= 1.0 {
            self.script().overstep -= 1.0;
            let inputs = TickInputs::new(self.sticks.map(Some).to_vec());
            self.sticks = self.sticks.each_ref().map(retick::Input::repeat);
            self.step(inputs);
        }
        if let Some(lag) = self.lag_ticks {
            let script = self.script();
            let newest = Tick(script.simulation.tick().0.saturating_sub(lag));
            script.confirmed = script.confirmed.max(newest);
        }
        self.show(Duration::from_secs_f64(f64::from(ticks) / f64::from(TICK_RATE)));
        self.x()
    }

    pub(super) fn show(&mut self, elapsed: Duration) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(elapsed));
        self.update();
    }

    pub(super) fn step(&mut self, inputs: TickInputs<Pucks>) {
        let script = self.script();
        script.simulation.step(&inputs);
        script.played.push(inputs);
    }

    pub(super) fn run(&mut self, frames: usize) -> Vec<f32> {
        (0..frames).map(|_| self.frame(FRAME_TICKS)).collect()
    }

    /// Changes what a seat did `ago` ticks before the last one, and runs the ticks since again.
    pub(super) fn correct(&mut self, ago: usize, seat: usize, change: impl FnOnce(&mut Stick)) {
        let Script { simulation, played, .. } = self.script();
        let first = played.len() - 1 - ago;
        change(played[first].seats_mut()[seat].as_mut().unwrap());
        simulation.rewind(Tick(first as u64)).unwrap();
        played[first..].iter().for_each(|inputs| simulation.step(inputs));
    }

    pub(super) fn push_in_the_past(&mut self, distance: i32) {
        self.correct(2, 0, |stick| stick.push += distance);
    }

    pub(super) fn settings(&mut self) -> &mut MotionSettings {
        self.world_mut().resource_mut::<MotionSettings>().into_inner()
    }

    pub(super) fn corrections(&self) -> Corrections {
        *self.world().resource()
    }

    pub(super) fn written(&self) -> usize {
        self.world().resource::<Written>().0
    }

    pub(super) fn puck(&mut self, seat: u8) -> Entity {
        let mut pucks =
            self.world_mut().query_filtered::<(Entity, &Sim<Puck>), Without<Vanished>>();
        pucks.iter(self.world()).find(|(_, puck)| puck.seat == seat).unwrap().0
    }

    pub(super) fn shot(&mut self, seat: u8) -> Option<Entity> {
        let mut shots = self.world_mut().query::<(Entity, &Sim<Shot>)>();
        shots.iter(self.world()).find(|(_, shot)| shot.seat == seat).map(|(entity, _)| entity)
    }

    /// Of the first puck.
    pub(super) fn drawn<B: Component + Clone>(&mut self) -> B {
        let puck = self.puck(0);
        self.world().get::<B>(puck).unwrap().clone()
    }

    pub(super) fn x(&mut self) -> f32 {
        self.drawn::<Transform>().translation.x
    }

    /// Where it is drawn, if it is visible.
    pub(super) fn seen_at(&self, entity: Entity) -> Option<f32> {
        let is_visible = *self.world().get::<Visibility>(entity)? != Visibility::Hidden;
        is_visible.then(|| self.world().get::<Transform>(entity).unwrap().translation.x)
    }

    /// Where the first puck is in the predicted picture, with no smoothing.
    pub(super) fn true_x(&mut self) -> f32 {
        let Script { simulation, overstep, .. } = self.script();
        let x = |tick| {
            let past = simulation.world().at(tick).unwrap();
            past.get::<Place>(past.entity_at(0).unwrap()).unwrap().x as f32
        };
        let (from, to) = (x(simulation.tick().previous()), x(simulation.tick()));
        from + (to - from) * *overstep
    }

    /// How far the picture trails the truth.
    pub(super) fn offset(&mut self) -> f32 {
        self.true_x() - self.x()
    }
}
