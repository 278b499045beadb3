//! Flags, variables and the config file.

use std::fs;

use retick::Tick;
use retick_protocol::admission::Token;
use retick_protocol::{CloseKind, RoomRequest};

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
        ("--max-message-bytes 1GB", "max_message_bytes"),
        ("--grace-period soon", "--grace-period: it must be a time"),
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

#[test]
fn the_public_address_is_only_told_to_players() {
    let relay = Process::with(&["--public-addr", "relay.example"]);
    let port = relay.address.port();
    relay.await_log(&format!("friends join with: retick-client --server relay.example:{port} --"));
    let room = RoomRequest::default().bots(1).last_tick(Tick(10));
    Client::join(&over_udp(relay.address), "ann", room).finished();
}

#[test]
fn a_limit_takes_effect() {
    let relay = Process::with(&["--max-rooms", "1"]);
    let _ann = Client::join(&over_udp(relay.address), "ann", RoomRequest::default());
    let other = RoomRequest::new("other".parse().unwrap());
    let reason = Client::join(&over_udp(relay.address), "bob", other).closed();
    assert_eq!(reason.kind(), CloseKind::RelayFull);
}

#[test]
fn a_password_or_a_token_locks_the_relay_and_the_join_command_says_so() {
    for (variable, value, flag, word) in [
        ("RETICK_PASSWORD", "sesame", " --password PASSWORD", "password"),
        ("RETICK_REQUIRE_TOKEN", "true", " --token TOKEN", "token"),
    ] {
        let relay = Process::start(|command, _| _ = command.env(variable, value));
        relay.await_log(flag);
        let reason = Client::join(&over_udp(relay.address), "ann", RoomRequest::default()).closed();
        assert!(reason.text().contains(word), "{reason}");
    }
}

#[test]
fn nothing_prints_the_password() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("bad.toml"), "password = sesame").unwrap();
    for (arguments, exit_code) in [
        ("--help", 0),
        ("settings", 0),
        ("--smoke", 0),
        ("--smoke --require-token", 0),
        ("--smoke --config bad.toml", 2),
        ("--smoke --password open sesame", 2),
        ("--smoke --pasword=sesame", 2),
    ] {
        let mut command = command(folder.path());
        command.env("RETICK_PASSWORD", "sesame").env("RUST_LOG", "debug");
        let output = command.args(arguments.split(' ')).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.code() == Some(exit_code) && !text.contains("sesame"), "{text}");
    }
}

#[test]
fn the_example_file_loads_and_settings_says_where_each_value_came_from() {
    let folder = tempfile::tempdir().unwrap();
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../deploy/relay.toml");
    let mut command = command(folder.path());
    let output = command.args(["--threads=3", "settings", "--config", example]).output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(stdout.contains("bind = \"127.0.0.1:0\" # from RETICK_BIND\n"), "{stdout}");
    assert!(stdout.contains("threads = 3 # from --threads\n"), "{stdout}");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn token_takes_the_data_folder_and_public_address_from_the_settings() {
    let relay = Process::with(&["--public-addr", "relay.example:7"]);
    relay.await_log("join with");
    let mint = |more: &[&str]| {
        let mut command = command(relay.folder.path());
        let output = command.args(["token", "--name=ann", "--room=red"]).args(more).output();
        let token: Token =
            String::from_utf8(output.unwrap().stdout).unwrap().trim().parse().unwrap();
        format!("{:?}", token.claims())
    };
    assert!(mint(&[]).contains("relay.example:7"));
    assert!(mint(&["--public-addr", "other.example:9"]).contains("other.example:9"));
    assert!(!mint(&["--data-dir", "elsewhere"]).contains("example"));
}
