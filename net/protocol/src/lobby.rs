//! Who is in a room, and what they have chosen.

use std::fmt::Display;

use retick::Tick;
use retick::ecs::State;

use crate::Name;
use crate::admission::RoomPhase;
use crate::close::one_line;
use crate::limits::MAX_REASON_BYTES;
use crate::wire::{self, LobbyView, Malformed, SeatView};

/// A room as its members see it. `C` is the game's config, and `L` its loadout.
///
/// It is for menus and name tags. It is not tied to a tick, so the rules must not depend on it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lobby<C, L> {
    /// What the room is doing.
    pub phase: RoomPhase,
    /// The number of the round that is running or over, and 0 before the first.
    pub round: u32,
    /// Every seat, in order.
    pub seats: Vec<LobbySeat<L>>,
    /// Those who are watching.
    pub spectators: Vec<Name>,
    /// Who can change the config and start a round, in a room [with a lobby](crate::RoomRequest::lobby).
    pub leader: Option<Name>,
    /// The next round's config, in a room with a lobby. A delayed spectator sees it only before
    /// the match, like the seats' loadouts and readiness.
    pub config: Option<C>,
    /// How the latest round to have ended did end.
    pub result: Option<RoundResult>,
}

/// One seat of a [`Lobby`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LobbySeat<L> {
    /// The player whose seat it is, even while that one is away. A client's further
    /// [local players](crate::ClientOptions::local_players) have a number after its name, as in
    /// `ada (2)`. No two names in a lobby are the same.
    pub name: Option<Name>,
    /// Whether a bot plays it. With a name too, the bot stands in for that player.
    pub is_bot: bool,
    /// Whether its player is connected.
    pub is_connected: bool,
    /// Whether its player is ready for the next round.
    pub is_ready: bool,
    /// What its player has chosen, sanitized. The one in play is in the world. In a stream-only
    /// room, a client sees only those of its own seats.
    pub loadout: Option<L>,
}

impl<C, L> Lobby<C, L> {
    /// For a match with no relay, in which nothing is chosen between rounds.
    pub fn new(phase: RoomPhase, round: u32, seats: Vec<LobbySeat<L>>) -> Self {
        let spectators = Vec::new();
        Self { phase, round, seats, spectators, leader: None, config: None, result: None }
    }
}

impl<L> LobbySeat<L> {
    /// The seat of a player who is connected.
    pub fn taken(name: Name, loadout: Option<L>) -> Self {
        Self { name: Some(name), is_bot: false, is_connected: true, is_ready: false, loadout }
    }
}

/// How a round ended, for those who did not see it.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RoundResult {
    /// Which round, counted from 1.
    pub round: u32,
    /// The first tick with the outcome.
    pub tick: Tick,
    /// The outcome as it displays itself, on one line that is safe to print.
    pub text: String,
}

impl RoundResult {
    pub(crate) fn new(round: u32, tick: Tick, outcome: &impl Display) -> Self {
        Self { round, tick, text: one_line(&outcome.to_string(), MAX_REASON_BYTES) }
    }
}

/// A loadout or a config is too long to send, or is for a local player that the client lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct ChoiceError(Flaw);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
enum Flaw {
    #[error("the {what} has {bytes} bytes, over the {limit_bytes} allowed")]
    TooLong { what: &'static str, bytes: usize, limit_bytes: usize },
    #[error("there is no local player {player}: this client has {players}, counted from 0")]
    NoSuchPlayer { player: usize, players: u8 },
}

impl ChoiceError {
    pub(crate) fn check(
        what: &'static str,
        choice: Vec<u8>,
        limit_bytes: usize,
    ) -> Result<Vec<u8>, Self> {
        match choice.len() {
            bytes if bytes > limit_bytes => Err(Self(Flaw::TooLong { what, bytes, limit_bytes })),
            _ => Ok(choice),
        }
    }

    pub(crate) fn check_player(player: usize, players: u8) -> Result<(), Self> {
        match player < usize::from(players) {
            true => Ok(()),
            false => Err(Self(Flaw::NoSuchPlayer { player, players })),
        }
    }
}

impl<C: State, L: State> Lobby<C, L> {
    pub(crate) fn read(view: LobbyView) -> Result<Self, Malformed> {
        let name =
            |text: String| Name::new(&text).map_err(|_| Malformed("the lobby has an invalid name"));
        let seat = |seat: SeatView| {
            Ok(LobbySeat {
                name: seat.name.map(name).transpose()?,
                is_bot: seat.is_bot,
                is_connected: seat.is_connected,
                is_ready: seat.is_ready,
                loadout: seat.loadout.as_deref().map(wire::read).transpose()?,
            })
        };
        Ok(Self {
            phase: view.phase,
            round: view.round,
            seats: view.seats.into_iter().map(seat).collect::<Result<_, Malformed>>()?,
            spectators: view.spectators.into_iter().map(name).collect::<Result<_, _>>()?,
            leader: view.leader.map(name).transpose()?,
            config: view.config.as_deref().map(wire::read).transpose()?,
            result: view.result.map(|result| RoundResult {
                text: one_line(&result.text, MAX_REASON_BYTES),
                ..result
            }),
        })
    }
}
