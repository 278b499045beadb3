use allocation_counter::measure;
use rollback_ecs::prelude::*;

use crate::{Health, Score, Speed, crowd, run};

#[derive(Component, Clone)]
struct Spark(u8);

system! {
    Tally {
        query! {
            fn tally(health: View<Health>, score: &mut ResMut<Score>, seen: &mut Emit<i32>) Changed=[Health] {
                score.0 += 1;
                seen.emit(health.0);
            }
        }
    }
    Sparkle {
        query! {
            fn fade(entity: Entity, commands: &mut Commands) All=[Spark] {
                commands.destroy(entity);
            }
            fn strike(commands: &mut Commands) {
                let spark = commands.spawn();
                commands.insert(spark, Spark(1));
            }
        }
    }
}

fn frame(world: &mut World) {
    world.rollback(world.tick() - 8).unwrap();
    run(world, 9);
    world.checksum_at(world.tick() - 8).unwrap();
}

#[test]
fn steady_ticks_rewinds_and_checksums_allocate_nothing() {
    for stride in [1, 100] {
        let mut world = crowd(2000, stride);
        world.add_system::<Tally>().add_system::<Sparkle>().set_resource(Score(0));
        run(&mut world, 8);
        assert!(
            measure(|| (0..200).for_each(|_| frame(&mut world))).count_total > 0,
            "filling the history"
        );
        assert_eq!(measure(|| (0..200).for_each(|_| frame(&mut world))).count_total, 0);
    }
}

#[test]
fn history_is_that_of_the_moving_entities_alone() {
    let bytes = |mut world: World| {
        run(&mut world, 64);
        world.history_bytes().used
    };
    let mut few = World::new();
    few.add_system::<crate::Regenerate>();
    for index in 0..10 {
        let entity = Entity::new(index * 1000, 0);
        few.place(entity).unwrap();
        few.set(entity, &Health(0));
        few.set(entity, &Speed(1));
    }
    assert_eq!(bytes(crowd(10_000, 1000)), bytes(few));
}

#[test]
fn a_retained_tick_with_one_percent_moving_is_under_three_percent_of_a_copy() {
    #[derive(Component, Clone)]
    struct Position([i32; 3]);
    const ENTITY_BYTES: usize = 12 + 12 + 40;

    let mut world = crowd(10_000, 100);
    for entity in world.entities().collect::<Vec<_>>() {
        world.set(entity, &Position([0; 3]));
    }
    for _ in 0..64 {
        world.run();
        query!(world, |position: &mut ViewMut<Position>| All=[Speed] { position.0[0] += 1 });
    }
    let per_tick = world.history_bytes().used / 64;
    assert!((100 * 12..=10_000 * ENTITY_BYTES * 3 / 100).contains(&per_tick), "{per_tick}");
}
