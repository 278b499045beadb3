//! What a relay tells anyone who asks.

use retick::Identity;
use retick::ecs::State;

use crate::close::one_line;
use crate::limits::MAX_NAME_BYTES;
use crate::{Name, wire};

/// An answer lists no more rooms than this, and counts the rest.
pub const MAX_LISTED_ROOMS: usize = 512;
/// The longest answer that a client reads. A full list with the longest names fits.
pub(super) const MAX_INFO_BYTES: usize = 64 << 10;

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
    /// How many more there are, beyond what fits in one answer.
    pub unlisted_rooms: u32,
}

impl RelayInfo {
    /// An open relay for this game, with no rooms.
    #[doc(hidden)]
    pub fn new(identity: &Identity) -> Self {
        Self {
            game: identity.name().to_owned(),
            rules_version: identity.rules_version(),
            needs_password: false,
            needs_token: false,
            is_draining: false,
            rooms: Vec::new(),
            unlisted_rooms: 0,
        }
    }

    /// The ordered message that answers [`HandshakeStep::Enquiry`](crate::HandshakeStep::Enquiry).
    #[doc(hidden)]
    pub fn to_message(&self) -> Vec<u8> {
        wire::enquiry(&self.clone().tidied())
    }

    /// Within the limits, and safe to print. Rooms with a free seat are the last to be left out.
    pub(super) fn tidied(mut self) -> Self {
        let excess = self.rooms.len().saturating_sub(MAX_LISTED_ROOMS);
        if excess > 0 {
            self.rooms.sort_by_key(|room| room.free_seats == 0);
            self.rooms.truncate(MAX_LISTED_ROOMS);
            self.unlisted_rooms = self.unlisted_rooms.saturating_add(excess as u32);
        }
        for text in self.rooms.iter_mut().map(|room| &mut room.name).chain([&mut self.game]) {
            *text = one_line(text, MAX_NAME_BYTES);
        }
        self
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
    /// Whether everyone in it is streamed.
    pub is_stream_only: bool,
}

impl RoomSummary {
    pub(crate) fn empty(name: &Name, phase: RoomPhase, seats: u8) -> Self {
        let name = name.to_string();
        Self {
            name,
            phase,
            seats,
            players: 0,
            free_seats: 0,
            spectators: 0,
            needs_password: false,
            is_stream_only: false,
        }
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
