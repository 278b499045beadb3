//! What a move is good for, read from its parts, so that bots can play any character.

use retick::prelude::*;

use crate::game::STEP;
use crate::{Data, Effect, MoveId};

#[derive(Clone, Copy, Default)]
pub(super) struct Range {
    /// From the fighter's middle to the furthest that it hits.
    pub(super) reach: Fixed,
    /// How far it carries the fighter.
    pub(super) travel: Fixed,
}

impl Range {
    pub(super) fn of(id: MoveId, data: &Data) -> Self {
        let Some(the_move) = data.get(id) else { return Self::default() };
        let seconds = |ticks: u16| STEP * Fixed::from(ticks);
        let (mut strike, mut shot, mut travel) = (None, Fixed::ZERO, Fixed::ZERO);
        for part in &the_move.parts {
            match &part.effect {
                Effect::Strike(it) | Effect::Grab(it) => {
                    strike = strike.max(Some(it.hitbox.ahead + it.hitbox.radius));
                }
                // A fan is too wide to hit in the last part of its flight.
                Effect::Projectile(it) => {
                    shot = shot.max(it.speed * seconds(it.lifetime_ticks) * 2 / 3);
                }
                Effect::Lunge { speed, .. } => {
                    let rest = the_move.active_ticks.saturating_sub(part.at);
                    travel += *speed * seconds(part.ticks.unwrap_or(rest));
                }
                Effect::Surface(_) => {}
            }
        }
        Self { reach: strike.unwrap_or(shot) + travel, travel }
    }
}
