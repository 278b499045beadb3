//! A relay inside the hosting player's process.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use retick::Tick;
use retick_arena::Arena;
use retick_protocol::{CloseKind, RoomRequest};
use retick_relay::{Relay, RelayLimits, RelayOptions, StartError};
use retick_transport::quic::{BindError, Conditions};
use retick_transport::{ConnectError, Connector};

use crate::client::{Client, PATIENCE, over_udp};

fn host(data_dir: &Path, port: u16) -> Result<Relay, StartError> {
    let loopback = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    Relay::start(Arena::default(), RelayOptions::new().bind(loopback).data_dir(data_dir))
}

#[test]
fn the_host_a_distant_friend_and_bots_play_one_match() {
    let folder = tempfile::tempdir().unwrap();
    let relay = host(folder.path(), 0).unwrap();
    let room = RoomRequest::default().seats(4).bots(2).last_tick(Tick(300));
    let host = Client::join(&relay.connector(), "host", room);
    let distant = Conditions::new(150.0, 20.0, 5.0).unwrap();
    let connector = over_udp(relay.join_addresses()[0]).with_conditions(distant);
    let friend = Client::join(&connector, "friend", RoomRequest::default());

    let (host, friend) = (host.finished(), friend.finished());
    assert_eq!((host.last_tick, host.crc), (Tick(300), friend.crc));
    assert!(friend.rollbacks > 0);
}

#[test]
fn dropping_the_relay_tells_everyone_and_it_can_start_again_with_its_port_and_key() {
    let folder = tempfile::tempdir().unwrap();
    let relay = host(folder.path(), 0).unwrap();
    let (address, fingerprint) = (relay.local_address().unwrap(), relay.fingerprint());
    let connector = relay.connector();
    let clients = [
        Client::join(&connector, "host", RoomRequest::default()),
        Client::join(&over_udp(address), "friend", RoomRequest::default()),
    ];
    let second = host(folder.path(), address.port());
    assert!(matches!(second, Err(StartError::Bind(BindError::PortInUse { .. }))), "{second:?}");
    assert!(relay.is_running());

    drop(relay);
    assert_eq!(host(folder.path(), address.port()).unwrap().fingerprint(), fingerprint);
    assert_eq!(clients.map(|client| client.closed().kind()), [CloseKind::ShuttingDown; 2]);
    assert!(matches!(connector.connect().wait(), Err(ConnectError::Refused)));
}

#[test]
fn an_in_memory_relay_has_no_address_and_plays_against_bots() {
    let relay = Relay::start(Arena::default(), RelayOptions::in_memory()).unwrap();
    assert_eq!((relay.local_address(), relay.join_addresses()), (None, Vec::new()));
    let room = RoomRequest::default().bots(1).last_tick(Tick(30));
    assert_eq!(Client::join(&relay.connector(), "host", room).finished().last_tick, Tick(30));
}

#[test]
fn a_handle_watches_and_drains_the_relay_and_no_thread_outlives_it() {
    let relay = Relay::start(Arena::default(), RelayOptions::in_memory().threads(3)).unwrap();
    let (handle, connector) = (relay.handle(), relay.connector());
    let room = |name: &str| RoomRequest::new(name.parse().unwrap());
    let waiting = Client::join(&connector, "ann", room("lobby"));
    let playing = Client::join(&connector, "bob", room("match").bots(1).last_tick(Tick(60)));
    wait_until(|| handle.status().running_matches == 1);
    std::thread::scope(|scope| drop(scope.spawn(|| handle.drain())));

    assert_eq!(waiting.closed().kind(), CloseKind::ShuttingDown);
    assert_eq!(playing.finished().last_tick, Tick(60));
    wait_until(|| handle.status().rooms == 0);
    assert!(handle.metrics().contains("\nretick_ticks_total 60\n"));
    drop(relay);
    assert!(!handle.status().is_healthy);

    // Each thread holds the game, through its rooms or to create them.
    let game = Arc::new(Arena::default());
    let relay = Relay::start_shared(game.clone(), RelayOptions::in_memory()).unwrap();
    let _client = Client::join(&relay.connector(), "cat", room("lobby"));
    drop(relay);
    assert_eq!(Arc::strong_count(&game), 1);
}

#[test]
fn the_limit_per_address_holds_over_udp_once_loopback_is_not_exempt() {
    let mut limits = RelayLimits::default();
    (limits.connections_per_address, limits.exempt_loopback) = (1, false);
    let loopback = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
    let options = RelayOptions::in_memory().bind(loopback).limits(limits);
    let relay = Relay::start(Arena::default(), options).unwrap();
    let join =
        |name| Client::join(&over_udp(relay.join_addresses()[0]), name, RoomRequest::default());
    let first = join("ann");
    assert!(join("bob").closed().text().ends_with("1 connections from one address"));
    let _again = join("ann");
    assert_eq!(first.closed().kind(), CloseKind::Displaced);
}

fn wait_until(is_done: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(5));
    }
}
