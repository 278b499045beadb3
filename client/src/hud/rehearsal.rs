//! An app with no window, showing a match that a test steps, rewinds and confirms by hand.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use retick::ecs::Touched;
use retick::math::Rng;
use retick::stream::{Replica, Streamer, Viewer};
use retick::{Seat, Setup, Simulation, Tick, TickInputs};
use retick_arena::{Arena, Config, Controls, Phase};
use retick_bridge::{
    BridgePlugin, ClientStats, ConnectionState, Driver, Frame, Session, SessionStatus,
};

use crate::menu::MenuSound;
use crate::sound::Muted;
use crate::{mirror, screen};

const FRAME: Duration = Duration::from_millis(100);

pub(crate) struct Script {
    pub(crate) simulation: Simulation<Arena>,
    /// `None` confirms each tick at once.
    pub(crate) confirmed: Option<Tick>,
    pub(crate) reset: Option<Tick>,
    pub(crate) seat: Option<Seat>,
    pub(crate) state: ConnectionState,
    pub(crate) stats: ClientStats,
    /// What is shown in place of the simulation, once that is streamed.
    stream: Option<(Streamer, Replica<Arena>)>,
}

impl Script {
    pub(crate) fn move_to_stream(&mut self) {
        let mut streamer = Streamer::new(&mut self.simulation).unwrap();
        let first = streamer.open(0, Viewer::of(self.seat), u32::MAX, &self.simulation);
        let replica = Replica::new(Simulation::builder(self.simulation.game().clone()), &first);
        self.stream = Some((streamer, replica.unwrap()));
    }

    fn step(&mut self, inputs: &TickInputs<Arena>) {
        self.simulation.step(inputs);
        if let Some((streamer, replica)) = &mut self.stream {
            streamer.observe(&mut self.simulation);
            replica.receive(&streamer.flush(0).unwrap()).unwrap();
            replica.apply_next().unwrap().unwrap();
        }
    }
}

impl Driver<Arena> for Script {
    fn frame(&mut self, _: Duration, show: &mut dyn FnMut(Frame<'_, Arena>)) {
        let mut touched = Touched::default();
        let shown = if let Some((_, replica)) = &mut self.stream {
            replica.drain_touched(&mut touched);
            replica.simulation()
        } else {
            self.simulation.drain_touched(&mut touched);
            &self.simulation
        };
        let frame = Frame::new(shown, &touched).seats(self.seat);
        let confirmed = self.confirmed.unwrap_or(self.simulation.tick());
        show(frame.confirmed(confirmed).reset(self.reset.take()));
    }

    fn status(&self) -> SessionStatus {
        self.state.into()
    }

    fn stats(&self) -> Option<ClientStats> {
        Some(self.stats)
    }
}

#[derive(Deref, DerefMut)]
pub(crate) struct Rehearsal(App);

impl Rehearsal {
    pub(crate) fn new(plugin: fn(&mut App), seats: u8, config: Config) -> Self {
        let script = Script {
            simulation: Simulation::new(Arena::default(), Setup::new(seats, 7, config)).unwrap(),
            confirmed: None,
            reset: None,
            seat: Some(Seat::new(0)),
            state: ConnectionState::Playing,
            stats: default(),
            stream: None,
        };
        let mut app = App::new();
        app.add_plugins((TimePlugin, BridgePlugin::<Arena>::default()))
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
            .init_resource::<ButtonInput<KeyCode>>()
            .init_resource::<UiScale>()
            .init_resource::<Muted>()
            .add_message::<MenuSound>()
            .add_plugins((screen::plugin, mirror::plugin, plugin))
            .insert_resource(Session::new(script))
            .update();
        Self(app)
    }

    pub(crate) fn script(&mut self) -> &mut Script {
        self.world_mut().resource_mut::<Session<Arena>>().into_inner().driver_mut().unwrap()
    }

    pub(crate) fn tick(&mut self) -> Tick {
        self.script().simulation.tick()
    }

    pub(crate) fn phase(&mut self) -> Phase {
        self.script().simulation.world().resource::<Phase>().unwrap().clone()
    }

    /// Runs a tick in which the first seat does this, and the others nothing.
    pub(crate) fn step(&mut self, controls: Controls) -> &mut Self {
        let script = self.script();
        let mut inputs = vec![Some(Controls::default()); script.simulation.seats().into()];
        inputs[0] = Some(controls);
        script.step(&TickInputs::new(inputs));
        self
    }

    pub(crate) fn idle(&mut self, ticks: u64) -> &mut Self {
        (0..ticks).fold(self, |rehearsal, _| rehearsal.step(default()))
    }

    pub(crate) fn step_bots(&mut self, rng: &mut Rng) -> &mut Self {
        let simulation = &self.script().simulation;
        let bots = Seat::all(simulation.seats()).map(|seat| Some(simulation.bot_input(seat, rng)));
        let inputs = TickInputs::new(bots.collect());
        self.script().step(&inputs);
        self
    }

    /// Runs to the end of the phase, with nobody doing anything.
    pub(crate) fn wait_out_phase(&mut self) -> &mut Self {
        let now = self.tick();
        let ticks = self.phase().ticks_left(now);
        self.idle(ticks).update();
        self
    }

    pub(crate) fn leave(&mut self) {
        self.world_mut().remove_resource::<Session<Arena>>();
        self.update();
    }
}
