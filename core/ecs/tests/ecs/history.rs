use rollback_ecs::prelude::*;
use rollback_ecs::{HistoryError, Touched};

use crate::{Health, Regenerate, Score, Speed, assert_panics, crowd, run, spawn_with};

#[test]
fn an_older_or_future_tick_is_an_error_that_changes_nothing() {
    let mut world = crowd(5, 1);
    run(&mut world, 100);
    let crc = world.checksum();
    let too_old = HistoryError::TooOld { asked: Tick(35), oldest: Tick(36) };
    assert_eq!(world.rollback(Tick(35)), Err(too_old));
    assert_eq!(world.checksum_at(Tick(35)), Err(too_old));
    for asked in [Tick(101), Tick(u64::MAX)] {
        let future = HistoryError::Future { asked, current: Tick(100) };
        assert_eq!((world.rollback(asked), world.trim_history(asked)), (Err(future), Err(future)));
        assert_eq!(world.at(asked).err(), Some(future));
    }
    assert_eq!((world.tick(), world.checksum()), (Tick(100), crc));
    world.rollback(Tick(36)).unwrap();
    assert_eq!(world.get(Entity::new(0, 0)), Some(&Health(36)));
}

#[test]
fn rewinding_rerunning_and_rewinding_further_restores_each_tick() {
    let (mut world, first) = (crowd(300, 2), Entity::new(0, 0));
    let mut copies = vec![world.snapshot().unwrap()];
    for (back_to, speed) in [(0, 1), (12, 5), (4, 9), (3, 2)] {
        world.rollback(Tick(back_to)).unwrap();
        copies.truncate(back_to as usize + 1);
        for _ in 0..15 {
            world.run_with(|world| world.set(first, &Speed(speed)));
            copies.push(world.snapshot().unwrap());
        }
        for (tick, copy) in (0..).map(Tick).zip(&copies) {
            assert_eq!(world.at(tick).unwrap().snapshot().as_ref(), Ok(copy));
        }
    }
}

#[test]
fn history_works_across_the_wrap_and_after_70_000_still_ticks() {
    let mut world = World::builder().start_tick(Tick(u64::MAX - 100)).build();
    let rock = spawn_with(&mut world, Health(1));
    let pebble = spawn_with(&mut world, Health(1));
    world.add_system::<Regenerate>().set(pebble, &Speed(1));
    for still_ticks in [103, 70_000] {
        run(&mut world, still_ticks);
        let (before, crc) = (world.tick() - 5, world.checksum_from_scratch(world.tick() - 5));
        world.set(rock, &Health(2));
        world.run();
        assert_eq!(world.checksum_at(before), crc);
        assert!(matches!(world.rollback(before - 70), Err(HistoryError::TooOld { .. })));
        world.rollback(before).unwrap();
        assert_eq!((world.get(rock), Ok(world.checksum())), (Some(&Health(1)), crc));
    }
}

#[test]
fn a_world_with_no_history_still_runs_and_checksums() {
    let mut world = World::builder().history(0).build();
    let entity = spawn_with(&mut world, Health(0));
    world.add_system::<Regenerate>().set(entity, &Speed(1));
    for tick in (1..5).map(Tick) {
        world.run();
        assert_eq!(
            (world.oldest_tick(), Ok(world.checksum())),
            (tick, world.checksum_from_scratch(tick))
        );
    }
}

#[test]
fn trimming_frees_history() {
    let mut world = crowd(1000, 1);
    run(&mut world, 40);
    let full = world.history_bytes();
    assert!(full.used >= 40 * 1000 * size_of::<Health>() && full.reserved >= full.used);
    world.trim_history(Tick(30)).unwrap();
    assert_eq!(world.history_bytes().used, full.used / 4);
    assert!(world.history_bytes().reserved < full.reserved / 3);
    world.trim_history(Tick(3)).unwrap();
    assert!(world.rollback(Tick(29)).is_err() && world.rollback(Tick(30)).is_ok());
}

#[test]
fn the_memory_of_a_seldom_written_type_does_not_creep() {
    // `Regenerate` opens `Health` on every tick, and matches nothing.
    let mut world = World::new();
    world.add_system::<Regenerate>();
    let entity = spawn_with(&mut world, Health(0));
    let mut reserved_after = |wounds: i32| {
        for wound in 0..wounds {
            run(&mut world, 37);
            world.set(entity, &Health(wound));
        }
        world.history_bytes().reserved
    };
    let early = reserved_after(5);
    assert_eq!(reserved_after(100), early);
}

#[test]
fn the_memory_of_a_busy_spell_is_given_back() {
    let mut world = crowd(1000, 1);
    run(&mut world, 100);
    let busy = world.history_bytes().reserved;
    (1..1000).for_each(|index| _ = world.remove::<Speed>(Entity::new(index, 0)));
    run(&mut world, 3 * 64);
    assert!(world.history_bytes().reserved < busy / 5, "{:?}", world.history_bytes());
}

#[test]
fn the_touched_set_is_exact_and_outlives_the_history() {
    let mut world = crowd(300, 100);
    let drain = |world: &mut World| {
        let mut touched = Touched::default();
        world.drain_touched(&mut touched);
        (touched.indices().collect::<Vec<_>>(), touched.resources(), touched.reloaded())
    };
    assert_eq!(drain(&mut world).0.len(), 300);
    assert_eq!(drain(&mut world), (vec![], false, false));
    world.run();
    world.destroy(Entity::new(7, 0));
    run(&mut world, 200);
    assert_eq!(drain(&mut world), (vec![0, 7, 100, 200], false, false));
    world.set_resource(Score(1));
    *world.resource_mut().unwrap() = Score(2);
    assert_eq!(drain(&mut world), (vec![], true, false));
    world.rollback(Tick(200)).unwrap();
    assert_eq!(drain(&mut world), (vec![0, 100, 200], true, false));
    world.load_snapshot(&World::default().snapshot().unwrap()).unwrap();
    let (indices, resources, reloaded) = drain(&mut world);
    assert!(indices.len() == 299 && resources && reloaded);
}

#[test]
fn a_tick_cannot_be_rewound_from_inside() {
    let mut world = World::new();
    assert_panics("`rollback` cannot be called while a tick is running", || {
        world.run_with(|world| world.rollback(Tick(0)).unwrap());
    });
}
