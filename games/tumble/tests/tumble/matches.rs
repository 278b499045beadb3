use retick::prelude::*;
use retick::{Simulation, TickInputs};
use retick_check::SyncTest;
use retick_physics::{dim2, dim3};
use retick_tumble::{Config, Controls, Event, Outcome, Part, Progress, Tumble2d, Tumble3d};

use crate::bots;

trait Tumble: Game<Input = Controls, Config = Config, Event = Event, Outcome = Outcome> + Copy {
    fn faults(world: &World) -> Vec<String>;
}

impl Tumble for Tumble2d {
    fn faults(world: &World) -> Vec<String> {
        world
            .resource::<dim2::Physics>()
            .unwrap()
            .faults()
            .iter()
            .map(ToString::to_string)
            .collect()
    }
}

impl Tumble for Tumble3d {
    fn faults(world: &World) -> Vec<String> {
        world
            .resource::<dim3::Physics>()
            .unwrap()
            .faults()
            .iter()
            .map(ToString::to_string)
            .collect()
    }
}

fn bots_score<G: Tumble>(game: G) {
    for (seats, seed) in [(1, 0), (1, 1), (2, 2), (2, 3), (3, 4), (4, 5)] {
        let mut simulation =
            Simulation::new(game, Setup::new(seats, seed, Config::default())).unwrap();
        let (mut rng, mut bumps, mut broken) = (Rng::new(seed), 0, 0);
        while simulation.outcome().is_none() {
            simulation.step(&bots(&simulation, &mut rng));
            for event in simulation.events(simulation.tick()) {
                bumps += u32::from(matches!(event, Event::Bumped { .. }));
                broken += u32::from(matches!(event, Event::Broke { .. }));
            }
            assert_eq!(G::faults(simulation.world()), [""; 0]);
        }
        let outcome = simulation.outcome().unwrap();
        println!("{}, {seats} seats: {outcome}, {bumps} bumps, {broken} broken", G::NAME);
        assert!(matches!(outcome, Outcome::Scored { .. }) && bumps > 0 && broken > 0);
        assert_eq!(simulation.world().resource::<Progress>().unwrap().broken, broken);
    }
}

#[test]
fn bots_break_crates_and_score() {
    bots_score(Tumble2d);
    bots_score(Tumble3d);
}

fn idlers_lose<G: Tumble>(game: G) {
    let config = Config::default().with_stack(u8::MAX, 0).with_seconds(2);
    let mut simulation = Simulation::new(game, Setup::new(2, 0, config)).unwrap();
    let pushers = |simulation: &Simulation<G>| {
        let parts = simulation.world().storage::<Part>();
        parts.iter().filter(|(_, part)| matches!(part, Part::Pusher(_))).count()
    };
    for tick in 1..=120 {
        assert_eq!(simulation.outcome(), None);
        let second = (tick < 60).then(Controls::default);
        simulation.step(&TickInputs::new(vec![Some(Controls::default()), second]));
        assert_eq!(pushers(&simulation), 1 + usize::from(second.is_some()));
    }
    assert_eq!(simulation.outcome(), Some(Outcome::TimeUp));
    assert_eq!(simulation.world().resource::<Progress>().unwrap().broken, 0);
}

#[test]
fn idle_players_run_out_of_time_and_leavers_vanish() {
    idlers_lose(Tumble2d);
    idlers_lose(Tumble3d);
}

#[test]
fn the_sync_test_passes_in_2d() {
    SyncTest::new(Tumble2d).ticks(500).assert();
}

#[test]
fn the_sync_test_passes_in_3d() {
    SyncTest::new(Tumble3d).ticks(500).assert();
}
