//! `record`, `verify`, `diff` and `inspect`, as commands.

use retick::Tick;
use retick_arena::Arena;
use retick_check::{Fault, Planted, Recording};
use serde_json::{Value, json};

use super::broken::Toy;
use super::folder::{Folder, replay_at, report};

const PLANTED_TICK: Tick = Tick(130);

/// What a machine that goes wrong in one tick would have recorded for `record --ticks 200`.
fn record_planted(folder: &Folder, name: &str, changes: bool) {
    let planted = Planted::new(Arena::default(), PLANTED_TICK, 1);
    Recording::new(planted).ticks(200).changes(changes).save(folder.path(name)).unwrap();
}

/// The write in that recording, found by running it again.
fn planted_fault(folder: &Folder, name: &str) -> Fault {
    let planted = std::sync::Arc::new(Planted::new(Arena::default(), PLANTED_TICK, 1));
    let replay = retick::replay::Replay::from_bytes(folder.read(name)).unwrap();
    assert_eq!(replay.verify(&planted, |_| {}).unwrap().first_mismatch, None);
    planted.fault().unwrap()
}

fn difference(fault: &Fault, right: &str, wrong: &str) -> Value {
    let entity = fault.entity.map(|entity| entity.to_string());
    json!({
        "entity": entity, "component": fault.type_name, "field": fault.field,
        right: fault.right, wrong: fault.wrong,
    })
}

#[test]
fn one_seed_gives_one_recording_and_it_verifies() {
    let folder = Folder::new();
    let recorded = folder.json(0, "record --seed 5 --ticks 700 --players 3 --out a");
    folder.run(0, "record --seed 5 --ticks 700 --players 3 --out b");
    assert!(folder.read("a") == folder.read("b"));
    assert_eq!(recorded["bytes"], folder.read("a").len());

    let verified = folder.json(0, "verify a");
    let fixed_keys = ["ticks", "crc", "first_mismatch", "truncated"].map(|key| &verified[key]);
    assert_eq!(json!(fixed_keys), json!([700, recorded["crc"], null, false]));
    folder.assert_prints(0, "verify a b", "b: all 700 ticks match");
    folder.assert_prints(0, "diff a b", "agree on ticks 0 to 700");

    let header = folder.json(0, "inspect a");
    let facts = ["game", "seats", "last_tick", "crc", "keyframes"].map(|key| &header[key]);
    assert_eq!(json!(facts), json!(["arena", 3, 700, recorded["crc"], [0, 600]]));
    folder.assert_prints(0, "inspect a", "replay of arena, rules version");
}

#[test]
fn an_existing_file_is_replaced_only_by_force() {
    let folder = Folder::new();
    folder.write("notes", "precious");
    folder.assert_refuses("record --ticks 5 --out notes", "--force");
    folder.assert_refuses("record --ticks 5 --out notes --force --players 99", "players");
    assert_eq!(folder.read("notes"), b"precious");
    folder.run(0, "record --ticks 5 --out notes --force");
    assert_eq!(folder.json(0, "verify notes")["ticks"], 5);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn verify_and_diff_name_the_field_that_another_machine_got_wrong() {
    let folder = Folder::new();
    folder.run(0, "record --ticks 200 --out here");
    record_planted(&folder, "there", true);
    let fault = planted_fault(&folder, "there");

    let verified = folder.json(1, "verify there here");
    assert_eq!(verified["first_mismatch"], PLANTED_TICK.0);
    assert_eq!(verified["differences"][0], difference(&fault, "found", "expected"));
    assert_eq!(verified["files"][1]["first_mismatch"], Value::Null);
    let values = format!("{}: recorded {}, here {}", fault.field, fault.wrong, fault.right);
    folder.assert_prints(1, "verify there", &values);

    let diffed = folder.json(1, "diff here there");
    assert_eq!((&diffed["first_mismatch"], &diffed["inputs_differ"]), (&json!(130), &json!(false)));
    assert_eq!(diffed["differences"][0], difference(&fault, "a", "b"));
    folder.assert_prints(1, "diff here there", &format!("A {}, B {}", fault.right, fault.wrong));
}

#[test]
fn without_changes_a_mismatch_has_its_tick_and_says_why_it_has_no_field() {
    let folder = Folder::new();
    folder.run(0, "record --ticks 200 --out here");
    record_planted(&folder, "there", false);
    assert_eq!(folder.json(1, "verify there")["first_mismatch"], PLANTED_TICK.0);
    folder.assert_prints(1, "verify there", "no field is known");
    folder.assert_prints(1, "diff here there", "no field is known");
    let (out, err) = folder.run(1, "inspect there --tick 150");
    assert!(out.is_empty() && err.contains("mismatch at tick 130"), "{out}{err}");
}

#[test]
fn a_tick_reads_the_same_from_changes_as_from_running_the_game() {
    let folder = Folder::new();
    folder.run(0, "record --ticks 500 --out full");
    folder.run(0, "record --ticks 500 --out lean --no-changes");
    assert!(folder.read("lean").len() < folder.read("full").len() / 2);
    let (world, _) = folder.run(0, "inspect full --tick 450");
    assert!(world.starts_with("tick 450, CRC") && world.contains("entity 1v"), "{world}");
    assert_eq!(folder.run(0, "inspect lean --tick 450").0, world);
    let last = folder.json(0, "inspect lean --tick 500");
    assert_eq!(last["crc"], folder.json(0, "verify lean")["crc"]);
    let round =
        last["values"].as_array().unwrap().iter().find(|at| at["component"] == "retick.Round");
    assert_eq!(round.unwrap()["fields"]["seats"], "2");
    folder.assert_refuses("inspect full --tick 501", "ticks 0 to 500, not 501");
}

#[test]
fn a_replay_that_was_cut_short_opens_to_its_last_whole_chunk_and_says_so() {
    let folder = Folder::new();
    folder.run(0, "record --ticks 200 --out whole");
    let whole = folder.read("whole");
    folder.write("cut", &whole[..whole.len() - 100]);
    let verified = folder.json(0, "verify cut");
    assert_eq!((&verified["ticks"], &verified["truncated"]), (&json!(180), &json!(true)));
    for line in ["verify cut", "inspect cut", "inspect cut --tick 7", "diff whole cut"] {
        folder.assert_prints(0, line, "cut short");
    }
    folder.assert_prints(0, "diff whole cut", "whole goes on to tick 200");
    folder.assert_refuses("inspect cut --tick 181", "cut short");

    let header_len = u32::from_le_bytes(whole[10..14].try_into().unwrap()) as usize;
    folder.write("header", &whole[..10 + 12 + header_len]);
    folder.assert_refuses("verify header", "nothing to verify");
    folder.assert_refuses("diff whole header", "nothing to compare");
}

#[test]
fn every_command_names_what_is_wrong_with_a_file() {
    let folder = Folder::new();
    folder.run(0, "record --ticks 200 --out good");
    let good = folder.read("good");
    let altered = |at: usize| [&good[..at], &[good[at] ^ 8], &good[at + 1..]].concat();
    folder.write("empty", "");
    folder.write("foreign", "GIF89a, and then a picture of a cat");
    folder.write("stub", &good[..40]);
    folder.write("damaged", altered(good.len() / 2));
    folder.write("newer", altered(8));
    let report = report(Toy::Honest, Toy::PaysMore.into(), Tick(40)).to_bytes();
    folder.write("torn", &report[..report.len() - 1]);
    for (file, cause) in [
        ("missing", "cannot read it"),
        (".", "cannot read it"),
        ("empty", "the file is empty"),
        ("foreign", "this is neither"),
        ("stub", "the replay is cut short inside its header"),
        ("damaged", "the replay is damaged at byte"),
        ("newer", "the replay has format version 9"),
        ("torn", "the report is damaged"),
    ] {
        for command in ["verify", "inspect", "repro", "diff good"] {
            let (line, cause) = (format!("{command} {file}"), format!("{file}: {cause}"));
            folder.assert_refuses(&line, &cause);
            assert!(folder.json(2, &line)["error"].as_str().unwrap().contains(&cause));
        }
    }
    folder.assert_prints(2, "verify foreign good", "good: all 200 ticks match");
}

#[test]
fn a_replay_of_a_game_that_is_not_bundled_is_read_but_not_run() {
    let folder = Folder::new();
    folder.run(0, "record --ticks 50 --out arena");
    Recording::new(Toy::Honest).ticks(50).save(folder.path("toy")).unwrap();
    Recording::new(Toy::PaysMore).ticks(50).changes(false).save(folder.path("lean")).unwrap();
    folder.assert_prints(0, "inspect toy", "replay of toy");
    folder.assert_prints(0, "inspect toy --tick 45", "coins: 1");
    folder.assert_prints(0, "inspect lean --tick 0", "coins: 0");
    folder.assert_prints(1, "diff toy lean", "at tick 40");
    folder.assert_refuses("inspect lean --tick 45", "of the game `toy`");
    folder.assert_refuses("verify toy", "this program has only arena");
    folder.assert_refuses("verify toy --game arena", "arena here, toy there");
    folder.assert_refuses("diff toy arena", "nothing to compare");
}

#[test]
fn diff_tells_two_matches_from_one_that_went_wrong() {
    let folder = Folder::new();
    folder.run(0, "record --ticks 20 --seed 1 --out a");
    folder.run(0, "record --ticks 20 --seed 2 --out b");
    folder.assert_prints(1, "diff a b", "two different matches");
    folder.write("later", replay_at(Arena::default(), Tick(500)));
    folder.assert_refuses("diff a later", "holds ticks 500 to 500, so there is nothing to compare");
}

#[test]
fn a_recording_with_a_planted_fault_fails_at_that_tick() {
    let folder = Folder::new();
    let (_, note) = folder.run(0, "record --ticks 40 --plant 30 --out bad");
    let verified = folder.json(1, "verify bad");
    assert_eq!(verified["first_mismatch"], 30);
    let component = verified["differences"][0]["component"].as_str().unwrap();
    assert!(note.contains("planted at tick 30") && note.contains(component), "{note}");
    folder.assert_refuses("record --ticks 40 --plant 41 --out late", "would never run");
}
