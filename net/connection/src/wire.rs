//! Carrying bytes between a predictor and its link.

use std::time::Duration;

use retick::Game;
use retick_protocol::{CloseKind, CloseReason, Predictor, Transmit};
use retick_transport::{CloseCode, Closed, Link, Received};

/// Keeps a flood from starving the ticks. Whatever is left waits for the next poll.
pub(crate) const MAX_READS_PER_POLL: usize = 1024;

/// Returns whether more may be waiting.
pub fn receive<G: Game>(now: Duration, link: &mut dyn Link, predictor: &mut Predictor<G>) -> bool {
    for _ in 0..MAX_READS_PER_POLL {
        match link.receive() {
            Ok(Some(Received::Datagram(bytes))) => predictor.handle_datagram(now, &bytes),
            Ok(Some(Received::Message(bytes))) => predictor.handle_message(now, &bytes),
            Ok(None) => return false,
            Err(closed) => {
                predictor.handle_closed(reason_for(closed));
                return false;
            }
        }
    }
    true
}

/// Sends all that the predictor has for the relay.
pub fn send<G: Game>(link: &mut dyn Link, predictor: &mut Predictor<G>) {
    // If a send fails the link has ended, and the next `receive` says why.
    while let Some(transmit) = predictor.poll_transmit() {
        match transmit {
            Transmit::Datagram(bytes) => drop(link.send_datagram(&bytes)),
            Transmit::Message(bytes) => drop(link.send_message(bytes)),
            Transmit::Close(reason) => link.close(CloseCode(reason.code()), reason.text()),
        }
    }
}

pub(crate) fn reason_for(closed: Closed) -> CloseReason {
    match closed.code() {
        None | Some(CloseCode::DROPPED | CloseCode::NOT_READING) => {
            CloseReason::with_detail(CloseKind::LinkLost, closed)
        }
        Some(CloseCode(code)) => CloseReason::from_link(code, closed.text().unwrap_or_default()),
    }
}
