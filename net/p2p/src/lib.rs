//! Plays a Retick game peer to peer, with ggrs: for a few friends who start together and want no
//! relay. Begin with [`Peer`] and its [`PeerOptions`]. The manual's `docs/p2p.md` has an example.
//!
//! | Use | If |
//! |---|---|
//! | [`Peer`] | you want a whole peer behind one `poll` |
//! | [`Participant`] | something else must own and pace the ggrs session, as bevy_ggrs does |
//! | [`Stepper`] | you have a ggrs session and a socket of your own, and want only the world |
//! | [`sync_test`] | you want ggrs to check that the game is deterministic |
//!
//! The first two talk through a [`Network`]: a [`UdpNetwork`], a [`Mesh`] in memory, or WebRTC with
//! the `webrtc` feature. Peers trust one another. The crate logs through [`tracing`].

mod controls;
mod error;
mod farewell;
mod input;
pub mod limits;
mod link;
mod meeting;
mod message;
mod network;
mod options;
mod participant;
mod peer;
mod play;
mod report;
mod status;
mod stepper;
mod sync_test;
mod tape;
mod terms;
#[cfg(feature = "webrtc")]
pub mod webrtc;

pub use error::Error;
pub use ggrs;
pub use input::{GgrsConfig, Repeat, WireInput};
pub use network::{
    Conditioned, MAX_PACKET_BYTES, MemoryNetwork, Mesh, Network, NetworkError, PeerId, UdpNetwork,
};
pub use options::{PeerOptions, Player};
pub use participant::Participant;
pub use peer::Peer;
pub use play::GgrsSession;

pub use retick_connection::{Checkpoint, Conditions, DataDir, Name, SavedReport};
pub use status::{PeerEvent, PeerStats, Status};
pub use stepper::Stepper;
pub use sync_test::sync_test;
pub use terms::{PeerInfo, Terms};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks even after a panic elsewhere, so that a peer can still say goodbye.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/p2p.md")]
struct Manual;
