//! The client's side of an enquiry.

use std::time::Duration;

use super::RelayInfo;
use super::info::MAX_INFO_BYTES;
use crate::handshake::check_versions;
use crate::limits::ANSWER_TIMEOUT;
use crate::wire::{self, Envelope, Malformed};
use crate::{CloseKind, CloseReason, PROTOCOL_VERSION};

/// Asks a relay for its [`RelayInfo`]. It needs no key and no game.
///
/// Give it the link's ordered messages, and close the link after its answer or any error.
#[derive(Debug)]
pub struct Enquirer {
    /// When the latest message was sent.
    asked_at: Duration,
    /// Set once the relay has greeted.
    first_rtt: Option<Duration>,
}

/// What an [`Enquirer`] wants next.
#[derive(Debug)]
pub enum EnquiryStep {
    /// Send this on the ordered channel, and wait for the next message.
    Reply(Vec<u8>),
    /// The relay has answered.
    Done {
        /// Its answer, in which every text is safe to print.
        info: RelayInfo,
        /// The shorter of the two round trips that this took.
        rtt: Duration,
    },
}

impl Enquirer {
    /// For a link that has just opened. Send the message on its ordered channel.
    pub fn new(now: Duration) -> (Self, Vec<u8>) {
        (Self { asked_at: now, first_rtt: None }, wire::greeting(PROTOCOL_VERSION, &[]))
    }

    /// When [`poll`](Self::poll) gives up.
    pub fn deadline(&self) -> Duration {
        self.asked_at + ANSWER_TIMEOUT
    }

    /// Fails once the relay has taken too long.
    pub fn poll(&self, now: Duration) -> Result<(), CloseReason> {
        if now < self.deadline() {
            return Ok(());
        }
        let detail = format!("the link opened, but nothing came in {ANSWER_TIMEOUT:?}");
        Err(CloseReason::with_detail(CloseKind::NoAnswer, detail))
    }

    /// Takes the relay's next ordered message.
    pub fn handle_message(
        &mut self,
        now: Duration,
        message: &[u8],
    ) -> Result<EnquiryStep, CloseReason> {
        let rtt = now.saturating_sub(self.asked_at);
        match (self.first_rtt, Envelope::open(message, MAX_INFO_BYTES)?) {
            (_, Envelope::Close(reason)) => Err(reason),
            (None, Envelope::Greeting { version, .. }) => {
                check_versions(version, PROTOCOL_VERSION)?;
                (self.asked_at, self.first_rtt) = (now, Some(rtt));
                Ok(EnquiryStep::Reply(wire::enquiry(&())))
            }
            (Some(first), Envelope::Enquiry(body)) => {
                let info = wire::read::<RelayInfo>(body)?.tidied();
                Ok(EnquiryStep::Done { info, rtt: rtt.min(first) })
            }
            _ => Err(Malformed("the enquiry's messages are out of order").into()),
        }
    }
}
