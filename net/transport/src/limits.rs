//! The bounds on what a link may hold and send.

use std::time::Duration;

use crate::SendError;

/// The largest datagram. With its headers it fits the smallest packet that QUIC allows.
pub const MAX_DATAGRAM_BYTES: usize = 1100;
/// A longer text given to a close is cut to this length.
pub(crate) const MAX_CLOSE_TEXT_BYTES: usize = 1000;
/// How many datagrams wait to be read before each new one pushes out the oldest.
pub(crate) const MAX_UNREAD_DATAGRAMS: usize = 256;
/// How many links wait to be accepted before a listener refuses new ones.
pub(crate) const MAX_UNACCEPTED_LINKS: usize = 1024;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const DEFAULT_TO_CLIENT_MESSAGE_BYTES: usize = 16 * MIB;
const DEFAULT_TO_RELAY_MESSAGE_BYTES: usize = 256 * KIB;
const MAX_MESSAGE_BYTES: usize = 1024 * MIB;
const MIN_RATE_BYTES_PER_SECOND: usize = KIB;
const MIN_IDLE_TIMEOUT: Duration = Duration::from_millis(100);
const MAX_IDLE_TIMEOUT: Duration = Duration::from_secs(3600);
/// Charged for each queued message, so that a limit in bytes also bounds empty ones.
const MESSAGE_OVERHEAD_BYTES: usize = 64;

/// What one end of a link allows.
///
/// | Limit | [`relay`](Self::relay) | [`client`](Self::client) |
/// |---|---|---|
/// | incoming message | 256 KiB | 16 MiB |
/// | outgoing message | 16 MiB | 256 KiB |
/// | backlog | 32 MiB | 2 MiB |
/// | message rate | 4 MiB/s | 512 KiB/s |
/// | datagram rate | 256 KiB/s | 256 KiB/s |
/// | idle time-out | 10 s | 10 s |
///
/// The rates and the time-out concern a network, so the in-memory back end ignores them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub(crate) incoming_message_bytes: usize,
    outgoing_message_bytes: usize,
    backlog_bytes: usize,
    pub(crate) message_bytes_per_second: usize,
    pub(crate) datagram_bytes_per_second: usize,
    pub(crate) idle_timeout: Duration,
}

impl Limits {
    /// For the relay's end, which sends snapshots and receives little.
    pub const fn relay() -> Self {
        Self {
            incoming_message_bytes: DEFAULT_TO_RELAY_MESSAGE_BYTES,
            outgoing_message_bytes: DEFAULT_TO_CLIENT_MESSAGE_BYTES,
            backlog_bytes: 32 * MIB,
            message_bytes_per_second: 4 * MIB,
            datagram_bytes_per_second: 256 * KIB,
            idle_timeout: Duration::from_secs(10),
        }
    }

    /// For the client's end.
    pub const fn client() -> Self {
        Self {
            incoming_message_bytes: DEFAULT_TO_CLIENT_MESSAGE_BYTES,
            outgoing_message_bytes: DEFAULT_TO_RELAY_MESSAGE_BYTES,
            backlog_bytes: 2 * MIB,
            message_bytes_per_second: 512 * KIB,
            ..Self::relay()
        }
    }

    /// The largest message to take, up to 1 GiB. A peer that sends a larger one is closed.
    #[must_use]
    pub fn with_incoming_message_bytes(self, bytes: usize) -> Self {
        Self { incoming_message_bytes: bytes.min(MAX_MESSAGE_BYTES), ..self }
    }

    /// The largest message to send, up to 1 GiB. A larger one is an error, and the link goes on.
    #[must_use]
    pub fn with_outgoing_message_bytes(self, bytes: usize) -> Self {
        Self { outgoing_message_bytes: bytes.min(MAX_MESSAGE_BYTES), ..self }
    }

    /// How much may already be waiting for the peer when another message is sent. Past it, the
    /// peer is closed as not reading. So a link holds at most this and one more message.
    #[must_use]
    pub fn with_backlog_bytes(self, bytes: usize) -> Self {
        Self { backlog_bytes: bytes, ..self }
    }

    /// How fast messages leave, at least 1 KiB/s. Faster ones wait in the backlog.
    #[must_use]
    pub fn with_message_bytes_per_second(self, rate: usize) -> Self {
        Self { message_bytes_per_second: rate.max(MIN_RATE_BYTES_PER_SECOND), ..self }
    }

    /// How fast datagrams leave, at least 1 KiB/s. Faster ones are dropped and counted.
    #[must_use]
    pub fn with_datagram_bytes_per_second(self, rate: usize) -> Self {
        Self { datagram_bytes_per_second: rate.max(MIN_RATE_BYTES_PER_SECOND), ..self }
    }

    /// How long the peer may be silent, from 100 ms to an hour; the shorter of the two ends' applies.
    /// A peer that answers but takes no waiting message for twice this long is closed as not reading.
    #[must_use]
    pub fn with_idle_timeout(self, timeout: Duration) -> Self {
        Self { idle_timeout: timeout.clamp(MIN_IDLE_TIMEOUT, MAX_IDLE_TIMEOUT), ..self }
    }

    /// The largest message to take.
    pub fn incoming_message_bytes(&self) -> usize {
        self.incoming_message_bytes
    }

    /// How fast messages may leave.
    pub fn message_bytes_per_second(&self) -> usize {
        self.message_bytes_per_second
    }

    /// How fast datagrams may leave.
    pub fn datagram_bytes_per_second(&self) -> usize {
        self.datagram_bytes_per_second
    }

    /// How long the peer may be silent.
    pub fn idle_timeout(&self) -> Duration {
        self.idle_timeout
    }

    /// Fails if the message is too large to send.
    pub fn check_outgoing_message(&self, message: &[u8]) -> Result<(), SendError> {
        check_size(message, self.outgoing_message_bytes)
    }

    /// Whether another message may be sent while `bytes` are waiting for the peer.
    pub fn allows_backlog(&self, bytes: usize) -> bool {
        bytes <= self.backlog_bytes
    }
}

/// Fails if the datagram is too large to send.
pub fn check_datagram(datagram: &[u8]) -> Result<(), SendError> {
    check_size(datagram, MAX_DATAGRAM_BYTES)
}

fn check_size(payload: &[u8], limit: usize) -> Result<(), SendError> {
    if payload.len() > limit {
        return Err(SendError::TooLarge { size: payload.len(), limit });
    }
    Ok(())
}

/// What a message counts for in a queue: a little over its length, so that empty ones count too.
pub fn queued_bytes(message: &[u8]) -> usize {
    message.len() + MESSAGE_OVERHEAD_BYTES
}
