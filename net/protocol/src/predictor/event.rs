//! What a predictor tells its caller.

use std::time::Duration;

use retick::desync::Report;
use retick::{Seat, Tick};

use crate::{CloseReason, Desync, MatchId, Mode};

/// Where a client's connection stands.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    /// It has checked the tick to stop at, or the match's last if that came first, and has left.
    /// The simulation stands at that tick.
    Finished(Checkpoint),
    /// It was refused, lost the relay, or left early.
    Closed(CloseReason),
}

impl Status {
    /// Whether nothing more happens without a new link.
    pub fn is_over(&self) -> bool {
        matches!(self, Self::Finished(_) | Self::Closed(_))
    }
}

/// A confirmed tick, with the CRC of this client's own world at it, or of its view if it is streamed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The tick.
    pub tick: Tick,
    /// The CRC.
    pub crc: u32,
}

impl Checkpoint {
    /// For a match that is checked by other means than a relay.
    pub fn new(tick: Tick, crc: u32) -> Self {
        Self { tick, crc }
    }
}

/// Why the world was replaced by a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SnapshotCause {
    /// The client entered a match that it was not in before.
    Joined,
    /// It came back to the same match on a new link.
    Reconnected,
    /// The match has a new epoch. Ticks that were confirmed may run again, differently.
    Resumed,
    /// Its world had differed from the relay's.
    Healed,
    /// It was too far behind to catch up by simulating.
    FellBehind,
    /// It kept desyncing, so the relay streams to it from now on.
    MovedToStream,
}

/// Something that happened to a client. `O` is the game's outcome.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientEvent<O> {
    /// The room took it in. [`SnapshotLoaded`](Self::SnapshotLoaded) follows.
    #[non_exhaustive]
    Admitted {
        /// The match.
        match_id: MatchId,
        /// Its first local player's seat, or `None` for a spectator.
        seat: Option<Seat>,
    },
    /// The world was replaced, and has no history or events before this tick.
    #[non_exhaustive]
    SnapshotLoaded {
        /// The snapshot's tick.
        tick: Tick,
        /// Why.
        cause: SnapshotCause,
    },
    /// The match has begun for this client.
    Started,
    /// A guess was wrong. The ticks after `to`, up to `from`, have been run again.
    #[non_exhaustive]
    Rewound {
        /// The tick that the simulation had reached.
        from: Tick,
        /// The last tick that was kept.
        to: Tick,
    },
    /// A confirmed tick did not match, or the audit found a write that bypassed change tracking. A
    /// snapshot has been asked for, and further mismatches up to it are part of this one.
    Desync(Desync),
    /// The diagnosis of an earlier [`Desync`](Self::Desync), to show and to save. If the relay
    /// declined or fell silent, it holds what this side alone knows. It always comes before
    /// [`Finished`](Self::Finished) or [`Closed`](Self::Closed).
    ///
    /// One desync is diagnosed at a time, and only the first few, then one every few minutes.
    Report(Box<Report>),
    /// The [`Roster`](crate::Roster) has changed.
    RosterChanged,
    /// The [`Lobby`](crate::Lobby) has changed.
    LobbyChanged,
    /// A checked tick has the round's outcome.
    #[non_exhaustive]
    RoundEnded {
        /// Which round, counted from 1.
        round: u32,
        /// The first tick at which this client saw the outcome.
        tick: Tick,
        /// The result.
        outcome: O,
    },
    /// The last tick is confirmed and checked.
    Finished(Checkpoint),
    /// The link is closed.
    Closed(CloseReason),
}

/// A client's figures.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClientStats {
    /// Its first local player's seat. `None` for a spectator, and until admitted.
    pub seat: Option<Seat>,
    /// Whether it simulates or is streamed, once admitted. A streamed client's CRCs are of its view,
    /// and it checks the ticks of which it is sent an update.
    pub mode: Mode,
    /// The tick at which it joined the match.
    pub first_tick: Tick,
    /// The last tick that it checked or loaded.
    pub last_tick: Tick,
    /// The CRC of its own world at `last_tick`, whether or not the relay's is the same.
    pub crc: u32,
    /// The last tick that it ran and found to have the relay's CRC. A loaded tick is not one, nor
    /// is one that a resumed match has lost.
    pub agreed: Option<Checkpoint>,
    /// How many ticks it has run and compared with the relay's CRC. Those that a resumed match has
    /// lost are taken off.
    pub checked_ticks: u64,
    /// How many desyncs it has found.
    pub desyncs: u64,
    /// How often a wrong guess has made it rewind.
    pub rollbacks: u64,
    /// The most ticks that one rewind undid.
    pub max_rollback: u64,
    /// How many steps it has run, re-simulation included.
    pub steps: u64,
    /// How many inputs it has read and sent, for all its seats together.
    pub inputs_sent: u64,
    /// The tick of the newest of them.
    pub last_input_tick: Tick,
    /// How many of its inputs the relay replaced.
    pub late_inputs: u64,
    /// How many ticks came due while it was at its prediction limit.
    pub stalled_ticks: u64,
    /// How many snapshots it has loaded, the first included.
    pub snapshots: u64,
    /// The smoothed round trip.
    pub rtt: Duration,
    /// The round trip's mean deviation.
    pub jitter: Duration,
    /// The recent share of its datagrams that did not reach the relay, from 0 to 1.
    pub loss_up: f32,
    /// The same for the relay's datagrams.
    pub loss_down: f32,
    /// The input delay now, in ticks.
    pub input_delay: u32,
    /// What a tick of this room cost the relay, on average over the last second. `None` until the
    /// relay has said, which it never does to a delayed spectator.
    pub relay_tick_time: Option<Duration>,
    /// What the link has sent lately, with QUIC's headers and without UDP's and IP's.
    pub sent_bytes_per_second: u32,
    /// The same for what it has received.
    pub received_bytes_per_second: u32,
}
