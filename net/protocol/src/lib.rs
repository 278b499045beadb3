//! Retick's relay protocol, as state machines without I/O.
//!
//! **Do not depend on this crate.** A client begins at `retick-connection`, and a server at
//! `retick-relay`. The types shown here are promised where those two re-export them, and the rest
//! may change in any release.
//!
//! A client runs a `Predictor`. A relay runs a `Handshake` on each new link, and hands the
//! resulting `Applicant` to a `Room`. A link must carry datagrams and ordered messages, and
//! must be encrypted: the protocol trusts it to keep strangers' packets out.
//!
//! Both ends are driven by the same loop:
//!
//! 1. Pass everything that has arrived to the `handle_*` methods.
//! 2. Call `poll`.
//! 3. Drain `poll_transmit` and `poll_event`.
//! 4. Sleep until `next_deadline`, or until something arrives.
//!
//! Time is a [`Duration`](std::time::Duration) since any origin that the caller likes, and must not
//! go backwards. Randomness is passed in. So the same code runs on sockets, in a browser, and in
//! the virtual time of the `rig` module, which the feature of that name turns on.

pub mod admission;
mod close;
#[cfg(any(test, feature = "rig"))]
#[doc(hidden)]
pub mod fuzz;
mod handshake;
mod inputs;
mod key;
#[doc(hidden)]
pub mod limits;
#[cfg(any(test, feature = "load"))]
#[doc(hidden)]
pub mod load;
mod lobby;
mod loss;
mod name;
mod output;
mod predictor;
mod quota;
#[cfg(any(test, feature = "rig"))]
#[doc(hidden)]
pub mod rig;
mod room;
mod roster;
#[cfg(test)]
mod tests;
mod wire;

pub use close::{CloseKind, CloseReason};
pub use key::{PlayerKey, PublicKey};
pub use lobby::{ChoiceError, Lobby, LobbySeat, RoundResult};
pub use name::{Name, NameError};
pub use output::{Desync, MatchId, Mode};
pub use predictor::{
    Checkpoint, ClientEvent, ClientOptions, ClientStats, InputDelay, RoomRequest, SnapshotCause,
};
pub use roster::{Machine, Member, Roster};
#[doc(hidden)]
pub use {
    handshake::{Applicant, Handshake, HandshakeStep},
    output::Transmit,
    predictor::{Predictor, Status},
    room::{
        ConnectionId, PeerStats, ResumeError, Room, RoomEvent, RoomOptions, RoomStats, SavedState,
    },
    wire::PROTOCOL_VERSION,
};
