//! What is special to a WebSocket link.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::limits::queued_bytes;
use crate::queued::{self, QueuedLink, Wire};
use crate::{LinkStats, PeerAddress, Transport, lock};

/// Small, so that after a stall the peer gets fresh datagrams and not hundreds of stale ones.
const MAX_UNSENT_DATAGRAM_BYTES: usize = 4 * 1024;

pub(super) type WebSocketLink = QueuedLink<SocketWire>;
pub(super) type Shared = queued::Shared<SocketWire>;

pub(super) struct SocketWire {
    peer: PeerAddress,
    unsent: Mutex<Unsent>,
    pub(super) stats: Mutex<LinkStats>,
    is_finished: AtomicBool,
}

#[derive(Default)]
struct Unsent {
    datagrams: VecDeque<Vec<u8>>,
    bytes: usize,
}

impl SocketWire {
    pub(super) fn new(peer: SocketAddr) -> Self {
        let (unsent, stats, is_finished) = Default::default();
        Self { peer: peer.into(), unsent, stats, is_finished }
    }

    pub(super) fn take_datagrams(&self) -> VecDeque<Vec<u8>> {
        std::mem::take(&mut *lock(&self.unsent)).datagrams
    }
}

impl Wire for SocketWire {
    const QUEUES_DATAGRAMS: bool = true;

    fn send_datagram(&self, datagram: &[u8]) {
        let mut unsent = lock(&self.unsent);
        unsent.bytes += queued_bytes(datagram);
        unsent.datagrams.push_back(datagram.to_vec());
        while unsent.bytes > MAX_UNSENT_DATAGRAM_BYTES
            && let Some(oldest) = unsent.datagrams.pop_front()
        {
            unsent.bytes -= queued_bytes(&oldest);
            let mut stats = lock(&self.stats);
            stats.sent_packets += 1;
            stats.lost_packets += 1;
        }
    }

    fn transport(&self) -> Transport {
        Transport::WebSocket
    }

    fn peer_address(&self) -> PeerAddress {
        self.peer
    }

    fn stats(&self) -> LinkStats {
        *lock(&self.stats)
    }

    fn finish(&self) {
        self.take_datagrams();
        self.is_finished.store(true, Ordering::SeqCst);
    }

    fn is_finished(&self) -> bool {
        self.is_finished.load(Ordering::SeqCst)
    }
}
