//! Matches in which processes are killed.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use retick::Tick;
use retick::replay::Replay;
use retick_connection::{Claims, ClientOptions, Connection, DataDir, guest};
use serde_json::Value;

use super::process::RelayProcess;
use crate::bench::{Client, arena, files_in, wait_for};

const LAST_TICK: u64 = 900;

fn play(relay: &RelayProcess, name: &str, flags: &str) -> Client {
    relay.play(name, &format!("--name {name} --ticks {LAST_TICK} {flags}"))
}

/// Ann has seat 0, and Bob seat 1. Some of their match is on the disk.
fn under_way(relay: &RelayProcess, flags: &str) -> [Client; 2] {
    let ann = play(relay, "ann", flags).once_it_logs("1 of 2 are here");
    let bob = play(relay, "bob", flags);
    wait_for("the match to get on", || written(relay).filter(|&tick| tick >= 60));
    [ann, bob]
}

fn files(relay: &RelayProcess, folder: &str, extension: &str) -> Vec<PathBuf> {
    let folder = relay.data_dir().join(folder);
    let all = if folder.exists() { files_in(&folder) } else { Vec::new() };
    all.into_iter().filter(|path| path.extension() == Some(extension.as_ref())).collect()
}

/// The last tick in the only replay.
fn written(relay: &RelayProcess) -> Option<u64> {
    let [path] = &files(relay, "replays", "replay")[..] else { return None };
    Some(Replay::from_bytes(fs::read(path).unwrap()).ok()?.last_tick().0)
}

/// Demands no desync, one CRC, and one whole replay that has this CRC and passes `verify`.
#[track_caller]
fn finish<const N: usize>(relay: &RelayProcess, clients: [Client; N]) -> [Value; N] {
    let summaries = clients.map(|client| client.exits(0).json());
    wait_for("the replay to be whole", || relay.log().contains("replay saved: ").then_some(()));
    let [replay] = &files(relay, "replays", "replay")[..] else { panic!("not one replay") };
    let mut verify = Command::new(env!("CARGO_BIN_EXE_retick-check"));
    let output = verify.args(["verify", "--json"]).arg(replay).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let verified: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(verified["first_mismatch"].is_null() && verified["truncated"] == false, "{verified}");
    // The match runs on until the last client has left.
    let crc = Replay::from_bytes(fs::read(replay).unwrap()).unwrap().crc(Tick(LAST_TICK)).unwrap();
    for summary in &summaries {
        assert!(summary["desyncs"] == 0 && summary["last_tick"] == LAST_TICK, "{summary}");
        assert_eq!(summary["crc"], format!("{crc:08x}"));
    }
    assert_eq!(files(relay, "state", "state"), [] as [PathBuf; 0]);
    summaries
}

#[test]
fn a_killed_client_is_back_in_its_seat_before_its_old_connection_times_out() {
    let relay = RelayProcess::new();
    let [ann, bob] = under_way(&relay, "");
    drop(ann);
    let [ann, bob] = finish(&relay, [play(&relay, "ann", ""), bob]);
    assert!(ann["seat"] == 0 && ann["first_tick"].as_u64() >= Some(60), "{ann}");
    assert!(bob["seat"] == 1 && bob["first_tick"] == 0, "{bob}");
    assert!(relay.log().contains("displaced by a newer connection"));
}

#[test]
fn a_spectator_joins_late() {
    let relay = RelayProcess::new();
    let [ann, bob] = under_way(&relay, "");
    let [_, _, eve] = finish(&relay, [ann, bob, play(&relay, "eve", "--spectate")]);
    assert!(eve["seat"].is_null() && eve["first_tick"].as_u64() >= Some(60), "{eve}");
    assert!(eve["checked_ticks"].as_u64() > Some(0), "{eve}");
}

#[test]
fn a_relay_that_is_killed_with_confirmed_ticks_unwritten_resumes_its_match() {
    let mut relay = RelayProcess::new();
    let players = under_way(&relay, "");
    let (folder, (name, key)) = (tempfile::tempdir().unwrap(), guest().unwrap());
    let connector = DataDir::new(folder.path()).connector(relay.address.into());
    let connector = connector.with_transport(retick_connection::Transport::Quic);
    let options = ClientOptions::new(name).spectate(true).stop_at(Tick(LAST_TICK));
    let witness = Connection::new(Arc::new(arena()), connector, key, options);
    let witness = witness.unwrap().spawn().unwrap();
    let is_ahead = |relay: &RelayProcess| witness.stats().last_tick.0 > written(relay).unwrap();
    // A chunk can reach the disk between the look and the kill. Then it is killed once more.
    let mut has_lost_ticks = false;
    while !has_lost_ticks {
        wait_for("a confirmed tick that is unwritten", || is_ahead(&relay).then_some(()));
        relay.kill();
        has_lost_ticks = is_ahead(&relay);
        relay.start();
    }

    let [ann, bob] = finish(&relay, players);
    assert!(ann["seat"] == 0 && bob["seat"] == 1, "{ann} {bob}");
    wait_for("the witness to finish", || witness.status().is_over().then_some(()));
    let stats = witness.stats();
    assert!(stats.desyncs == 0 && ann["crc"] == format!("{:08x}", stats.crc), "{stats:?}");
}

#[test]
fn a_rooms_password_still_holds_after_a_restart_and_only_the_owner_can_read_its_state() {
    let (mut relay, flags) = (RelayProcess::new(), "--password open-sesame");
    let [ann, bob] = under_way(&relay, flags);
    relay.kill();
    let [state] = &files(&relay, "state", "state")[..] else { panic!("not one state file") };
    #[cfg(unix)]
    for (path, mode) in [(state.as_path(), 0o600), (state.parent().unwrap(), 0o700)] {
        let permissions = path.metadata().unwrap().permissions();
        assert_eq!(std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o777, mode);
    }
    let replay = fs::read(&files(&relay, "replays", "replay")[0]).unwrap();
    let key = DataDir::new(relay.data_dir().with_file_name("ann")).player_key().unwrap().public();
    let holds = |bytes: &[u8], part: &[u8]| bytes.windows(part.len()).any(|window| window == part);
    assert!(holds(&fs::read(state).unwrap(), &key.to_bytes()) && !holds(&replay, &key.to_bytes()));
    assert!(!holds(&replay, b"open-sesame") && !relay.log().contains("open-sesame"));

    relay.start();
    let intruders = ["--spectate", "--spectate --password guess"].map(|it| play(&relay, "mal", it));
    let eve = play(&relay, "eve", &format!("--spectate {flags}"));
    for intruder in intruders {
        intruder.exits(3).saying("the password is not accepted");
    }
    finish(&relay, [ann, bob, eve]);
}

#[test]
fn a_token_that_was_spent_before_a_kill_is_still_spent() {
    let mut relay = RelayProcess::new();
    let signer = DataDir::new(relay.data_dir()).token_signer().unwrap();
    let expires = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() + 3600;
    let [spent, fresh] = [1, 2].map(|id| {
        let (name, room) = ("ann".parse().unwrap(), "vip".parse().unwrap());
        let fingerprint = *relay.fingerprint.unwrap().as_bytes();
        let token = signer.mint(&Claims::new([id; 16], name, room, fingerprint, expires)).unwrap();
        format!("--token {} --ticks 60", token.expose())
    });
    // Her room has not started, so it is not resumed, and no seat stands in a thief's way.
    let ann = relay.play("ann", &spent).once_it_logs("1 of 2 are here");
    relay.kill();
    drop(ann);
    relay.start();
    relay.play("thief", &spent).exits(3).saying("it was already used");
    relay.play("thief", &fresh).once_it_logs("1 of 2 are here");
}
