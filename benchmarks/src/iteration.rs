//! One pass over every entity, beside libraries that keep no history.

use std::hint::black_box;

use crate::measure::{Job, Stopwatch};
use crate::table::{Table, count, number};

#[derive(Clone, Copy)]
enum Pass {
    /// Adds velocity to position.
    Write,
    /// Sums the products of their first axes.
    Read,
}

pub fn report(stopwatch: &Stopwatch) {
    let table = Table::begin(
        "One pass over every entity, in microseconds; only ours also records how to undo it",
        &["Entities", "Ours", "hecs", "bevy_ecs", "hecs ÷ ours", "bevy_ecs ÷ ours"],
    );
    for (pass, name) in [(Pass::Read, "read"), (Pass::Write, "written")] {
        for entities in [10_000, 100_000] {
            let jobs = vec![
                ours::job(entities, pass),
                #[cfg(feature = "peers")]
                peers::hecs_job(entities, pass),
                #[cfg(feature = "peers")]
                peers::bevy_job(entities, pass),
            ];
            let times = stopwatch.medians(jobs);
            let [hecs, bevy] = [1, 2].map(|at| times.get(at).copied());
            let ratio = |peer: Option<f64>| number(peer.map(|peer| peer / times[0]));
            let cells = [number(times[0]), number(hecs), number(bevy), ratio(hecs), ratio(bevy)];
            table.row(&format!("{}, {name}", count(entities)), &cells);
        }
    }
}

#[inline(always)]
fn accumulate(sum: i32, position: &[i32; 3], velocity: &[i32; 3]) -> i32 {
    sum.wrapping_add(position[0].wrapping_mul(velocity[0]))
}

mod ours {
    use rollback_ecs::prelude::*;

    use super::{Job, Pass, accumulate, black_box};
    use crate::rollback::add;

    #[derive(Component, Clone)]
    struct Position([i32; 3]);
    #[derive(Component, Clone)]
    struct Velocity([i32; 3]);

    system! {
        Move {
            query! {
                fn advance(position: &mut ViewMut<Position>, velocity: View<Velocity>) {
                    add(&mut position.0, &velocity.0);
                }
            }
        }
    }

    pub fn job(entities: usize, pass: Pass) -> Job<'static> {
        let mut world = World::new();
        world.add_system::<Move>();
        for index in 0..entities as i32 {
            let entity = world.spawn();
            world.set(entity, &Position([index; 3]));
            world.set(entity, &Velocity([index % 7; 3]));
        }
        match pass {
            Pass::Write => Box::new(move || world.run()),
            Pass::Read => Box::new(move || {
                let mut sum = 0;
                query!(world, |position: View<Position>, velocity: View<Velocity>| {
                    sum = accumulate(sum, &position.0, &velocity.0);
                });
                black_box(sum);
            }),
        }
    }
}

#[cfg(feature = "peers")]
mod peers {
    use bevy::prelude::*;

    use super::{Job, Pass, accumulate, black_box};
    use crate::rollback::add;

    #[derive(Component)]
    struct Position([i32; 3]);
    #[derive(Component)]
    struct Velocity([i32; 3]);

    fn parts(entities: usize) -> impl Iterator<Item = (Position, Velocity)> {
        (0..entities as i32).map(|index| (Position([index; 3]), Velocity([index % 7; 3])))
    }

    fn sum(sum: i32, (position, velocity): (&Position, &Velocity)) -> i32 {
        accumulate(sum, &position.0, &velocity.0)
    }

    pub fn hecs_job(entities: usize, pass: Pass) -> Job<'static> {
        let mut world = hecs::World::from_iter(parts(entities));
        match pass {
            Pass::Write => Box::new(move || {
                let movers = world.query_mut::<(&mut Position, &Velocity)>().into_iter();
                movers.for_each(|(position, velocity)| add(&mut position.0, &velocity.0));
            }),
            Pass::Read => Box::new(move || {
                black_box(world.query_mut::<(&Position, &Velocity)>().into_iter().fold(0, sum));
            }),
        }
    }

    pub fn bevy_job(entities: usize, pass: Pass) -> Job<'static> {
        let mut world = World::new();
        world.spawn_batch(parts(entities));
        let mut movers = world.query::<(&mut Position, &Velocity)>();
        let mut readers = world.query::<(&Position, &Velocity)>();
        match pass {
            Pass::Write => Box::new(move || {
                movers
                    .iter_mut(&mut world)
                    .for_each(|(mut position, velocity)| add(&mut position.0, &velocity.0));
            }),
            Pass::Read => Box::new(move || _ = black_box(readers.iter(&world).fold(0, sum))),
        }
    }
}
