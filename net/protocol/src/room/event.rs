//! What a room tells the relay.

use std::fmt;
use std::time::Duration;

use retick::desync::Report;
use retick::ecs::Untracked;
use retick::{Seat, Tick};

use crate::{CloseReason, Desync, Mode, Name};

/// The relay's number for a link. It must not be used again in the same room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub u64);

impl fmt::Display for ConnectionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "connection {}", self.0)
    }
}

/// Something that happened in a room. `O` is the game's outcome.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RoomEvent<O> {
    /// A player or a spectator was admitted.
    #[non_exhaustive]
    Connected {
        /// Who.
        peer: PeerStats,
        /// Whether it came back to a seat that it had before.
        returning: bool,
    },
    /// A connection ended.
    #[non_exhaustive]
    Disconnected {
        /// Who, with its final figures.
        peer: PeerStats,
        /// Why.
        reason: CloseReason,
    },
    /// The clock starts: the first tick is about to close, or the first since the match was resumed.
    Started,
    /// A client found that its world or its view differs, and will be sent it afresh.
    #[non_exhaustive]
    Desync {
        /// Who.
        peer: PeerStats,
        /// The tick and both CRCs.
        desync: Desync,
    },
    /// A client [kept desyncing](crate::RoomOptions::stream_after_desyncs), and is streamed from now on.
    #[non_exhaustive]
    MovedToStream {
        /// Who.
        peer: PeerStats,
    },
    /// The game asks something of streaming that is not done, such as withholding a type that is
    /// always sent. A room gives one for each type.
    StreamWarning(String),
    /// The diagnosis of a desync, to log and to save. If the client left or fell silent, it holds
    /// what the relay alone knows. A room gives only a few: see
    /// [`MAX_ROOM_INQUIRIES`](crate::limits::MAX_ROOM_INQUIRIES).
    #[non_exhaustive]
    Report {
        /// The connection that the desync was on, which may have ended.
        connection: ConnectionId,
        /// The player's name. It may have left.
        name: Name,
        /// Its seat, or `None` for a spectator.
        seat: Option<Seat>,
        /// The report.
        report: Box<Report>,
    },
    /// The audit found a write that bypassed change tracking in the relay's own world. It comes at
    /// most once in [`UNTRACKED_INTERVAL`](crate::limits::UNTRACKED_INTERVAL).
    #[non_exhaustive]
    Untracked {
        /// The tick at which it was found. The write may be older.
        tick: Tick,
        /// What was written.
        finding: Untracked,
    },
    /// Nobody took the replay's bytes, so the recording has stopped. What
    /// [`poll_replay`](crate::Room::poll_replay) still gives is a replay that is cut short.
    #[non_exhaustive]
    RecordingStopped {
        /// The tick at which it stopped.
        tick: Tick,
    },
    /// The game has an outcome. The next round follows after the pause that the creator chose,
    /// and in a room with a lobby once the players are ready.
    #[non_exhaustive]
    RoundEnded {
        /// Which round, counted from 1.
        round: u32,
        /// The first tick with the outcome.
        tick: Tick,
        /// The result.
        outcome: O,
    },
    /// The last tick that the creator asked for has closed, or the last round of a room that
    /// [drains](crate::Room::drain) is over.
    #[non_exhaustive]
    Ended {
        /// That tick.
        tick: Tick,
        /// Its CRC.
        crc: u32,
    },
}

/// One connection, as the relay sees it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PeerStats {
    /// Its link.
    pub connection: ConnectionId,
    /// The player's name.
    pub name: Name,
    /// Its first local player's seat, or `None` for a spectator.
    pub seat: Option<Seat>,
    /// Whether it simulates or is streamed.
    pub mode: Mode,
    /// The round trip, as the client reports it.
    pub rtt: Duration,
    /// The recent share of its datagrams that did not reach the relay, from 0 to 1.
    pub loss_up: f32,
    /// The same for the relay's datagrams, as the client reports it.
    pub loss_down: f32,
    /// How often it has rolled back, as it reports.
    pub rollbacks: u64,
    /// How many ticks it has spent at its prediction limit, as it reports.
    pub stalled_ticks: u64,
    /// How many of its inputs were replaced.
    pub late_inputs: u64,
    /// How many desyncs it has reported.
    pub desyncs: u64,
}

/// A room's totals since it was created.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RoomStats {
    /// Ticks closed.
    pub closed_ticks: u64,
    /// Ticks that closed more than one period after they were due.
    pub overdue_ticks: u64,
    /// The time spent on the game's steps, bots and CRCs, by the room's
    /// [stopwatch](crate::RoomOptions::stopwatch).
    pub step_time: Duration,
    /// People's inputs that were due, whether they came or were replaced.
    pub inputs: u64,
    /// Inputs replaced.
    pub late_inputs: u64,
    /// Desyncs reported.
    pub desyncs: u64,
    /// Snapshots sent and views opened, including the one that each connection starts from.
    pub snapshots: u64,
    /// Reports given out.
    pub reports: u64,
    /// Inquiries that ended without a report: over a limit, or about a tick out of reach.
    pub declined_inquiries: u64,
    /// Steps run to rebuild ticks that had left the history.
    pub rebuilt_ticks: u64,
    /// Bytes of views sent to streamed clients, with the protocol's headers.
    pub streamed_bytes: u64,
    /// The time spent on following the world's changes and making views of them, by the stopwatch.
    pub view_time: Duration,
    /// Clients moved to streaming because they kept desyncing.
    pub moved_to_stream: u64,
    /// Inputs whose view delay was over the [cap](crate::RoomOptions::max_view_delay).
    pub clamped_view_delays: u64,
}
