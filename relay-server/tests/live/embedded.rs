//! A relay inside the hosting player's process.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use retick::Tick;
use retick_arena::Arena;
use retick_protocol::{CloseKind, RoomRequest};
use retick_relay::{Relay, RelayOptions, StartError};
use retick_transport::quic::{BindError, Conditions};
use retick_transport::{ConnectError, Connector};

use crate::client::{Client, over_udp};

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
