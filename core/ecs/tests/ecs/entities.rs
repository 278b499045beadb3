use rollback_ecs::prelude::*;
use rollback_ecs::{MAX_ENTITIES, WorldError};

use crate::{Health, Score, Stun, assert_panics, crowd, run, spawn_with};

#[test]
fn mispredicted_spawns_leave_no_trace() {
    let [mut wrong, mut right] = [(); 2].map(|()| {
        let mut world = crowd(10, 1);
        assert!(world.destroy(Entity::new(2, 0)) && world.destroy(Entity::new(5, 0)));
        world
    });
    wrong.run();
    let guessed = [1, 2, 3].map(|health| spawn_with(&mut wrong, Health(health)));
    wrong.destroy(guessed[0]);
    wrong.rollback(Tick(0)).unwrap();
    let [one, other] = [&mut wrong, &mut right].map(|world| {
        world.run();
        (
            spawn_with(world, Health(9)),
            world.checksum(),
            (0..100).map(|_| world.spawn()).collect::<Vec<_>>(),
        )
    });
    assert_eq!(one, other);
    assert_eq!(one.0, Entity::new(2, 1));
}

#[test]
fn a_stored_handle_survives_a_rewind_but_not_the_reuse_of_its_slot() {
    #[derive(Component, Clone)]
    struct Holds(Entity);
    let mut world = World::new();
    let sword = spawn_with(&mut world, Health(5));
    let fighter = spawn_with(&mut world, Holds(sword));
    let held = |world: &World| world.get::<Health>(world.get::<Holds>(fighter).unwrap().0).cloned();
    run(&mut world, 20);
    world.destroy(sword);
    assert_eq!(held(&world), None);
    world.rollback(Tick(18)).unwrap();
    assert_eq!(held(&world), Some(Health(5)));
    world.destroy(sword);
    assert_eq!(spawn_with(&mut world, Health(6)).index(), sword.index());
    assert_eq!(held(&world), None);
}

#[test]
fn a_zero_size_tag_comes_back_and_counts() {
    let mut world = World::new();
    let bullet = spawn_with(&mut world, Stun);
    let crc = world.checksum();
    world.run();
    world.destroy(bullet);
    world.rollback(Tick(0)).unwrap();
    assert_eq!((world.get(bullet), world.checksum()), (Some(&Stun), crc));
    world.remove::<Stun>(bullet);
    assert_ne!(world.checksum(), crc);
}

#[test]
fn two_histories_of_one_state_draw_in_the_same_order() {
    let draws = |order: [u32; 4]| {
        let mut world = World::new();
        for index in order {
            world.place(Entity::new(index, 0)).unwrap();
            world.set(Entity::new(index, 0), &Stun);
            world.set(Entity::new(index, 0), &Health(0));
        }
        world.remove::<Stun>(Entity::new(order[0], 0));
        world.set(Entity::new(order[0], 0), &Stun);
        world.set_resource(Score(1));
        query!(world, |health: &mut ViewMut<Health>, rng: &mut ResMut<Score>| All=[Stun] {
            rng.0 = rng.0 * 48_271 % 0x7fff_ffff;
            health.0 = rng.0 as i32;
        });
        world
            .storage::<Health>()
            .iter()
            .map(|(entity, health)| (entity, health.0))
            .collect::<Vec<_>>()
    };
    assert_eq!(draws([20_000, 3, 200, 1]), draws([1, 200, 20_000, 3]));
}

#[test]
fn a_stale_handle_reaches_nothing_and_cannot_be_written() {
    let mut world = World::new();
    let stale = spawn_with(&mut world, Health(1));
    world.destroy(stale);
    let heir = spawn_with(&mut world, Health(2));
    let crc = world.checksum();
    assert!(world.get::<Health>(stale).is_none() && world.get_mut::<Health>(stale).is_none());
    assert!(!world.is_alive(stale) && !world.remove::<Health>(stale) && !world.destroy(stale));
    assert_eq!(world.insert(stale, Stun), Err(WorldError::Stale(stale)));
    assert_panics("entity 0v0 does not exist", || world.set(stale, &Stun));
    query!(world, |commands: &mut Commands| {
        assert!(!commands.is_alive(stale) && commands.is_alive(heir));
        commands.insert(stale, Stun);
        commands.remove::<Health>(stale);
        commands.destroy(stale);
    });
    assert_eq!(world.checksum(), crc);
}

#[test]
fn a_world_fills_to_the_entity_limit_and_then_says_so() {
    let mut world = World::new();
    (0..MAX_ENTITIES).for_each(|_| _ = world.spawn());
    assert_eq!(world.entity_count(), 2_097_152);
    let full = Err(WorldError::EntityLimit { start: 0, end: MAX_ENTITIES });
    assert_eq!(world.try_spawn(), full);
    query!(world, |commands: &mut Commands| { assert_eq!(commands.try_spawn(), full) });
    assert_panics("at most 2097152", || world.spawn());
    world.destroy(Entity::new(1_234_567, 0));
    assert_eq!(world.spawn(), Entity::new(1_234_567, 1));
}

#[test]
fn a_replica_places_foreign_ids_and_spawns_from_its_own_range() {
    let mut replica = World::builder().spawn_range(1000..1002).build();
    let foreign = Entity::new(7, 41);
    replica.run();
    replica.place(foreign).unwrap();
    assert_eq!(replica.place(Entity::new(7, 0)), Err(WorldError::Occupied(foreign)));
    let beyond = Entity::new(MAX_ENTITIES, 0);
    assert_eq!(replica.place(beyond), Err(WorldError::IndexOutOfRange(beyond)));
    query!(replica, |commands: &mut Commands| {
        commands.spawn();
    });
    replica.spawn();
    assert!(replica.entities().eq([foreign, Entity::new(1000, 0), Entity::new(1001, 0)]));
    assert_eq!(replica.try_spawn(), Err(WorldError::EntityLimit { start: 1000, end: 1002 }));
    replica.rollback(Tick(0)).unwrap();
    assert_eq!(
        format!("{replica:?}"),
        "World { tick: Tick(0), oldest_tick: Tick(0), entities: 0, .. }"
    );
}

#[test]
fn a_generation_wraps() {
    let (mut world, last) = (World::new(), Entity::new(0, u32::MAX));
    world.place(last).unwrap();
    world.destroy(last);
    assert_eq!(world.spawn(), Entity::new(0, 0));
}
