//! The ECS through its public interface.

mod allocations;
mod changes;
mod checksums;
mod diffs;
mod encoding;
mod entities;
mod heap;
mod history;
mod model;
mod queries;
mod schedules;
mod snapshots;
mod threads;

use std::panic::{AssertUnwindSafe, catch_unwind};

use rollback_ecs::prelude::*;

#[derive(Component, Clone, Debug, PartialEq)]
struct Health(i32);
#[derive(Component, Clone, Debug, PartialEq)]
struct Speed(i32);
#[derive(Component, Clone, Debug, PartialEq)]
struct Stun;
#[derive(Resource, Clone, Debug, Default, PartialEq)]
struct Score(i64);

system! {
    Regenerate {
        query! {
            fn regenerate(health: &mut ViewMut<Health>, speed: View<Speed>) None=[Stun] {
                health.0 += speed.0;
            }
        }
    }
}

fn spawn_with<T: Component>(world: &mut World, value: T) -> Entity {
    let entity = world.spawn();
    world.set(entity, &value);
    entity
}

/// Everyone has health, and every `stride`-th regenerates.
fn crowd(entities: usize, stride: usize) -> World {
    let mut world = World::new();
    world.add_system::<Regenerate>();
    for index in 0..entities {
        let entity = spawn_with(&mut world, Health(index as i32));
        if index % stride == 0 {
            world.set(entity, &Speed(1));
        }
    }
    world
}

fn run(world: &mut World, ticks: usize) {
    (0..ticks).for_each(|_| world.run());
}

#[track_caller]
fn assert_panics<T>(expected: &str, action: impl FnOnce() -> T) {
    let payload = catch_unwind(AssertUnwindSafe(action)).err().expect("it should panic");
    let message = payload.downcast_ref::<String>().map(String::as_str);
    let message = message.or(payload.downcast_ref::<&str>().copied()).unwrap();
    assert!(message.contains(expected), "`{message}` does not say `{expected}`");
}
