//! Reaching a relay over UDP, and failing to.

use std::net::UdpSocket;
use std::time::{Duration, Instant};

use retick_transport::quic::{BindError, QuicConnector, QuicListener, RelayKey, Trust};
use retick_transport::{CloseCode, ConnectError, Connector, Limits, Link, Listener};

use crate::common::{PATIENCE, accept, listen, next_message};

fn connect(address: &str) -> Result<Box<dyn Link>, ConnectError> {
    QuicConnector::new(address.parse().unwrap(), Trust::AnyKey).connect().wait()
}

#[test]
fn a_relay_of_either_family_is_reached_by_its_ip_or_by_name() {
    for ip in ["127.0.0.1", "[::1]"] {
        if UdpSocket::bind(format!("{ip}:0")).is_err() {
            eprintln!("skipped: this machine has no {ip}");
            continue;
        }
        let mut listener = listen(&format!("{ip}:0"), &RelayKey::ephemeral());
        let local = listener.local_address();
        for host in [ip, "localhost"] {
            let client = connect(&format!("{host}:{}", local.port())).unwrap();
            assert_eq!(client.peer_address(), local.into());
            assert_eq!(accept(&mut listener).peer_address().ip(), Some(local.ip()));
        }
    }
}

#[test]
fn a_port_in_use_is_named_and_is_free_once_its_listener_finishes() {
    let key = RelayKey::ephemeral();
    let mut first = listen("127.0.0.1:0", &key);
    let address = first.local_address().into();
    let error = QuicListener::bind(&address, &key, Limits::relay()).unwrap_err();
    assert!(matches!(error, BindError::PortInUse { .. }), "{error}");
    assert!(error.to_string().contains(&format!("port {} is already in use", address.port())));

    let _client = connect(&address.to_string()).unwrap();
    let _relay = accept(&mut first);
    first.close(CloseCode(0), "");
    assert!(first.wait_finished(PATIENCE));
    QuicListener::bind(&address, &key, Limits::relay()).unwrap();
}

#[test]
fn where_nothing_listens_the_address_and_likely_causes_are_reported_within_five_seconds() {
    // Holding the port keeps any other test's relay from answering on it.
    let mute = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = mute.local_addr().unwrap().to_string();
    let start = Instant::now();
    let error = connect(&address).unwrap_err();
    assert!(start.elapsed() < Duration::from_secs(5), "{:?}", start.elapsed());
    assert!(error.is_transient());
    for part in [&*address, "no relay is running", "firewall"] {
        assert!(error.to_string().contains(part), "{error}");
    }
}

#[test]
fn port_zero_is_not_a_destination() {
    assert!(matches!(connect("127.0.0.1:0"), Err(ConnectError::PortZero { .. })));
}

#[test]
fn stray_packets_on_the_port_disturb_nobody() {
    let mut listener = listen("127.0.0.1:0", &RelayKey::ephemeral());
    let mut client = connect(&listener.local_address().to_string()).unwrap();
    let mut relay = accept(&mut listener);
    let stray = UdpSocket::bind("127.0.0.1:0").unwrap();
    for packet in [&b""[..], b"GET / HTTP/1.1\r\n\r\n", &[0xC0; 1200], &[0x40; 1200]] {
        stray.send_to(packet, listener.local_address()).unwrap();
    }
    client.send_message(b"still here".to_vec()).unwrap();
    assert_eq!(next_message(&mut *relay), b"still here");
    assert!(listener.accept().is_none());
}
