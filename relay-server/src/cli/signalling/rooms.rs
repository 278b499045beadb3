//! Who is in which room.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use hyper::StatusCode;
use matchbox_protocol::{JsonPeerEvent, PeerId};
use retick_protocol::Name;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::Instant;

use super::Signalling;
use super::limits::MAX_BACKLOG_BYTES;

#[derive(Default)]
pub(super) struct Rooms {
    /// None is empty.
    rooms: HashMap<Name, HashMap<PeerId, Outbox>>,
    /// None is 0.
    by_address: HashMap<IpAddr, usize>,
    peers: usize,
    pub(super) is_draining: bool,
    /// When a peer was last told of another, or passed a signal.
    pub(super) last_introduction: Option<Instant>,
}

/// A message that counts towards its reader's backlog until it is dropped.
pub(super) type Letter = (String, OwnedSemaphorePermit);

struct Outbox {
    letters: mpsc::UnboundedSender<Letter>,
    free_bytes: Arc<Semaphore>,
}

/// A place in a room, which is given up on drop.
pub(super) struct Member {
    pub(super) server: Arc<Signalling>,
    pub(super) letters: mpsc::UnboundedReceiver<Letter>,
    id: PeerId,
    room: Name,
    address: IpAddr,
}

pub(super) struct Refusal {
    pub(super) status: StatusCode,
    /// The label in the metrics.
    pub(super) reason: &'static str,
    pub(super) text: String,
}

impl Refusal {
    pub(super) fn new(status: StatusCode, reason: &'static str, text: impl Into<String>) -> Self {
        Self { status, reason, text: text.into() }
    }
}

impl Outbox {
    fn post(&self, text: String) -> bool {
        let room = self.free_bytes.clone().try_acquire_many_owned(text.len() as u32);
        room.is_ok_and(|room| self.letters.send((text, room)).is_ok())
    }
}

impl Rooms {
    /// Of rooms and of peers.
    pub(super) fn counts(&self) -> (usize, usize) {
        (self.rooms.len(), self.peers)
    }

    fn check(&self, server: &Signalling, room: &Name, address: IpAddr) -> Result<(), Refusal> {
        let limits = &server.limits;
        let full = |reason, text| Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, reason, text));
        if self.is_draining {
            return full("shutting_down", "the server is shutting down".to_owned());
        }
        let (most, own) = (limits.connections_per_address, self.by_address.get(&address));
        let is_exempt = server.exempt_loopback && address.is_loopback();
        if !is_exempt && own.is_some_and(|&own| own >= most) {
            let text = format!("too many connections from your address: the limit is {most}");
            return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, "address_limit", text));
        }
        match self.rooms.get(room) {
            _ if self.peers >= limits.connections => {
                let most = limits.connections;
                full("server_full", format!("the server is full: its limit is {most} connections"))
            }
            Some(peers) if peers.len() >= limits.peers => {
                full("room_full", format!("the room is full: its limit is {} peers", limits.peers))
            }
            None if self.rooms.len() >= limits.rooms => {
                let most = limits.rooms;
                full("room_limit", format!("the server opens no more rooms: its limit is {most}"))
            }
            _ => Ok(()),
        }
    }
}

impl Member {
    /// Those who are in the room already are told, and it is they who make the offers.
    pub(super) fn join(
        server: &Arc<Signalling>,
        room: Name,
        address: IpAddr,
    ) -> Result<Self, Refusal> {
        let mut all = server.rooms();
        all.check(server, &room, address)?;
        let id = new_id()?;
        let (sender, letters) = mpsc::unbounded_channel();
        let free_bytes = Arc::new(Semaphore::new(MAX_BACKLOG_BYTES));
        let outbox = Outbox { letters: sender, free_bytes };
        outbox.post(JsonPeerEvent::IdAssigned(id).to_string());
        let peers = all.rooms.entry(room.clone()).or_default();
        tell(peers, &JsonPeerEvent::NewPeer(id));
        peers.insert(id, outbox);
        if peers.len() > 1 {
            all.last_introduction = Some(Instant::now());
        }
        all.peers += 1;
        *all.by_address.entry(address).or_default() += 1;
        Ok(Self { server: server.clone(), letters, id, room, address })
    }

    /// Reaches only a peer in the same room.
    pub(super) fn signal(&self, receiver: PeerId, data: serde_json::Value) {
        let text = JsonPeerEvent::Signal { sender: self.id, data }.to_string();
        let mut all = self.server.rooms();
        let outbox = all.rooms.get(&self.room).and_then(|peers| peers.get(&receiver));
        if receiver != self.id && outbox.is_some_and(|outbox| outbox.post(text)) {
            all.last_introduction = Some(Instant::now());
            self.server.metrics.forwarded.inc();
        } else {
            self.server.metrics.dropped.inc();
        }
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        let mut all = self.server.rooms();
        all.peers -= 1;
        if let Some(count) = all.by_address.remove(&self.address).filter(|&count| count > 1) {
            all.by_address.insert(self.address, count - 1);
        }
        let Some(peers) = all.rooms.get_mut(&self.room) else { return };
        peers.remove(&self.id);
        if peers.is_empty() {
            all.rooms.remove(&self.room);
        } else if !*self.server.is_stopping.borrow() {
            tell(peers, &JsonPeerEvent::PeerLeft(self.id));
        }
    }
}

fn tell(peers: &HashMap<PeerId, Outbox>, event: &JsonPeerEvent) {
    let text = event.to_string();
    for outbox in peers.values() {
        outbox.post(text.clone());
    }
}

fn new_id() -> Result<PeerId, Refusal> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| {
        Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "failure", error.to_string())
    })?;
    Ok(PeerId(uuid::Builder::from_random_bytes(bytes).into_uuid()))
}
