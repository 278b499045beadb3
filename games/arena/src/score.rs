//! Points, and who is credited with a knockout.

use retick::prelude::*;

use crate::blow::Blows;
use crate::{Data, Fighter, Seats};

/// What a fighter has done in this round.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Score {
    /// One for each knockout, less one for each fall that nobody is credited with.
    pub points: i16,
    /// The rivals that it knocked out.
    pub knockouts: u16,
    /// The lives that it lost.
    pub falls: u16,
    /// The damage that it dealt to rivals.
    pub damage: u16,
}

impl Score {
    pub(crate) fn count_knockout(&mut self) {
        self.knockouts = self.knockouts.saturating_add(1);
        self.points = self.points.saturating_add(1);
    }

    pub(crate) fn count_fall(&mut self, credited: Seats) {
        self.falls = self.falls.saturating_add(1);
        self.points = self.points.saturating_sub(credited.is_empty().into());
    }
}

/// Who hit a fighter last, if only on its guard. Rivals who hit it in one tick are all credited.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LastAttackers {
    seats: Seats,
    until: Tick,
}

impl LastAttackers {
    pub(crate) fn credited(&self, now: Tick) -> Seats {
        if now <= self.until { self.seats } else { Seats::NONE }
    }
}

system! {
    pub(crate) Credit {
        query! {
            fn credit(
                now: Tick,
                fighter: View<Fighter>,
                last: &mut ViewMut<LastAttackers>,
                score: &mut ViewMut<Score>,
                blows: Res<Blows>,
                data: Res<Data>,
            ) {
                let seats: Seats =
                    blows.aimed_at(fighter.seat).filter_map(|it| it.rival()).collect();
                if !seats.is_empty() {
                    let until = now + data.rules.round.credit_ticks.into();
                    **last = LastAttackers { seats, until };
                }
                for blow in blows.dealt_by(fighter.seat) {
                    score.damage = score.damage.saturating_add(blow.hit.damage);
                }
            }
        }
    }
}
