//! `--assets`, with no relay.

use std::fs;

use super::folder::Folder;

const RULES: &str = include_str!("../../../assets/rules.toml");

fn with_gravity(gravity: &str) -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("mine")).unwrap();
    folder
        .write("mine/rules.toml", RULES.replace("gravity = ", &format!("gravity = {gravity} # ")));
    folder
}

#[test]
fn a_replay_made_with_other_assets_verifies_without_them() {
    let folder = with_gravity("17.5");
    let usual = folder.json(0, "record --ticks 300 --out usual");
    let mine = folder.json(0, "record --ticks 300 --out replay --assets mine");
    assert_ne!(usual["crc"], mine["crc"]);
    assert_eq!(folder.json(0, "--assets mine synctest --ticks 300")["crc"], mine["crc"]);
    assert_eq!(folder.json(0, "verify usual --assets mine")["crc"], usual["crc"]);
    fs::remove_dir_all(folder.path("mine")).unwrap();
    assert_eq!(folder.json(0, "verify replay")["crc"], mine["crc"]);
}

#[test]
fn a_bad_folder_exits_2_and_names_the_file_and_key() {
    let folder = with_gravity("0");
    for command in ["synctest", "record --out a", "sim --seeds 0..1"] {
        folder.assert_refuses(&format!("{command} --assets mine"), "rules.toml:");
        folder.assert_refuses(&format!("{command} --assets mine"), "`motion.gravity`");
        folder.assert_refuses(&format!("{command} --assets lost"), "lost: cannot read the folder");
    }
    let error = folder.json(2, "synctest --assets mine")["error"].clone();
    assert!(error.as_str().unwrap().contains("motion.gravity"), "{error}");
    assert!(!folder.path("a").exists());
}
