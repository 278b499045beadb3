use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use retick_connection::ClientEvent;
use retick_relay::{Relay, RelayOptions};
use retick_transport::quic::{QuicConnector, Trust};

use crate::bench::{Clicker, player, wait_until};

/// A router that reaches `relay` from the port which `chosen` picks, and drops what comes to the
/// other. It stops when nobody else holds `chosen`.
fn router(relay: SocketAddr, chosen: Arc<AtomicUsize>) -> SocketAddr {
    let [inside, outside @ ..] = [(); 3].map(|()| {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        socket.set_nonblocking(true).unwrap();
        socket
    });
    let address = inside.local_addr().unwrap();
    std::thread::spawn(move || {
        let (mut client, mut packet) = (None, [0; 2048]);
        while Arc::strong_count(&chosen) > 1 {
            let outside = &outside[chosen.load(Ordering::SeqCst)];
            while let Ok((length, from)) = inside.recv_from(&mut packet) {
                client = Some(from);
                let _ = outside.send_to(&packet[..length], relay);
            }
            while let (Ok((length, _)), Some(client)) = (outside.recv_from(&mut packet), client) {
                let _ = inside.send_to(&packet[..length], client);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    });
    address
}

#[test]
fn a_change_of_address_in_mid_match_takes_no_reconnection_and_no_snapshot() {
    let options = RelayOptions::in_memory().bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
    let (relay, chosen) = (Relay::start(Clicker, options).unwrap(), Arc::new(AtomicUsize::new(0)));
    let address = router(relay.local_address().unwrap(), chosen.clone());
    let connector = QuicConnector::new(address.into(), Trust::Only(relay.fingerprint()));
    let thread = player(connector, 1, |options| options).spawn().unwrap();
    let events = || std::iter::from_fn(|| thread.lock().poll_event()).collect::<Vec<_>>();
    let is_upset = |event: &ClientEvent<_>| {
        matches!(event, ClientEvent::SnapshotLoaded { .. } | ClientEvent::Closed(_))
    };
    wait_until(&thread, |connection| connection.stats().checked_ticks >= 30);
    assert!(events().iter().any(is_upset), "joining takes a snapshot");

    chosen.store(1, Ordering::SeqCst);
    let goal = thread.stats().checked_ticks + 120;
    wait_until(&thread, |connection| connection.stats().checked_ticks >= goal);
    let events = events();
    assert!(!events.iter().any(is_upset) && thread.stats().desyncs == 0, "{events:?}");
}
