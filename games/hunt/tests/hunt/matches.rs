use std::sync::Arc;

use retick::ecs::Touched;
use retick::prelude::*;
use retick::{Simulation, TickInputs};
use retick_hunt::*;

use crate::field::wood;

fn start(seats: u8, seed: u64, config: Config) -> Simulation<Hunt> {
    Simulation::new(Hunt, Setup::new(seats, seed, config)).unwrap()
}

fn bots(simulation: &Simulation<Hunt>, rng: &mut Rng) -> TickInputs<Hunt> {
    let seats = Seat::all(simulation.seats()).map(|seat| Some(simulation.bot_input(seat, rng)));
    TickInputs::new(seats.collect())
}

fn scenery(world: &World) -> Vec<(Entity, Scenery, Vec2)> {
    let pieces = world.storage::<Scenery>().iter();
    pieces.map(|(piece, kind)| (piece, *kind, world.get::<Position>(piece).unwrap().0)).collect()
}

fn assert_each_piece_is_found_from_all_around(world: &World) {
    let map = world.resource::<Map>().unwrap();
    for (piece, kind, at) in scenery(world) {
        let body = if kind == Scenery::Bush { Fixed::ZERO } else { Hunter::RADIUS };
        let reach = kind.radius() + body - Fixed::ratio(1, 1000);
        for side in [Vec2::X, -Vec2::X, Vec2::Y, -Vec2::Y] {
            assert_eq!(map.plot_at(at + side * reach), Some(piece));
        }
    }
    assert_eq!(map.plot_at(Vec2::X * map.half_side()), None);
    assert_eq!(map.plot_at(Vec2::splat(Fixed::MIN)), None);
}

#[test]
fn any_config_gives_a_sound_map_in_any_round() {
    let wild = Config::default().with_scenery(u32::MAX).with_metres(0).with_goal(0).with_seconds(0);
    let tame = Hunt.sanitize_config(wild);
    assert_eq!((tame.scenery, tame.metres, tame.goal, tame.seconds), (100_000, 954, 1, 5));
    assert_eq!(Hunt.sanitize_config(tame), tame);

    let mut simulation = start(2, 1, Config::default());
    assert_eq!(simulation.world().entity_count(), 10_000);
    for (count, metres) in [(0, 0), (1, 0), (777, 0), (50, u16::MAX), (2000, 333)] {
        let setup = Setup::new(2, 1, Config::default().with_scenery(count).with_metres(metres));
        simulation.step(&bots(&simulation, &mut Rng::new(1)).with_new_round(setup));
        assert_eq!(scenery(simulation.world()).len(), count as usize);
        assert_each_piece_is_found_from_all_around(simulation.world());
    }
}

#[test]
fn the_scenery_says_nothing_of_the_seed() {
    let laid_out = |seed, map| scenery(start(2, seed, wood().with_map(map)).world());
    assert!(laid_out(1, 0) == laid_out(2, 0));
    assert!(laid_out(1, 0) != laid_out(1, 1));
}

#[test]
fn sixty_four_bots_finish_a_round_and_leave_the_still_world_alone() {
    let (mut simulation, mut rng) = (start(64, 3, Config::default().with_goal(3)), Rng::new(3));
    let mut touched = Touched::default();
    simulation.drain_touched(&mut touched);
    while simulation.outcome().is_none() {
        simulation.step(&bots(&simulation, &mut rng));
        touched.clear();
        simulation.drain_touched(&mut touched);
        assert!(touched.indices().count() <= 4 * 64);
    }
    let points = &simulation.world().resource::<Scores>().unwrap().points;
    assert!(points.iter().any(|&points| points >= 3), "{points:?}");
}

#[test]
fn rewinds_and_snapshots_change_nothing() {
    let (mut straight, mut rng) = (start(8, 5, wood()), Rng::new(5));
    let (mut rewound, mut felled) = (start(8, 5, wood()), 0);
    for lap in 0..100 {
        let (kept, mut inputs) = (rewound.tick(), Vec::new());
        for _ in 0..9 {
            inputs.push(bots(&straight, &mut rng));
            straight.step(inputs.last().unwrap());
            let events = straight.events(straight.tick()).iter();
            felled += events.filter(|event| matches!(event, Event::Felled { .. })).count();
            rewound.step(&bots(&rewound, &mut rng));
        }
        rewound.rewind(kept).unwrap();
        inputs.iter().for_each(|inputs| rewound.step(inputs));
        assert_eq!(rewound.checksum(), straight.checksum());
        if lap % 10 == 0 {
            rewound = Simulation::builder(Arc::new(Hunt)).restore(&rewound.snapshot()).unwrap();
        }
    }
    assert!(felled > 0);
    assert!(rewound.world().audit_fully().is_none());
}

#[test]
fn a_shot_is_kept_until_a_tick_takes_it_and_is_never_guessed() {
    let walk = Controls::default().walking(Vec2::X).aiming(Vec2::Y);
    let mut pending = Controls::default().with_bow(true).with_rifle(true);
    pending.latch(walk);
    assert_eq!(pending, walk.with_bow(true).with_rifle(true));
    assert_eq!(Controls::repeat(&pending), walk);
}
