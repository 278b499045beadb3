use retick::{LoadError, Tick};

use crate::game::{Race, dash, race, restore};

#[test]
fn a_restored_match_goes_on_as_the_saved_one_does() {
    let mut saved = race();
    (0..3).for_each(|_| saved.step(&dash()));
    let mut restored = restore(Race::default(), &saved.snapshot_at(Tick(1)).unwrap()).unwrap();
    assert_eq!((restored.tick(), restored.seats(), restored.inputs()), (Tick(1), 2, dash()));
    (0..2).for_each(|_| restored.step(&dash()));
    assert_eq!(restored.snapshot(), saved.snapshot());
}

#[test]
fn a_snapshot_of_another_build_is_refused_with_the_difference() {
    let error =
        restore(Race { tick_rate: 30, ..Race::default() }, &race().snapshot()).err().unwrap();
    assert!(error.to_string().ends_with("the tick rate differs: 30 here, 60 there"), "{error}");
}

#[test]
fn a_damaged_snapshot_is_refused_and_changes_nothing() {
    let (snapshot, mut simulation) = (race().snapshot(), race());
    simulation.step(&dash());
    let before = simulation.snapshot();
    for at in 0..snapshot.len() {
        let mut flipped = snapshot.clone();
        flipped[at] ^= 0x40;
        assert!(
            simulation.load_snapshot(&flipped).is_err()
                && simulation.load_snapshot(&snapshot[..at]).is_err()
        );
    }
    assert_eq!(simulation.load_snapshot(b"PK\x03\x04"), Err(LoadError::NotASnapshot));
    assert_eq!(simulation.load_snapshot(b"RTKG\x02\x00"), Err(LoadError::NewerFormat(2)));
    assert_eq!(simulation.snapshot(), before);
}
