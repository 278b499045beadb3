//! Flags, variables and the config file.

use std::fs;

use retick_protocol::RoomRequest;

use crate::client::{Client, over_udp};
use crate::process::{Process, command, refusal};

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    for (flag, variable, winner) in [(None, "", 3), (None, "4", 4), (Some("5"), "4", 5)] {
        let relay = Process::start(|command, folder| {
            fs::create_dir(folder.join("etc")).unwrap();
            let file = "bind = '127.0.0.1:0'\ndata_dir = 'keys'\nmax_players = 3\n";
            fs::write(folder.join("etc/relay.toml"), file).unwrap();
            command.env("RETICK_CONFIG", "etc/relay.toml").env_remove("RETICK_DATA_DIR");
            command.env("RETICK_MAX_PLAYERS", variable);
            command.args(flag.map(|players| format!("--max-players={players}")));
        });
        let room = RoomRequest::default().seats(6);
        let reason = Client::join(&over_udp(relay.address), "ann", room).closed();
        assert!(reason.text().contains(&format!("allows {winner} players")), "{reason}");
        assert!(relay.folder.path().join("etc/keys/relay.key").is_file());
    }
}

#[test]
fn bad_usage_exits_with_2_and_names_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("typo.toml"), "max_player = 4").unwrap();
    fs::write(folder.path().join("relay.key"), "not a key").unwrap();
    for (arguments, cause) in [
        ("--colour", "--colour"),
        ("--bind 40000", "a port needs a host"),
        ("--max-players -1", "from 1 to 64"),
        ("--max-players 1", "the game needs at least 2"),
        ("--config missing.toml", "missing.toml"),
        ("--config typo.toml", "typo.toml: unknown key `max_player`"),
        ("--data-dir typo.toml", "cannot use the relay's key file"),
        ("--data-dir .", "relay.key is damaged"),
    ] {
        let stderr = refusal(command(folder.path()).args(arguments.split(' ')));
        assert!(stderr.contains(cause), "{arguments}: {stderr}");
    }
    let stderr = refusal(command(folder.path()).env("RETICK_MAX_PLAYERS", "lots"));
    assert!(stderr.contains("\"lots\" for RETICK_MAX_PLAYERS"), "{stderr}");
}
