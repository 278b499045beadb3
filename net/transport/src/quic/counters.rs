//! What has happened at a listener's port.

use std::sync::{Arc, Mutex};

use crate::lock;

/// A listener's figures. Counts run from its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PortStats {
    /// Handshakes that have begun and not ended.
    pub handshakes_under_way: usize,
    /// First packets that were answered by asking the sender to prove its address.
    pub retried_handshakes: u64,
    /// First packets that were past a limit, or came after the listener had stopped.
    pub refused_handshakes: u64,
    /// Handshakes that broke off, were displaced or ran out of time.
    pub failed_handshakes: u64,
}

/// Reads a listener's figures from any thread.
#[derive(Clone, Debug, Default)]
pub struct PortCounters(Arc<Mutex<PortStats>>);

impl PortCounters {
    /// The figures now.
    pub fn read(&self) -> PortStats {
        *lock(&self.0)
    }

    pub(crate) fn update(&self, change: impl FnOnce(&mut PortStats)) {
        change(&mut lock(&self.0));
    }
}
