//! The lobby as it travels.

use retick::ecs::State;
use sha2::{Digest, Sha256};

use crate::RoundResult;
use crate::admission::RoomPhase;

/// What a client has chosen. A round's number makes a choice harmless once that round has begun.
#[derive(State, Clone, Debug, Default, PartialEq)]
pub(crate) struct Choices {
    /// By local player.
    pub(crate) loadouts: Vec<Option<Vec<u8>>>,
    /// Whether it is ready for the round after this one.
    pub(crate) ready: Option<(u32, bool)>,
    pub(crate) config: Option<Vec<u8>>,
    /// Starts the round after this one.
    pub(crate) start: Option<u32>,
}

#[derive(State, Clone, Debug)]
pub(crate) struct LobbyView {
    pub(crate) phase: RoomPhase,
    pub(crate) round: u32,
    pub(crate) seats: Vec<SeatView>,
    pub(crate) spectators: Vec<String>,
    pub(crate) leader: Option<String>,
    pub(crate) config: Option<Vec<u8>>,
    pub(crate) result: Option<RoundResult>,
}

impl LobbyView {
    pub(crate) fn digest(&self) -> [u8; 32] {
        Sha256::digest(self.to_bytes()).into()
    }
}

#[derive(State, Clone, Debug)]
pub(crate) struct SeatView {
    pub(crate) name: Option<String>,
    pub(crate) is_bot: bool,
    pub(crate) is_connected: bool,
    pub(crate) is_ready: bool,
    pub(crate) loadout: Option<Vec<u8>>,
}
