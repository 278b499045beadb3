//! A listener's limits on handshakes, and its threads.

use retick_transport::quic::{PortSettings, QuicConnector, QuicListener, RelayKey, Trust};
use retick_transport::{CloseCode, ConnectError, Connector, Limits, Listener};

use crate::cable::Cable;
use crate::common::{PATIENCE, accept, end_of, next_message, pattern, wait_until};

fn listen_with(settings: PortSettings) -> (QuicListener, QuicConnector) {
    let (loopback, key) = ("127.0.0.1:0".parse().unwrap(), RelayKey::ephemeral());
    let listener = QuicListener::bind_with(&loopback, &key, Limits::relay(), settings).unwrap();
    let connector = QuicConnector::new(listener.local_address().into(), Trust::AnyKey);
    (listener, connector)
}

#[test]
fn senders_that_never_hear_an_answer_hold_few_places_and_shut_nobody_out() {
    let (mut listener, connector) = listen_with(PortSettings::default().with_handshakes(16));
    let (counters, cable) = (listener.counters(), Cable::to(listener.local_address()));
    cable.pass_answers(0);
    let deaf = QuicConnector::new(cable.address.into(), Trust::AnyKey);
    let _attempts: Vec<_> = (0..20).map(|_| deaf.connect()).collect();
    wait_until(|| counters.read().retried_handshakes >= 12);
    assert_eq!(counters.read().handshakes_under_way, 8);

    connector.connect().wait().unwrap().send_message(pattern(9)).unwrap();
    assert_eq!(next_message(&mut *accept(&mut listener)), pattern(9));
    assert_eq!(counters.read().refused_handshakes, 0);
}

#[test]
fn past_either_limit_a_client_is_refused_until_the_stalled_handshake_runs_out() {
    let per_address = PortSettings::default().with_handshakes_per_address(1);
    for settings in
        [PortSettings::default().with_handshakes(1), per_address.with_loopback_limited(true)]
    {
        let (listener, connector) = listen_with(settings);
        let (counters, cable) = (listener.counters(), Cable::to(listener.local_address()));
        // Enough to prove its address, and no more.
        cable.pass_answers(1);
        let stalled = QuicConnector::new(cable.address.into(), Trust::AnyKey).connect();
        wait_until(|| counters.read().handshakes_under_way == 1);
        cable.cut();
        drop(stalled);

        let error = connector.connect().wait().unwrap_err();
        assert!(matches!(error, ConnectError::Refused), "{error}");
        assert!(counters.read().refused_handshakes > 0);
        wait_until(|| counters.read().failed_handshakes == 1);
        connector.connect().wait().unwrap();
    }
}

#[test]
fn loopback_is_exempt_from_the_limit_per_address() {
    let (_listener, connector) =
        listen_with(PortSettings::default().with_handshakes_per_address(1));
    let attempts: Vec<_> = (0..8).map(|_| connector.connect()).collect();
    attempts.into_iter().for_each(|attempt| drop(attempt.wait().unwrap()));
}

#[test]
fn several_threads_carry_enough_links_to_batch_and_free_the_port_at_the_end() {
    let (mut listener, connector) = listen_with(PortSettings::default().with_threads(3));
    let mut links: Vec<_> =
        (0..40).map(|_| (connector.connect().wait().unwrap(), accept(&mut listener))).collect();
    for (number, (client, relay)) in links.iter_mut().enumerate() {
        client.send_message(pattern(5000 + number)).unwrap();
        relay.send_message(pattern(9000 + number)).unwrap();
    }
    for (number, (client, relay)) in links.iter_mut().enumerate() {
        assert!(next_message(&mut **relay) == pattern(5000 + number));
        assert!(next_message(&mut **client) == pattern(9000 + number));
    }
    listener.close(CloseCode(1), "done");
    links.iter_mut().for_each(|(client, _)| assert_eq!(end_of(&mut **client).text(), Some("done")));
    assert!(listener.wait_finished(PATIENCE));
    std::net::UdpSocket::bind(listener.local_address()).unwrap();
}

#[test]
fn one_address_that_fills_the_port_with_stalled_handshakes_does_not_keep_another_out() {
    let (mut listener, connector) = listen_with(PortSettings::default().with_handshakes(2));
    let counters = listener.counters();
    // The first is let in unproven and hears nothing. The second hears enough to prove its address.
    let _stalled = [0, 1].map(|answers| {
        let cable = Cable::to(listener.local_address());
        cable.pass_answers(answers);
        let attempt = QuicConnector::new(cable.address.into(), Trust::AnyKey).connect();
        wait_until(|| counters.read().handshakes_under_way == answers + 1);
        cable.cut();
        attempt
    });
    assert!(matches!(connector.connect().wait(), Err(ConnectError::Refused)));

    let other = Cable::to(listener.local_address());
    if other.open_from("127.0.0.2").is_err() {
        return eprintln!("skipped: this machine has no 127.0.0.2");
    }
    let _client = QuicConnector::new(other.address.into(), Trust::AnyKey).connect().wait().unwrap();
    assert_eq!(accept(&mut listener).peer_address().ip(), "127.0.0.2".parse().ok());
    wait_until(|| counters.read().failed_handshakes > 0);
}
