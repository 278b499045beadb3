//! Eight independent systems, on 1 and 2 threads.

use rayon::ThreadPoolBuilder;
use rollback_ecs::prelude::*;

use crate::measure::{Job, Stopwatch};
use crate::table::{Table, count, number};

/// How much work a system does for each entity.
#[derive(Resource, Clone)]
struct Rounds(u32);

fn stir(mut state: u64, rounds: u32) -> u64 {
    for _ in 0..rounds {
        state = (state ^ state >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
    state
}

macro_rules! lanes {
    ($($system:ident writes $lane:ident),*) => {
        $(
            #[derive(Component, Clone)]
            struct $lane(u64);

            system! {
                $system {
                    query! {
                        fn work(lane: &mut ViewMut<$lane>, rounds: Res<Rounds>) {
                            lane.0 = stir(lane.0, rounds.0);
                        }
                    }
                }
            }
        )*

        fn world(entities: usize, rounds: u32) -> World {
            let mut world = World::new();
            world$(.add_system::<$system>())*.set_resource(Rounds(rounds));
            for seed in 1..=entities as u64 {
                let entity = world.spawn();
                $(world.set(entity, &$lane(seed));)*
            }
            world
        }
    };
}

lanes!(
    StirA writes A, StirB writes B, StirC writes C, StirD writes D,
    StirE writes E, StirF writes F, StirG writes G, StirH writes H
);

pub fn report(stopwatch: &Stopwatch) {
    let table = Table::begin(
        "One tick of 8 independent systems, in microseconds",
        &["Entities, work for each", "1 thread", "2 threads", "1 thread ÷ 2"],
    );
    // `run` is called from outside the pool, so it pays for waking it, as it does from a `main`.
    ThreadPoolBuilder::new().num_threads(2).build_global().expect("threads can start");
    // 9,400 entities are just busy enough to use the pool.
    let rows = [
        (20_000, 80, "heavier"),
        (20_000, 32, "heavy"),
        (20_000, 1, "light"),
        (9_400, 1, "light"),
        (200, 1, "light"),
    ];
    for (entities, rounds, name) in rows {
        let jobs = [World::run_sequential, World::run].map(|run| {
            let mut world = world(entities, rounds);
            Box::new(move || run(&mut world)) as Job
        });
        let times = stopwatch.medians(jobs.into());
        table.row(
            &format!("{}, {name}", count(entities)),
            &[times[0], times[1], times[0] / times[1]].map(number),
        );
    }
}
