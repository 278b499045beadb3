//! The match that a killed relay left in `format-samples/`.

use retick::replay::{RecorderOptions, Replay};

use super::*;
use crate::{Room, SavedState};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../format-samples");
pub(crate) const ROOM_REPLAY: &str = "data-folder-v1/replays/20270115-080000-default.replay";

pub(crate) fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FOLDER}/{name}")).unwrap()
}

#[test]
fn a_released_relays_match_is_resumed_and_saved_again_with_nothing_lost() {
    let (saved, replay) =
        (sample("room-v1.saved"), Replay::from_bytes(sample(ROOM_REPLAY)).unwrap());
    let options = RoomOptions::new([0; 16]).record(RecorderOptions::default());
    let mut room = Room::resume(Arc::new(RACE), Duration::ZERO, &saved, &replay, options).unwrap();
    assert_eq!(room.simulation().tick(), Tick(90));
    assert_eq!(Some(room.simulation().checksum()), replay.crc(Tick(90)));

    let Some(SavedState::Keep(again)) = room.poll_saved_state() else { panic!("nothing to keep") };
    let without_epoch_and_digest = |file: &[u8]| [&file[..14], &file[18..file.len() - 8]].concat();
    assert_eq!(without_epoch_and_digest(&again), without_epoch_and_digest(&saved));
}
