//! `--transport` and `--web-port`.

use std::net::{SocketAddr, UdpSocket};

use retick_relay::RelayOptions;

use crate::bench::{Bench, Client, arena};

const TRANSPORTS: [&str; 3] = ["quic", "webtransport", "websocket"];

fn options() -> RelayOptions {
    RelayOptions::in_memory().web(SocketAddr::from(([127, 0, 0, 1], 0)))
}

fn web_port(bench: &Bench) -> String {
    format!("--web-port {}", bench.relay.as_ref().unwrap().web_address().unwrap().port())
}

#[test]
fn a_client_of_each_transport_plays_in_one_match_on_a_worse_network() {
    let bench = Bench::with(arena(), options());
    let flags = format!("{} --players 3 --ticks 180 --rtt 60 --loss 2 --json", web_port(&bench));
    let players = TRANSPORTS.map(|name| bench.play(&format!("--transport {name} {flags}")));
    let results = players.map(|player| player.exits(0).json());
    for (result, name) in results.iter().zip(TRANSPORTS) {
        assert!(result["transport"] == name && result["crc"] == results[0]["crc"], "{result}");
        assert!(result["checked_ticks"].as_u64() >= Some(180), "{result}");
        assert!(result["rtt_ms"].as_f64() >= Some(55.0), "{result}");
    }
}

#[test]
fn where_udp_gets_no_answer_a_client_falls_back_by_itself() {
    let relay = Bench::with(arena(), options());
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let (blocked, port) = (Bench::at(silent.local_addr().unwrap()), web_port(&relay));
    let flags = format!("{port} --ticks 60 --json");
    let ping = blocked.ask(&format!("ping {port} --json"));
    let insistent = blocked.play(&format!("{flags} --transport quic"));
    let [behind, open] = [&blocked, &relay].map(|at| at.play(&flags)).map(|it| it.exits(0).json());
    assert_eq!([&behind["transport"], &open["transport"]], ["websocket", "quic"]);
    assert_eq!(behind["crc"], open["crc"]);
    assert_eq!(ping.exits(0).json()["transport"], "websocket");
    insistent.exits(3).saying("no answer");
}

#[test]
fn the_web_port_defaults_to_the_number_of_the_udp_port() {
    let relay = Bench::with(arena(), options());
    let bench = Bench::at(relay.relay.as_ref().unwrap().web_address().unwrap());
    assert_eq!(bench.ask("ping --transport websocket --json").exits(0).json()["game"], "arena");
}

#[test]
fn a_key_pinned_over_quic_is_demanded_on_every_transport() {
    let mut bench = Bench::with(arena(), options());
    bench.play("--transport quic").once_it_logs("joined");
    let old = bench.relay.take().unwrap().fingerprint();
    let options = options().bind(bench.address);
    bench.relay = Some(retick_relay::Relay::start(arena(), options).unwrap());
    let (advice, elsewhere) =
        (format!("--forget-key {}", bench.address), tempfile::tempdir().unwrap());
    for name in TRANSPORTS.into_iter().chain(["auto"]) {
        let flags = format!("--transport {name} {}", web_port(&bench));
        bench.play(&flags).exits(3).saying("has changed").saying(&advice);
        let named = format!("--server {} {flags} --fingerprint {old}", bench.address);
        Client::start(elsewhere.path(), &named, &[]).exits(3).saying("not the expected");
        let answer = bench.ask(&format!("ping {flags} --json")).exits(0).json();
        assert_eq!(answer["key_changed"], true);
    }
}
