use std::fs;

use retick_arena::{Arena, StageId};

use super::{PIT, folder_with, load};

#[track_caller]
fn assert_refused(loaded: Result<Arena, retick_arena::AssetError>, file: &str, cause: &str) {
    let error = loaded.unwrap_err();
    assert!(error.file().ends_with(file) && error.to_string().contains(cause), "{error}");
}

#[test]
fn every_file_in_the_repositorys_folder_is_built_in() {
    let loaded = Arena::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets")).unwrap();
    assert!(loaded.data() == Arena::default().data(), "assets/lib.rs lacks a file");
}

#[test]
fn a_stage_is_added_or_replaced_and_the_other_files_stay() {
    let usual = Arena::default();
    let added = load("stages/pit.toml", PIT).unwrap();
    let pit = added.data().find::<StageId>("pit").unwrap();
    assert_eq!(added.data().get(pit).unwrap().name, "Pit");
    assert_eq!(added.data().stages.len(), usual.data().stages.len() + 1);
    assert_eq!(added.data().moves, usual.data().moves);

    let replaced = load("stages/garden.toml", PIT).unwrap();
    let garden = replaced.data().find::<StageId>("garden").unwrap();
    assert_eq!(replaced.data().get(garden).unwrap().name, "Pit");
    assert_eq!(replaced.data().stages.len(), usual.data().stages.len());
}

#[test]
fn notes_and_what_editors_leave_are_passed_over() {
    let litter = ["README.txt", ".DS_Store", "Thumbs.db", "rules.toml~", "stages/._pit.toml"];
    let mut files = Vec::from(litter.map(|name| (name, "not [ TOML")));
    files.push(("stages/pit.toml", PIT));
    let loaded = Arena::load(folder_with(&files)).unwrap();
    assert_eq!(loaded.data(), load("stages/pit.toml", PIT).unwrap().data());
}

#[test]
fn a_file_that_would_have_no_effect_is_refused() {
    for name in ["rule.toml", "rules.toml.txt", "pit.toml", "stages/pit.txt"] {
        assert_refused(load(name, PIT), name, "no asset has this name");
    }
    assert_refused(load("stages/My Pit.toml", PIT), "My Pit.toml", "a-z, 0-9");
}

#[test]
fn what_cannot_be_read_is_named() {
    let folder = tempfile::tempdir().unwrap();
    assert_refused(Arena::load(&folder), "", "it holds no assets");
    assert_refused(Arena::load(folder.path().join("lost")), "lost", "cannot read the folder");
    fs::create_dir(folder.path().join("rules.toml")).unwrap();
    assert_refused(Arena::load(&folder), "rules.toml", "it is not a file");
    assert_refused(load("stages", PIT), "stages", "cannot read the folder");
    assert_refused(load("rules.toml", b"\xff\xfe#\0"), "rules.toml", "save it as UTF-8");
    assert_refused(load("rules.toml", "#".repeat(300_000)), "rules.toml", "larger than 256 KiB");
}

#[test]
fn too_many_stages_or_files_are_refused() {
    let stages = |count: usize| {
        let names = Vec::from_iter((0..count).map(|at| format!("stages/z{at:03}.toml")));
        let stage = |name: &str| PIT.replace("Pit", name);
        let files = Vec::from_iter(names.iter().map(|name| (name.as_str(), stage(name))));
        Arena::load(folder_with(&files))
    };
    let room = 64 - Arena::default().data().stages.len();
    assert_eq!(stages(room).unwrap().data().stages.len(), 64);
    assert_refused(stages(room + 1), &format!("z{room:03}.toml"), "at most 64");
    assert_refused(stages(257), "stages", "more than 256 files");
}

#[test]
fn more_than_a_client_could_present_to_a_relay_is_refused() {
    let (head, platform) = PIT.split_at(PIT.find("[[platforms]]").unwrap());
    let head = head.replace("[0, 0, 0]", &"[0, 0, 0],".repeat(32));
    let names = Vec::from_iter((0..61).map(|at| format!("stages/z{at:02}.toml")));
    let stage = |name: &str| head.replace("Pit", name) + &platform.repeat(32);
    let files = Vec::from_iter(names.iter().map(|name| (name.as_str(), stage(name))));
    Arena::load(folder_with(&files[..30])).unwrap();
    assert_refused(Arena::load(folder_with(&files)), "z60.toml", "more than 128 KiB");
}
