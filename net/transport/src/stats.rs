//! A link's figures.

use std::time::Duration;

/// What one end of a link has measured. Counts run from the link's start.
///
/// Over QUIC and WebTransport, packets and bytes are those of the UDP payloads, with QUIC's overhead. In memory they
/// are the datagrams and messages themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkStats {
    /// The smoothed round trip.
    pub rtt: Duration,
    /// Packets sent.
    pub sent_packets: u64,
    /// Those of the sent packets that were found to be lost.
    pub lost_packets: u64,
    /// Packets received.
    pub received_packets: u64,
    /// Bytes sent.
    pub sent_bytes: u64,
    /// Bytes received.
    pub received_bytes: u64,
    /// Datagrams dropped at this end for being over the rate limit.
    pub throttled_datagrams: u64,
    /// The size of the messages that this end now holds for the peer.
    pub backlog_bytes: usize,
}
