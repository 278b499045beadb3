//! Links that come from anywhere, move, and fail as a socket would.

use std::sync::{Arc, Mutex};
use std::task::Waker;

use retick_transport::memory::MemoryListener;
use retick_transport::{
    CloseCode, Closed, Fingerprint, Link, LinkStats, Listener, PeerAddress, Received, SendError,
};

/// What the relay has done to each link, and what is wrong with it, in the order of connecting.
#[derive(Clone, Debug, Default)]
pub(super) struct Faults(Arc<Mutex<Vec<LinkState>>>, Arc<Mutex<Option<PeerAddress>>>);

#[derive(Debug, Default)]
struct LinkState {
    failure: Option<Closed>,
    waker: Option<Waker>,
    reads: usize,
    address: Option<PeerAddress>,
}

impl Faults {
    pub(super) fn fail(&self, link: usize, cause: &str) {
        let state = &mut self.0.lock().unwrap()[link];
        state.failure = Some(Closed::Failed(cause.to_owned()));
        state.waker.as_ref().unwrap().wake_by_ref();
    }

    /// Where the links that are accepted from now on seem to be. Nothing is sent there.
    pub(super) fn come_from(&self, ip: &str) {
        *self.1.lock().unwrap() = Some(address(ip));
    }

    pub(super) fn move_to(&self, link: usize, ip: &str) {
        self.0.lock().unwrap()[link].address = Some(address(ip));
    }

    pub(super) fn reads(&self, link: usize) -> usize {
        self.0.lock().unwrap()[link].reads
    }
}

fn address(ip: &str) -> PeerAddress {
    PeerAddress::Socket((ip.parse::<std::net::IpAddr>().unwrap(), 1).into())
}

#[derive(Debug)]
pub(super) struct FaultyListener {
    inner: MemoryListener,
    faults: Faults,
}

impl FaultyListener {
    pub(super) fn new(inner: MemoryListener, faults: Faults) -> Self {
        Self { inner, faults }
    }
}

impl Listener for FaultyListener {
    fn accept(&mut self) -> Option<Box<dyn Link>> {
        let inner = self.inner.accept()?;
        let mut states = self.faults.0.lock().unwrap();
        states.push(LinkState { address: *self.faults.1.lock().unwrap(), ..LinkState::default() });
        Some(Box::new(FaultyLink { inner, faults: self.faults.clone(), index: states.len() - 1 }))
    }

    fn set_waker(&mut self, waker: Waker) {
        self.inner.set_waker(waker);
    }

    fn close(&mut self, code: CloseCode, text: &str) {
        self.inner.close(code, text);
    }

    fn is_finished(&self) -> bool {
        self.inner.is_finished()
    }
}

#[derive(Debug)]
struct FaultyLink {
    inner: Box<dyn Link>,
    faults: Faults,
    index: usize,
}

impl FaultyLink {
    fn check(&self) -> Result<(), Closed> {
        self.faults.0.lock().unwrap()[self.index].failure.clone().map_or(Ok(()), Err)
    }
}

impl Link for FaultyLink {
    fn send_datagram(&mut self, datagram: &[u8]) -> Result<(), SendError> {
        self.check()?;
        self.inner.send_datagram(datagram)
    }

    fn send_message(&mut self, message: Vec<u8>) -> Result<(), SendError> {
        self.check()?;
        self.inner.send_message(message)
    }

    fn receive(&mut self) -> Result<Option<Received>, Closed> {
        self.check()?;
        let received = self.inner.receive()?;
        self.faults.0.lock().unwrap()[self.index].reads += usize::from(received.is_some());
        Ok(received)
    }

    fn close(&mut self, code: CloseCode, text: &str) {
        self.inner.close(code, text);
    }

    fn is_finished(&self) -> bool {
        self.inner.is_finished()
    }

    fn set_waker(&mut self, waker: Waker) {
        self.faults.0.lock().unwrap()[self.index].waker = Some(waker.clone());
        self.inner.set_waker(waker);
    }

    fn set_wake_on_datagrams(&mut self, wake: bool) {
        self.inner.set_wake_on_datagrams(wake);
    }

    fn peer_address(&self) -> PeerAddress {
        self.faults.0.lock().unwrap()[self.index].address.unwrap_or(PeerAddress::InProcess)
    }

    fn relay_fingerprint(&self) -> Fingerprint {
        self.inner.relay_fingerprint()
    }

    fn stats(&self) -> LinkStats {
        self.inner.stats()
    }
}
