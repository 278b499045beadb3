//! Eight independent systems, on pools of 1 and 2 threads.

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
        &[
            "Entities, work for each",
            "Sequential",
            "1 thread",
            "2 threads",
            "1 thread ÷ 2",
            "Sequential ÷ 2",
        ],
    );
    for (entities, rounds, name) in [(20_000, 32, "heavy"), (20_000, 1, "light"), (200, 1, "light")]
    {
        let [sequential, one, two] =
            [(1, World::run_sequential as fn(&mut World)), (1, World::run), (2, World::run)].map(
                |(threads, run)| {
                    let pool = ThreadPoolBuilder::new()
                        .num_threads(threads)
                        .build()
                        .expect("threads can start");
                    let mut world = world(entities, rounds);
                    // Timed inside the pool, which is where a program with its own pool runs its ticks.
                    pool.install(|| stopwatch.medians(vec![Box::new(|| run(&mut world)) as Job])[0])
                },
            );
        let cells = [sequential, one, two, one / two, sequential / two].map(number);
        table.row(&format!("{}, {name}", count(entities)), &cells);
    }
}
