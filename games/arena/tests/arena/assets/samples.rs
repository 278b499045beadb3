//! The files of `format-samples/`, and the version that a file may state.

use std::sync::Arc;

use retick::prelude::*;
use retick::replay::Replay;
use retick_arena::{Arena, Data};

use super::{PIT, built_in, load};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../format-samples");

fn sample(name: &str) -> Replay {
    Replay::from_bytes(std::fs::read(format!("{FOLDER}/{name}")).unwrap()).unwrap()
}

#[test]
fn released_files_give_the_values_that_a_replay_of_them_recorded() {
    let game = Arena::load(format!("{FOLDER}/arena-assets-v1")).unwrap();
    assert_eq!(game.data().rules.motion.gravity, Fixed::ratio(35, 2));
    let replay = sample("arena-rules-v2.replay");
    assert!(replay.identity().tuning().get::<Data>().unwrap().to_bytes() == game.data().to_bytes());
    let verified = replay.verify(&Arc::new(Arena::default()), |_| {}).unwrap();
    assert_eq!((verified.ticks, verified.first_mismatch), (600, None));
}

#[test]
fn any_file_may_state_its_version_and_a_later_one_is_refused_before_all_else() {
    for (name, text) in [
        ("rules.toml", built_in("rules.toml")),
        ("styles.toml", built_in("styles.toml")),
        ("stages/pit.toml", PIT),
    ] {
        let stated = |lines: &str| load(name, format!("{lines}\n{text}"));
        assert!(stated("version = 1").unwrap().tuning() == stated("").unwrap().tuning());
        for (lines, problem) in [
            ("a_new_key = 1\nversion = 2", ":2: `version`: it is 2, which needs a later release"),
            ("version = '1'", ":1: `version`: it must be 1"),
            ("version = 0", ":1: `version`: it must be 1"),
        ] {
            let error = stated(lines).err().unwrap().to_string();
            assert!(error.contains(problem), "{error}");
        }
    }
    let entry = load("styles.toml", "[version]\nname = 'V'\ndescription = ''").unwrap();
    assert_eq!(entry.data().styles.len(), 1);
}
