//! What the hunters do.

use retick::prelude::*;
use retick::{MAX_SEATS, Simulation, TickInputs};
use retick_hunt::{Config, Controls, Hunter, Position};

use super::wood::Wood;

pub const SEATS: u8 = MAX_SEATS;
/// Long enough to walk to the middle from wherever a hunter enters.
const GATHERING_TICKS: u32 = 2000;

pub struct Scene {
    pub simulation: Simulation<Wood>,
    script: Script,
    setup: Setup<Config>,
    round_ticks: Option<u64>,
}

enum Script {
    Bots(Rng),
    /// This many walk in circles, and the rest stand.
    Crowd {
        walkers: u8,
    },
}

impl Scene {
    fn new(wood: Wood, config: Config, script: Script) -> Self {
        let setup = Setup::new(SEATS, 1, config.with_goal(*Config::GOAL.end()));
        let simulation = Simulation::new(wood, setup.clone()).expect("the game is sound");
        Self { simulation, script, setup, round_ticks: None }
    }

    pub fn bots(config: Config) -> Self {
        let mut scene = Self::new(Wood::default(), config, Script::Bots(Rng::new(1)));
        let enter = scene.inputs();
        scene.simulation.step(&enter);
        scene
    }

    /// Everyone within a square of 7 m.
    pub fn crowd(config: Config, walkers: u8) -> Self {
        Self::crowd_in(Wood::default(), config, walkers)
    }

    pub fn crowd_in(wood: Wood, config: Config, walkers: u8) -> Self {
        let mut scene = Self::new(wood, config, Script::Crowd { walkers });
        for _ in 0..GATHERING_TICKS {
            let world = scene.simulation.world();
            let gather = everyone(|seat| {
                let post = Vec2::from_ints((seat.number() % 8).into(), (seat.number() / 8).into());
                let at = Hunter::of(world, seat).and_then(|hunter| world.get::<Position>(hunter));
                Controls::default().walking(at.map_or(Vec2::ZERO, |at| post - at.0))
            });
            scene.simulation.step(&gather);
        }
        scene
    }

    /// A new round replaces everything in every view in one tick.
    pub fn with_rounds_of(self, ticks: u64) -> Self {
        Self { round_ticks: Some(ticks), ..self }
    }

    pub fn inputs(&mut self) -> TickInputs<Wood> {
        let (controls, tick) = (self.controls(), self.simulation.tick().next());
        match self.round_ticks {
            Some(ticks) if tick.0.is_multiple_of(ticks) => {
                controls.with_new_round(self.setup.clone())
            }
            _ => controls,
        }
    }

    fn controls(&mut self) -> TickInputs<Wood> {
        everyone(|seat| match &mut self.script {
            Script::Bots(rng) => self.simulation.bot_input(seat, rng),
            Script::Crowd { walkers } if seat.number() < *walkers => {
                let turned = Fixed::ratio(self.simulation.tick().0 as i32, 20);
                let way = Vec2::from_angle(turned + Fixed::from(seat.number()));
                Controls::default().walking(way).aiming(way)
            }
            Script::Crowd { .. } => Controls::default(),
        })
    }
}

fn everyone(controls: impl FnMut(Seat) -> Controls) -> TickInputs<Wood> {
    TickInputs::new(Seat::all(SEATS).map(controls).map(Some).collect())
}
