use std::net::UdpSocket;
use std::time::{Duration, Instant};

use crate::bench::{Bench, Client};

#[test]
fn with_no_relay_at_the_address_it_says_so_within_5_seconds() {
    let (silent, folder) = (UdpSocket::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
    let address = silent.local_addr().unwrap().to_string();
    let client =
        Client::start(folder.path(), &format!("--server {address} --transport quic --json"), &[]);
    // From the first packet, so that a slow start on a loaded machine does not count.
    silent.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    silent.recv(&mut [0; 2048]).unwrap();
    let start = Instant::now();
    let ending = client.exits(3).saying(&address).saying("Likely causes");
    assert!(start.elapsed() < Duration::from_secs(5), "{:?}", start.elapsed());
    assert!(ending.json()["error"].as_str().unwrap().contains(&address));
}

#[test]
fn a_full_room_a_taken_name_and_a_passed_tick_are_refused_and_the_match_goes_on() {
    let bench = Bench::new();
    let players =
        ["ada", "bob"].map(|name| bench.play(&format!("--name {name} --ticks 420 --json")));
    bench.wait_for_tick(10);
    let elsewhere = tempfile::tempdir().unwrap();
    let impostor =
        Client::start(elsewhere.path(), &format!("--server {} --name ada", bench.address), &[]);
    let (third, too_late) = (bench.play(""), bench.play("--spectate --ticks 5"));
    impostor.exits(3).saying("the name is taken");
    third.exits(3).saying("the room is full");
    too_late.exits(3).saying("past the tick");
    let [ada, bob] = players.map(|player| player.exits(0).json());
    assert_eq!(ada["crc"], bob["crc"]);
}

#[test]
fn a_changed_key_is_refused_until_it_is_named_or_forgotten() {
    let mut bench = Bench::new();
    let old = bench.relay.as_ref().unwrap().fingerprint().to_string();
    bench.play("").once_it_logs("joined");
    bench.replace_relay();
    let (new, address) = (bench.relay.as_ref().unwrap().fingerprint().to_string(), bench.address);
    bench.play("").exits(3).saying("has changed").saying(&format!("--forget-key {address}"));

    let (folder, server) = (bench.folder.path(), format!("--server {address} --room a"));
    Client::start(folder, &server, &[("RETICK_FINGERPRINT", &old)])
        .exits(3)
        .saying("not the expected");
    Client::start(folder, &server, &[("RETICK_FINGERPRINT", &new)]).once_it_logs("joined");
    bench.play("").exits(3).saying("has changed");
    bench.play(&format!("--room b --forget-key {address}")).once_it_logs("joined");
    Client::start(folder, &format!("--forget-key {address}"), &[]).exits(0).saying("forgot");
}

#[test]
fn a_damaged_player_key_exits_2_and_is_kept() {
    let bench = Bench::new();
    let path = bench.folder.path().join("player.key");
    std::fs::write(&path, "retick-player-key 1\nsecret 12").unwrap();
    bench.play("--name ada").exits(2).saying("player.key").saying("damaged");
    assert_eq!(std::fs::read_to_string(path).unwrap(), "retick-player-key 1\nsecret 12");
}

#[test]
fn bad_flags_name_the_cause_and_exit_2() {
    let bench = Bench::new();
    for (flags, cause) in [
        ("--loss 101", "0 to 100"),
        ("--rtt -5", "--rtt must be"),
        ("--rtt 50ms", "no unit"),
        ("--jitter NaN", "--jitter must be"),
        ("--players 0", "--players"),
        ("--players 9", "2 to 8"),
        ("--ticks 0", "1 or more"),
        ("--plant 0", "1 or more"),
        ("--plant 61 --ticks 60", "would never run"),
        ("--fingerprint abc", "64 hex digits"),
        ("--name=", "blank"),
        ("--players 2 --bots 2", "at most 1"),
        ("--spectator-delay -1", "seconds from 0 to"),
        ("--spectator-delay 1e9", "seconds from 0 to"),
        ("--token abc", "not a Retick token"),
        ("--transport tcp", "websocket"),
        ("--web-port 0", "--web-port"),
        ("--speed 2", "--speed"),
    ] {
        bench.play(flags).exits(2).saying(cause);
    }
    for (flags, cause) in [
        ("", "--server"),
        ("--server 127.0.0.1:99999", "the port must be"),
        ("--server udp://127.0.0.1", "looks like a URL"),
        ("--server 127.0.0.1:0", "use the port"),
    ] {
        Client::start(bench.folder.path(), flags, &[]).exits(2).saying(cause);
    }
}
