//! Counting what a client's link carries.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::Duration;

use retick_transport::{
    CloseCode, Closed, Connecting, Connector, Fingerprint, Link, LinkStats, PeerAddress, Received,
    SendError, Transport,
};

const UDP_HEADER_BYTES: u64 = 8;
const IPV4_HEADER_BYTES: u64 = 20;
const IPV6_HEADER_BYTES: u64 = 40;

/// What went one way.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Flow {
    pub(super) packets: u64,
    pub(super) udp_payload_bytes: u64,
    /// The protocol's own datagrams, without QUIC's overhead.
    pub(super) datagrams: u64,
    pub(super) datagram_bytes: u64,
}

impl Flow {
    pub(super) fn since(self, earlier: Self) -> Self {
        Self {
            packets: self.packets.saturating_sub(earlier.packets),
            udp_payload_bytes: self.udp_payload_bytes.saturating_sub(earlier.udp_payload_bytes),
            datagrams: self.datagrams.saturating_sub(earlier.datagrams),
            datagram_bytes: self.datagram_bytes.saturating_sub(earlier.datagram_bytes),
        }
    }

    pub(super) fn bytes_with_headers(self, is_ipv6: bool) -> u64 {
        let ip_header = if is_ipv6 { IPV6_HEADER_BYTES } else { IPV4_HEADER_BYTES };
        self.udp_payload_bytes + self.packets * (ip_header + UDP_HEADER_BYTES)
    }

    fn count(&mut self, datagram: &[u8]) {
        self.datagrams += 1;
        self.datagram_bytes += datagram.len() as u64;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traffic {
    pub(super) sent: Flow,
    pub(super) received: Flow,
}

/// Shares the one link of a client, which keeps its link to itself.
#[derive(Clone, Debug, Default)]
pub(super) struct Meter(Arc<Mutex<Shared>>);

#[derive(Debug, Default)]
struct Shared {
    link: Option<Box<dyn Link>>,
    traffic: Traffic,
}

impl Meter {
    pub(super) fn around(&self, connector: Arc<dyn Connector>) -> impl Connector + 'static {
        MeteredConnector { connector, meter: self.clone() }
    }

    pub(super) fn traffic(&self) -> Traffic {
        let Shared { link, traffic } = &*self.lock();
        let stats = link.as_ref().map(|link| link.stats()).unwrap_or_default();
        let with = |packets, udp_payload_bytes, flow| Flow { packets, udp_payload_bytes, ..flow };
        Traffic {
            sent: with(stats.sent_packets, stats.sent_bytes, traffic.sent),
            received: with(stats.received_packets, stats.received_bytes, traffic.received),
        }
    }

    pub(super) fn relay_address(&self) -> Option<PeerAddress> {
        self.lock().link.as_ref().map(|link| link.peer_address())
    }

    /// Waits until the relay has heard the link's close, if there is a link.
    pub(super) fn wait_finished(&self, timeout: Duration) {
        if let Some(link) = &mut self.lock().link {
            link.wait_finished(timeout);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug)]
struct MeteredConnector {
    connector: Arc<dyn Connector>,
    meter: Meter,
}

impl Connector for MeteredConnector {
    fn connect(&self) -> Connecting {
        let (mut attempt, meter) = (self.connector.connect(), self.meter.clone());
        Connecting::new(async move {
            let link = std::future::poll_fn(|context| attempt.poll(context.waker())).await?;
            meter.lock().link = Some(link);
            Ok(Box::new(MeteredLink(meter)) as Box<dyn Link>)
        })
    }
}

#[derive(Debug)]
struct MeteredLink(Meter);

impl MeteredLink {
    fn with<T>(&self, act: impl FnOnce(&mut dyn Link, &mut Traffic) -> T) -> T {
        let Shared { link, traffic } = &mut *self.0.lock();
        act(link.as_deref_mut().expect("the link is stored first"), traffic)
    }
}

impl Link for MeteredLink {
    fn send_datagram(&mut self, datagram: &[u8]) -> Result<(), SendError> {
        self.with(|link, traffic| {
            link.send_datagram(datagram).map(|()| traffic.sent.count(datagram))
        })
    }

    fn send_message(&mut self, message: Vec<u8>) -> Result<(), SendError> {
        self.with(|link, _| link.send_message(message))
    }

    fn receive(&mut self) -> Result<Option<Received>, Closed> {
        self.with(|link, traffic| {
            let received = link.receive()?;
            if let Some(Received::Datagram(datagram)) = &received {
                traffic.received.count(datagram);
            }
            Ok(received)
        })
    }

    fn close(&mut self, code: CloseCode, text: &str) {
        self.with(|link, _| link.close(code, text));
    }

    fn is_finished(&self) -> bool {
        self.with(|link, _| link.is_finished())
    }

    fn set_waker(&mut self, waker: Waker) {
        self.with(|link, _| link.set_waker(waker));
    }

    fn peer_address(&self) -> PeerAddress {
        self.with(|link, _| link.peer_address())
    }

    fn relay_fingerprint(&self) -> Fingerprint {
        self.with(|link, _| link.relay_fingerprint())
    }

    fn transport(&self) -> Transport {
        self.with(|link, _| link.transport())
    }

    fn stats(&self) -> LinkStats {
        self.with(|link, _| link.stats())
    }
}
