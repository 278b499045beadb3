use std::net::{TcpListener, UdpSocket};
use std::time::{Duration, Instant};

use retick_protocol::admission::Password;
use retick_relay::RelayOptions;
use serde_json::json;

use crate::bench::{Bench, arena, wait_for};
use crate::zoo::game::Zoo;

#[test]
fn a_relay_of_another_game_answers_with_its_game_and_key() {
    let bench = Bench::with(Zoo::PLAIN, RelayOptions::in_memory());
    let key = bench.relay.as_ref().unwrap().fingerprint().to_string();
    let json = bench.ask("ping --json").exits(0).json();
    assert_eq!((&json["game"], &json["rules_version"]), (&json!("zoo"), &json!(7)));
    assert_eq!((&json["fingerprint"], &json["rooms"]), (&json!(key), &json!(0)));
    assert!(json["rtt_ms"].is_f64(), "{json}");

    let text = bench.ask(&format!("ping --fingerprint {key}")).exits(0).out;
    assert!(text.contains("zoo") && text.contains(&key) && text.contains(" ms"), "{text}");
    bench
        .ask(&format!("ping --fingerprint {}", "0".repeat(64)))
        .exits(3)
        .saying("not the expected");
    assert_eq!(bench.ask("rooms").exits(0).out, "this zoo relay has no rooms\n");
}

#[test]
fn with_no_relay_at_the_address_it_says_so_within_5_seconds() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let bench = Bench::at(silent.local_addr().unwrap());
    // It takes the connection and says nothing, which looks like a firewall that drops packets.
    let mute = TcpListener::bind("127.0.0.1:0").unwrap();
    let ping = bench.ask(&format!("ping --web-port {} --json", mute.local_addr().unwrap().port()));
    // From the first packet, so that a slow start on a loaded machine does not count.
    silent.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    silent.recv(&mut [0; 2048]).unwrap();
    let start = Instant::now();
    let ending = ping.exits(3).saying("Likely causes").saying("UDP port").saying("TCP port");
    assert!(start.elapsed() < Duration::from_secs(5), "{:?}", start.elapsed());
    assert!(ending.json()["error"].as_str().unwrap().contains(&bench.address.to_string()));
}

#[test]
fn rooms_are_listed_with_their_players() {
    let bench = Bench::new();
    let _run = bench.load("--rooms 2 --players 3 --room cup --seconds 600").once_playing();
    let rooms = wait_for("the list to catch up", || {
        let rooms = bench.ask("rooms --json").exits(0).json()["rooms"].as_array()?.clone();
        let are_full = rooms.iter().all(|room| room["players"] == 3 && room["phase"] == "playing");
        (rooms.len() == 2 && are_full).then_some(rooms)
    });
    let text = bench.ask("rooms").exits(0).out;
    for room in rooms {
        let name = room["name"].as_str().unwrap();
        assert!(name.starts_with("cup-") && text.contains(name), "{text}");
        assert_eq!([&room["seats"], &room["free_seats"]], [3, 0]);
    }
}

#[test]
fn a_relay_with_a_password_says_so_and_is_not_shown_as_empty() {
    let options = RelayOptions::in_memory().password(Password::new("sesame"));
    let bench = Bench::with(arena(), options);
    let json = bench.ask("ping --json").exits(0).json();
    assert_eq!((&json["needs_password"], &json["rooms"]), (&json!(true), &json!(null)));
    assert!(bench.ask("rooms").exits(0).out.contains("takes a password"));
}

#[test]
fn ping_pins_nothing_and_warns_of_a_changed_key() {
    let mut bench = Bench::new();
    bench.ask("ping").exits(0);
    bench.replace_relay();
    bench.load("--rooms 1 --players 2 --seconds 1").exits(0);
    assert_eq!(bench.ask("ping --json").exits(0).json()["key_changed"], false);
    bench.replace_relay();
    assert_eq!(
        bench.ask("ping --json").exits(0).saying("--forget-key").json()["key_changed"],
        true
    );
}
