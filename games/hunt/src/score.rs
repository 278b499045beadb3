//! Who wins. The relay writes the outcome into a resource that every client is sent, so a client
//! reads it without knowing the rest of the world.

use std::fmt;

use retick::prelude::*;

use crate::Config;
use crate::game::SECOND;

/// How a round ended.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// This seat has the most points.
    Won(Seat),
    /// Several have.
    Drawn,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Won(seat) => write!(f, "{seat} wins"),
            Self::Drawn => f.write_str("a draw"),
        }
    }
}

/// The standing of the round.
#[derive(Resource, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scores {
    /// How many hunters each seat has felled.
    pub points: Vec<u16>,
    /// How many points end the round.
    pub goal: u16,
    /// When it ends otherwise.
    pub ends: Tick,
    /// How it ended. From then on the points stay as they are.
    pub outcome: Option<Outcome>,
}

impl Scores {
    pub(crate) fn new(now: Tick, setup: &Setup<Config>) -> Self {
        Self {
            points: vec![0; setup.seats.into()],
            goal: setup.config.goal,
            ends: now + u64::from(setup.config.seconds) * SECOND,
            outcome: None,
        }
    }

    pub(crate) fn credit(&mut self, seat: Seat) {
        if self.outcome.is_none() {
            self.points[seat.index()] += 1;
        }
    }
}

system! {
    pub(crate) Judge {
        query! {
            fn judge(scores: &mut ResMut<Scores>, round: Res<Round>, now: Tick) {
                let best = scores.points.iter().copied().max().unwrap_or(0);
                if scores.outcome.is_some() || (best < scores.goal && now < scores.ends) {
                    return;
                }
                let mut leaders = Seat::all(round.seats).filter(|seat| scores.points[seat.index()] == best);
                scores.outcome = Some(match (leaders.next(), leaders.next()) {
                    (Some(seat), None) => Outcome::Won(seat),
                    _ => Outcome::Drawn,
                });
            }
        }
    }
}
