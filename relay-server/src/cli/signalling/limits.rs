//! The bounds on what the signalling server holds.

use std::time::Duration;

use crate::StartError;
use crate::limits::check_range;

/// Connections that have yet to name a room. Another pushes out the oldest, so that silent ones
/// cannot lock players out.
pub(super) const MAX_PENDING_CONNECTIONS: usize = 128;
pub(super) const MAX_HEADER_BYTES: usize = 16 << 10;
pub(super) const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
/// What one peer has not read yet. More is dropped.
pub(super) const MAX_BACKLOG_BYTES: usize = 256 << 10;
/// A peer that takes no message for this long is disconnected.
pub(super) const WRITE_TIMEOUT: Duration = Duration::from_secs(10);
/// A newcomer answers everyone in the room at once, so this many seconds' messages can come together.
pub(super) const BURST_SECONDS: u32 = 5;

/// The limits that an operator can set.
#[derive(Clone, Debug)]
pub(in crate::cli) struct SignalLimits {
    pub(in crate::cli) connections: usize,
    pub(in crate::cli) connections_per_address: usize,
    pub(in crate::cli) rooms: usize,
    pub(in crate::cli) peers: usize,
    pub(in crate::cli) message_bytes: usize,
    pub(in crate::cli) messages_per_second: u32,
    pub(in crate::cli) idle_limit: Duration,
}

impl Default for SignalLimits {
    fn default() -> Self {
        Self {
            // Each is an open file, of which a process often gets only 1,024.
            connections: 512,
            connections_per_address: 64,
            rooms: 256,
            peers: 16,
            message_bytes: 16 << 10,
            messages_per_second: 100,
            idle_limit: Duration::from_secs(90),
        }
    }
}

impl SignalLimits {
    /// Names the first limit under which no peers could meet.
    pub(in crate::cli) fn check(&self) -> Result<(), StartError> {
        let counts = [
            ("max_signal_connections", self.connections, 2, usize::MAX),
            ("max_signal_peers", self.peers, 2, usize::MAX),
            ("max_signal_message_bytes", self.message_bytes, 1 << 10, MAX_BACKLOG_BYTES / 4),
        ];
        counts.into_iter().try_for_each(check_range)?;
        check_range(("max_signal_messages_per_second", self.messages_per_second, 1, 100_000))?;
        let moment = Duration::from_millis(100);
        check_range(("signal_idle_limit", self.idle_limit, moment, Duration::MAX))
    }
}
