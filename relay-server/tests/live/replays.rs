//! What the program leaves in its data folder.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use retick::Tick;
use retick::replay::Replay;
use retick_arena::Arena;
use retick_protocol::RoomRequest;

use crate::client::{Client, over_udp};
use crate::process::{Process, command, eventually};

fn replays(relay: &Process) -> Vec<PathBuf> {
    let entries = fs::read_dir(relay.folder.path().join("data/replays")).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn only_replay(relay: &Process) -> Option<Replay> {
    let [path] = &replays(relay)[..] else { return None };
    Replay::from_bytes(fs::read(path).unwrap()).ok()
}

/// Returns its last tick and CRC.
fn verify(replay: &Replay) -> (u64, u32) {
    let verified = replay.verify(&Arc::new(Arena::default()), |_| ()).unwrap();
    assert!(verified.first_mismatch.is_none());
    (verified.ticks, verified.crc)
}

/// A match with no end, of which some is on the disk.
fn under_way(relay: &Process) -> Client {
    let client = Client::join(&over_udp(relay.address), "ann", RoomRequest::default().bots(1));
    assert!(eventually(|| only_replay(relay).is_some_and(|replay| replay.last_tick() >= Tick(60))));
    client
}

#[test]
fn a_match_is_recorded_under_a_safe_name_and_a_room_that_never_starts_is_not() {
    let relay = Process::start(|_, _| ());
    let _waiting = Client::join(&over_udp(relay.address), "bob", RoomRequest::default());
    let room = RoomRequest::new("../CON: a/b?".parse().unwrap()).bots(1).last_tick(Tick(100));
    let stats = Client::join(&over_udp(relay.address), "ann", room).finished();
    relay.await_log("replay saved: ");
    let replay = only_replay(&relay).unwrap();
    assert_eq!((verify(&replay), replay.is_truncated()), ((100, stats.crc), false));
    let name = replays(&relay)[0].file_name().unwrap().to_str().unwrap().to_owned();
    assert!(name.ends_with("-CON-a-b.replay") && relay.log().contains(&name), "{name}");
}

#[cfg(unix)]
#[test]
fn a_stopped_relay_leaves_a_whole_replay() {
    let mut relay = Process::with(&["--grace-period", "0"]);
    let _client = under_way(&relay);
    assert_eq!(relay.stop("TERM"), Some(0));
    let replay = only_replay(&relay).unwrap();
    assert!(verify(&replay).0 >= 60 && !replay.is_truncated());
}

#[test]
fn a_killed_relay_leaves_a_replay_that_opens_and_says_that_it_is_cut_short() {
    let mut relay = Process::start(|_, _| ());
    let _client = under_way(&relay);
    relay.kill();
    let replay = only_replay(&relay).unwrap();
    assert!(verify(&replay).0 >= 60 && replay.is_truncated());
}

#[test]
fn a_folder_that_cannot_be_written_is_logged_once_and_the_match_goes_on() {
    let relay = Process::start(|_, folder| {
        fs::create_dir(folder.join("data")).unwrap();
        fs::write(folder.join("data/replays"), "a file in the way").unwrap();
    });
    let room = RoomRequest::default().bots(1).last_tick(Tick(150));
    assert_eq!(Client::join(&over_udp(relay.address), "ann", room).finished().last_tick, Tick(150));
    relay.await_log("room closed");
    assert_eq!(relay.log().matches("the match is not recorded: cannot write in").count(), 1);
}

#[test]
fn the_next_start_resumes_a_killed_relays_match_and_smoke_leaves_it_alone() {
    let mut relay = Process::start(|_, _| ());
    let _client = under_way(&relay);
    relay.kill();
    let smoke = command(relay.folder.path()).arg("--smoke").output().unwrap();
    assert!(smoke.status.success());
    assert!(!String::from_utf8(smoke.stderr).unwrap().contains("match resumed"));
    let data_dir = relay.folder.path().join("data");
    Process::with(&["--data-dir", data_dir.to_str().unwrap()]).await_log("match resumed");
}
