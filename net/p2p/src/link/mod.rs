//! One [`Network`], shared between ggrs and the peers' own messages.

mod channel;
mod gate;
mod ggrs_format;
mod packet;
mod socket;

use std::collections::BTreeMap;
use std::time::Duration;

use ggrs::Frame;
use retick::ecs::State;

use self::channel::Channel;
pub(crate) use self::gate::Gate;
pub(crate) use self::packet::VERSION;
use self::packet::{Content, Packet, Unreadable};
pub(crate) use self::socket::Socket;
use crate::limits::MAX_PEERS;
use crate::message::Message;
use crate::{MAX_PACKET_BYTES, Network, NetworkError, PeerId, PeerStats};

/// More than a match can have, so that one too many can be told so.
const MAX_LINKS: usize = 2 * MAX_PEERS;
/// So that a flood cannot hold the caller.
const MAX_PACKETS_PER_CALL: usize = 4096;
const RATE_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Links {
    network: Box<dyn Network>,
    pub(crate) nonce: u64,
    links: BTreeMap<PeerId, Link>,
    /// What each new peer is sent first. Without it, new peers are turned away.
    greeting: Option<Vec<u8>>,
    now: Duration,
    /// The furthest frame that ggrs has reached.
    pub(crate) frame: u32,
    /// The frame after which the world stands still.
    pub(crate) stop_frame: Frame,
    dropped: u64,
    /// A packet that could not be sent. ggrs would send it again for ever.
    oversized: Option<NetworkError>,
    /// Bytes sent and received since `counted_since`, and in a second before that.
    traffic: [usize; 2],
    rates: [u32; 2],
    counted_since: Duration,
}

#[derive(Default)]
pub(crate) struct Link {
    /// The peer's, once it has been heard.
    pub(crate) nonce: Option<u64>,
    /// That of an earlier peer at the same address, whose packets may still be on their way.
    retired_nonce: Option<u64>,
    pub(crate) other_version: Option<u8>,
    pub(crate) is_full: bool,
    /// A packet counts from the next poll, since the caller may have stood still before it.
    is_newly_heard: bool,
    last_heard: Duration,
    channel: Channel,
    gate: Option<Gate>,
}

impl Links {
    pub(crate) fn new(network: Box<dyn Network>, nonce: u64, greeting: Vec<u8>) -> Self {
        Self {
            network,
            nonce,
            links: BTreeMap::new(),
            greeting: Some(greeting),
            now: Duration::ZERO,
            frame: 0,
            stop_frame: Frame::MAX,
            dropped: 0,
            oversized: None,
            traffic: [0; 2],
            rates: [0; 2],
            counted_since: Duration::ZERO,
        }
    }

    /// Takes in what has arrived.
    pub(crate) fn poll(&mut self, now: Duration) -> Result<(), NetworkError> {
        self.now = now;
        let polled = self.network.poll(now);
        if let Some(greeting) = &self.greeting {
            let peers = self.network.peers();
            self.links.retain(|peer, _| peers.contains(peer));
            for peer in peers.into_iter().take(MAX_LINKS) {
                self.links.entry(peer).or_insert_with(|| Link::new(greeting, now));
            }
        }
        self.receive();
        for link in self.links.values_mut() {
            if std::mem::take(&mut link.is_newly_heard) {
                link.last_heard = now;
            }
        }
        let elapsed = now.saturating_sub(self.counted_since);
        if elapsed >= RATE_INTERVAL {
            let traffic = std::mem::take(&mut self.traffic);
            self.rates = traffic.map(|bytes| (bytes as f64 / elapsed.as_secs_f64()) as u32);
            self.counted_since = now;
        }
        self.oversized.take().map_or(polled, Err)
    }

    /// Sends the messages and receipts that are due.
    pub(crate) fn flush(&mut self) {
        for peer in self.peers() {
            let due = self.links.get_mut(&peer).map(|link| link.channel.transmit(self.now));
            due.into_iter().flatten().for_each(|content| self.transmit(peer, content));
        }
    }

    /// From now on, all but `members` are told that the match is full.
    pub(crate) fn admit_only(&mut self, members: &[PeerId]) {
        self.greeting = None;
        self.links.retain(|peer, _| members.contains(peer));
    }

    /// Tells every peer, and tells any that comes later nothing else.
    pub(crate) fn say_last(&mut self, message: &Message) {
        let bytes = message.to_bytes();
        self.links.values_mut().for_each(|link| link.channel.send(&bytes));
        self.greeting = self.greeting.is_some().then_some(bytes);
        self.flush();
    }

    pub(crate) fn peers(&self) -> Vec<PeerId> {
        self.links.keys().copied().collect()
    }

    pub(crate) fn get(&self, peer: PeerId) -> Option<&Link> {
        self.links.get(&peer)
    }

    pub(crate) fn closed(&self) -> Option<NetworkError> {
        self.network.closed()
    }

    pub(crate) fn describe(&self, peer: PeerId) -> String {
        self.network.describe(peer)
    }

    pub(crate) fn silence(&self, peer: PeerId) -> Duration {
        self.get(peer).map_or(Duration::MAX, |link| self.now.saturating_sub(link.last_heard))
    }

    pub(crate) fn send(&mut self, peer: PeerId, message: &Message) {
        if let Some(link) = self.links.get_mut(&peer) {
            link.channel.send(&message.to_bytes());
        }
    }

    /// Whether the peer has all that it was sent.
    pub(crate) fn is_delivered(&self, peer: PeerId) -> bool {
        self.get(peer).is_none_or(|link| link.channel.is_delivered())
    }

    /// The peer's next message, or what it did wrong.
    pub(crate) fn next_message(&mut self, peer: PeerId) -> Result<Option<Message>, &'static str> {
        let Some(link) = self.links.get_mut(&peer) else { return Ok(None) };
        let bytes = link.channel.receive().map_err(|_| "passed the limit on messages")?;
        let message = bytes.map(|bytes| Message::from_bytes(&bytes)).transpose();
        message.map_err(|_| "sent a message that does not decode")
    }

    pub(crate) fn set_gate(&mut self, peer: PeerId, gate: Gate) {
        if let Some(link) = self.links.get_mut(&peer) {
            link.gate = Some(gate);
        }
    }

    pub(crate) fn gate(&mut self, peer: PeerId) -> Option<&mut Gate> {
        self.links.get_mut(&peer)?.gate.as_mut()
    }

    pub(crate) fn fill(&self, stats: &mut PeerStats) {
        stats.dropped_packets = self.dropped + self.network.strays();
        [stats.sent_bytes_per_second, stats.received_bytes_per_second] = self.rates;
    }

    fn transmit(&mut self, peer: PeerId, content: Content) {
        let to = self.get(peer).and_then(|link| link.nonce).unwrap_or(0);
        let packet = Packet { from: self.nonce, to, content }.seal();
        if packet.len() > MAX_PACKET_BYTES {
            self.oversized = Some(NetworkError::new(format!(
                "the inputs that a peer has yet to acknowledge take {} bytes, and a packet holds {MAX_PACKET_BYTES}",
                packet.len()
            )));
            return;
        }
        self.traffic[0] += packet.len();
        self.network.send(peer, &packet);
    }

    fn receive(&mut self) {
        for _ in 0..MAX_PACKETS_PER_CALL {
            let Some((peer, bytes)) = self.network.receive() else { break };
            self.traffic[1] += bytes.len();
            let is_used = match Packet::open(&bytes) {
                Ok(packet) => self.handle(peer, packet),
                Err(Unreadable::Version(version)) => {
                    self.links.entry(peer).and_modify(|link| link.other_version = Some(version));
                    false
                }
                Err(Unreadable::Garbage) => false,
            };
            self.dropped += u64::from(!is_used);
        }
    }

    fn handle(&mut self, peer: PeerId, Packet { from, to, content }: Packet) -> bool {
        // A packet from this peer itself has come back through a wrong address.
        if from == self.nonce || to != self.nonce && to != 0 {
            return false;
        }
        let link = match (self.links.get_mut(&peer), &self.greeting) {
            (Some(link), _) if link.nonce.is_none_or(|known| known == from) => link,
            (Some(link), Some(greeting)) if link.retired_nonce != Some(from) => {
                *link = Link { retired_nonce: link.nonce, ..Link::new(greeting, self.now) };
                link
            }
            (_, Some(_)) => return false,
            (_, None) => {
                if !matches!(content, Content::Full) {
                    let refusal = Packet { from: self.nonce, to: from, content: Content::Full };
                    self.network.send(peer, &refusal.seal());
                }
                return false;
            }
        };
        (link.nonce, link.other_version, link.is_newly_heard) = (Some(from), None, true);
        match content {
            Content::Segment { number, bytes } => {
                return link.channel.handle_segment(number, bytes);
            }
            // ggrs sends again what comes before this peer's session has begun.
            Content::Ggrs(bytes) => {
                return link.gate.as_mut().is_none_or(|gate| gate.handle(&bytes, self.frame));
            }
            Content::Receipt { next, later } => link.channel.handle_receipt(next, later),
            Content::Full => link.is_full = true,
        }
        true
    }
}

impl Link {
    /// Whether someone is there who would acknowledge a message.
    pub(crate) fn may_listen(&self) -> bool {
        self.nonce.is_some() && !self.is_full
    }

    fn new(greeting: &[u8], now: Duration) -> Self {
        let mut link = Self { last_heard: now, ..Self::default() };
        link.channel.send(greeting);
        link
    }
}
