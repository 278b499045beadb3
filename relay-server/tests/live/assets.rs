//! The setting `assets`.

use std::fs;
use std::path::Path;

use retick::Tick;
use retick_arena::Arena;
use retick_protocol::RoomRequest;

use crate::client::{Client, over_udp};
use crate::process::{Process, command, refusal};

const RULES: &str = include_str!("../../../assets/rules.toml");

fn write_assets(folder: &Path, gravity: &str) {
    fs::create_dir_all(folder).unwrap();
    let rules = RULES.replace("gravity = ", &format!("gravity = {gravity} # "));
    fs::write(folder.join("rules.toml"), rules).unwrap();
}

#[test]
fn a_flag_a_variable_or_the_file_names_assets_and_only_players_with_them_get_in() {
    for source in ["flag", "variable", "file"] {
        let relay = Process::start(|command, folder| {
            write_assets(&folder.join("etc/mine"), "17.5");
            fs::write(folder.join("etc/relay.toml"), "assets = 'mine'").unwrap();
            match source {
                "flag" => command.args(["--assets", "etc/mine"]),
                "variable" => command.env("RETICK_ASSETS", "etc/mine"),
                _ => command.args(["--config", "etc/relay.toml"]),
            };
        });
        relay.await_log(" --assets DIR");
        let (connector, room) = (over_udp(relay.address), RoomRequest::default().bots(1));
        let reason = Client::join(&connector, "ann", room.clone()).closed();
        let text = reason.text();
        assert!(text.contains("rules.motion.gravity") && text.contains("17.5"), "{source}: {text}");

        let game = Arena::load(relay.folder.path().join("etc/mine")).unwrap();
        Client::join_with(game, &connector, "bob", room.last_tick(Tick(10))).finished();
    }
}

#[test]
fn a_bad_folder_exits_with_2_and_names_the_setting_the_file_and_the_key() {
    let folder = tempfile::tempdir().unwrap();
    write_assets(&folder.path().join("mine"), "'strong'");
    let stderr = refusal(command(folder.path()).env("RETICK_ASSETS", "mine"));
    for part in ["RETICK_ASSETS", "rules.toml:", "`motion.gravity`: it must be a number"] {
        assert!(stderr.contains(part), "{stderr}");
    }
    let stderr = refusal(command(folder.path()).args(["--assets", "lost"]));
    assert!(stderr.contains("lost: cannot read the folder"), "{stderr}");
}
