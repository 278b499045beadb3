//! One client's link, in the protocol's terms.

use std::task::Waker;

use retick_protocol::{Applicant, CloseKind, CloseReason, ConnectionId};
use retick_transport::{CloseCode, Closed, Link, PeerAddress, Received, SendError};

use super::log;

pub(super) struct Guest {
    pub(super) id: ConnectionId,
    link: Box<dyn Link>,
}

impl Guest {
    pub(super) fn new(id: ConnectionId, link: Box<dyn Link>) -> Self {
        Self { id, link }
    }

    pub(super) fn address(&self) -> PeerAddress {
        self.link.peer_address()
    }

    pub(super) fn set_waker(&mut self, waker: Waker) {
        self.link.set_waker(waker);
    }

    pub(super) fn receive(&mut self) -> Result<Option<Received>, CloseReason> {
        self.link.receive().map_err(|closed| reason_for(&closed))
    }

    pub(super) fn send_datagram(&mut self, datagram: &[u8]) -> Result<(), CloseReason> {
        check_sent(self.link.send_datagram(datagram))
    }

    pub(super) fn send_message(&mut self, message: Vec<u8>) -> Result<(), CloseReason> {
        check_sent(self.link.send_message(message))
    }

    /// The link finishes closing in the background.
    pub(super) fn close(mut self, reason: &CloseReason) {
        self.link.close(CloseCode(reason.code()), reason.text());
    }

    /// Turns away a client that is in no room.
    pub(super) fn refuse(self, applicant: Option<&Applicant>, reason: &CloseReason) {
        log::refused(self.address(), applicant, reason);
        self.close(reason);
    }
}

/// A closed link is left for `receive` to report, since the client's own reason may still be unread.
fn check_sent(sent: Result<(), SendError>) -> Result<(), CloseReason> {
    match sent {
        Ok(()) | Err(SendError::Closed(_)) => Ok(()),
        Err(error) => Err(CloseReason::with_detail(CloseKind::Internal, error)),
    }
}

fn reason_for(closed: &Closed) -> CloseReason {
    match closed {
        Closed::ByPeer { code, text } if code.0 < CloseCode::DROPPED.0 => {
            CloseReason::from_link(code.0, text)
        }
        Closed::Locally { code: CloseCode::MALFORMED | CloseCode::MESSAGE_TOO_LARGE, text } => {
            CloseReason::with_detail(CloseKind::Malformed, text)
        }
        Closed::TimedOut => CloseReason::with_detail(CloseKind::TimedOut, closed),
        Closed::Failed(cause) => CloseReason::with_detail(CloseKind::LinkLost, cause),
        _ => CloseReason::with_detail(CloseKind::LinkLost, closed),
    }
}
