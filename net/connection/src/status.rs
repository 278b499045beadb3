use std::fmt;

use retick_protocol::{Checkpoint, CloseReason};

use crate::Error;

/// Where a [`Connection`](crate::Connection) stands. It prints as a phrase to show to the player.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Status {
    /// Not admitted yet.
    Connecting,
    /// Admitted, and the match has yet to start, or was resumed and waits for its players.
    #[non_exhaustive]
    Waiting {
        /// How many seats are filled, counting bots.
        present: u8,
        /// How many there are.
        seats: u8,
    },
    /// The match is running.
    Playing,
    /// The link was lost, and a new one is being made. The simulation stands still.
    #[non_exhaustive]
    Reconnecting {
        /// How the link ended.
        cause: CloseReason,
    },
    /// It has checked the tick to stop at, or the match's last if that came first, and has left.
    /// The simulation stands at that tick.
    Finished(Checkpoint),
    /// It was told to [`leave`](crate::Connection::leave).
    Left,
    /// It could not connect, was refused, or lost the relay for good.
    Failed(Error),
}

impl Status {
    /// Whether this status is the last.
    pub fn is_over(&self) -> bool {
        matches!(self, Self::Finished(_) | Self::Left | Self::Failed(_))
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Connecting => f.write_str("connecting"),
            Self::Waiting { present, seats } => {
                write!(f, "waiting for players: {present} of {seats} are here")
            }
            Self::Playing => f.write_str("playing"),
            Self::Reconnecting { cause } => write!(f, "reconnecting ({cause})"),
            Self::Finished(end) => write!(f, "finished at tick {}", end.tick.0),
            Self::Left => f.write_str("left the match"),
            Self::Failed(error) => error.fmt(f),
        }
    }
}
