//! Where the session stands, under any driver.

use std::fmt;
use std::net::SocketAddr;

use bevy::prelude::*;
use retick::Seat;
use retick_connection::ClientStats;

/// The Bevy state of the [`Session`](crate::Session). When one session replaces another, the state
/// passes through `Idle` within that frame, before anything of the new match is mirrored.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConnectionState {
    /// There is no session.
    #[default]
    Idle,
    /// Not admitted yet.
    Connecting,
    /// Admitted, and the match waits for its players.
    Waiting,
    /// The match is running, or the app has paused it.
    Playing,
    /// The link was lost, and a new one is being made. The picture stands still.
    Reconnecting,
    /// The match or the replay has had its last tick, or the player has left. The picture stays.
    Ended,
    /// It cannot go on, and a [`SessionError`](crate::SessionError) says why. Any picture stays.
    Failed,
}

impl ConnectionState {
    /// Whether it has ended or failed.
    pub fn is_over(self) -> bool {
        matches!(self, Self::Ended | Self::Failed)
    }
}

impl fmt::Display for ConnectionState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Idle => "idle",
            Self::Connecting => "connecting",
            Self::Waiting => "waiting",
            Self::Playing => "playing",
            Self::Reconnecting => "reconnecting",
            Self::Ended => "ended",
            Self::Failed => "failed",
        })
    }
}

/// The [`ConnectionState`] with its details.
#[derive(Resource, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SessionStatus {
    /// The state.
    pub state: ConnectionState,
    /// A phrase for the player, such as "waiting for players: 1 of 2 are here", or the error.
    pub text: String,
    /// The seat of each local player. Empty for a spectator and a replay, and until admitted.
    pub seats: Vec<Seat>,
    /// Where others can join, likeliest first, if this machine hosts.
    pub join_addresses: Vec<SocketAddr>,
    /// Whether the match is between peers, with no relay.
    pub is_peer_to_peer: bool,
}

impl SessionStatus {
    /// For a [`Driver`](crate::Driver) to report. The bridge fills in the seats.
    pub fn new(state: ConnectionState, text: impl ToString) -> Self {
        Self {
            state,
            text: text.to_string(),
            seats: Vec::new(),
            join_addresses: Vec::new(),
            is_peer_to_peer: false,
        }
    }
}

impl From<ConnectionState> for SessionStatus {
    fn from(state: ConnectionState) -> Self {
        Self::new(state, state)
    }
}

impl Default for SessionStatus {
    fn default() -> Self {
        ConnectionState::Idle.into()
    }
}

/// The network's figures. `last_tick` and `crc` are of the last tick that was compared with the
/// relay. With no network they are of the confirmed tick, and all else but `seat` is zero.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Deref)]
pub struct NetworkStats(pub ClientStats);
