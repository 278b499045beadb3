//! From every tick of a pile-up, the unbroken, the rewound and the loaded run have one future.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use retick::prelude::*;
use retick::{Simulation, TickInputs};
use retick_physics::dim2;
use retick_tumble::{Config, Controls, Tumble2d, Tumble3d};

use crate::bots;
use crate::census::Census;

const FUTURE_TICKS: u64 = 300;
const DETOUR_TICKS: u64 = 8;
/// From just before the ball reaches the sleeping stack, until it is through.
const PILE_UP_2D: Range<u64> = 125..225;
const PILE_UP_3D: Range<u64> = 55..155;

/// A run that is never rewound or loaded. Each list is by tick.
struct Unbroken<G: Game> {
    game: Arc<G>,
    pile_up: Range<u64>,
    /// The inputs that lead to the next tick.
    inputs: Vec<TickInputs<G>>,
    crcs: Vec<u32>,
    snapshots: Vec<Vec<u8>>,
    census: Vec<Census>,
}

#[derive(Debug, PartialEq)]
struct Parting {
    run: &'static str,
    from: u64,
    at: u64,
}

impl<G: Game<Input = Controls, Config = Config>> Unbroken<G> {
    fn start(game: &Arc<G>) -> Simulation<G> {
        let setup = Setup::new(2, 1, Config::default().with_stack(3, 3));
        Simulation::builder(game.clone()).history(FUTURE_TICKS as u32).build(setup).unwrap()
    }

    fn play(game: G, pile_up: Range<u64>, count: fn(&World) -> Census) -> Self {
        let game = Arc::new(game);
        let (mut simulation, mut rng) = (Self::start(&game), Rng::new(1));
        let mut run =
            Self { game, pile_up, inputs: vec![], crcs: vec![], snapshots: vec![], census: vec![] };
        for tick in 0..run.pile_up.end + FUTURE_TICKS {
            run.crcs.push(simulation.checksum());
            if tick < run.pile_up.end {
                run.snapshots.push(simulation.snapshot());
                run.census.push(count(simulation.world()));
            }
            run.inputs.push(bots(&simulation, &mut rng));
            simulation.step(&run.inputs[tick as usize]);
        }
        run
    }

    fn follow(&self, run: &'static str, simulation: &mut Simulation<G>) -> Result<(), Parting> {
        let from = simulation.tick().0;
        for at in from + 1..=from + FUTURE_TICKS {
            simulation.step(&self.inputs[at as usize - 1]);
            if simulation.checksum() != self.crcs[at as usize] {
                return Err(Parting { run, from, at });
            }
        }
        Ok(())
    }

    fn compare_loaded(&self) -> Result<(), Parting> {
        self.pile_up.clone().try_for_each(|from| {
            let loaded = Simulation::builder(self.game.clone()).history(1);
            self.follow("loaded", &mut loaded.restore(&self.snapshots[from as usize]).unwrap())
        })
    }

    /// One simulation does all the rewinding, each time from the end of the last future and then
    /// from a wrong guess, so whatever a rewind left behind would add up.
    fn compare_rewound(&self) -> Result<(), Parting> {
        let mut simulation = Self::start(&self.game);
        self.inputs[..=self.pile_up.start as usize]
            .iter()
            .for_each(|inputs| simulation.step(inputs));
        let wrong = Controls::default().running(-1.0, 1.0).with_jump(true).with_kick(true);
        for from in self.pile_up.clone() {
            // One player does otherwise, and the other's body is removed.
            simulation.rewind(Tick(from)).unwrap();
            (0..DETOUR_TICKS)
                .for_each(|_| simulation.step(&TickInputs::new(vec![Some(wrong), None])));
            assert_ne!(simulation.checksum(), self.crcs[(from + DETOUR_TICKS) as usize]);
            simulation.rewind(Tick(from)).unwrap();
            self.follow("rewound", &mut simulation)?;
        }
        Ok(())
    }

    fn assert_is_a_pile_up(&self) {
        let census = &self.census[self.pile_up.start as usize..];
        let (first, last) = (census[0], census[census.len() - 1]);
        assert_eq!(first.sleeping_crates, first.crates, "the whole stack sleeps at first");
        let is_mixed = |now: &Census| (1..now.crates).contains(&now.sleeping_crates);
        assert!(census.iter().any(is_mixed), "some crates sleep while others tumble");
        assert!(census.iter().any(|now| now.sleeping_crates == 0), "then all are woken");
        assert!(last.crates + 2 <= first.crates, "crates are removed");
        assert!(last.joints < first.joints && last.joints >= 2, "some joints are removed");
        assert!(census.iter().all(|now| now.crates > 0 && now.contacts > 0), "it lasts");
    }
}

#[test]
fn every_tick_of_a_pile_up_has_one_future_in_2d() {
    let unbroken = Unbroken::play(Tumble2d, PILE_UP_2D, Census::of_2d);
    assert_eq!(unbroken.compare_rewound(), Ok(()));
    assert_eq!(unbroken.compare_loaded(), Ok(()));
    unbroken.assert_is_a_pile_up();
}

#[test]
fn every_tick_of_a_pile_up_has_one_future_in_3d() {
    let unbroken = Unbroken::play(Tumble3d, PILE_UP_3D, Census::of_3d);
    assert_eq!(unbroken.compare_rewound(), Ok(()));
    assert_eq!(unbroken.compare_loaded(), Ok(()));
    unbroken.assert_is_a_pile_up();
}

/// The game with a solver's typical fault: each world keeps a memo that is neither rewound nor
/// saved. It counts steps, and a count that differs from the tick shows 200 ticks into the pile-up.
struct Forgetful;

const FAULTY_TICK: u64 = PILE_UP_2D.start + 200;

impl Game for Forgetful {
    const NAME: &'static str = "forgetful";
    type Input = Controls;
    type Config = Config;
    type Loadout = ();
    type Event = ();
    type Outcome = u8;

    fn register(&self, world: &mut World) {
        Tumble2d.register(world);
        let steps = AtomicU64::new(0);
        world.extend_system("StepPhysics", move |world| {
            let steps = steps.fetch_add(1, Ordering::Relaxed) + 1;
            if world.tick().0 == FAULTY_TICK && steps != FAULTY_TICK {
                world
                    .storage_mut::<dim2::Velocity>()
                    .for_each_mut(|_, velocity| velocity.angular += 1e-6);
            }
        });
    }

    fn setup(&self, world: &mut World, setup: &Setup<Config>) {
        Tumble2d.setup(world, setup);
    }

    fn bot(&self, world: &World, seat: Seat, rng: &mut Rng) -> Controls {
        Tumble2d.bot(world, seat, rng)
    }
}

#[test]
fn a_memo_that_is_not_rewound_or_saved_is_caught() {
    let unbroken = Unbroken::play(Forgetful, PILE_UP_2D, Census::of_2d);
    let parting = |run| Err(Parting { run, from: PILE_UP_2D.start, at: FAULTY_TICK });
    assert_eq!(unbroken.compare_rewound(), parting("rewound"));
    assert_eq!(unbroken.compare_loaded(), parting("loaded"));
}
