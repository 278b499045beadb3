use std::cell::Cell;
use std::sync::Arc;

use rollback_ecs::SnapshotError;
use rollback_ecs::prelude::*;

use crate::{run, spawn_with};

thread_local!(static CLONES: Cell<usize> = const { Cell::new(0) });

#[derive(Component)]
struct Cargo {
    owner: Arc<u8>,
    weight: u32,
}

impl Clone for Cargo {
    fn clone(&self) -> Self {
        CLONES.set(CLONES.get() + 1);
        Self { owner: self.owner.clone(), weight: self.weight }
    }
}

system! {
    Load {
        query! {
            fn once(entity: Entity, cargo: &mut ViewMut<Cargo>) {
                if entity.index() < 3 {
                    cargo.weight += 1;
                    cargo.weight += 1;
                }
            }
            fn again(entity: Entity, all: &mut LookupMut<Cargo>) All=[Cargo] {
                if entity.index() < 3 {
                    all.get_mut(entity).unwrap().weight += 1;
                }
            }
        }
    }
}

fn fleet(owner: &Arc<u8>) -> World {
    let mut world = World::builder().history(4).build();
    world.add_system::<Load>();
    for _ in 0..256 {
        let ship = world.spawn();
        world.insert(ship, Cargo { owner: owner.clone(), weight: 0 }).unwrap();
    }
    world
}

#[test]
fn only_a_written_value_is_cloned_and_once_a_tick() {
    let mut world = fleet(&Arc::new(0));
    assert_eq!(CLONES.get(), 0);
    run(&mut world, 4);
    assert_eq!(CLONES.get(), 3 * 4);
    world.destroy(Entity::new(100, 0));
    world.checksum_at(Tick(2)).unwrap();
    world.rollback(Tick(1)).unwrap();
    assert_eq!(CLONES.get(), 3 * 4, "removals and rewinds move values");
    assert_eq!(world.get::<Cargo>(Entity::new(0, 0)).unwrap().weight, 3);
}

#[test]
fn a_value_is_dropped_when_no_retained_tick_holds_it() {
    let owner = Arc::new(0);
    let values = || Arc::strong_count(&owner) - 1;
    let mut world = fleet(&owner);
    run(&mut world, 10);
    assert_eq!(values(), 256 + 3 * 4);
    world.rollback(Tick(8)).unwrap();
    assert_eq!(values(), 256 + 3 * 2);
    world.destroy(Entity::new(100, 0));
    assert_eq!(values(), 256 + 3 * 2);
    world.trim_history(Tick(8)).unwrap();
    assert_eq!(values(), 255);
    world.run();
    drop(world);
    assert_eq!(values(), 0);
}

#[test]
fn a_type_that_is_only_clone_is_rewound_but_neither_hashed_nor_saved() {
    #[derive(Component, Clone)]
    #[state(unsaved)]
    struct Script(fn() -> u8);

    let mut world = World::new();
    let entity = spawn_with(&mut world, Script(|| 1));
    world.run();
    query!(world, |script: &mut ViewMut<Script>| { script.0 = || 2 });
    assert_eq!(world.checksum_at(Tick(0)), world.checksum_from_scratch(Tick(1)));
    assert!(world.at(Tick(0)).unwrap().diff(world.at(Tick(1)).unwrap()).is_empty());
    world.rollback(Tick(0)).unwrap();
    assert_eq!(world.get::<Script>(entity).unwrap().0(), 1);
    assert_eq!(world.snapshot(), Err(SnapshotError::Unsaved("Script".into())));
    assert!(world.set_encoded("Script", Some(entity), &[]).is_err());
    assert_eq!(world.schema()[0].to_string(), "unsaved component");
}
