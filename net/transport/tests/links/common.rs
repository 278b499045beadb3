//! Both back ends behind one function, and waiting that relies on wakers alone.

use std::time::{Duration, Instant};

#[cfg(feature = "quic")]
use retick_transport::quic::{QuicConnector, QuicListener, RelayKey, Trust};
use retick_transport::{
    Closed, Connector, Fingerprint, Limits, Link, Listener, Parker, Received, memory,
};

pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// Makes a relay with the given limits.
pub(crate) type BackEnd = fn(Limits) -> Relay;

pub(crate) struct Relay {
    pub(crate) listener: Box<dyn Listener>,
    pub(crate) connector: Box<dyn Connector>,
    pub(crate) fingerprint: Fingerprint,
}

impl Relay {
    /// The client's end and the relay's.
    pub(crate) fn link(&mut self) -> (Box<dyn Link>, Box<dyn Link>) {
        (self.connector.connect().wait().unwrap(), accept(&mut *self.listener))
    }
}

pub(crate) fn in_memory(limits: Limits) -> Relay {
    let fingerprint = Fingerprint::from([7; 32]);
    let (listener, connector) = memory::listen(fingerprint, limits);
    Relay { listener: Box::new(listener), connector: Box::new(connector), fingerprint }
}

#[cfg(feature = "quic")]
pub(crate) fn over_quic(limits: Limits) -> Relay {
    let key = RelayKey::ephemeral();
    let listener = QuicListener::bind(&"127.0.0.1:0".parse().unwrap(), &key, limits).unwrap();
    let fingerprint = key.fingerprint();
    let connector = QuicConnector::new(listener.local_address().into(), Trust::Only(fingerprint));
    Relay { listener: Box::new(listener), connector: Box::new(connector), fingerprint }
}

#[cfg(feature = "quic")]
pub(crate) fn listen(address: &str, key: &RelayKey) -> QuicListener {
    QuicListener::bind(&address.parse().unwrap(), key, Limits::relay()).unwrap()
}

/// Asks again only when woken, so every test also fails on a missing wake-up.
fn when_woken<T>(parker: &Parker, mut ask: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match ask() {
            Some(answer) => return answer,
            None => assert!(parker.park_until(deadline), "nothing woke the thread"),
        }
    }
}

pub(crate) fn accept(listener: &mut dyn Listener) -> Box<dyn Link> {
    let parker = Parker::new();
    listener.set_waker(parker.waker());
    when_woken(&parker, || listener.accept())
}

pub(crate) fn next(link: &mut dyn Link) -> Result<Received, Closed> {
    let parker = Parker::new();
    link.set_waker(parker.waker());
    when_woken(&parker, || link.receive().transpose())
}

pub(crate) fn next_message(link: &mut dyn Link) -> Vec<u8> {
    loop {
        if let Received::Message(message) = next(link).unwrap() {
            return message;
        }
    }
}

/// Skips whatever is still unread.
pub(crate) fn end_of(link: &mut dyn Link) -> Closed {
    loop {
        if let Err(closed) = next(link) {
            return closed;
        }
    }
}

/// Bytes in which a swapped or repeated chunk shows.
pub(crate) fn pattern(length: usize) -> Vec<u8> {
    (0..length).map(|at| ((at + length) % 251) as u8).collect()
}

/// For what has no waker.
#[cfg(feature = "quic")]
pub(crate) fn wait_until(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "it never came to pass");
        std::thread::sleep(Duration::from_millis(2));
    }
}
