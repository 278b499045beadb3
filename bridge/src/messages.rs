//! What happens to a match as a whole.

use bevy::prelude::*;
use retick::{Game, Tick};

/// A round has its outcome in a confirmed tick. It arrives once for each round.
#[derive(Message)]
#[non_exhaustive]
pub struct RoundEnded<G: Game> {
    /// Which round, counted from 1.
    pub round: u32,
    /// The first tick with the outcome.
    pub tick: Tick,
    /// The result.
    pub outcome: G::Outcome,
}

/// The match has jumped, because a relay restarted or a replay was sought. Ticks that were
/// confirmed may run again, so forget whatever was built from them, such as a kill feed.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TimelineReset {
    /// The tick from which it goes on.
    pub tick: Tick,
}

/// A guess was wrong, and ticks were run again. The mirror needs no help with that.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rewound {
    /// The tick that the simulation had reached.
    pub from: Tick,
    /// The last tick that was kept.
    pub to: Tick,
}

impl Rewound {
    /// How many ticks were undone.
    pub fn depth(&self) -> u64 {
        self.from.saturating_since(self.to)
    }
}
