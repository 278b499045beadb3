use std::sync::Arc;

use retick::prelude::*;
use retick::replay::{PlayError, Recorder, RecorderOptions, Replay, ReplayError};
use retick::{Simulation, TickInputs};

use crate::game::{Race, Weather, dash, nudged};

const TICKS: u64 = 130;
/// Written by format version 1, as `record` writes it. It must open and verify for ever.
const GOLDEN: &[u8] = include_bytes!("../../../../format-samples/with-changes-v1.replay");

fn inputs(tick: u64) -> TickInputs<Race> {
    match tick {
        70 => dash().with_new_round(Setup::new(2, 9, 20)),
        _ if tick % 7 < 4 => dash(),
        _ => dash().repeat(),
    }
}

/// The file, and each tick's snapshot.
fn record(
    game: Race,
    with_changes: bool,
    inputs: fn(u64) -> TickInputs<Race>,
) -> (Vec<u8>, Vec<Vec<u8>>) {
    let mut simulation = Simulation::new(game, Setup::new(2, 7, 10)).unwrap();
    let options = RecorderOptions::default().keyframe_interval(50).changes(with_changes);
    let (mut recorder, mut file, mut states) =
        (Recorder::new(&simulation, options), Vec::new(), vec![simulation.snapshot()]);
    for tick in 1..=TICKS {
        simulation.step(&inputs(tick));
        recorder.record(&simulation, &inputs(tick));
        file.append(&mut recorder.take_bytes());
        states.push(simulation.snapshot());
    }
    file.append(&mut recorder.finish());
    (file, states)
}

fn replay(game: Race, with_changes: bool) -> Replay {
    Replay::from_bytes(record(game, with_changes, inputs).0).unwrap()
}

#[test]
fn a_released_replay_verifies_even_after_a_balance_change() {
    let golden = Replay::from_bytes(GOLDEN).unwrap();
    assert_eq!(
        (golden.identity().name(), golden.seats(), golden.last_tick()),
        ("race", 2, Tick(TICKS))
    );
    crate::samples::assert_same_but_for_the_build(&record(Race::default(), true, inputs).0, GOLDEN);
    assert_eq!(golden.identity().tuning().fields()[0].path, "wind");
    let (rebalanced, mut told) = (Race { weather: Weather { wind: 3 }, ..Race::default() }, 0);
    let result = golden.verify(&Arc::new(rebalanced), |_| told += 1).unwrap();
    assert_eq!(
        (result.ticks, told, result.first_mismatch, result.truncated),
        (TICKS, TICKS, None, false)
    );
    assert_eq!(Some(result.crc), golden.crc(Tick(TICKS)));
    let error =
        golden.verify(&Arc::new(Race { tick_rate: 30, ..Race::default() }), |_| {}).unwrap_err();
    assert!(error.to_string().ends_with("the tick rate differs: 30 here, 60 there"), "{error}");
}

#[test]
fn a_playback_seeks_to_any_tick_in_any_order() {
    let (file, states) = record(Race::default(), false, inputs);
    let (replay, game) = (Replay::from_bytes(file).unwrap(), Arc::new(Race::default()));
    assert!(replay.keyframes().eq([0, 50, 100].map(Tick)));
    let mut playback = replay.play(&game).unwrap();
    for tick in (0..=TICKS).map(|nth| nth * 37 % (TICKS + 1)) {
        playback.seek(Tick(tick)).unwrap();
        assert_eq!(playback.simulation().snapshot(), states[tick as usize]);
    }
    let beyond = PlayError::NoSuchTick { asked: Tick(131), first: Tick(0), last: Tick(130) };
    assert_eq!(playback.seek(Tick(131)), Err(beyond));
}

#[test]
fn with_changes_each_tick_can_be_read_with_no_game() {
    let (with, without) = (replay(Race::default(), true), replay(Race::default(), false));
    for tick in (0..=TICKS).map(Tick) {
        assert_eq!(
            with.state_at(tick).map(|state| (state.tick(), state.checksum())),
            with.crc(tick).map(|crc| (tick, crc))
        );
        assert_eq!(without.state_at(tick).is_some(), tick.0 % 50 == 0);
    }
    let text = with.state_at(Tick(0)).unwrap().to_string();
    assert!(
        text.contains("\nresources\n  Finish 10\n")
            && text.ends_with("entity 1v0\n  Runner {seat.0: 1, distance: 0}"),
        "{text}"
    );
}

#[test]
fn a_mismatch_is_named_by_tick_and_with_changes_by_field() {
    for with_changes in [false, true] {
        let (right, wrong) =
            (replay(Race::default(), with_changes), replay(nudged(), with_changes));
        let mismatch = right.verify(&Arc::new(nudged()), |_| {}).unwrap().first_mismatch.unwrap();
        let divergence = right.first_difference(&wrong).unwrap();
        assert_eq!(
            (mismatch.tick, divergence.tick, divergence.inputs_differ),
            (Tick(3), Tick(3), false)
        );
        assert_eq!(mismatch.differences, divergence.differences);
        let found = mismatch
            .differences
            .first()
            .map(|found| (&*found.field, found.right.as_deref(), mismatch.writers.join("")));
        assert_eq!(found, with_changes.then(|| ("distance", Some("-2"), "Run".into())));
        assert_eq!(right.first_difference(&right), None);
    }
    let other_match = Replay::from_bytes(record(Race::default(), false, |_| dash()).0).unwrap();
    let divergence = other_match.first_difference(&replay(Race::default(), false)).unwrap();
    assert_eq!((divergence.tick, divergence.inputs_differ), (Tick(4), true));
}

#[test]
fn a_file_cut_anywhere_opens_up_to_its_last_whole_chunk() {
    let (file, mut last_ticks) = (record(Race::default(), false, inputs).0, Vec::new());
    for len in 1..file.len() {
        match Replay::from_bytes(&file[..len]) {
            Ok(replay) => {
                assert!(replay.is_truncated());
                last_ticks.push(replay.last_tick().0);
                let zeroed = [&file[..len], &[0; 4096]].concat();
                assert!(
                    Replay::from_bytes(zeroed)
                        .is_ok_and(|padded| padded.last_tick() >= replay.last_tick())
                        || len > file.len() - 13
                );
            }
            Err(error) => assert!(error == ReplayError::NoHeader && last_ticks.is_empty()),
        }
    }
    last_ticks.dedup();
    assert_eq!(last_ticks, [0, 50, 100, 130]);
}

#[test]
fn a_damaged_foreign_or_later_file_is_refused_with_the_cause() {
    let file = record(Race::default(), false, inputs).0;
    for at in 0..file.len() {
        let mut flipped = file.clone();
        flipped[at] ^= 4;
        match (at, Replay::from_bytes(&flipped).unwrap_err()) {
            (..8, ReplayError::NotAReplay) | (8..10, ReplayError::NewerFormat(_)) => {}
            (10.., ReplayError::Damaged { offset, last_good_tick, .. }) if offset <= at => {
                assert_eq!(
                    Replay::from_bytes(&flipped[..offset]).ok().map(|rest| rest.last_tick()),
                    last_good_tick
                );
            }
            (_, error) => panic!("byte {at}: {error}"),
        }
    }
    let error = Replay::from_bytes([&file[..], b"more"].concat()).unwrap_err().to_string();
    assert!(error.ends_with("a copy of the bytes before that opens up to tick 130"), "{error}");
    assert_eq!(Replay::from_bytes([]).unwrap_err(), ReplayError::NotAReplay);
}

#[test]
fn a_file_whose_last_page_was_zeroed_opens_up_to_the_chunk_before() {
    const END_CHUNK_BYTES: usize = 13;
    let mut file = record(Race::default(), false, inputs).0;
    file.truncate(file.len() - END_CHUNK_BYTES);
    file.iter_mut().rev().take(100).for_each(|byte| *byte = 0);
    let replay = Replay::from_bytes(file).unwrap();
    assert_eq!((replay.is_truncated(), replay.last_tick()), (true, Tick(100)));
}

#[test]
fn verifying_checks_the_keyframes_too() {
    let mut file = record(Race::default(), false, inputs).0;
    let other_match = record(Race::default(), false, |_| TickInputs::new(Vec::new())).0;
    // A keyframe's chunk has 12 bytes of checks, its kind and a length before the snapshot.
    let keyframe = |file: &[u8]| {
        let mut snapshots = (0..file.len()).filter(|at| file[*at..].starts_with(b"RTKW"));
        let start = snapshots.nth(1).unwrap() - 17;
        start..start + 12 + u32::from_bytes(&file[start..start + 4]).unwrap() as usize
    };
    file.splice(keyframe(&file), other_match[keyframe(&other_match)].iter().copied());
    let result = Replay::from_bytes(file).unwrap().verify(&Arc::new(Race::default()), |_| {});
    assert_eq!(result, Err(PlayError::Malformed(Tick(50))));
}
