//! Replays of the released rules must play for ever.

use std::sync::Arc;

use retick::prelude::*;
use retick::replay::Replay;
use retick_hunt::Hunt;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../format-samples");

fn replay() -> Replay {
    Replay::from_bytes(std::fs::read(format!("{FOLDER}/hunt-rules-v1.replay")).unwrap()).unwrap()
}

#[test]
fn a_replay_of_rules_version_1_gives_every_crc() {
    let replay = replay();
    assert_eq!((replay.identity().rules_version(), replay.seats()), (1, 6));
    let verified = replay.verify(&Arc::new(Hunt), |_| {}).unwrap();
    assert_eq!((verified.ticks, verified.first_mismatch, verified.truncated), (1800, None, false));
}

/// Otherwise a rule could change and no CRC with it.
#[test]
fn that_replay_has_a_second_round_and_something_of_every_type() {
    let replay = replay();
    let mut unseen = Vec::from_iter(replay.identity().schema().iter().map(|entry| &entry.name));
    let mut playback = replay.play(&Arc::new(Hunt)).unwrap();
    while playback.step().unwrap() {
        let world = playback.simulation().world();
        if !unseen.is_empty() {
            let contents = world.contents();
            unseen.retain(|name| contents.values(name).next().is_none());
        }
    }
    assert!(unseen.is_empty(), "{unseen:?}");
    assert!(playback.simulation().world().resource::<Round>().unwrap().number > 1);
}
