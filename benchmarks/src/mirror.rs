//! The bridge's frame, for the same 100 changed entities in a small and a large world.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimePlugin;
use retick::ecs::Touched;
use retick::{Setup, Simulation, TickInputs};
use retick_bridge::{BridgePlugin, Driver, Frame, MirrorApp, MotionApp, Session, Sim};

use self::game::{Field, MOVERS, Place};
use crate::measure::{Job, Stopwatch};
use crate::table::{Table, judged, number};

const WORLD_SIZES: [u32; 2] = [1_000, 100_000];
const PREDICTED_TICKS: u64 = 8;
const MAX_RATIO: f64 = 2.0;
const SNAP_DISTANCE: f32 = 50.0;

mod game {
    use retick::prelude::*;

    pub const MOVERS: u32 = 100;
    /// Keeps each place exact as an `f32`.
    const LAP: i32 = 1 << 16;

    #[derive(Component, Clone, PartialEq)]
    pub struct Place(pub i32);

    #[derive(Component, Clone)]
    struct Moving;

    #[derive(State, Clone, Debug, PartialEq)]
    pub struct Idle;

    impl Input for Idle {
        fn neutral() -> Self {
            Self
        }

        fn repeat(_: &Self) -> Self {
            Self
        }
    }

    system! {
        Advance {
            query! {
                fn advance(place: &mut ViewMut<Place>) All=[Moving] {
                    place.0 = (place.0 + 1) % LAP;
                }
            }
        }
    }

    pub struct Field;

    impl Game for Field {
        const NAME: &'static str = "field";
        type Input = Idle;
        /// How many entities there are. The movers are spread evenly among them.
        type Config = u32;
        type Loadout = ();
        type Event = ();
        type Outcome = Seat;

        fn register(&self, world: &mut World) {
            world.add_system::<Advance>();
        }

        fn setup(&self, world: &mut World, setup: &Setup<u32>) {
            for index in 0..setup.config {
                let entity = world.spawn();
                world.set(entity, &Place(0));
                if index.is_multiple_of(setup.config / MOVERS) {
                    world.set(entity, &Moving);
                }
            }
        }

        fn outcome(&self, _: &World) -> Option<Seat> {
            None
        }
    }
}

/// Moves on by one tick in each frame.
struct Treadmill {
    simulation: Simulation<Field>,
    touched: Touched,
    rewound_ticks: u64,
}

impl Treadmill {
    fn new(entities: u32, rewound_ticks: u64) -> Self {
        let setup = Setup::new(1, 0, entities);
        let mut simulation = Simulation::new(Field, setup).expect("the game is sound");
        (0..PREDICTED_TICKS).for_each(|_| simulation.step(&TickInputs::new(Vec::new())));
        Self { simulation, touched: Touched::default(), rewound_ticks }
    }

    fn advance(&mut self) {
        let start = self.simulation.tick() - self.rewound_ticks;
        self.simulation.rewind(start).expect("the tick is retained");
        let inputs = TickInputs::new(Vec::new());
        (0..=self.rewound_ticks).for_each(|_| self.simulation.step(&inputs));
    }
}

impl Driver<Field> for Treadmill {
    fn frame(&mut self, _: Duration, show: &mut dyn FnMut(Frame<'_, Field>)) {
        self.advance();
        self.touched.clear();
        self.simulation.drain_touched(&mut self.touched);
        let confirmed = self.simulation.tick() - PREDICTED_TICKS;
        show(Frame::new(&self.simulation, &self.touched).confirmed(confirmed).overstep(0.5));
    }
}

fn app(treadmill: Treadmill) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, BridgePlugin::<Field>::default()))
        .mirror::<Place>()
        .interpolate(SNAP_DISTANCE, |place: &Place| Transform::from_xyz(place.0 as f32, 0.0, 0.0))
        .insert_resource(Session::new(treadmill));
    (0..2 * PREDICTED_TICKS).for_each(|_| app.update());
    app
}

/// Makes sure that a frame does the work that is being timed.
fn check(app: &mut App, entities: u32) {
    let mut query = app.world_mut().query::<(&Sim<Place>, &Transform)>();
    let mut look = |app: &App| -> Vec<(i32, f32)> {
        let rows = query.iter(app.world());
        rows.map(|(place, drawn)| (Place::clone(place).0, drawn.translation.x)).collect()
    };
    let before = look(app);
    app.update();
    let after = look(app);
    let moved = before.iter().zip(&after).filter(|(old, new)| old.0 != new.0 && old.1 != new.1);
    assert_eq!((after.len(), moved.count()), (entities as usize, MOVERS as usize));
}

pub fn report(stopwatch: &Stopwatch) {
    let table = Table::begin(
        "Mirroring 100 changed entities: a Bevy frame less its simulation, in microseconds",
        &["Each frame", "Of 1,000", "Of 100,000", "100,000 ÷ 1,000, at most 2"],
    );
    for (name, rewound_ticks) in
        [("runs 1 tick", 0), ("rewinds 8 ticks and runs 9", PREDICTED_TICKS)]
    {
        let mut jobs: Vec<Job<'_>> = Vec::new();
        for entities in WORLD_SIZES {
            let mut app = app(Treadmill::new(entities, rewound_ticks));
            check(&mut app, entities);
            jobs.push(Box::new(move || app.update()));
            let mut alone = Treadmill::new(entities, rewound_ticks);
            jobs.push(Box::new(move || alone.advance()));
        }
        let times = stopwatch.medians(jobs);
        let (small, large) = (times[0] - times[1], times[2] - times[3]);
        let verdict = judged(number(large / small), large <= MAX_RATIO * small);
        table.row(name, &[number(small), number(large), verdict]);
    }
}
