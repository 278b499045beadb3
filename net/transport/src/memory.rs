//! Links within one process. They have no delay, and use no thread or socket.

use std::fmt;
use std::sync::Arc;
use std::task::Waker;

use crate::accept::{AcceptQueue, Closable, QueueListener, forward_listener};
use crate::close::Farewell;
use crate::inbox::{Arrival, Inbox};
use crate::limits::check_datagram;
use crate::{
    CloseCode, Closed, ConnectError, Connecting, Connector, Fingerprint, Limits, Link, LinkStats,
    PeerAddress, Received, SendError, Transport,
};

/// Makes a listener with the relay's `limits`, and a connector that reaches it.
///
/// Links report `fingerprint` as the relay's. A relay that also listens on the network passes that
/// of its real key, so that it has one identity.
pub fn listen(fingerprint: Fingerprint, limits: Limits) -> (MemoryListener, MemoryConnector) {
    let queue = Arc::new(AcceptQueue::default());
    let connector = MemoryConnector {
        queue: queue.clone(),
        fingerprint,
        relay_limits: limits,
        client_limits: Limits::client(),
    };
    (MemoryListener { links: QueueListener::new(queue.clone(), FinishOnDrop(queue)) }, connector)
}

/// The relay's half of [`listen`].
#[derive(Debug)]
pub struct MemoryListener {
    links: QueueListener,
}

forward_listener!(MemoryListener);

/// With no port to free and nothing in flight, the listener has finished as soon as it stops.
struct FinishOnDrop(Arc<AcceptQueue>);

impl Drop for FinishOnDrop {
    fn drop(&mut self) {
        self.0.finish();
    }
}

/// The client's half of [`listen`]. Its attempts have their outcome at once.
#[derive(Clone)]
pub struct MemoryConnector {
    queue: Arc<AcceptQueue>,
    fingerprint: Fingerprint,
    relay_limits: Limits,
    client_limits: Limits,
}

impl MemoryConnector {
    /// Uses these limits in place of [`Limits::client`].
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { client_limits: limits, ..self }
    }

    fn link(&self, ends: Ends) -> Box<MemoryLink> {
        let stats = LinkStats::default();
        Box::new(MemoryLink { ends: Arc::new(ends), fingerprint: self.fingerprint, stats })
    }
}

impl Connector for MemoryConnector {
    fn connect(&self) -> Connecting {
        let [own, peer] = [self.client_limits, self.relay_limits]
            .map(|limits| Arc::new(End { inbox: Inbox::default(), limits }));
        let relay = self.link(Ends { own: peer.clone(), peer: own.clone() });
        let client: Box<dyn Link> = self.link(Ends { own, peer });
        let closable = Arc::downgrade(&relay.ends);
        let admitted = self.queue.offer(relay, closable);
        Connecting::new(std::future::ready(admitted.then_some(client).ok_or(ConnectError::Refused)))
    }
}

impl fmt::Debug for MemoryConnector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryConnector").finish_non_exhaustive()
    }
}

struct End {
    inbox: Inbox,
    limits: Limits,
}

impl End {
    fn close(&self, peer: &End, farewell: &Farewell) {
        if self.inbox.close(farewell.said()) {
            peer.inbox.close(farewell.heard());
        }
    }
}

struct Ends {
    own: Arc<End>,
    peer: Arc<End>,
}

impl Closable for Ends {
    fn close(&self, farewell: Farewell) {
        self.own.close(&self.peer, &farewell);
    }
}

struct MemoryLink {
    ends: Arc<Ends>,
    fingerprint: Fingerprint,
    stats: LinkStats,
}

impl MemoryLink {
    fn count_sent(&mut self, payload: &[u8]) {
        self.stats.sent_packets += 1;
        self.stats.sent_bytes += payload.len() as u64;
    }

    fn pop(&mut self) -> Result<Option<(Received, Arrival)>, Closed> {
        let received = self.ends.own.inbox.pop()?;
        if let Some((Received::Datagram(payload) | Received::Message(payload), _)) = &received {
            self.stats.received_packets += 1;
            self.stats.received_bytes += payload.len() as u64;
        }
        Ok(received)
    }
}

impl Link for MemoryLink {
    fn send_datagram(&mut self, datagram: &[u8]) -> Result<(), SendError> {
        check_datagram(datagram)?;
        self.ends.own.inbox.check_open()?;
        self.count_sent(datagram);
        self.ends.peer.inbox.push_datagram(datagram.to_vec());
        Ok(())
    }

    fn send_message(&mut self, message: Vec<u8>) -> Result<(), SendError> {
        let Ends { own, peer } = &*self.ends;
        own.limits.check_outgoing_message(&message)?;
        if !own.limits.allows_backlog(peer.inbox.message_bytes()) {
            own.close(peer, &Farewell::not_reading());
        }
        own.inbox.check_open()?;
        let limit = peer.limits.incoming_message_bytes;
        if message.len() > limit {
            // As over a network, the send succeeds and the receiver objects.
            peer.close(own, &Farewell::message_too_large(message.len(), limit));
        } else {
            self.count_sent(&message);
            self.ends.peer.inbox.push_message(message);
        }
        Ok(())
    }

    fn receive(&mut self) -> Result<Option<Received>, Closed> {
        Ok(self.pop()?.map(|(received, _)| received))
    }

    #[cfg(not(target_family = "wasm"))]
    fn receive_timed(&mut self) -> Result<Option<(Received, std::time::Instant)>, Closed> {
        Ok(self.pop()?.map(|(received, arrival)| (received, arrival.0)))
    }

    fn close(&mut self, code: CloseCode, text: &str) {
        self.ends.close(Farewell::new(code, text));
        self.ends.own.inbox.discard_unread();
    }

    fn is_finished(&self) -> bool {
        self.ends.own.inbox.check_open().is_err()
    }

    fn set_waker(&mut self, waker: Waker) {
        self.ends.own.inbox.set_waker(waker);
    }

    fn set_wake_on_datagrams(&mut self, wake: bool) {
        self.ends.own.inbox.set_wake_on_datagrams(wake);
    }

    fn peer_address(&self) -> PeerAddress {
        PeerAddress::InProcess
    }

    fn relay_fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    fn transport(&self) -> Transport {
        Transport::Memory
    }

    fn stats(&self) -> LinkStats {
        LinkStats { backlog_bytes: self.ends.peer.inbox.message_bytes(), ..self.stats }
    }
}

impl Drop for MemoryLink {
    fn drop(&mut self) {
        self.ends.close(Farewell::dropped());
        self.ends.own.inbox.discard_unread();
    }
}

impl fmt::Debug for MemoryLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryLink").finish_non_exhaustive()
    }
}
