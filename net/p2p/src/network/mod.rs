//! How packets get from one peer to another.

mod conditioned;
mod memory;
mod udp;

use std::fmt;
use std::time::Duration;

pub use conditioned::Conditioned;
pub use memory::{MemoryNetwork, Mesh};
pub use udp::UdpNetwork;

/// The longest packet that a [`Network`] must carry. Only the inputs of a game with very large ones
/// pass 1,200 bytes.
pub const MAX_PACKET_BYTES: usize = 16 * 1024;

/// A [`Network`]'s own number for another peer. Peers need not agree on these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(pub u64);

impl fmt::Display for PeerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "peer {}", self.0)
    }
}

/// Why a [`Network`] can carry no more packets. It prints as a sentence for the player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct NetworkError(String);

impl NetworkError {
    /// `cause` should name what failed, such as the server's address.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

/// Carries packets between peers. It may lose, repeat and reorder them, and it never blocks.
pub trait Network: Send + 'static {
    /// Does what is due. `now` is the time since any fixed moment.
    ///
    /// # Errors
    /// An error ends the match, so trouble that leaves the peers connected is none.
    fn poll(&mut self, now: Duration) -> Result<(), NetworkError>;

    /// The other peers that packets can be sent to now.
    fn peers(&self) -> Vec<PeerId>;

    /// Sends one packet, or drops it.
    fn send(&mut self, to: PeerId, packet: &[u8]);

    /// The next packet that has arrived.
    fn receive(&mut self) -> Option<(PeerId, Vec<u8>)>;

    /// Why no more peers can come, if that is so. It ends a meeting that still lacks some.
    fn closed(&self) -> Option<NetworkError> {
        None
    }

    /// What to call a peer that has not said its name, such as its address.
    fn describe(&self, peer: PeerId) -> String {
        peer.to_string()
    }

    /// How many packets it has dropped because they came from none of its peers.
    fn strays(&self) -> u64 {
        0
    }
}

impl Network for Box<dyn Network> {
    fn poll(&mut self, now: Duration) -> Result<(), NetworkError> {
        (**self).poll(now)
    }

    fn peers(&self) -> Vec<PeerId> {
        (**self).peers()
    }

    fn send(&mut self, to: PeerId, packet: &[u8]) {
        (**self).send(to, packet);
    }

    fn receive(&mut self) -> Option<(PeerId, Vec<u8>)> {
        (**self).receive()
    }

    fn closed(&self) -> Option<NetworkError> {
        (**self).closed()
    }

    fn describe(&self, peer: PeerId) -> String {
        (**self).describe(peer)
    }

    fn strays(&self) -> u64 {
        (**self).strays()
    }
}
