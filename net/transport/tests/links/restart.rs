//! A relay that vanishes without a word, and a new one at its address.

use std::thread;
use std::time::Duration;

use retick_transport::quic::{QuicConnector, RelayKey, Trust};
use retick_transport::{Closed, Connector, Limits, Listener};

use crate::cable::Cable;
use crate::common::{accept, end_of, listen, next_message, wait_until};

/// What each of `count` clients hears when the relay comes back with the key in the file `new_key`.
fn ends_after_a_restart(count: usize, new_key: &str, limits: Limits) -> Vec<Closed> {
    let folder = tempfile::tempdir().unwrap();
    let key = |name| RelayKey::load_or_create(folder.path().join(name)).unwrap();
    let mut old = listen("127.0.0.1:0", &key("old"));
    let cable = Cable::to(old.local_address());
    let connector = QuicConnector::new(cable.address.into(), Trust::AnyKey).with_limits(limits);
    let mut links: Vec<_> =
        (0..count).map(|_| (connector.connect().wait().unwrap(), accept(&mut old))).collect();

    let new = listen("127.0.0.1:0", &key(new_key));
    cable.lead_to(new.local_address());
    for (client, _) in &mut links {
        // The smallest packet there is. A keep-alive may have got its answer already.
        let _ = client.send_datagram(&[]);
    }
    links.iter_mut().map(|(client, _)| end_of(&mut **client)).collect()
}

#[test]
fn every_client_hears_of_a_restart_from_the_new_relay() {
    // With two sockets each, as many as fit under the usual limit on open files.
    let count = if cfg!(target_os = "linux") { 400 } else { 40 };
    assert_eq!(ends_after_a_restart(count, "old", Limits::client()), vec![Closed::Reset; count]);
}

#[test]
fn a_relay_with_another_key_cannot_reset_a_link() {
    let limits = Limits::client().with_idle_timeout(Duration::from_secs(2));
    assert_eq!(ends_after_a_restart(1, "other", limits), [Closed::TimedOut]);
}

#[test]
fn an_attempt_keeps_knocking_and_makes_one_link_when_the_port_opens() {
    let mut listener = listen("127.0.0.1:0", &RelayKey::ephemeral());
    let cable = Cable::to(listener.local_address());
    cable.cut();
    let attempt = QuicConnector::new(cable.address.into(), Trust::AnyKey).connect();
    // One handshake alone sends 9 packets before the attempt ends.
    wait_until(|| cable.packets_from_clients() >= 12);
    cable.lead_to(listener.local_address());
    let mut client = attempt.wait().unwrap();
    client.send_message(b"back".to_vec()).unwrap();
    assert_eq!(next_message(&mut *accept(&mut listener)), b"back");
    thread::sleep(Duration::from_millis(600));
    assert!(listener.accept().is_none());
}
