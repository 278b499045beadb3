//! Asking a relay from any thread.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use super::shared::Shared;

/// Watches and drains a [`Relay`](crate::Relay) from any thread. No call waits for a room.
///
/// It does not keep the relay running. Once that is dropped, its status is unhealthy.
#[derive(Clone)]
pub struct RelayHandle {
    pub(super) shared: Arc<Shared>,
    pub(super) origin: Instant,
}

/// How a relay is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RelayStatus {
    /// Open rooms. A drain is over when there are none.
    pub rooms: usize,
    /// Rooms whose match has started and not ended.
    pub running_matches: usize,
    /// Players and spectators that are connected.
    pub clients: usize,
    /// False once a thread has died, and while the game has held one up for
    /// [`stuck_after`](crate::RelayLimits::stuck_after).
    pub is_healthy: bool,
    /// Whether [`drain`](RelayHandle::drain) has been called.
    pub is_draining: bool,
}

impl RelayHandle {
    /// Its metrics for Prometheus, as OpenMetrics text.
    pub fn metrics(&self) -> String {
        self.shared.metrics_text(self.origin.elapsed())
    }

    /// How it is doing now.
    pub fn status(&self) -> RelayStatus {
        self.shared.status(self.origin.elapsed())
    }

    /// Begins to wind the relay down, for good, and returns at once.
    ///
    /// It opens no more rooms, and closes those that have not started. A running match goes on to
    /// its last tick if it has one, or else to its round's outcome, and its players may reconnect.
    /// Dropping the relay ends whatever is left.
    pub fn drain(&self) {
        self.shared.drain();
    }

    pub(crate) fn is_running(&self) -> bool {
        !self.shared.pulses().any(|pulse| pulse.has_ended())
    }
}

impl fmt::Debug for RelayHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RelayHandle").field(&self.status()).finish()
    }
}
