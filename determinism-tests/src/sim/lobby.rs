//! What the players do between rounds.

use std::sync::Arc;

use retick::Game;
use retick::math::Rng;
use retick_protocol::admission::RoomPhase;
use retick_protocol::rig::{ClientId, Rig};

use super::scenario::Scenario;
use super::tally::{Count, Tally};

/// A player who could get ready does so at one look in this many.
const MEAN_LOOKS_TO_READY: u32 = 5;

pub(super) struct People<G: Game> {
    game: Arc<G>,
    rng: Rng,
    has_lobby: bool,
    dawdles: bool,
    /// Whether the first machine last saw a bot in someone's seat.
    sees_stand_in: bool,
    pub(super) tally: Tally,
}

impl<G: Game> People<G> {
    pub(super) fn new(game: Arc<G>, scenario: &Scenario) -> Self {
        let (rng, sees_stand_in) = (Rng::new(!scenario.rig_seed), false);
        let has_lobby = scenario.has_lobby;
        Self { game, rng, has_lobby, dawdles: true, sees_stand_in, tally: Tally::default() }
    }

    pub(super) fn stop_dawdling(&mut self) {
        self.dawdles = false;
    }

    /// A player whom its screen shows as not ready picks another loadout, and gets ready.
    pub(super) fn act(&mut self, rig: &mut Rig<G>, machine: usize, id: ClientId) {
        let predictor = rig[id].predictor_mut();
        let (Some(lobby), Some(seat)) = (predictor.lobby(), predictor.stats().seat) else { return };
        if machine == 0 {
            let sees_one = lobby.seats.iter().any(|seat| seat.is_bot && seat.name.is_some());
            let saw_one = std::mem::replace(&mut self.sees_stand_in, sees_one);
            self.tally[Count::StandIns] += u64::from(sees_one && !saw_one);
        }

        let is_between_rounds = matches!(lobby.phase, RoomPhase::Lobby | RoomPhase::Results);
        let is_ready = lobby.seats.get(seat.index()).is_some_and(|own| own.is_ready);
        if self.has_lobby
            && is_between_rounds
            && !is_ready
            && (!self.dawdles || self.rng.below(MEAN_LOOKS_TO_READY) == 0)
        {
            let chosen = predictor.set_loadout(&self.game.bot_loadout(seat, &mut self.rng));
            self.tally[Count::LoadoutChoices] += u64::from(chosen.is_ok());
            predictor.set_ready(true);
        }
    }
}

/// The round whose results a player is looking at.
pub(super) fn finished_round<G: Game>(rig: &Rig<G>, id: ClientId) -> Option<u32> {
    let predictor = rig[id].predictor();
    let lobby = predictor.stats().seat.and(predictor.lobby())?;
    (lobby.phase == RoomPhase::Results).then_some(lobby.round)
}
