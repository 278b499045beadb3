//! The room that the player is in, as the lobby shows it.

use std::net::SocketAddr;

use retick::Seat;
use retick_arena::{Config, Loadout};
use retick_bridge::{ConnectionState, Lobby, SessionStatus};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Room {
    pub(crate) seats: Vec<Sitter>,
    pub(crate) spectators: usize,
    /// `None` in a room with no lobby, which starts when it is full.
    pub(crate) config: Option<Config>,
    /// Where friends can join, if this player hosts.
    pub(crate) addresses: Vec<SocketAddr>,
    pub(crate) is_reconnecting: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sitter {
    pub(crate) seat: Seat,
    pub(crate) name: Option<String>,
    pub(crate) loadout: Option<Loadout>,
    pub(crate) presence: Presence,
    pub(crate) is_own: bool,
    pub(crate) leads: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Presence {
    Open,
    Bot,
    Away,
    Here,
    Ready,
}

impl Room {
    pub(crate) fn of(lobby: &Lobby<Config, Loadout>, status: &SessionStatus) -> Self {
        let seats = lobby.seats.iter().zip((0..).map(Seat::new)).map(|(it, seat)| Sitter {
            seat,
            name: it.name.as_ref().map(ToString::to_string),
            loadout: it.loadout,
            presence: match it {
                _ if it.is_connected && it.is_ready => Presence::Ready,
                _ if it.is_connected => Presence::Here,
                _ if it.name.is_some() => Presence::Away,
                _ if it.is_bot => Presence::Bot,
                _ => Presence::Open,
            },
            is_own: status.seats.contains(&seat),
            leads: it.name.is_some() && it.name == lobby.leader,
        });
        Self {
            seats: seats.collect(),
            spectators: lobby.spectators.len(),
            config: lobby.config,
            addresses: status.join_addresses.clone(),
            is_reconnecting: status.state == ConnectionState::Reconnecting,
        }
    }

    pub(super) fn own(&self) -> Option<&Sitter> {
        self.seats.iter().find(|it| it.is_own)
    }

    pub(super) fn is_ready(&self) -> bool {
        self.own().is_some_and(|it| it.presence == Presence::Ready)
    }

    pub(super) fn leads(&self) -> bool {
        self.own().is_some_and(|it| it.leads)
    }

    pub(super) fn count(&self, presence: Presence) -> usize {
        self.seats.iter().filter(|it| it.presence == presence).count()
    }
}
