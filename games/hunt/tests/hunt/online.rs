//! Ada and Bob on a relay, 150 ms away.

use std::time::Duration;

use retick::Simulation;
use retick::prelude::*;
use retick_hunt::{Config, Controls, Hunt};
use retick_protocol::rig::{ClientId, Conditions, Rig};
use retick_protocol::{ClientOptions, InputDelay, Mode, Name, RoomOptions, RoomRequest};

use crate::field::{ADA, BOB, heading, is_at};

pub(crate) const PATIENCE: Duration = Duration::from_secs(20);
pub(crate) const SECOND: Duration = Duration::from_secs(1);

pub(crate) fn link() -> Conditions {
    Conditions::default().rtt_ms(150)
}

pub(crate) fn room_options() -> RoomOptions {
    RoomOptions::new([7; 16])
}

pub(crate) struct Online {
    pub(crate) rig: Rig<Hunt>,
    pub(crate) ada: ClientId,
    pub(crate) bob: ClientId,
}

impl Online {
    /// Both stand still. Neither asks for a stream: the game insists.
    pub(crate) fn new(config: Config, options: RoomOptions) -> Self {
        let mut rig = Rig::new(Hunt, 1).unwrap();
        rig.set_room_options(options);
        let room = RoomRequest::new(Name::new("wood").unwrap()).config::<Hunt>(&config);
        let [ada, bob] = ["ada", "bob"].map(|name| {
            let options = ClientOptions::new(Name::new(name).unwrap()).room(room.clone());
            let id = rig.add(options.input_delay(InputDelay::Fixed(0)), link());
            rig[id].set_inputs(|_, _| Controls::default());
            rig.run_for(SECOND);
            id
        });
        rig.run_for(SECOND);
        for (id, seat) in [(ada, ADA), (bob, BOB)] {
            let predictor = rig[id].predictor();
            assert_eq!((predictor.seat(), predictor.stats().mode), (Some(seat), Mode::Stream));
        }
        Self { rig, ada, bob }
    }

    pub(crate) fn relay(&self) -> &Simulation<Hunt> {
        self.rig.room().unwrap().simulation()
    }

    pub(crate) fn replica(&self, id: ClientId) -> &Simulation<Hunt> {
        self.rig[id].predictor().simulation().unwrap()
    }

    /// Returns when it is there, and both have heard of it.
    pub(crate) fn walk_to(&mut self, id: ClientId, goal: Vec2) {
        let seat = self.rig[id].predictor().seat().unwrap();
        self.rig[id].set_inputs(move |simulation, seat| heading(simulation.world(), seat, goal));
        let is_there =
            |rig: &Rig<Hunt>| is_at(rig.room().unwrap().simulation().world(), seat, goal);
        self.rig.run_until(PATIENCE, is_there).unwrap();
        self.rig.run_for(SECOND / 2);
    }

    /// Ada gives these controls for one tick. Returns the tick, as soon as she has run it.
    pub(crate) fn press(&mut self, controls: Controls) -> Tick {
        let (mut once, ada) = (Some(controls), self.ada);
        self.rig[ada].set_inputs(move |_, _| once.take().unwrap_or_default());
        let tick = self.replica(ada).tick().next();
        let has_run = |rig: &Rig<Hunt>| rig[ada].predictor().simulation().unwrap().tick() >= tick;
        self.rig.run_until(SECOND, has_run).unwrap();
        tick
    }
}
