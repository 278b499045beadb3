//! Who wins.

use std::fmt;

use retick::prelude::*;

use crate::{Away, Event, Fighter, Stocks, Tuning, phase};

/// How a round ended.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// This seat's fighter was the last one in.
    Winner(Seat),
    /// The last fighters went out in the same tick.
    Draw,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Winner(seat) => write!(f, "{seat} wins"),
            Self::Draw => f.write_str("a draw"),
        }
    }
}

/// Whether the round is decided. The game reports its outcome a little later, so that players see
/// the result before a relay starts the next round.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The fight is on.
    Open,
    /// Nobody can be hurt any more.
    Decided {
        /// The result.
        outcome: Outcome,
        /// The tick of the decision.
        at: Tick,
    },
}

system! {
    pub(crate) Judge Parent=phase::Respawn {
        query! {
            fn judge(
                now: Tick,
                fighters: Lookup<Fighter>,
                stocks: Lookup<Stocks>,
                away: Lookup<Away>,
                verdict: &mut ResMut<Verdict>,
                events: &mut Emit<Event>,
            ) {
                let mut contenders = fighters.iter().filter(|(entity, _)| {
                    stocks.get(*entity).is_some_and(|stocks| stocks.left > 0)
                        && !away.get(*entity).is_some_and(|away| away.is_benched(now))
                });
                // The first to arrive does not win for want of an opponent.
                let contested = fighters.iter().count() > 1;
                let outcome = match (contenders.next(), contenders.next()) {
                    (None, _) if fighters.iter().next().is_some() => Outcome::Draw,
                    (Some((_, last)), None) if contested => Outcome::Winner(last.seat),
                    _ => return,
                };
                if **verdict == Verdict::Open {
                    **verdict = Verdict::Decided { outcome, at: now };
                    events.emit(Event::Decided(outcome));
                }
            }
        }
    }
}

pub(crate) fn outcome(world: &World) -> Option<Outcome> {
    let Verdict::Decided { outcome, at } = *world.resource::<Verdict>()? else { return None };
    let celebration = world.resource::<Tuning>()?.round.celebration_ticks;
    (world.tick() >= at + celebration.into()).then_some(outcome)
}
