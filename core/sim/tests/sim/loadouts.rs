use std::sync::Arc;

use retick::prelude::*;
use retick::replay::{Recorder, RecorderOptions, Replay};
use retick::{Identity, Simulation, TickInputs};

use crate::game::Stride;

/// The loadouts that the set-up found.
#[derive(Resource, Clone, Debug, PartialEq)]
struct Grid(Vec<u8>);

struct Derby<L>(L);

impl<L: State + std::fmt::Debug + Default + Ord + Copy + Into<u8>> Game for Derby<L> {
    const NAME: &'static str = "derby";
    type Input = Stride;
    type Config = ();
    type Loadout = L;
    type Event = ();
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        world.register::<Grid>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<()>) {
        let loadouts = world.resource::<Loadouts<L>>().unwrap();
        let grid = Grid(Seat::all(setup.seats).map(|seat| loadouts.get(seat).into()).collect());
        world.set_resource(grid);
    }

    fn outcome(&self, _: &World) -> Option<Seat> {
        None
    }

    fn sanitize_loadout(&self, loadout: L) -> L {
        loadout.min(self.0)
    }
}

fn state(simulation: &Simulation<Derby<u8>>) -> (u32, &[u8]) {
    let world = simulation.world();
    (world.resource::<Round>().unwrap().number, &world.resource::<Grid>().unwrap().0)
}

#[test]
fn loadouts_are_sanitized_outlast_rounds_and_are_rewound_and_recorded() {
    let (game, setup) = (Arc::new(Derby(9_u8)), Setup::new(3, 0, ()));
    let mut simulation =
        Simulation::builder(game.clone()).build_with_loadouts(setup.clone(), [200, 2]).unwrap();
    assert_eq!(state(&simulation), (1, &[9, 2, 0][..]));
    let mut recorder = Recorder::new(&simulation, RecorderOptions::default());
    let idle = || TickInputs::new(Vec::new());
    for (inputs, expected) in [
        (idle().with_loadout(Seat::new(2), 5).with_loadout(Seat::new(7), 1), (1, [9, 2, 0])),
        (idle().with_restarted_round(setup.clone()), (1, [9, 2, 5])),
        (idle().with_new_round(setup).with_loadout(Seat::new(1), 99), (2, [9, 9, 5])),
    ] {
        simulation.step(&inputs);
        recorder.record(&simulation, &inputs);
        assert_eq!(state(&simulation), (expected.0, &expected.1[..]));
    }
    let verified = Replay::from_bytes(recorder.finish()).unwrap().verify(&game, |_| {}).unwrap();
    assert_eq!((verified.ticks, verified.first_mismatch), (3, None));
    simulation.rewind(Tick(0)).unwrap();
    assert_eq!(simulation.loadout(Seat::new(2)), 0);
}

#[test]
fn the_loadout_type_is_part_of_the_identity() {
    let (ours, theirs) =
        (Identity::of(&Arc::new(Derby(9_u8))), Identity::of(&Arc::new(Derby(true))));
    assert_eq!(
        ours.unwrap().difference(&theirs.unwrap()).unwrap().part,
        "the type `retick.Loadouts`"
    );
}
