//! The back ends, each behind one function.

#[cfg(feature = "webtransport")]
use retick_transport::quic::{Certificates, PortSettings, WebTransportConnector};
#[cfg(feature = "quic")]
use retick_transport::quic::{QuicConnector, QuicListener, RelayKey, Trust};
pub(crate) use retick_transport::suite::*;
use retick_transport::{Fingerprint, Limits, memory};

pub(crate) fn in_memory(limits: Limits) -> Relay {
    let fingerprint = Fingerprint::from([7; 32]);
    let (listener, connector) = memory::listen(fingerprint, limits);
    Relay::new(listener, connector, fingerprint)
}

#[cfg(feature = "quic")]
pub(crate) fn over_quic(limits: Limits) -> Relay {
    let key = RelayKey::ephemeral();
    let listener = QuicListener::bind(&"127.0.0.1:0".parse().unwrap(), &key, limits).unwrap();
    let fingerprint = key.fingerprint();
    let connector = QuicConnector::new(listener.local_address().into(), Trust::Only(fingerprint));
    Relay::new(listener, connector, fingerprint)
}

#[cfg(feature = "webtransport")]
pub(crate) fn over_web_transport(limits: Limits) -> Relay {
    let key = RelayKey::ephemeral();
    let listener = listen_for_both(&Certificates::ephemeral(&key), limits, PortSettings::default());
    let (address, fingerprint) = (listener.local_address().into(), key.fingerprint());
    Relay::new(listener, WebTransportConnector::new(address, Trust::Only(fingerprint)), fingerprint)
}

#[cfg(feature = "quic")]
pub(crate) fn listen(address: &str, key: &RelayKey) -> QuicListener {
    QuicListener::bind(&address.parse().unwrap(), key, Limits::relay()).unwrap()
}

#[cfg(feature = "webtransport")]
pub(crate) fn listen_for_both(
    certificates: &Certificates,
    limits: Limits,
    settings: PortSettings,
) -> QuicListener {
    let (loopback, origins) = ("127.0.0.1:0".parse().unwrap(), retick_transport::Origins::any());
    QuicListener::bind_with_web_transport(&loopback, certificates, origins, limits, settings)
        .unwrap()
}

/// For what has no waker.
#[cfg(feature = "quic")]
pub(crate) fn wait_until(mut holds: impl FnMut() -> bool) {
    let deadline = std::time::Instant::now() + PATIENCE;
    while !holds() {
        assert!(std::time::Instant::now() < deadline, "it never came to pass");
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
}
