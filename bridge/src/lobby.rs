//! Who is in the room, and what the local players choose between rounds.

use bevy::prelude::*;
use retick::Game;
use retick_connection::Lobby;

/// The room's lobby, and the way to make choices in it. A choice can be made as soon as the
/// [`Session`](crate::Session) is inserted, and is sent once there is a link.
#[derive(Resource)]
pub struct MatchLobby<G: Game> {
    pub(crate) lobby: Option<Lobby<G::Config, G::Loadout>>,
    pub(crate) choices: Vec<Choice<G>>,
}

impl<G: Game> Default for MatchLobby<G> {
    fn default() -> Self {
        Self { lobby: None, choices: Vec::new() }
    }
}

impl<G: Game> MatchLobby<G> {
    /// The room, from shortly after the admission. An offline match and a replay have none.
    pub fn get(&self) -> Option<&Lobby<G::Config, G::Loadout>> {
        self.lobby.as_ref()
    }

    /// Chooses the first local player's loadout for the next round.
    pub fn set_loadout(&mut self, loadout: G::Loadout) {
        self.set_loadout_for(0, loadout);
    }

    /// Chooses the loadout of one of this machine's players, counted from 0.
    pub fn set_loadout_for(&mut self, player: usize, loadout: G::Loadout) {
        self.choices.push(Choice::Loadout { player, loadout });
    }

    /// Says whether this machine's players are ready for the next round, in a room
    /// [with a lobby](retick_connection::RoomRequest::lobby).
    pub fn set_ready(&mut self, is_ready: bool) {
        self.choices.push(Choice::Ready(is_ready));
    }

    /// Chooses the next round's config. A relay heeds only the [leader](Lobby::leader).
    pub fn set_config(&mut self, config: G::Config) {
        self.choices.push(Choice::Config(config));
    }

    /// Starts the next round without waiting. It does nothing during a round, and a relay heeds
    /// only the [leader](Lobby::leader).
    pub fn start_now(&mut self) {
        self.choices.push(Choice::StartNow);
    }
}

/// A call on the [`MatchLobby`], on its way to the [`Driver`](crate::Driver).
#[non_exhaustive]
pub enum Choice<G: Game> {
    /// See [`MatchLobby::set_loadout_for`].
    Loadout {
        /// Which local player.
        player: usize,
        /// What was chosen.
        loadout: G::Loadout,
    },
    /// See [`MatchLobby::set_ready`].
    Ready(bool),
    /// See [`MatchLobby::set_config`].
    Config(G::Config),
    /// See [`MatchLobby::start_now`].
    StartNow,
}
