//! How a listener runs its port.

use std::num::NonZero;
use std::thread::available_parallelism;

const MAX_THREADS: usize = 64;
/// The rest of the cores are for the rooms.
const CORES_PER_THREAD: usize = 4;

/// What a [`QuicListener`](super::QuicListener) spends on its port, and allows to strangers.
///
/// A client past a limit is [refused](crate::ConnectError::Refused). Well before a limit, clients
/// must first prove that they receive at their address, so forged packets cannot use it up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PortSettings {
    pub(crate) handshakes: usize,
    pub(crate) handshakes_per_address: usize,
    pub(crate) loopback_limited: bool,
    threads: usize,
}

impl Default for PortSettings {
    fn default() -> Self {
        Self { handshakes: 512, handshakes_per_address: 32, loopback_limited: false, threads: 0 }
    }
}

impl PortSettings {
    /// How many handshakes may be under way, at least 1. The default is 512. Each has 5 seconds.
    ///
    /// When all places are taken, a newcomer gets the oldest of the address that has the most.
    #[must_use]
    pub fn with_handshakes(self, count: usize) -> Self {
        Self { handshakes: count.max(1), ..self }
    }

    /// The same for one IPv4 address or IPv6 /64 network. The default is 32. A /48 gets four times this.
    ///
    /// A handshake counts here for a second at least, so this is also a rate.
    #[must_use]
    pub fn with_handshakes_per_address(self, count: usize) -> Self {
        Self { handshakes_per_address: count.max(1), ..self }
    }

    /// Whether the limit per address also holds for this machine's own clients. By default it does not.
    #[must_use]
    pub fn with_loopback_limited(self, limited: bool) -> Self {
        Self { loopback_limited: limited, ..self }
    }

    /// How many threads encrypt and send, up to 64. The default, 0, is one for every four cores.
    #[must_use]
    pub fn with_threads(self, count: usize) -> Self {
        Self { threads: count, ..self }
    }

    pub(crate) fn threads(&self) -> usize {
        let cores = || available_parallelism().map_or(1, NonZero::get);
        let wanted = if self.threads == 0 { cores() / CORES_PER_THREAD } else { self.threads };
        wanted.clamp(1, MAX_THREADS)
    }
}
