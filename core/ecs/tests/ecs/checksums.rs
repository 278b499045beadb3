use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use rollback_ecs::Stored;
use rollback_ecs::prelude::*;

use crate::{Health, Score, Speed, Stun, crowd, run, spawn_with};

#[test]
fn a_type_with_no_values_adds_nothing() {
    let never = crowd(3, 1);
    let entity = never.entity_at(1).unwrap();
    let [mut removed, mut rewound, mut loaded] = [(); 3].map(|()| crowd(3, 1));
    removed.set(entity, &Stun);
    removed.remove::<Stun>(entity);
    rewound.run();
    rewound.set(entity, &Stun);
    rewound.rollback(Tick(0)).unwrap();
    loaded.set(entity, &Stun);
    assert_ne!(loaded.checksum(), never.checksum());
    loaded.load_snapshot(&removed.snapshot().unwrap()).unwrap();
    assert_eq!([removed, rewound, loaded].map(|world| world.checksum()), [never.checksum(); 3]);
}

#[test]
fn the_order_of_first_use_and_the_path_of_a_type_count_for_nothing() {
    #[derive(Component, Clone)]
    #[state(name = "Health")]
    struct Renamed(i32);

    let (mut one, mut other) = (World::new(), World::builder().start_tick(Tick(77)).build());
    let entity = spawn_with(&mut one, Health(3));
    one.set(entity, &Speed(4));
    spawn_with(&mut other, Speed(4));
    other.set(entity, &Renamed(3));
    assert_eq!(Renamed::NAME, "Health");
    assert_eq!(one.checksum(), other.checksum());
}

#[test]
fn swapped_values_and_twin_bit_flips_change_the_checksum() {
    let mut world = crowd(300, 1);
    let before = world.checksum();
    for index in 0..299 {
        let [first, second] =
            [index, (index * 7 + 1) % 300].map(|index| world.entity_at(index).unwrap());
        let changes: [fn(&mut Health, &mut Health, u32); 2] = [
            |first, second, _| std::mem::swap(first, second),
            |first, second, bit| {
                [first, second].into_iter().for_each(|health| health.0 ^= 1 << bit)
            },
        ];
        for change in changes {
            let apply = |world: &mut World| {
                let mut storage = world.storage_mut::<Health>();
                let (first, second) = storage.pair_mut(first, second).unwrap();
                change(first, second, index % 31);
            };
            apply(&mut world);
            assert_ne!(world.checksum(), before);
            apply(&mut world);
            assert_eq!(world.checksum(), before);
        }
    }
}

#[test]
fn the_same_bytes_under_another_type_change_the_checksum() {
    let (mut one, mut other) = (World::new(), World::new());
    spawn_with(&mut one, Health(3));
    spawn_with(&mut other, Speed(3));
    assert_ne!(one.checksum(), other.checksum());
}

#[test]
fn a_past_tick_can_be_hashed_late_after_rewinds_with_others_never_hashed() {
    let (mut world, mut straight) = (crowd(500, 7), crowd(500, 7));
    run(&mut world, 100);
    for depth in [10, 3, 25] {
        world.set_resource(Score(1));
        world.rollback(world.tick() - depth).unwrap();
        run(&mut world, depth as usize + 5);
    }
    run(&mut straight, 70);
    assert_eq!(world.checksum_at(Tick(70)), Ok(straight.checksum()));
    for tick in [115, 51, 99, 52].map(Tick) {
        assert_eq!(world.checksum_at(tick).unwrap(), world.checksum_from_scratch(tick).unwrap());
    }
}

#[test]
fn the_oracle_and_the_audit_catch_a_write_that_bypassed_tracking() {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    #[serde(from = "u32", into = "u32")]
    struct Shared(Arc<AtomicU32>);
    impl From<u32> for Shared {
        fn from(value: u32) -> Self {
            Self(Arc::new(value.into()))
        }
    }
    impl From<Shared> for u32 {
        fn from(shared: Shared) -> Self {
            shared.0.load(Ordering::Relaxed)
        }
    }
    #[derive(Component, Clone)]
    struct Leaky(#[state(serde)] Shared);

    let (mut world, shared) = (crowd(5000, 1), Shared::from(1));
    let entity = spawn_with(&mut world, Leaky(shared.clone()));
    let tracked = world.checksum();
    assert_eq!(world.checksum_from_scratch(Tick(0)), Ok(tracked));
    run(&mut world, 3);
    assert!((0..100).all(|_| world.audit().is_none()) && world.audit_fully().is_none());
    shared.0.store(2, Ordering::Relaxed);
    let from_scratch = world.checksum_from_scratch(Tick(3)).unwrap();
    assert_ne!(from_scratch, world.checksum());
    let found = world.audit_fully().unwrap();
    assert_eq!(
        found.to_string(),
        format!("a write to `Leaky` of entity {entity} bypassed change tracking")
    );
    let calls = (0..100).position(|_| world.audit() == Some(found.clone()));
    assert!(calls.is_some_and(|calls| calls > 0), "one call checks only a part: {calls:?}");

    world.load_snapshot(&world.snapshot().unwrap()).unwrap();
    assert_eq!((world.checksum(), world.audit_fully()), (from_scratch, None));
}
