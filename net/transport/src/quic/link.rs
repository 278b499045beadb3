//! What is special to a QUIC or WebTransport link.

use std::sync::Mutex;

use quinn::Connection;

use super::carrier::Carrier;
use crate::queued::{self, QueuedLink, Wire};
use crate::{LinkStats, PeerAddress, Transport, lock};

pub(super) type QuicLink = QueuedLink<QuicWire>;
pub(super) type Shared = queued::Shared<QuicWire>;

pub(super) struct QuicWire {
    state: Mutex<State>,
    transport: Transport,
    datagram_prefix: &'static [u8],
}

/// A finished link lets go of its connection, which would keep the socket open.
enum State {
    Live(Connection),
    Finished(PeerAddress, LinkStats),
}

impl QuicWire {
    pub(super) fn new(carrier: &Carrier) -> Self {
        Self {
            state: Mutex::new(State::Live(carrier.connection.clone())),
            transport: carrier.transport(),
            datagram_prefix: carrier.datagram_prefix(),
        }
    }
}

impl Wire for QuicWire {
    const QUEUES_DATAGRAMS: bool = false;

    fn send_datagram(&self, datagram: &[u8]) {
        if let State::Live(connection) = &*lock(&self.state) {
            // A failure here is a lost datagram. If the connection is gone, the driver says why.
            let _ = connection.send_datagram([self.datagram_prefix, datagram].concat().into());
        }
    }

    fn transport(&self) -> Transport {
        self.transport
    }

    fn peer_address(&self) -> PeerAddress {
        match &*lock(&self.state) {
            State::Live(connection) => connection.remote_address().into(),
            State::Finished(address, _) => *address,
        }
    }

    fn stats(&self) -> LinkStats {
        let stats = match &*lock(&self.state) {
            State::Live(connection) => connection.stats(),
            State::Finished(_, stats) => return *stats,
        };
        LinkStats {
            rtt: stats.path.rtt,
            sent_packets: stats.path.sent_packets,
            lost_packets: stats.path.lost_packets,
            received_packets: stats.udp_rx.datagrams,
            sent_bytes: stats.udp_tx.bytes,
            received_bytes: stats.udp_rx.bytes,
            ..LinkStats::default()
        }
    }

    fn finish(&self) {
        let last = State::Finished(self.peer_address(), self.stats());
        *lock(&self.state) = last;
    }

    fn is_finished(&self) -> bool {
        matches!(*lock(&self.state), State::Finished(..))
    }
}
