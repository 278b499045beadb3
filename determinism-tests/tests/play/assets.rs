//! `--assets`, against a relay.

use std::fs;

use retick_arena::Arena;
use tempfile::TempDir;

use crate::bench::{Bench, Client, networked};

const RULES: &str = include_str!("../../../assets/rules.toml");

fn folder_with_rules(rules: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("rules.toml"), rules).unwrap();
    folder
}

fn play(bench: &Bench, assets: &TempDir) -> Client {
    let flags = format!("--server {} --ticks 150 --json", bench.address);
    let variable = ("RETICK_ASSETS", assets.path().to_str().unwrap());
    Client::start(bench.folder.path(), &flags, &[variable])
}

#[test]
fn other_values_are_refused_by_name_and_the_same_ones_play_however_they_are_written() {
    let rules = RULES.replace("gravity = ", "gravity = 17.5 # was ");
    let relays = folder_with_rules(&rules);
    let from_windows = folder_with_rules(&format!("\u{feff}# Mine\n{rules}").replace('\n', "\r\n"));
    let bench = Bench::with_game(networked(Arena::load(&relays).unwrap()));

    let refused = bench.play("").exits(3).saying("rules.motion.gravity").saying("17.5");
    assert!(!refused.err.contains("joined"), "{}", refused.err);

    let players = [&relays, &from_windows].map(|assets| play(&bench, assets));
    let [ada, bob] = players.map(|player| player.exits(0).json());
    assert_eq!((&ada["crc"], &ada["last_tick"]), (&bob["crc"], &150.into()));
}
