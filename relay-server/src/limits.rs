//! The bounds on what a relay holds, and on what it does between two looks at the clock.

use std::fmt::Debug;
use std::time::Duration;

use retick_connection::MAX_REPORT_FOLDER_BYTES;
use retick_protocol::limits::{
    DEFAULT_IDLE_LIMIT, DEFAULT_MAX_INPUTS_PER_SECOND, DEFAULT_MAX_SNAPSHOTS_PER_MINUTE,
    DEFAULT_MAX_SPECTATORS, DEFAULT_MAX_VIEW_DELAY, DEFAULT_STREAM_BYTES_PER_SECOND,
    MAX_CLIENT_MESSAGE_BYTES, MAX_SPECTATOR_DELAY, MIN_STREAM_BYTES_PER_TICK, SEAT_RESERVATION,
};
use retick_transport::quic::PortSettings;

use crate::StartError;
use crate::storage::DiskLimits;

/// The limits that an operator can set. Change the fields of [`RelayLimits::default`].
///
/// An *address* is an IPv4 address or an IPv6 /64 network. A /48 network has four times
/// each limit per address.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RelayLimits {
    /// Open connections, those in their handshake included. The default is 2,048.
    pub connections: usize,
    /// Open connections from one address. The default, 128, suits a LAN party behind one router.
    pub connections_per_address: usize,
    /// Open rooms. The default is 256.
    pub rooms: usize,
    /// Open rooms that were created from one address. The default is 32.
    pub rooms_per_address: usize,
    /// How fast one address creates rooms, after a burst of `rooms_per_address`. The default is 6.
    pub new_rooms_per_minute: u32,
    /// Whether the limits per address leave out this machine's own clients, as they do by default.
    pub exempt_loopback: bool,
    /// Spectators in one room. The default is 32.
    pub spectators: usize,
    /// The longest message from a client. The default, 256 KiB, is also the most.
    pub message_bytes: usize,
    /// Datagrams and messages from one client. The default is 1,000.
    pub inputs_per_second: u32,
    /// Snapshots that one client may ask for. The default is 30.
    pub snapshots_per_minute: u32,
    /// Messages that one client has yet to take. The default is 32 MiB.
    pub backlog_bytes: usize,
    /// The same for all clients together. The default is 256 MiB.
    pub total_backlog_bytes: usize,
    /// The folder of replays. The default is 4 GiB.
    pub replay_bytes: u64,
    /// The folder of desync reports. The default is 256 MiB.
    pub report_bytes: u64,
    /// How long the game may hold up a thread before the relay is unhealthy. The default is 5 s.
    pub stuck_after: Duration,
    /// Whether the oldest finished replays make way for new ones. By default recording stops instead.
    pub delete_old_replays: bool,
    /// A match that was last written longer ago is not resumed. The default is 10 minutes.
    pub resume_age: Duration,
    /// How long a seat is kept for a player whose connection failed. The default is 60 s.
    pub seat_reservation: Duration,
    /// How long a room may wait for its players before it is closed. The default is 30 minutes.
    pub idle_limit: Duration,
    /// The least that spectators lag behind the match. The default is none.
    pub min_spectator_delay: Duration,
    /// The budget of one streamed client, up to 1 MiB. The default is 64 KiB.
    pub stream_bytes_per_second: usize,
    /// How far back an input can ask for lag compensation. The default is 400 ms.
    pub view_delay: Duration,
}

impl Default for RelayLimits {
    fn default() -> Self {
        Self {
            connections: 2048,
            connections_per_address: 128,
            rooms: 256,
            rooms_per_address: 32,
            new_rooms_per_minute: 6,
            exempt_loopback: true,
            spectators: DEFAULT_MAX_SPECTATORS,
            message_bytes: MAX_CLIENT_MESSAGE_BYTES,
            inputs_per_second: DEFAULT_MAX_INPUTS_PER_SECOND,
            snapshots_per_minute: DEFAULT_MAX_SNAPSHOTS_PER_MINUTE,
            backlog_bytes: 32 << 20,
            total_backlog_bytes: 256 << 20,
            replay_bytes: MAX_REPLAY_FOLDER_BYTES,
            report_bytes: MAX_REPORT_FOLDER_BYTES,
            stuck_after: Duration::from_secs(5),
            delete_old_replays: false,
            resume_age: DiskLimits::default().resume_age,
            seat_reservation: SEAT_RESERVATION,
            idle_limit: DEFAULT_IDLE_LIMIT,
            min_spectator_delay: Duration::ZERO,
            stream_bytes_per_second: DEFAULT_STREAM_BYTES_PER_SECOND as usize,
            view_delay: DEFAULT_MAX_VIEW_DELAY,
        }
    }
}

impl RelayLimits {
    /// Names the first limit under which no match could be played.
    pub(crate) fn check(&self, tick_rate: u32) -> Result<(), StartError> {
        let rate = u64::from(tick_rate);
        let most = |limit: usize| limit as u64;
        let counts = [
            ("max_connections", most(self.connections), 1, u64::MAX),
            ("max_connections_per_address", most(self.connections_per_address), 1, u64::MAX),
            ("max_rooms", most(self.rooms), 1, u64::MAX),
            ("max_rooms_per_address", most(self.rooms_per_address), 1, u64::MAX),
            ("max_new_rooms_per_minute", self.new_rooms_per_minute.into(), 1, u64::MAX),
            ("max_spectators", most(self.spectators), 0, MAX_SPECTATORS),
            (
                "max_message_bytes",
                most(self.message_bytes),
                1 << 10,
                most(MAX_CLIENT_MESSAGE_BYTES),
            ),
            ("max_inputs_per_second", self.inputs_per_second.into(), 2 * rate, u64::MAX),
            ("max_snapshots_per_minute", self.snapshots_per_minute.into(), 1, u64::MAX),
            ("max_backlog_bytes", most(self.backlog_bytes), 1 << 10, u64::MAX),
            ("max_total_backlog_bytes", most(self.total_backlog_bytes), 1 << 10, u64::MAX),
            (
                "max_stream_bytes_per_second",
                most(self.stream_bytes_per_second),
                u64::from(MIN_STREAM_BYTES_PER_TICK) * rate,
                MAX_STREAM_BYTES_PER_SECOND,
            ),
        ];
        let (none, moment) = (Duration::ZERO, Duration::from_millis(100));
        let times = [
            ("stuck_after", self.stuck_after, moment, MAX_WAIT),
            ("seat_reservation", self.seat_reservation, none, MAX_WAIT),
            ("idle_limit", self.idle_limit, moment, MAX_WAIT),
            ("min_spectator_delay", self.min_spectator_delay, none, MAX_SPECTATOR_DELAY),
            ("max_view_delay", self.view_delay, none, MAX_VIEW_DELAY),
        ];
        counts.into_iter().try_for_each(check_range)?;
        times.into_iter().try_for_each(check_range)
    }

    pub(crate) fn for_links(&self) -> retick_transport::Limits {
        retick_transport::Limits::relay()
            .with_incoming_message_bytes(self.message_bytes)
            .with_backlog_bytes(self.backlog_bytes)
            .with_datagram_bytes_per_second(self.stream_bytes_per_second + SPARE_DATAGRAM_RATE)
    }

    /// A whole LAN party may connect in the same second, but no address may fill the port.
    pub(crate) fn for_port(&self) -> PortSettings {
        let per_address = self.connections_per_address.clamp(32, MAX_PENDING_HANDSHAKES / 4);
        PortSettings::default()
            .with_handshakes(MAX_PENDING_HANDSHAKES)
            .with_handshakes_per_address(per_address)
            .with_loopback_limited(!self.exempt_loopback)
    }

    pub(crate) fn for_disk(&self) -> DiskLimits {
        DiskLimits {
            replay_folder_bytes: self.replay_bytes,
            report_folder_bytes: self.report_bytes,
            delete_old_replays: self.delete_old_replays,
            resume_age: self.resume_age,
            ..DiskLimits::default()
        }
    }
}

pub(crate) fn check_range<T: Ord + Debug>(
    (name, value, least, most): (&'static str, T, T, T),
) -> Result<(), StartError> {
    let problem = match value {
        _ if value < least => format!("it is {value:?}, and must be at least {least:?}"),
        _ if value > most => format!("it is {value:?}, and can be at most {most:?}"),
        _ => return Ok(()),
    };
    Err(StartError::BadLimit { name, problem })
}

/// The highest that [`RelayLimits::spectators`] can be.
const MAX_SPECTATORS: u64 = 65_535;
/// The longest that any of the times in [`RelayLimits`] can be.
const MAX_WAIT: Duration = Duration::from_secs(365 * 24 * 3600);
/// The highest that [`RelayLimits::stream_bytes_per_second`] can be: about what a link's window lets
/// through in order at a round trip of 250 ms.
pub(crate) const MAX_STREAM_BYTES_PER_SECOND: u64 = 1 << 20;
/// What a link may send in datagrams beyond a stream's budget, in bytes per second: inputs, CRCs
/// and packets' headers.
const SPARE_DATAGRAM_RATE: usize = 256 << 10;
/// The longest that [`RelayLimits::view_delay`] can be.
const MAX_VIEW_DELAY: Duration = Duration::from_secs(2);
/// A client that keeps desyncing is healed at a limited pace, so a higher count is never reached.
pub(crate) const MAX_STREAM_AFTER_DESYNCS: u32 = 10;
/// How many addresses' worth of connections and rooms an IPv6 /48 network gets.
pub(crate) const SITE_SHARES: usize = 4;
/// The most threads that run rooms.
pub(crate) const MAX_THREADS: usize = 1024;

/// How many links past a limit on connections can be in their handshake, to show that they only
/// replace their own older connection. Another pushes out the one that has waited longest.
pub(crate) const MAX_EXCESS_HANDSHAKES: usize = 128;
/// How many of those can be from one address.
pub(crate) const MAX_EXCESS_HANDSHAKES_PER_ADDRESS: usize = 16;
/// How long such a link has.
pub(crate) const EXCESS_HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(3);
/// How many links can be in their handshake. Another pushes out the one that has waited longest,
/// so that silent links cannot lock players out.
pub(crate) const MAX_PENDING_HANDSHAKES: usize = 512;
/// How many new links one pass takes from each listener.
pub(crate) const MAX_ACCEPTED_PER_PASS_LINKS: usize = 32;
/// How many handshake messages one pass handles, since each can cost a signature check and a snapshot.
pub(crate) const MAX_HANDSHAKE_PER_PASS_MESSAGES: usize = 8;
/// How many datagrams and messages one pass reads from one link. The rest wait for the next pass.
pub(crate) const MAX_LINK_PER_PASS_READS: usize = 64;

/// How much may wait for the disk. Past it, a replay is cut short and a report is not saved.
pub(crate) const MAX_UNWRITTEN_BYTES: usize = 64 << 20;
/// How many reports are saved for one address in a [`REPORT_ALLOWANCE_WINDOW`], in all rooms
/// together. An IPv6 address counts as its /64 network. Further reports are only logged.
pub(crate) const MAX_SOURCE_REPORTS: u32 = 20;
/// It begins with an address's first report.
pub(crate) const REPORT_ALLOWANCE_WINDOW: Duration = Duration::from_secs(3600);
/// How many addresses can have a window open. Reports from others are only logged.
pub(crate) const MAX_REPORT_SOURCES: usize = 1024;
/// How many connections' addresses a room keeps, since a report can come after its client has gone.
pub(crate) const MAX_REMEMBERED_ADDRESSES: usize = 256;
/// The default of [`RelayLimits::replay_bytes`].
pub(crate) const MAX_REPLAY_FOLDER_BYTES: u64 = 4 << 30;

/// A tick may close this much late, or an eighth of its period, to share a wake-up with others.
pub(crate) const MAX_TICK_SLACK: Duration = Duration::from_millis(2);
/// The time between looks at each link's address and backlog, and at each thread's health.
pub(crate) const REVIEW_INTERVAL: Duration = Duration::from_secs(1);

/// How many routine events, such as players coming and going, are logged in a burst. After that,
/// ten in each [`LOG_INTERVAL`].
pub(crate) const MAX_LOGGED_EVENTS: u32 = 4096;
/// The same for each kind of trouble, such as refusals. After that, one in each interval.
pub(crate) const MAX_LOGGED_TROUBLES: u32 = 100;
/// See [`MAX_LOGGED_EVENTS`] and [`MAX_LOGGED_TROUBLES`].
pub(crate) const LOG_INTERVAL: Duration = Duration::from_secs(2);
/// With more rooms than this, the log gives the relay's totals instead of each room's figures.
pub(crate) const MAX_DETAILED_ROOMS: usize = 8;
/// The time between a playing room's lines in the log.
pub(crate) const REPORT_INTERVAL: Duration = Duration::from_secs(10);
/// How long a relay that is stopping waits for its clients to hear so.
pub(crate) const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(4);
/// How long it then waits for its files to be written.
pub(crate) const FLUSH_TIMEOUT: Duration = Duration::from_secs(10);
