use allocation_counter::measure;
use rollback_ecs::prelude::*;
use rollback_ecs::{DecodeError, SnapshotError};

use crate::encoding::Everything;
use crate::{Health, Score, Speed, Stun, crowd, run, spawn_with};

/// Written by format version 1. It must load, with this checksum, for ever.
const GOLDEN: &[u8] = include_bytes!("../../../../format-samples/world-v1.snapshot");
const GOLDEN_CHECKSUM: u32 = 0x42b6_7d37;

system! { Notice { query! { fn notice() Changed=[Stun] {} } } }

fn knowing_everything(mut world: World) -> World {
    world.register::<Everything>().register::<Score>().add_system::<Notice>();
    world
}

fn scene() -> World {
    let mut world = knowing_everything(crowd(3, 2));
    run(&mut world, 5);
    world.destroy(Entity::new(1, 0));
    spawn_with(&mut world, Everything::sample());
    world.place(Entity::new(20_000, 4)).unwrap();
    world.set(Entity::new(20_000, 4), &Stun);
    world.set_resource(Score(-3));
    world
}

fn resealed(mut snapshot: Vec<u8>) -> Vec<u8> {
    snapshot.truncate(snapshot.len() - 4);
    crc32fast::hash(&snapshot).encode(&mut snapshot);
    snapshot
}

/// Loads into a world with a past, and checks that a refusal leaves all of it.
fn load(snapshot: &[u8]) -> Result<(), SnapshotError> {
    let mut world = knowing_everything(crowd(2, 1));
    run(&mut world, 2);
    let ticks = |world: &World| [0, 2].map(|tick| world.at(Tick(tick)).unwrap().snapshot());
    let before = ticks(&world);
    let result = world.load_snapshot(snapshot);
    assert!(result.is_ok() || ticks(&world) == before);
    result
}

#[test]
fn a_loaded_world_has_the_same_future() {
    let (mut saved, mut loaded) = (scene(), knowing_everything(crowd(500, 1)));
    run(&mut loaded, 9);
    loaded.load_snapshot(&saved.snapshot().unwrap()).unwrap();
    assert_eq!((loaded.oldest_tick(), loaded.tick()), (Tick(5), Tick(5)));
    for _ in 0..10 {
        assert_eq!(loaded.snapshot(), saved.snapshot());
        assert_eq!(loaded.spawn(), saved.spawn());
        loaded.run();
        saved.run();
    }
    loaded.rollback(Tick(6)).unwrap();
    assert_eq!(loaded.checksum(), saved.at(Tick(6)).unwrap().checksum());
}

#[test]
fn the_format_and_the_checksum_are_those_that_were_released() {
    let mut world = knowing_everything(crowd(0, 1));
    world.load_snapshot(GOLDEN).unwrap();
    assert_eq!(world.diff(&scene()), []);
    assert_eq!(world.checksum(), GOLDEN_CHECKSUM);
    assert_eq!(scene().snapshot().unwrap(), GOLDEN);
}

#[test]
fn any_cut_or_flipped_byte_is_refused() {
    for at in 0..GOLDEN.len() {
        let expected = if at < 4 { SnapshotError::NotASnapshot } else { SnapshotError::Damaged };
        let mut flipped = GOLDEN.to_vec();
        flipped[at] ^= 0x10;
        assert_eq!((load(&GOLDEN[..at]), load(&flipped)), (Err(expected.clone()), Err(expected)));
    }
}

#[test]
fn a_forged_snapshot_is_refused_in_bounded_memory() {
    const TICK_BYTES: std::ops::Range<usize> = 8..16;
    for (at, value) in
        (4..GOLDEN.len() - 4).flat_map(|at| [0, 1, 0x7f, 0xff].map(|value| (at, value)))
    {
        let mut forged = GOLDEN.to_vec();
        forged[at] = value;
        let forged = resealed(forged);
        let mut result = Ok(());
        let peak_bytes = measure(|| result = load(&forged)).bytes_max;
        assert!(peak_bytes < 8 << 20, "byte {at} set to {value} took {peak_bytes} bytes");
        assert_eq!(
            result.is_ok(),
            forged == GOLDEN || TICK_BYTES.contains(&at),
            "byte {at} set to {value}"
        );
    }
}

#[test]
fn a_value_that_no_entity_holds_is_refused() {
    let mut world = World::new();
    spawn_with(&mut world, Speed(1));
    let mut snapshot = world.snapshot().unwrap();
    let first_mask = snapshot.windows(16).position(|bytes| bytes == 1_u128.to_le_bytes()).unwrap();
    snapshot[first_mask] = 2;
    assert_eq!(
        load(&resealed(snapshot)),
        Err(DecodeError::Invalid("value: no entity holds it").into())
    );
}

#[test]
fn a_later_version_or_another_schema_is_refused_with_the_reason() {
    let with_byte = |at: usize| {
        let mut snapshot = GOLDEN.to_vec();
        snapshot[at] = 2;
        load(&resealed(snapshot))
    };
    assert_eq!(
        (with_byte(4), with_byte(6)),
        (Err(SnapshotError::NewerFormat(2)), Err(SnapshotError::NewerChecksum(2)))
    );
    assert_eq!(
        crowd(0, 1).load_snapshot(GOLDEN),
        Err(SnapshotError::UnknownType("Everything".into()))
    );

    #[derive(Resource, Clone)]
    #[state(name = "Health")]
    struct Other(u8);
    let mut other = World::new();
    other.set_resource(Other(1));
    let error =
        World::new().register::<Health>().load_snapshot(&other.snapshot().unwrap()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "`Health` is a component {0: i32} here, but a resource {0: u8} in the snapshot"
    );
}
