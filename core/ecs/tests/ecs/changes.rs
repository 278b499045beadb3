use rollback_ecs::prelude::*;

use crate::{Health, Regenerate, Speed, Stun, spawn_with};

system! {
    Notice {
        query! {
            fn notice(entity: Entity, seen: &mut Emit<Entity>) Changed=[Health] {
                seen.emit(entity);
            }
        }
    }
    Halve {
        query! {
            fn halve(entity: Entity, health: &mut ViewMut<Health>, edit: &mut Edit<Health>) Changed=[Health] {
                health.0 /= 2;
                edit.insert(entity, health.clone());
            }
        }
    }
}

fn seen(world: &mut World) -> Vec<Entity> {
    world.run();
    world.events(world.tick()).to_vec()
}

fn watched() -> (World, [Entity; 2]) {
    let mut world = World::new();
    world.add_system::<Notice>();
    let entities = [1, 2].map(|health| spawn_with(&mut world, Health(health)));
    assert_eq!(seen(&mut world), entities);
    (world, entities)
}

#[test]
fn each_kind_of_write_is_seen_once() {
    let writes: [fn(&mut World, Entity); 5] = [
        |world, entity| world.set(entity, &Health(2)),
        |world, entity| world.get_mut::<Health>(entity).unwrap().0 = 7,
        |world, entity| world.set_encoded("Health", Some(entity), &[1, 0, 0, 0]).unwrap(),
        |world, entity| {
            query!(world, |all: &mut LookupMut<Health>| { all.get_mut(entity).unwrap().0 = 7 })
        },
        |world, entity| query!(world, |edit: &mut Edit<Health>| { edit.insert(entity, Health(7)) }),
    ];
    for write in writes {
        let (mut world, [_, second]) = watched();
        write(&mut world, second);
        write(&mut world, second);
        assert_eq!(seen(&mut world), [second]);
        assert_eq!(seen(&mut world), []);
    }
}

#[test]
fn a_mutable_view_that_only_reads_is_no_change() {
    let (mut world, [first, _]) = watched();
    world.storage_mut::<Health>().for_each_mut(|_, health| {
        if health.0 == 1 {
            health.0 = 5;
        }
    });
    assert_eq!(seen(&mut world), [first]);
}

#[test]
fn a_write_by_a_later_system_is_seen_in_the_next_tick() {
    let (mut world, [first, _]) = watched();
    world.add_system::<Regenerate>().set(first, &Speed(1));
    assert_eq!(seen(&mut world), []);
    world.set(first, &Stun);
    assert_eq!(seen(&mut world), [first]);
    assert_eq!(seen(&mut world), []);
}

#[test]
fn a_query_is_not_told_of_its_own_writes_but_other_readers_are() {
    let (mut world, [first, _]) = watched();
    world.set(first, &Health(64));
    world.add_system::<Halve>().run();
    assert_eq!(seen(&mut world).len(), 2);
    assert_eq!(seen(&mut world), []);
    assert_eq!(world.get(first), Some(&Health(32)));
}

#[test]
fn a_change_is_seen_once_across_a_rewind() {
    let (mut world, [first, second]) = watched();
    let start = world.tick();
    world.set(first, &Health(9));
    assert_eq!(seen(&mut world), [first]);
    world.set(second, &Health(9));
    world.rollback(start).unwrap();
    assert_eq!(
        seen(&mut world),
        [first],
        "the undone run never saw it, and the undone write is gone"
    );
    assert_eq!(seen(&mut world), []);
}

#[test]
fn a_change_is_seen_once_across_a_snapshot() {
    let (mut world, [_, second]) = watched();
    world.set(second, &Health(9));
    let (mut loaded, _) = watched();
    loaded.load_snapshot(&world.snapshot().unwrap()).unwrap();
    assert_eq!(seen(&mut loaded), [second]);
    assert_eq!(seen(&mut loaded), []);
}

#[test]
fn a_pending_change_is_checksummed_and_goes_with_its_component() {
    let ((mut world, [first, _]), (mut other, _)) = (watched(), watched());
    world.set(first, &Health(1));
    assert_ne!(world.checksum(), other.checksum());
    assert_eq!(world.diff(&other)[0].type_name, "ecs.Changed.Notice.notice");
    assert!(world.remove::<Health>(first) && other.remove::<Health>(first));
    assert_eq!(world.checksum(), other.checksum());
}

#[test]
fn a_reader_that_is_added_late_cannot_be_rewound_out_of_its_first_changes() {
    let mut world = World::new();
    let entity = spawn_with(&mut world, Health(1));
    world.run();
    world.add_system::<Notice>().run();
    assert!(world.rollback(Tick(0)).is_err() && world.rollback(Tick(1)).is_ok());
    assert_eq!(seen(&mut world), [entity]);
}
