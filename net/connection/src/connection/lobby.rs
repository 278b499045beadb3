//! What the player sees and chooses between rounds.

use retick::Game;
use retick_protocol::{ChoiceError, Lobby};

use super::Connection;

/// A choice can be made at any time, also while connecting, and is sent once there is a link.
impl<G: Game> Connection<G> {
    /// Who is in the room, what they have chosen, and how the last round ended. Every room has one,
    /// from shortly after the admission, and
    /// [`ClientEvent::LobbyChanged`](crate::ClientEvent::LobbyChanged) announces each change.
    pub fn lobby(&self) -> Option<&Lobby<G::Config, G::Loadout>> {
        self.predictor.lobby()
    }

    /// Chooses the loadout for the next round. The relay sanitizes it.
    pub fn set_loadout(&mut self, loadout: &G::Loadout) -> Result<(), ChoiceError> {
        self.set_loadout_for(0, loadout)
    }

    /// The same for one of the [local players](crate::ClientOptions::local_players), counted from 0.
    pub fn set_loadout_for(
        &mut self,
        player: usize,
        loadout: &G::Loadout,
    ) -> Result<(), ChoiceError> {
        self.predictor.set_loadout_for(player, loadout).inspect(|()| self.waker.wake_by_ref())
    }

    /// Chooses the next round's config. The relay sanitizes it, and heeds only the
    /// [leader](Lobby::leader).
    pub fn set_config(&mut self, config: &G::Config) -> Result<(), ChoiceError> {
        self.predictor.set_config(config).inspect(|()| self.waker.wake_by_ref())
    }

    /// Says whether the local players are ready for the first round or for a rematch, in a room
    /// [with a lobby](crate::RoomRequest::lobby). It holds until that round begins.
    pub fn set_ready(&mut self, is_ready: bool) {
        self.predictor.set_ready(is_ready);
        self.waker.wake_by_ref();
    }

    /// Starts the next round without waiting for anyone, with bots in the empty seats. The relay
    /// heeds only the [leader](Lobby::leader), and not during a round.
    pub fn start_now(&mut self) {
        self.predictor.start_now();
        self.waker.wake_by_ref();
    }
}
