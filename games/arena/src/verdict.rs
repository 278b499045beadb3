//! Who wins.

use std::cmp::Reverse;
use std::fmt;

use retick::prelude::*;

use crate::{Away, Config, Data, Event, Fighter, Phase, Rule, Score, Stocks};

/// How a round ended.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Nobody in a tie.
    pub winner: Option<Seat>,
    /// Every fighter, the best first.
    pub standings: Vec<Standing>,
}

/// How one fighter did.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Standing {
    /// Whose it is.
    pub seat: Seat,
    /// Counted from 1. Fighters who did equally well share a place.
    pub place: u8,
    /// The stocks that it had left.
    pub stocks: u8,
    /// Its score.
    pub score: Score,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.winner {
            Some(seat) => write!(f, "{seat} wins"),
            None => f.write_str("a draw"),
        }
    }
}

/// What places are decided by, the weightiest first. The seat is no part of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    contending: bool,
    stocks: u8,
    out_at: Option<Tick>,
    points: i16,
}

#[derive(Clone, Copy)]
struct Entrant {
    seat: Seat,
    merit: Merit,
    stocks: u8,
    score: Score,
}

system! {
    pub(crate) Judge {
        query! {
            fn judge(
                now: Tick,
                fighters: Lookup<Fighter>,
                stocks: Lookup<Stocks>,
                scores: Lookup<Score>,
                away: Lookup<Away>,
                phase: &mut ResMut<Phase>,
                config: Res<Config>,
                data: Res<Data>,
                events: &mut Emit<Event>,
            ) {
                let Phase::Play { until, .. } = **phase else { return };
                let entrants = || {
                    fighters.iter().filter_map(|(entity, fighter)| {
                        let (stocks, &score) = (stocks.get(entity)?, scores.get(entity)?);
                        let benched = away.get(entity).filter(|away| away.is_benched(now));
                        let merit = merit(stocks, score, benched, config.rule);
                        Some(Entrant { seat: fighter.seat, merit, stocks: stocks.left, score })
                    })
                };
                let contenders = entrants().filter(|it| it.merit.contending).count();
                // The first to arrive does not win for want of an opponent.
                let settled = contenders <= 1 && contenders < fighters.len();
                if settled || now >= until {
                    let outcome = rank(entrants().collect());
                    events.emit(Event::Decided { winner: outcome.winner });
                    let until = now + data.rules.round.results_ticks.into();
                    **phase = Phase::Results { since: now, until, outcome };
                }
            }
        }
    }
}

fn merit(stocks: &Stocks, score: Score, benched: Option<&Away>, rule: Rule) -> Merit {
    let is_out = rule == Rule::Stock && stocks.left == 0;
    // The stocks that one walks away with must not beat those who stayed to lose theirs.
    let quit_at = benched.filter(|_| rule == Rule::Stock).map(|away| away.benched_from);
    Merit {
        contending: !is_out && benched.is_none(),
        stocks: if quit_at.is_some() { 0 } else { stocks.left },
        out_at: stocks.out_at.or(quit_at),
        // Those who go out together tie, whatever they scored before.
        points: if is_out { 0 } else { score.points },
    }
}

fn rank(mut entrants: Vec<Entrant>) -> Outcome {
    entrants.sort_by_key(|it| (Reverse(it.merit), it.seat));
    let winner = match entrants[..] {
        [first, second, ..] if first.merit == second.merit => None,
        [first, ..] if first.merit.contending => Some(first.seat),
        _ => None,
    };
    let standing = |&Entrant { seat, merit, stocks, score }: &Entrant| {
        let better = entrants.iter().filter(|other| other.merit > merit).count();
        Standing { seat, place: (better + 1) as u8, stocks, score }
    };
    Outcome { winner, standings: entrants.iter().map(standing).collect() }
}

pub(crate) fn outcome(world: &World) -> Option<Outcome> {
    let phase = world.resource::<Phase>()?;
    phase.outcome().filter(|_| phase.ticks_left(world.tick()) == 0).cloned()
}
