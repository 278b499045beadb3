//! The bytes on the link. Nothing here knows a game or keeps state between packets.

mod bits;
mod column;
mod datagram;
mod lobby;
mod message;
mod roster;
mod ticks;
mod view;

use std::time::Duration;

pub(crate) use column::{Entry, Format};
pub(crate) use datagram::{
    ClientDatagram, Echo, InputRun, Pace, RelayDatagram, Report, SEQUENCE_BITS,
};
pub(crate) use lobby::{Choices, LobbyView, SeatView};
pub use message::PROTOCOL_VERSION;
pub(crate) use message::{
    Access, ClientMessage, Envelope, Hello, Mismatch, RelayMessage, SignedHello, Turn, Welcome,
    Wishes, admission, close_message, enquiry, greeting, read, tagged,
};
pub(crate) use roster::{RosterHead, RosterLine, RosterUpdate, WireMachine};
pub(crate) use ticks::{Frame, Ticks};
pub(crate) use view::{Part, ViewNews};

use crate::limits::IDLE_INTERVAL;

/// What is wrong with bytes from a peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Malformed(pub(crate) &'static str);

/// Stands for one admission to one epoch of one match. Whatever bears another tag is ignored.
pub(crate) type Tag = u16;

/// The longest time between two datagrams while ticks run. It is longer than a tick, so that it
/// never adds a datagram to the one that each tick brings.
pub(crate) fn heartbeat(tick_rate: u32) -> Duration {
    (Duration::from_secs(1) / tick_rate).min(IDLE_INTERVAL) * 3 / 2
}

/// Times travel as the nearest whole millisecond.
pub(crate) fn millis(time: Duration) -> u64 {
    u64::try_from((time.as_micros() + 500) / 1000).unwrap_or(u64::MAX)
}
