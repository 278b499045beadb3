//! What a peer tells its caller.

use std::fmt;
use std::time::Duration;

use retick::{Seat, Tick};
use retick_connection::{Checkpoint, ClientStats, Name};

use crate::{Error, SavedReport};

/// Where a peer stands. It prints as a phrase to show to the player.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Status {
    /// It waits for the others, or for them to agree.
    #[non_exhaustive]
    Meeting {
        /// How many players have answered, with its own.
        present: u8,
        /// How many seats there are.
        seats: u8,
    },
    /// All have agreed, and ggrs is measuring the links.
    Synchronizing,
    /// The match is running.
    Playing,
    /// It has stopped playing, and stays a moment for what the others need from it.
    Closing,
    /// It has compared the tick to stop at with every peer that is still there, and has left. The
    /// simulation stands at that tick.
    Finished(Checkpoint),
    /// It was told to [`leave`](crate::Participant::leave).
    Left,
    /// It could not start or go on.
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
            Self::Meeting { present, seats } => {
                write!(f, "waiting for peers: {present} of {seats} players are here")
            }
            Self::Synchronizing => f.write_str("synchronizing"),
            Self::Playing => f.write_str("playing"),
            Self::Closing => f.write_str("leaving the match"),
            Self::Finished(end) => write!(f, "finished at tick {}", end.tick),
            Self::Left => f.write_str("left the match"),
            Self::Failed(error) => error.fmt(f),
        }
    }
}

/// Something that happened in a match. `O` is the game's outcome.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PeerEvent<O> {
    /// The status became [`Status::Playing`].
    Started,
    /// A guess was wrong. The ticks after `to`, up to `from`, were undone.
    #[non_exhaustive]
    Rewound {
        /// The tick that the simulation had reached.
        from: Tick,
        /// The last tick that was kept.
        to: Tick,
    },
    /// A confirmed tick has the round's outcome.
    #[non_exhaustive]
    RoundEnded {
        /// Which round, counted from 1.
        round: u32,
        /// The first tick with the outcome.
        tick: Tick,
        /// The result.
        outcome: O,
    },
    /// A peer left or vanished, and the others have agreed to go on with its seats empty.
    #[non_exhaustive]
    PeerGone {
        /// Its name.
        name: Name,
        /// Its seats.
        seats: Vec<Seat>,
        /// The last tick for which it gave an input.
        last_tick: Tick,
    },
    /// A confirmed tick differs from another peer's. Unless that is a spectator, the match ends.
    #[non_exhaustive]
    Desync {
        /// The other peer's name.
        peer: Name,
        /// The first tick that differs.
        tick: Tick,
        /// The CRC here.
        ours: u32,
        /// The CRC there.
        theirs: u32,
    },
    /// The explanation of an earlier [`Desync`](Self::Desync).
    Report(SavedReport),
}

/// A peer's figures.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PeerStats {
    /// Its first player's seat. `None` for a spectator, and until all have agreed.
    pub seat: Option<Seat>,
    /// The last tick for which it has everyone's input.
    pub confirmed: Checkpoint,
    /// The last tick that had the same CRC at all the players that were there. A spectator compares
    /// with its host alone.
    pub agreed: Option<Checkpoint>,
    /// With how many peers it has found a desync.
    pub desyncs: u64,
    /// How often it has rewound.
    pub rollbacks: u64,
    /// The most ticks that one rewind undid.
    pub max_rollback: u64,
    /// How many steps it has run, re-simulation included.
    pub steps: u64,
    /// How many inputs it has read, for all its seats together.
    pub inputs_sent: u64,
    /// The tick of the newest of them.
    pub last_input_tick: Tick,
    /// How many ticks came due while it was at its prediction limit.
    pub stalled_ticks: u64,
    /// The longest round trip to a peer, as ggrs measures it.
    pub rtt: Duration,
    /// The input delay, in ticks.
    pub input_delay: u32,
    /// How many packets it has dropped as undecodable, oversized or stray.
    pub dropped_packets: u64,
    /// What it has sent lately to all peers together, without the network's own headers.
    pub sent_bytes_per_second: u32,
    /// The same for what it has received.
    pub received_bytes_per_second: u32,
}

/// For code that shows a relay client's figures. Those that a peer lacks are zero or `None`.
impl From<PeerStats> for ClientStats {
    fn from(stats: PeerStats) -> Self {
        let mut client = Self::default();
        client.seat = stats.seat;
        (client.last_tick, client.crc) = (stats.confirmed.tick, stats.confirmed.crc);
        client.checked_ticks = stats.agreed.map_or(0, |agreed| agreed.tick.0);
        client.agreed = stats.agreed;
        client.desyncs = stats.desyncs;
        (client.rollbacks, client.max_rollback) = (stats.rollbacks, stats.max_rollback);
        (client.steps, client.stalled_ticks) = (stats.steps, stats.stalled_ticks);
        (client.inputs_sent, client.last_input_tick) = (stats.inputs_sent, stats.last_input_tick);
        (client.rtt, client.input_delay) = (stats.rtt, stats.input_delay);
        client.sent_bytes_per_second = stats.sent_bytes_per_second;
        client.received_bytes_per_second = stats.received_bytes_per_second;
        client
    }
}
