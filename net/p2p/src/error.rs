use retick::ecs::HistoryError;
use retick::{IdentityDifference, SetupError, Tick};

use crate::NetworkError;

/// Why a peer could not start or go on. It prints as a sentence for the player.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("{0}")]
    Usage(String),
    /// The game cannot be set up.
    #[error(transparent)]
    Game(#[from] SetupError),
    /// The network failed.
    #[error(transparent)]
    Network(#[from] NetworkError),
    /// Another peer has another game, or another version of it.
    #[error("{peer} has another game or version: {difference}")]
    #[non_exhaustive]
    OtherGame {
        /// Its name.
        peer: String,
        /// The first part that differs.
        difference: IdentityDifference,
    },
    /// Another peer wants another match, or speaks another version of the protocol.
    #[error("{what} differs: {ours} here, {theirs} at {peer}")]
    #[non_exhaustive]
    Disagreement {
        /// Its name.
        peer: String,
        /// Such as "the number of seats".
        what: &'static str,
        /// The value here.
        ours: u8,
        /// The value there.
        theirs: u8,
    },
    /// More came at once than the match has room for.
    #[error("too many peers: {came} {what} came, and the match is for {room}")]
    #[non_exhaustive]
    TooMany {
        /// "players", "spectators" or "machines".
        what: &'static str,
        /// How many came.
        came: usize,
        /// How many there is room for.
        room: usize,
    },
    /// The match was complete without this peer.
    #[error("{peer} is in a match that is full, and a peer-to-peer match cannot be joined late")]
    #[non_exhaustive]
    Full {
        /// Who said so.
        peer: String,
    },
    /// The match did not start in time.
    #[error(
        "the match did not start: {present} of {wanted} players and spectators are here{}",
        no_answer(silent)
    )]
    #[non_exhaustive]
    NeverStarted {
        /// The names or addresses of those who did not answer, as far as any are known.
        silent: Vec<String>,
        /// How many players and spectators answered, with this peer's.
        present: usize,
        /// How many were needed.
        wanted: usize,
    },
    /// A peer that this one cannot do without has gone.
    #[error("{peer} has gone: {reason}")]
    #[non_exhaustive]
    PeerGone {
        /// Its name.
        peer: String,
        /// What it said.
        reason: String,
    },
    /// Peers fell silent, and those that are left are no majority. The silent ones may be playing
    /// on, so going on here could split the match in two.
    #[error("lost contact with {} after tick {tick}, and too few are left to go on", peers.join(", "))]
    #[non_exhaustive]
    LostContact {
        /// Their names.
        peers: Vec<String>,
        /// The last confirmed tick.
        tick: Tick,
    },
    /// A peer still answers, but has held the match up for nine disconnect time-outs.
    #[error("{peer} is connected but has stopped playing, so the match stands at tick {tick}")]
    #[non_exhaustive]
    Stalled {
        /// Its name.
        peer: String,
        /// The last confirmed tick.
        tick: Tick,
    },
    /// Another peer gave this one up.
    #[error("{peer} lost contact with this peer, and goes on without it")]
    #[non_exhaustive]
    Dropped {
        /// Its name.
        peer: String,
    },
    /// Two worlds differ. The [reports](crate::Participant::reports) explain it.
    #[error("desync with {peer} at tick {tick}")]
    #[non_exhaustive]
    Desync {
        /// The other peer's name.
        peer: String,
        /// The first tick that differs.
        tick: Tick,
    },
    /// The worlds agree, but the checksums that ggrs was given do not.
    #[error("desync with {peer} by tick {tick}, in state that ggrs checks outside the simulation")]
    #[non_exhaustive]
    ForeignDesync {
        /// The other peer's name.
        peer: String,
        /// The tick at which ggrs noticed.
        tick: Tick,
    },
    /// In a sync test, a tick had another CRC when it was run again.
    #[error("tick {tick} gave another result when it was run again")]
    #[non_exhaustive]
    NotDeterministic {
        /// The first such tick.
        tick: Tick,
    },
    /// A peer broke the protocol.
    #[error("{peer} {what}")]
    #[non_exhaustive]
    Protocol {
        /// Its name.
        peer: String,
        /// What it did.
        what: &'static str,
    },
    /// ggrs asked for a tick that is not retained.
    #[error(transparent)]
    History(#[from] HistoryError),
    /// ggrs failed, or asked for the impossible.
    #[error("ggrs failed: {0}")]
    Ggrs(String),
}

impl From<ggrs::GgrsError> for Error {
    fn from(error: ggrs::GgrsError) -> Self {
        Self::Ggrs(error.to_string())
    }
}

fn no_answer(silent: &[String]) -> String {
    if silent.is_empty() {
        String::new()
    } else {
        format!("; no answer from {}", silent.join(", "))
    }
}
