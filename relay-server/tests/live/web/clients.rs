//! Limits, admission and stopping, whatever the transport.

use std::net::{SocketAddr, TcpListener};
use std::sync::mpsc;

use retick::Tick;
use retick_arena::Arena;
use retick_protocol::{CloseKind, RoomRequest};
use retick_relay::{Address, Origins, Relay, RelayOptions};
use retick_transport::memory::{self, MemoryListener};
use retick_transport::quic::Trust;
use retick_transport::websocket::WebSocketConnector;

use super::{WEB, web_of};
use crate::client::{Client, over_udp};
use crate::http::{exchange, get, monitor_of};
use crate::process::{Process, command};

fn over_tcp(address: SocketAddr) -> WebSocketConnector {
    WebSocketConnector::new(address.into(), Trust::AnyKey)
}

#[test]
fn one_limit_counts_all_transports_and_the_log_and_the_metrics_name_them() {
    let relay = Process::start(|command, _| {
        command.args(WEB).args(["--metrics", "127.0.0.1:0", "--exempt-loopback=false"]);
        command.args(["--max-connections-per-address", "2"]);
    });
    let (web, room) = (over_tcp(web_of(&relay)), RoomRequest::default().seats(4));
    let _ann = Client::join(&over_udp(relay.address), "ann", room.clone());
    let _bob = Client::join(&web, "bob", room.clone());
    let metrics = get(monitor_of(&relay), "/metrics");
    for transport in ["quic", "websocket"] {
        relay.await_log(&format!("mode=lockstep transport={transport}\n"));
        let line = format!("retick_transport_connections{{transport=\"{transport}\"}} 1\n");
        assert!(metrics.contains(&line), "{metrics}");
    }
    let reason = Client::join(&web, "cat", room).closed();
    assert!(reason.text().contains("2 connections from one address"), "{reason}");
    relay.await_log("from one address\" transport=websocket\n");
}

#[test]
fn a_password_and_a_token_are_demanded_over_the_websocket() {
    for (flag, word) in [("--password=sesame", "password"), ("--require-token", "token")] {
        let relay = Process::with(&[WEB[0], WEB[1], flag]);
        let reason =
            Client::join(&over_tcp(web_of(&relay)), "ann", RoomRequest::default()).closed();
        assert!(reason.text().contains(word), "{reason}");
        assert!(!relay.log().contains("sesame"));
    }
}

#[test]
fn an_embedded_relay_takes_a_listener_of_its_user_and_frees_its_web_port() {
    let (made, connectors) = mpsc::channel();
    let options = RelayOptions::in_memory().web(SocketAddr::from(([127, 0, 0, 1], 0)));
    let options = options.listener(move |key, limits| {
        let (listener, connector) = memory::listen(key.fingerprint(), limits);
        made.send(connector).map(|()| listener).map_err(|_| "the test has ended")
    });
    let relay = Relay::start(Arena::default(), options).unwrap();
    let (address, room) =
        (relay.web_address().unwrap(), RoomRequest::default().last_tick(Tick(30)));
    let ann = Client::join(&connectors.recv().unwrap(), "ann", room.clone());
    let bob = Client::join(&over_tcp(address), "bob", room);
    assert_eq!(ann.finished().crc, bob.finished().crc);

    let cat = Client::join(&over_tcp(address), "cat", RoomRequest::new("red".parse().unwrap()));
    drop(relay);
    assert_eq!(cat.closed().kind(), CloseKind::ShuttingDown);
    TcpListener::bind(address).unwrap();

    let broken = RelayOptions::in_memory().listener(|_, _| Err::<MemoryListener, _>("no modem"));
    assert!(Relay::start(Arena::default(), broken).unwrap_err().to_string().contains("no modem"));
}

#[cfg(unix)]
#[test]
fn a_draining_relay_serves_its_match_and_opens_no_room() {
    let mut relay = Process::with(&WEB);
    let web = over_tcp(web_of(&relay));
    let ann = Client::join(&web, "ann", RoomRequest::default().seats(2).bots(1));
    relay.await_log("match started");
    relay.signal("TERM");
    relay.await_log("draining");
    let late = Client::join(&web, "bob", RoomRequest::new("red".parse().unwrap()));
    assert!(late.closed().text().contains("no new room"));
    assert_eq!(relay.stop("TERM"), Some(0));
    assert_eq!(ann.closed().kind(), CloseKind::ShuttingDown);
}

#[test]
fn a_web_port_in_use_exits_with_2() {
    let (folder, taken) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = taken.local_addr().unwrap();
    let output = command(folder.path()).args(["--web", &address.to_string()]).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(2), &[][..]), "{stderr}");
    assert!(stderr.contains(&format!("TCP port {} is already in use", address.port())), "{stderr}");
}

#[test]
fn with_a_public_address_no_other_name_passes_for_the_relays_own_page() {
    let start = |options: RelayOptions| {
        let options = options.origins(Origins::only(["https://game.test"]).unwrap());
        Relay::start(Arena::default(), options.web(SocketAddr::from(([127, 0, 0, 1], 0)))).unwrap()
    };
    let admits = |relay: &Relay, host: &str| {
        let request = format!(
            "GET /retick/relay.json HTTP/1.1\r\nHost: {host}\r\nOrigin: http://{host}\r\n\r\n"
        );
        exchange(relay.web_address().unwrap(), &request).starts_with("HTTP/1.1 200")
    };
    let hosts = ["relay.test:8080", "localhost:8080", "other.test:8080"];
    let unnamed = start(RelayOptions::in_memory());
    assert_eq!(hosts.map(|host| admits(&unnamed, host)), [true; 3]);
    let named =
        start(RelayOptions::in_memory().public_address("relay.test".parse::<Address>().unwrap()));
    assert_eq!(hosts.map(|host| admits(&named, host)), [true, true, false]);
}
