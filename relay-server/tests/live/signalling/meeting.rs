//! Rooms, settings, metrics and stopping.

use std::fs;
use std::net::{SocketAddr, TcpListener};

use serde_json::json;

use super::{Peer, Server};
use crate::http::{get, monitor_of};
use crate::process::{Process, command, eventually, refusal};

/// Every event has its place in a peer's order, so one that leaked in would be caught.
fn meet_in_two_rooms(server: SocketAddr) {
    let join = |room| Peer::knock(server, room, None).unwrap();
    let mut ann = join("red");
    let mut cat = join("blue");
    let mut bob = join("red");
    assert_eq!(ann.hear(), json!({ "NewPeer": bob.id }));
    let mut dan = join("blue");
    assert_eq!(cat.hear(), json!({ "NewPeer": dan.id }));

    cat.signal(&bob.id, "from another room");
    cat.say(json!("KeepAlive"));
    cat.signal(&dan.id, "blue");
    assert_eq!(dan.hear(), cat.offer("blue"));
    ann.signal(&bob.id, "red");
    assert_eq!(bob.hear(), ann.offer("red"));

    bob.socket.close(None).unwrap();
    assert_eq!(ann.hear(), json!({ "PeerLeft": bob.id }));
    let vanished = dan.id.clone();
    drop(dan);
    assert_eq!(cat.hear(), json!({ "PeerLeft": vanished }));
}

#[test]
fn peers_meet_in_their_own_room_only() {
    meet_in_two_rooms(Server::with("").address);
}

#[test]
fn the_server_of_matchbox_says_the_same() {
    let loopback = SocketAddr::from(([127, 0, 0, 1], 0));
    let mut server = matchbox_signaling::SignalingServer::full_mesh_builder(loopback).build();
    let address = server.bind().unwrap();
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
    let runtime = runtime.unwrap();
    runtime.spawn(server.serve());
    meet_in_two_rooms(address);
}

#[test]
fn a_room_is_named_by_the_text_of_its_path() {
    let server = Server::with("");
    for (one, other) in [
        ("", "default"),
        ("caf%C3%A9%20noir", "caf%c3%a9%20noir/?next=2"),
        ("..%2F..%2Frelay.key", "../../relay.key"),
    ] {
        let mut first = server.join(one);
        let second = server.join(other);
        assert_eq!(first.hear(), json!({ "NewPeer": second.id }), "{one}");
    }
    for (room, cause) in [
        (&*"a".repeat(65), "at most 64 bytes"),
        ("a%0AINFO%20forged", "control character '\\n'"),
        ("%1B%5B2J", "control character"),
        ("%20", "blank"),
        ("%FF", "not UTF-8"),
    ] {
        let refusal = server.refusal(room);
        assert!(refusal.starts_with("400 bad room name") && refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_variable_or_the_file_turns_it_on_and_the_log_gives_the_url_to_share() {
    let relay = Process::start(|command, _| _ = command.env("RETICK_SIGNAL", "127.0.0.1:0"));
    let server = Server::of(relay);
    let url = format!("ws://{}/ROOM", server.address);
    server.relay.await_log(&format!("only, play peer to peer with: retick-client --p2p {url}\n"));

    let server = Server::of(Process::start(|command, folder| {
        let file = "signal = '127.0.0.1:0'\npublic_addr = 'relay.example:7'";
        fs::write(folder.join("relay.toml"), file).unwrap();
        command.args(["--config", "relay.toml"]);
    }));
    server.relay.await_log(&format!("--p2p ws://relay.example:{}/ROOM", server.address.port()));
    server.join("red");
}

#[test]
fn a_port_in_use_or_a_useless_limit_exits_with_2() {
    let folder = tempfile::tempdir().unwrap();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let output = command(folder.path()).args(["--signal", &address]).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(2), &[][..]), "{stderr}");
    assert!(stderr.contains(&format!("--signal on TCP {address}")), "{stderr}");

    for (flag, cause) in [
        ("--signal=3536", "a port needs a host"),
        ("--max-signal-peers=1", "max_signal_peers"),
        ("--max-signal-message-bytes=1MB", "max_signal_message_bytes"),
        ("--max-signal-messages-per-second=4000000000", "max_signal_messages_per_second"),
        ("--signal-idle-limit=0", "signal_idle_limit"),
    ] {
        let stderr = refusal(command(folder.path()).arg(flag));
        assert!(stderr.contains(cause), "{flag}: {stderr}");
    }
}

#[test]
fn the_metrics_count_rooms_peers_signals_and_refusals() {
    let server = Server::with("--metrics 127.0.0.1:0 --max-signal-peers 2");
    let monitor = monitor_of(&server.relay);
    let has = |lines: &[&str]| {
        let text = get(monitor, "/metrics");
        assert!(text.contains("\nretick_rooms 0\n") && text.ends_with("# EOF\n"), "{text}");
        lines.iter().all(|line| text.contains(&format!("\nretick_signal_{line}\n")))
    };
    let (mut ann, mut bob, cat) = (server.join("red"), server.join("red"), server.join("blue"));
    server.refusal("red");
    ann.signal(&cat.id, "");
    ann.signal(&bob.id, "");
    bob.hear();
    assert!(has(&["rooms 2", "peers 3", "forwarded_total 1", "dropped_total 1"]));
    assert!(has(&["refusals_total{reason=\"room_full\"} 1"]));
    drop((ann, bob, cat));
    assert!(eventually(|| has(&["rooms 0", "peers 0", "disconnects_total{reason=\"lost\"} 3"])));
}

#[cfg(unix)]
#[test]
fn on_sigterm_peers_finish_connecting_and_none_is_told_that_another_left() {
    let mut server = Server::with("--grace-period 1h");
    let (mut ann, mut bob) = (server.join("red"), server.join("red"));
    ann.hear();
    server.relay.signal("TERM");
    // The talk keeps the server waiting, however slow this machine is.
    assert!(eventually(|| {
        ann.signal(&bob.id, "still connecting");
        assert_eq!(bob.hear(), ann.offer("still connecting"));
        server.relay.log().contains("peers that are connecting may go on")
    }));
    assert_eq!(server.refusal("red"), "503 the server is shutting down");
    assert_eq!(ann.closed(), "1001 the server is shutting down");
    assert_eq!(bob.closed(), "1001 the server is shutting down");
    assert_eq!(server.relay.exit_code(), Some(0));
}
