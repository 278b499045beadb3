//! What the player chooses between rounds.

use std::time::Duration;

use retick::Game;
use retick::ecs::State;

use super::Predictor;
use super::admission::Stage;
use crate::limits::{CHOICE_INTERVAL, MAX_LOADOUT_BYTES, MAX_LOBBY_CONFIG_BYTES};
use crate::wire::{Choices, ClientMessage};
use crate::{ChoiceError, Lobby};

/// Choices outlive links. Each admission is sent them again, since the last may have been lost.
#[derive(Default)]
pub(super) struct Chooser {
    made: Choices,
    /// These get their round's number once the relay has said which it is.
    ready: Option<bool>,
    starts: bool,
    pub(super) is_unsent: bool,
    next_send: Duration,
}

impl<G: Game> Predictor<G> {
    /// Who is in the room and what they have chosen, from shortly after the admission. Every room
    /// has one. It stays after the connection has ended.
    pub fn lobby(&self) -> Option<&Lobby<G::Config, G::Loadout>> {
        self.out.lobby.as_ref()
    }

    /// Says whether the local players are ready for the next round, in a room
    /// [with a lobby](crate::RoomRequest::lobby). It holds until that round begins.
    pub fn set_ready(&mut self, is_ready: bool) {
        (self.chooser.ready, self.chooser.is_unsent) = (Some(is_ready), true);
        self.number_choices();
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
        ChoiceError::check_player(player, self.options.local_players)?;
        let bytes = ChoiceError::check("loadout", loadout.to_bytes(), MAX_LOADOUT_BYTES)?;
        self.options.loadouts.insert(player, bytes.clone());
        self.chooser.made.loadouts.resize(self.options.local_players.into(), None);
        (self.chooser.made.loadouts[player], self.chooser.is_unsent) = (Some(bytes), true);
        Ok(())
    }

    /// Chooses the next round's config. The relay sanitizes it, and heeds only the
    /// [leader](Lobby::leader).
    pub fn set_config(&mut self, config: &G::Config) -> Result<(), ChoiceError> {
        // As the lobby will show it, which confirms that it has arrived.
        let config = self.game.sanitize_config(config.clone());
        let bytes = ChoiceError::check("config", config.to_bytes(), MAX_LOBBY_CONFIG_BYTES)?;
        (self.chooser.made.config, self.chooser.is_unsent) = (Some(bytes), true);
        Ok(())
    }

    /// Starts the next round without waiting for anyone, and has bots fill the empty seats from
    /// then on. The relay heeds only the [leader](Lobby::leader), and not during a round.
    pub fn start_now(&mut self) {
        (self.chooser.starts, self.chooser.is_unsent) = (true, true);
        self.number_choices();
    }

    fn number_choices(&mut self) {
        let (Some(lobby), chooser) = (&self.out.lobby, &mut self.chooser) else { return };
        if let Some(is_ready) = chooser.ready.take() {
            chooser.made.ready = Some((lobby.round, is_ready));
        }
        if std::mem::take(&mut chooser.starts) {
            chooser.made.start = Some(lobby.round);
        }
    }

    /// Choices that follow each other closely go as one message.
    pub(super) fn send_choices(&mut self, now: Duration) {
        if let Some(lobby) = self.out.lobby.as_ref().filter(|_| !self.chooser.is_unsent) {
            let leads = lobby.leader.as_ref() == Some(&self.options.name);
            let is_shown =
                |bytes: &[u8]| lobby.config.as_ref().is_some_and(|shown| shown.to_bytes() == bytes);
            self.chooser.made.config.take_if(|config| !leads || is_shown(config));
        }
        if !self.chooser.is_unsent || now < self.chooser.next_send || self.out.lobby.is_none() {
            return;
        }
        self.number_choices();
        let (Stage::Admitted, Some(session)) = (&self.stage, &self.session) else { return };
        let chooser = &mut self.chooser;
        (chooser.is_unsent, chooser.next_send) = (false, now + CHOICE_INTERVAL);
        if chooser.made != Choices::default() {
            let message = ClientMessage::Choose(Box::new(chooser.made.clone()));
            self.out.transmits.push_back(session.exchange.message(&message));
            // An order must not take effect later on.
            chooser.made.start = None;
        }
    }
}
