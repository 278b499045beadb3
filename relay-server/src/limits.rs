//! The bounds on what a relay holds, and on what it does between two looks at the clock.

use std::time::Duration;

pub use retick_connection::{MAX_REPORT_FILES, MAX_REPORT_FOLDER_BYTES};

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
