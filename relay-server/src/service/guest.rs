//! One client's link, in the protocol's terms.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::Waker;
use std::time::{Duration, Instant};

use retick_protocol::{Applicant, CloseKind, CloseReason, ConnectionId};
use retick_transport::{CloseCode, Closed, Link, PeerAddress, Received, SendError, Transport};

use super::census::{Slot, Source};
use super::parting::Parting;
use super::shared::Shared;

pub(super) struct Guest {
    pub(super) id: ConnectionId,
    /// Without one it is past a limit, and gets in only by displacing its own older connection.
    pub(super) slot: Result<Slot, Parting>,
    pub(super) transport: Transport,
    link: Box<dyn Link>,
    /// Its part in the relay's total.
    backlog_bytes: usize,
    shared: Arc<Shared>,
}

impl Guest {
    pub(super) fn new(shared: Arc<Shared>, id: ConnectionId, link: Box<dyn Link>) -> Self {
        let transport = link.transport();
        shared.metrics.count_connections(transport, 1);
        let slot = shared.census.enter(shared.census.source(link.peer_address()));
        Self { id, slot, transport, link, backlog_bytes: 0, shared }
    }

    pub(super) fn address(&self) -> PeerAddress {
        self.link.peer_address()
    }

    pub(super) fn source(&self) -> Source {
        self.shared.census.source(self.address())
    }

    /// Datagrams wake nobody: they wait, with their time of arrival, for the room's next deadline.
    pub(super) fn set_waker(&mut self, waker: Waker) {
        self.link.set_wake_on_datagrams(false);
        self.link.set_waker(waker);
    }

    pub(super) fn receive(&mut self) -> Result<Option<(Received, Instant)>, Parting> {
        self.link.receive_timed().map_err(|closed| parting_for(&closed))
    }

    pub(super) fn send_datagram(&mut self, datagram: &[u8]) -> Result<(), Parting> {
        check_sent(self.link.send_datagram(datagram))
    }

    pub(super) fn send_message(&mut self, message: Vec<u8>) -> Result<(), Parting> {
        self.check_backlog()?;
        self.set_backlog(self.backlog_bytes + message.len());
        check_sent(self.link.send_message(message))
    }

    /// Looks at what is too costly to ask the link on every tick.
    pub(super) fn review(&mut self) -> Result<(), Parting> {
        if let Ok(slot) = &mut self.slot {
            slot.follow(self.link.peer_address());
        }
        self.check_backlog()
    }

    /// While the total is past its limit, whoever holds more than an equal share must go. There
    /// always is such a one, and it is never a client that keeps up.
    fn check_backlog(&mut self) -> Result<(), Parting> {
        if self.backlog_bytes > 0 {
            self.set_backlog(self.link.stats().backlog_bytes);
        }
        let limit = self.shared.limits.total_backlog_bytes;
        let share = limit / self.shared.backlogged.load(Ordering::Relaxed).max(1);
        if self.backlog_bytes > share && self.shared.metrics.backlog_bytes.get() as usize > limit {
            let detail = "too many messages wait for clients that do not read them";
            return Err(Parting::full("max_total_backlog_bytes", detail));
        }
        Ok(())
    }

    fn set_backlog(&mut self, bytes: usize) {
        let before = std::mem::replace(&mut self.backlog_bytes, bytes);
        self.shared.metrics.backlog_bytes.inc_by(bytes as i64 - before as i64);
        match (before, bytes) {
            (0, 1..) => self.shared.backlogged.fetch_add(1, Ordering::Relaxed),
            (1.., 0) => self.shared.backlogged.fetch_sub(1, Ordering::Relaxed),
            _ => 0,
        };
    }

    /// The link finishes closing in the background.
    pub(super) fn close(mut self, reason: &CloseReason) {
        self.link.close(CloseCode(reason.code()), reason.text());
    }

    /// Turns away a client that is in no room.
    pub(super) fn refuse(self, now: Duration, applicant: Option<&Applicant>, parting: &Parting) {
        self.shared.metrics.refusals.count(parting.label());
        self.shared.log.refused(now, (self.address(), self.transport), applicant, &parting.reason);
        self.close(&parting.reason);
    }

    /// Ends a connection that was in a room.
    pub(super) fn dismiss(self, parting: &Parting) {
        self.shared.metrics.disconnects.count(parting.label());
        self.close(&parting.reason);
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.set_backlog(0);
        self.shared.metrics.count_connections(self.transport, -1);
    }
}

/// A closed link is left for `receive` to report, since the client's own reason may still be unread.
fn check_sent(sent: Result<(), SendError>) -> Result<(), Parting> {
    match sent {
        Ok(()) | Err(SendError::Closed(_)) => Ok(()),
        Err(error) => Err(Parting::new(CloseKind::Internal, error)),
    }
}

fn parting_for(closed: &Closed) -> Parting {
    match closed {
        Closed::ByPeer { code, text } if code.0 < CloseCode::DROPPED.0 => {
            CloseReason::from_link(code.0, text).into()
        }
        Closed::Locally { code: CloseCode::MALFORMED, text } => {
            Parting::new(CloseKind::Malformed, text)
        }
        Closed::Locally { code: CloseCode::MESSAGE_TOO_LARGE, text } => {
            Parting::new(CloseKind::Malformed, text).at("max_message_bytes")
        }
        Closed::Locally { code: CloseCode::NOT_READING, text } => {
            Parting::new(CloseKind::LinkLost, text).at("max_backlog_bytes")
        }
        Closed::TimedOut => Parting::new(CloseKind::TimedOut, closed),
        Closed::Failed(cause) => Parting::new(CloseKind::LinkLost, cause),
        _ => Parting::new(CloseKind::LinkLost, closed),
    }
}
