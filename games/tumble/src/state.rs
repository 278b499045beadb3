//! The state and the events that are the same in both dimensions.

use std::fmt;

use retick::prelude::*;

use crate::TICKS_PER_SECOND;

/// What a collider is to the game.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// What everything stands on.
    Ground,
    /// One side of the box that keeps everything in.
    Fence,
    /// What must reach the goal.
    Ball,
    /// It breaks when the ball hits it hard, or when it is pushed into the goal.
    Crate,
    /// A loose stone.
    Rock,
    /// The gate, the pendulum, the mill, and what they hang from.
    Machine,
    /// The sensor at the end of the lane.
    Goal,
    /// A player.
    Pusher(Seat),
}

/// How the round stands.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The tick in which the time is up.
    pub deadline: Tick,
    /// How many crates have broken.
    pub broken: u32,
    /// How it ended, once it has.
    pub outcome: Option<Outcome>,
}

/// How a round ended. The players win or lose together.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The ball reached the goal.
    #[non_exhaustive]
    Scored {
        /// How long that took.
        ticks: u32,
    },
    /// It did not.
    TimeUp,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Scored { ticks } => {
                write!(f, "scored in {:.1} seconds", f64::from(ticks) / f64::from(TICKS_PER_SECOND))
            }
            Self::TimeUp => f.write_str("out of time"),
        }
    }
}

/// What happened in a tick. In 2D, each place has a Z of 0.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Two things hit each other hard.
    #[non_exhaustive]
    Bumped {
        /// Which.
        parts: [Entity; 2],
        /// Where.
        at: [f32; 3],
        /// How hard.
        impulse: f32,
    },
    /// A crate broke.
    #[non_exhaustive]
    Broke {
        /// Which.
        part: Entity,
        /// Where it was.
        at: [f32; 3],
    },
}

impl Event {
    pub(crate) fn key(&self) -> EventKey {
        match self {
            Self::Bumped { parts, .. } => EventKey::new(parts),
            Self::Broke { part, .. } => EventKey::new(part),
        }
    }
}
