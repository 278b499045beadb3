//! Native clients over WebTransport.

use std::time::Duration;

use retick_transport::quic::{
    Certificates, Conditions, PinStore, PortSettings, QuicConnector, QuicListener, RelayKey, Trust,
    WebTransportConnector,
};
use retick_transport::{
    Address, CloseCode, Closed, ConnectError, Connector, Fallback, Limits, Listener, Transport,
};

use crate::cable::Cable;
use crate::common::{
    PATIENCE, accept, end_of, listen, listen_for_both, next_message, over_web_transport, pattern,
};

fn relay(key: &RelayKey) -> QuicListener {
    listen_for_both(&Certificates::ephemeral(key), Limits::relay(), PortSettings::default())
}

#[test]
fn one_port_takes_both_and_each_link_names_its_own() {
    let mut listener = relay(&RelayKey::ephemeral());
    let address = Address::from(listener.local_address());
    let connectors: [(&dyn Connector, _); 2] = [
        (&QuicConnector::new(address.clone(), Trust::AnyKey), Transport::Quic),
        (&WebTransportConnector::new(address, Trust::AnyKey), Transport::WebTransport),
    ];
    for (connector, transport) in connectors {
        let client = connector.connect().wait().unwrap();
        assert_eq!([client.transport(), accept(&mut listener).transport()], [transport; 2]);
    }
}

#[test]
fn a_wrong_pin_fails_and_does_not_fall_back() {
    let (folder, other) = (tempfile::tempdir().unwrap(), RelayKey::ephemeral().fingerprint());
    let mut listener = relay(&RelayKey::ephemeral());
    let (address, pins) = (Address::from(listener.local_address()), PinStore::new(folder.path()));
    pins.pin(&address, other).unwrap();
    let [changed, unexpected] = [Trust::FirstUse(pins), Trust::Only(other)].map(|trust| {
        let (mut spare, to_spare) = retick_transport::memory::listen(other, Limits::relay());
        let first = WebTransportConnector::new(address.clone(), trust);
        let fallback =
            Fallback::new(Transport::WebTransport, first).or(Transport::Memory, to_spare);
        let error = fallback.connect().wait().unwrap_err();
        assert!(spare.accept().is_none());
        error
    });
    assert!(matches!(changed, ConnectError::KeyChanged { .. }), "{changed}");
    assert!(matches!(unexpected, ConnectError::UnexpectedKey { .. }), "{unexpected}");
    assert!(listener.accept().is_none());
}

#[test]
fn a_relay_without_it_says_so_and_a_fallback_moves_on() {
    let listener = listen("127.0.0.1:0", &RelayKey::ephemeral());
    let address = Address::from(listener.local_address());
    let web = WebTransportConnector::new(address.clone(), Trust::AnyKey);
    let error = web.connect().wait().unwrap_err();
    assert!(matches!(error, ConnectError::Unavailable { .. }), "{error}");
    let fallback = Fallback::new(Transport::WebTransport, web)
        .or(Transport::Quic, QuicConnector::new(address, Trust::AnyKey));
    assert_eq!(fallback.connect().wait().unwrap().transport(), Transport::Quic);
}

#[test]
fn a_snapshot_and_then_a_close_cross_a_slow_lossy_jittery_link() {
    let mut listener = relay(&RelayKey::ephemeral());
    let connector = WebTransportConnector::new(listener.local_address().into(), Trust::AnyKey)
        .with_conditions(Conditions::new(150.0, 20.0, 5.0).unwrap());
    let (mut client, mut relay) = (connector.connect().wait().unwrap(), accept(&mut listener));
    relay.send_message(pattern(600_000)).unwrap();
    assert!(next_message(&mut *client) == pattern(600_000));
    assert!(relay.stats().rtt >= Duration::from_millis(130), "{:?}", relay.stats());
    client.close(CloseCode(1), "goodbye");
    assert_eq!(end_of(&mut *relay).text(), Some("goodbye"));
}

#[test]
fn a_peer_that_never_reads_is_dropped_with_the_reason() {
    let limits = Limits::relay().with_idle_timeout(Duration::from_secs(1));
    let (mut client, mut relay) = over_web_transport(limits).link();
    (0..20).for_each(|_| relay.send_message(pattern(100_000)).unwrap());
    assert_eq!(end_of(&mut *relay).code(), Some(CloseCode::NOT_READING));
    assert!(relay.wait_finished(PATIENCE));
    assert_eq!(end_of(&mut *client).code(), Some(CloseCode::NOT_READING));
}

#[test]
fn a_client_hears_of_a_restart_and_the_old_relay_times_out() {
    let key = RelayKey::ephemeral();
    let (mut old, new) = (relay(&key), relay(&key));
    let cable = Cable::to(old.local_address());
    let connector = WebTransportConnector::new(cable.address.into(), Trust::AnyKey)
        .with_limits(Limits::client().with_idle_timeout(Duration::from_secs(2)));
    let (mut client, mut relay) = (connector.connect().wait().unwrap(), accept(&mut old));
    cable.lead_to(new.local_address());
    assert_eq!([end_of(&mut *client), end_of(&mut *relay)], [Closed::Reset, Closed::TimedOut]);
}
