//! The bounds on what a relay holds, and on what it does between two looks at the clock.

use std::time::Duration;

pub use retick_connection::{MAX_REPORT_FILES, MAX_REPORT_FOLDER_BYTES};
use retick_protocol::limits::{DEFAULT_MAX_SPECTATORS, MAX_CLIENT_MESSAGE_BYTES};

/// The limits that an operator can set. Change the fields of [`RelayLimits::default`].
///
/// An *address* is an IPv4 address or an IPv6 /64 network.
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
}

impl Default for RelayLimits {
    fn default() -> Self {
        Self {
            connections: 2048,
            connections_per_address: 128,
            rooms: 256,
            rooms_per_address: 32,
            exempt_loopback: true,
            spectators: DEFAULT_MAX_SPECTATORS,
            message_bytes: MAX_CLIENT_MESSAGE_BYTES,
            inputs_per_second: 1000,
            snapshots_per_minute: 30,
            backlog_bytes: 32 << 20,
            total_backlog_bytes: 256 << 20,
            replay_bytes: 4 << 30,
            report_bytes: 256 << 20,
            stuck_after: Duration::from_secs(5),
        }
    }
}

/// How many rooms can be open. A client that would create another is refused.
pub const MAX_ROOMS: usize = 256;
/// How many links can be in their handshake. Another pushes out the one that has waited longest,
/// so that silent links cannot lock players out.
pub const MAX_PENDING_HANDSHAKES: usize = 512;
/// How many new links one pass takes from each listener.
pub const MAX_ACCEPTED_PER_PASS_LINKS: usize = 32;
/// How many handshake messages one pass handles, since each can cost a signature check and a snapshot.
pub const MAX_HANDSHAKE_PER_PASS_MESSAGES: usize = 8;
/// How many datagrams and messages one pass reads from one link. The rest wait for the next pass.
pub const MAX_LINK_PER_PASS_READS: usize = 64;

/// How much may wait for the disk. Past it, a replay is cut short and a report is not saved.
pub const MAX_UNWRITTEN_BYTES: usize = 64 << 20;
/// How many reports are saved for one address in a [`REPORT_ALLOWANCE_WINDOW`], in all rooms
/// together. An IPv6 address counts as its /64 network. Further reports are only logged.
pub const MAX_SOURCE_REPORTS: u32 = 20;
/// It begins with an address's first report.
pub const REPORT_ALLOWANCE_WINDOW: Duration = Duration::from_secs(3600);
/// How many addresses can have a window open. Reports from others are only logged.
pub const MAX_REPORT_SOURCES: usize = 1024;
/// How many connections' addresses a room keeps, since a report can come after its client has gone.
pub(crate) const MAX_REMEMBERED_ADDRESSES: usize = 256;
/// While the replays' folder holds this much, nothing is recorded.
pub const MAX_REPLAY_FOLDER_BYTES: u64 = 4 << 30;

/// The time between a playing room's lines in the log.
pub const REPORT_INTERVAL: Duration = Duration::from_secs(10);
/// How long a relay that is stopping waits for its clients to hear so.
pub const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(4);
/// How long it then waits for its files to be written.
pub const FLUSH_TIMEOUT: Duration = Duration::from_secs(10);
