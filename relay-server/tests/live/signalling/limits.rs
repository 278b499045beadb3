//! Each limit, and garbage.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use super::{Peer, Server};
use crate::client::PATIENCE;
use crate::http::{exchange, get, monitor_of};
use crate::process::eventually;

#[test]
fn past_a_limit_on_places_a_newcomer_is_told_why_until_one_is_free() {
    for (flags, rooms, refusal) in [
        ("--max-signal-peers 2", ["a", "a", "a"], "503 the room is full: its limit is 2 peers"),
        (
            "--max-signal-rooms 2",
            ["a", "b", "c"],
            "503 the server opens no more rooms: its limit is 2",
        ),
        (
            "--max-signal-connections 2",
            ["a", "b", "a"],
            "503 the server is full: its limit is 2 connections",
        ),
        (
            "--max-signal-connections-per-address 2 --exempt-loopback=false",
            ["a", "b", "a"],
            "429 too many connections from your address: the limit is 2",
        ),
    ] {
        let server = Server::with(flags);
        let (_first, second) = (server.join(rooms[0]), server.join(rooms[1]));
        assert_eq!(server.refusal(rooms[2]), refusal);
        server.relay.await_log(&refusal[4..]);
        drop(second);
        assert!(eventually(|| Peer::knock(server.address, rooms[2], None).is_ok()), "{flags}");
    }
}

#[test]
fn only_behind_a_proxy_is_the_forwarded_address_the_one_that_counts() {
    let limit = "--max-signal-connections-per-address 1";
    let server = Server::with(&format!("{limit} --signal-behind-proxy"));
    let from = |addresses| Peer::knock(server.address, "red", Some(addresses));
    let _admitted = ["192.0.2.1", "192.0.2.2", "2001:db8::1"].map(|one| from(one).unwrap());
    for same in ["192.0.2.9, 192.0.2.1", "192.0.2.2:5000", "2001:db8::2"] {
        assert!(from(same).err().expect(same).starts_with("429"));
    }

    let server = Server::with(limit);
    let _exempt = [(); 2].map(|()| Peer::knock(server.address, "red", Some("192.0.2.1")).unwrap());
}

#[test]
fn a_long_message_ends_the_connection() {
    let server = Server::with("--max-signal-message-bytes 2KiB");
    let (mut ann, mut bob) = (server.join("red"), server.join("red"));
    ann.hear();
    ann.signal(&bob.id, &"a".repeat(1900));
    assert_eq!(bob.hear(), ann.offer(&"a".repeat(1900)));
    ann.signal(&bob.id, &"a".repeat(2048));
    let left = json!({ "PeerLeft": ann.id });
    assert_eq!(ann.closed(), "1009 a message was too long: the limit is 2048 bytes");
    assert_eq!(bob.hear(), left);
}

#[test]
fn a_burst_passes_and_a_flood_ends_the_connection() {
    let server = Server::with("--max-signal-messages-per-second 2");
    let (mut ann, mut bob) = (server.join("red"), server.join("red"));
    ann.hear();
    for _ in 0..10 {
        ann.signal(&bob.id, "burst");
        assert_eq!(bob.hear(), ann.offer("burst"));
    }
    (0..200).for_each(|_| ann.say(json!("KeepAlive")));
    assert_eq!(ann.closed(), "1008 too many messages: the limit is 2 a second");
}

#[test]
fn a_silent_peer_is_disconnected_and_one_that_keeps_alive_is_not() {
    let server = Server::with("--signal-idle-limit 2s --metrics 127.0.0.1:0");
    let (mut ann, bob) = (server.join("red"), server.join("red"));
    ann.hear();
    let monitor = monitor_of(&server.relay);
    assert!(eventually(|| {
        ann.say(json!("KeepAlive"));
        get(monitor, "/metrics").contains("retick_signal_disconnects_total{reason=\"idle\"} 1")
    }));
    let left = json!({ "PeerLeft": bob.id });
    assert_eq!(bob.closed(), "1008 silent for 2s");
    assert_eq!(ann.hear(), left);
}

#[test]
fn signals_for_a_peer_that_does_not_read_are_dropped() {
    let server = Server::with("--max-signal-messages-per-second 100000 --metrics 127.0.0.1:0");
    let (mut ann, bob) = (server.join("red"), server.join("red"));
    let (monitor, offer) = (monitor_of(&server.relay), "a".repeat(15_000));
    assert!(eventually(|| {
        (0..16).for_each(|_| ann.signal(&bob.id, &offer));
        !get(monitor, "/metrics").contains("retick_signal_dropped_total 0\n")
    }));
    assert!(get(monitor, "/metrics").contains("retick_signal_peers 2\n"));
}

#[test]
fn garbage_ends_only_its_own_connection() {
    let server = Server::with("");
    let (mut ann, mut bob) = (server.join("red"), server.join("red"));
    for (room, garbage) in (0..).zip([
        Message::text("hello?"),
        Message::text(r#"{"Signal":{"receiver":"nobody","data":1}}"#),
        Message::text(format!(r#"{{"Signal":{{"data":{}"#, "[".repeat(10_000))),
        Message::binary(vec![0xFF; 100]),
    ]) {
        let mut peer = server.join(&format!("blue-{room}"));
        peer.socket.send(garbage).unwrap();
        assert_eq!(peer.closed(), "1007 that was no matchbox request");
    }
    let mut peer = server.join("green");
    peer.socket.get_mut().write_all(&[0xFF; 64]).unwrap();
    assert!(peer.closed().starts_with("100"));

    assert!(get(server.address, "/red").contains("this is a signalling server"));
    assert!(exchange(server.address, "hello?\r\n\r\n").starts_with("HTTP/1.1 400"));
    let huge = format!("GET /red HTTP/1.1\r\nCookie: {}\r\n\r\n", "a".repeat(64 << 10));
    let refusal = exchange(server.address, &huge);
    assert!(refusal.is_empty() || refusal.starts_with("HTTP/1.1 431"), "{refusal}");

    ann.signal(&bob.id, "still here");
    assert_eq!(bob.hear(), ann.offer("still here"));
}

#[test]
fn silent_connections_lock_nobody_out_and_do_not_stay() {
    let server = Server::with("--max-signal-connections 2");
    let silent: Vec<_> = (0..150).map(|_| TcpStream::connect(server.address).unwrap()).collect();
    let _peers = (server.join("red"), server.join("red"));
    for mut stream in silent {
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    }
}
