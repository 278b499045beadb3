//! `play` with no relay. WebRTC itself needs network namespaces, so `scripts/test-p2p` has that.

use std::net::{TcpListener, UdpSocket};
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::bench::{Client, files_in};

/// One process for each of `flags`, all of which know one another's addresses.
fn mesh<const N: usize>(folder: &Path, common: &str, flags: [&str; N]) -> [Client; N] {
    let sockets = flags.map(|_| UdpSocket::bind("127.0.0.1:0").unwrap());
    let addresses = sockets.each_ref().map(|socket| socket.local_addr().unwrap().to_string());
    let mut own = sockets.into_iter().zip(&addresses);
    flags.map(|flags| {
        // The port is held until its process is about to start.
        let (_, own) = own.next().unwrap();
        let others: Vec<_> = addresses.iter().filter(|it| *it != own).map(|it| &**it).collect();
        let flags = format!("--bind {own} --peer {} --json {common} {flags}", others.join(","));
        Client::start(folder, &flags, &[])
    })
}

fn verdict(replay: &Value) -> Value {
    let mut verify = Command::new(env!("CARGO_BIN_EXE_retick-check"));
    let output = verify.args(["verify", "--json", replay.as_str().unwrap()]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn three_peers_and_a_spectator_end_on_one_crc_and_their_replays_verify() {
    let folder = tempfile::tempdir().unwrap();
    // A peer that lags gets the others' inputs in time, and never rolls back, unless the round trip
    // exceeds the prediction limit and twice the input delay: 20 ticks.
    let common = "--players 3 --spectators 1 --ticks 150 --rtt 400 --jitter 10 --loss 3";
    let flags = ["--name ann --seed 1", "--name bob --seed 2", "--name cat --seed 3", "--spectate"];
    let results = mesh(folder.path(), common, flags).map(|peer| peer.exits(0).json());
    for (result, seat) in results.iter().zip([Some(0), Some(1), Some(2), None]) {
        assert_eq!((result["seat"].as_u64(), &result["crc"]), (seat, &results[0]["crc"]));
        assert!(result["mode"] == "p2p" && result["desyncs"] == 0, "{result}");
        assert!(result["last_tick"] == 150 && result["checked_ticks"] == 150, "{result}");
        assert!(seat.is_none() || result["rollbacks"].as_u64() > Some(0), "{result}");
        let verdict = verdict(&result["replay"]);
        assert_eq!((&verdict["ticks"], &verdict["crc"]), (&150.into(), &result["crc"]));
    }
}

#[test]
fn both_peers_report_a_planted_desync_with_its_field() {
    let folder = tempfile::tempdir().unwrap();
    let flags = ["--name ann", "--name bob --plant 40 --seed 5"];
    let [ann, bob] = mesh(folder.path(), "--ticks 6000 --rtt 40", flags).map(|peer| peer.exits(1));
    let planted = bob.err.lines().find(|line| line.starts_with("planted at tick 40")).unwrap();
    for ending in [&ann, &bob] {
        let report = &ending.json()["reports"][0];
        let [component, field, system, file] =
            ["component", "field", "system", "file"].map(|key| report[key].as_str().unwrap());
        assert_eq!(report["peers"], serde_json::json!(["ann", "bob"]));
        assert!(report["tick"] == 40 && report["relay"] != report["client"], "{report}");
        assert!(planted.contains(&format!("{component}.{field}")), "{planted}\n{report}");
        assert!(planted.contains(system) && Path::new(file).is_file(), "{planted}\n{report}");
    }
}

#[test]
fn a_match_that_cannot_start_exits_with_3_and_leaves_no_replay() {
    let folder = tempfile::tempdir().unwrap();
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let silent = silent.local_addr().unwrap();
    let flags = format!("--bind 127.0.0.1:0 --peer {silent} --timeout 1 --json");
    let lonely = Client::start(folder.path(), &flags, &[]);
    let at_odds = mesh(folder.path(), "", ["--players 2", "--players 3"]);

    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("ws://{}", server.local_addr().unwrap());
    let turned_away = Client::start(folder.path(), "--room red", &[("RETICK_P2P", &url)]);
    drop(server.accept().unwrap());

    turned_away.exits(3).saying(&format!("{url}/red"));
    let error = lonely.exits(3).json()["error"].to_string();
    assert!(error.contains(&format!("no answer from {silent}")), "{error}");
    for peer in at_odds {
        peer.exits(3).saying("the number of seats differs");
    }
    assert_eq!(files_in(&folder.path().join("replays")), [] as [&Path; 0]);
}

#[test]
fn bad_usage_exits_with_2() {
    let folder = tempfile::tempdir().unwrap();
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let own = taken.local_addr().unwrap();
    for (flags, cause) in [
        (format!("--p2p http://{own}/red"), "must begin with ws://"),
        (format!("--p2p {own}/red --room blue"), "give only one"),
        (format!("--p2p {own} --server {own}"), "only one of --server, --p2p and --peer"),
        (format!("--p2p {own} --turn {own}"), "--turn needs --turn-user"),
        (format!("--p2p {own} --stun stun://{own}"), "is no STUN server"),
        (format!("--p2p {own} --players 40"), "--players must be"),
        (format!("--p2p {own} --bots 1"), "only for a relay's room"),
        (format!("--bind {own} --peer {own}"), "cannot listen at"),
    ] {
        let cause = match cause {
            _ if cfg!(feature = "webrtc") => cause,
            "must begin with ws://" | "give only one" => "has no WebRTC",
            "--turn needs --turn-user" | "is no STUN server" => "unexpected argument",
            _ => cause,
        };
        Client::start(folder.path(), &flags, &[]).exits(2).saying(cause);
    }
}
