//! What a relay tells anyone who asks.

use retick::Identity;
use retick::ecs::State;

use crate::{Name, wire};

/// A relay's answer to an enquiry.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RelayInfo {
    /// The name of its game.
    pub game: String,
    /// The version of that game's rules.
    pub rules_version: u32,
    /// Whether every room takes the relay's own password.
    pub needs_password: bool,
    /// Whether it admits only those who have a token.
    pub needs_token: bool,
    /// Whether it is about to stop, and opens no new room.
    pub is_draining: bool,
    /// The rooms that it shows.
    pub rooms: Vec<RoomSummary>,
}

impl RelayInfo {
    /// An open relay for this game, with no rooms.
    pub fn new(identity: &Identity) -> Self {
        Self {
            game: identity.name().to_owned(),
            rules_version: identity.rules_version(),
            needs_password: false,
            needs_token: false,
            is_draining: false,
            rooms: Vec::new(),
        }
    }

    /// The ordered message that answers [`HandshakeStep::Enquiry`](crate::HandshakeStep::Enquiry).
    pub fn to_message(&self) -> Vec<u8> {
        wire::enquiry(self)
    }
}

/// One line of a relay's list of rooms.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RoomSummary {
    /// Its name.
    pub name: String,
    /// What it is doing.
    pub phase: RoomPhase,
    /// How many seats it has, those of bots included.
    pub seats: u8,
    /// How many players are connected.
    pub players: u8,
    /// How many seats a newcomer could take.
    pub free_seats: u8,
    /// How many are watching.
    pub spectators: u32,
    /// Whether it takes a password.
    pub needs_password: bool,
}

impl RoomSummary {
    pub(crate) fn empty(name: &Name, phase: RoomPhase, seats: u8) -> Self {
        let name = name.to_string();
        Self { name, phase, seats, players: 0, free_seats: 0, spectators: 0, needs_password: false }
    }
}

/// What a room is doing.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RoomPhase {
    /// Its match has yet to start.
    Lobby,
    /// A round is being played.
    Playing,
    /// A round is over, and the next has not begun.
    Results,
    /// Its match has had its last tick.
    Ended,
}
