use retick::Tick;

use super::*;
use crate::samples;
use crate::storage::state::MatchState;

const STATE: &str = "state/20270115-080000-default.state";
const SPENT: &str = "state/spent-1.tokens";

#[test]
fn a_released_folders_match_is_found_and_its_state_written_the_same() {
    let folder = samples::data_folder();
    let found = Bench::new(folder.path()).storage.saved_matches().next().unwrap();
    assert_eq!((found.room.as_str(), found.replay.last_tick()), ("default", Tick(90)));
    assert_eq!(found.state, samples::read("room-v1.saved"));
    let again = MatchState {
        room: "default".to_owned(),
        replay_file: "20270115-080000-default.replay".to_owned(),
        state: found.state,
        admission: found.admission,
    };
    assert_eq!(again.into_bytes(), samples::read(&format!("data-folder-v1/{STATE}")));
}

#[test]
fn a_later_releases_state_is_named_as_such_and_kept() {
    let mut later = b"RTKSTATE\x02\x00".to_vec();
    later.extend(crc32fast::hash(&later).to_le_bytes());
    let why = MatchState::parse(&later).err().unwrap();
    assert!(why.contains("version 2, which needs a later release"), "{why}");

    let folder = samples::data_folder();
    fs::write(folder.path().join(STATE), &later).unwrap();
    assert_eq!(Bench::new(folder.path()).storage.saved_matches().count(), 0);
    assert_eq!(fs::read(folder.path().join(STATE).with_extension("aside")).unwrap(), later);
}

#[test]
fn a_later_releases_spent_tokens_are_not_passed_over() {
    let folder = samples::data_folder();
    let path = folder.path().join(SPENT);
    let mut later = fs::read(&path).unwrap();
    later[8] = 2;
    fs::write(&path, &later).unwrap();
    let error = Bench::new(folder.path()).storage.spent_tokens(0).err().unwrap().to_string();
    assert!(error.contains("spent-1.tokens has format version 2, which needs a later"), "{error}");
    assert_eq!(fs::read(&path).unwrap(), later);
}
