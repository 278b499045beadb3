//! What every part of the HUD asks about the match.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use retick::{Round, Seat, Tick};
use retick_arena::{Arena, Character, Config, Data, Fighter, Outcome, Phase};
use retick_bridge::{MatchLobby, Session, SimRes, Timeline};

use crate::ending::Ending;
use crate::replay_bar;
use crate::theme::{is_legible, seat_name};

const MARGIN: f32 = 12.0;

#[derive(SystemParam)]
pub(super) struct Fight<'w> {
    pub(super) timeline: Res<'w, Timeline>,
    pub(super) phase: Res<'w, SimRes<Phase>>,
    pub(super) config: Res<'w, SimRes<Config>>,
    pub(super) round: Res<'w, SimRes<Round>>,
    pub(super) data: Res<'w, SimRes<Data>>,
    lobby: Res<'w, MatchLobby<Arena>>,
    session: Option<Res<'w, Session<Arena>>>,
    ending: Option<Res<'w, Ending>>,
}

pub(super) fn exists(
    timeline: Option<Res<Timeline>>,
    phase: Option<Res<SimRes<Phase>>>,
    config: Option<Res<SimRes<Config>>>,
    round: Option<Res<SimRes<Round>>>,
    data: Option<Res<SimRes<Data>>>,
) -> bool {
    timeline.is_some() && phase.is_some() && config.is_some() && round.is_some() && data.is_some()
}

impl Fight<'_> {
    /// The player's name. A bot, and a name that the font cannot write, go by the seat's colour.
    pub(super) fn name(&self, seat: Seat) -> String {
        let name = self.lobby.get().and_then(|lobby| lobby.seats.get(seat.index())?.name.as_ref());
        let name = name.map(ToString::to_string).filter(|name| is_legible(name));
        name.unwrap_or_else(|| seat_name(seat).to_owned())
    }

    pub(super) fn is_bot(&self, seat: Seat) -> bool {
        self.lobby.get().and_then(|lobby| lobby.seats.get(seat.index())).is_some_and(|it| it.is_bot)
    }

    pub(super) fn character(&self, fighter: &Fighter) -> Option<&Character> {
        self.data.get(fighter.loadout.character)
    }

    /// The outcome and its tick, once that is confirmed: a wrong winner is worse than a late one.
    pub(super) fn verdict(&self) -> Option<(&Outcome, Tick)> {
        match &**self.phase {
            Phase::Results { since, outcome, .. } if *since <= self.timeline.confirmed => {
                Some((outcome, *since))
            }
            _ => None,
        }
    }

    pub(super) fn is_replay(&self) -> bool {
        self.session.as_deref().is_some_and(replay_bar::is_replay)
    }

    /// How far down the window the HUD begins.
    pub(super) fn top(&self) -> f32 {
        let has_bar =
            self.is_replay() && !self.ending.as_ref().is_some_and(|it| it.is_last_session());
        if has_bar { replay_bar::HEIGHT + MARGIN } else { MARGIN }
    }
}
