//! Staying until the others have what they need.

use std::time::Duration;

use crate::link::Links;
use crate::message::{Message, Parting};
use crate::{Error, PeerId, Status};

/// Long enough to answer again if a receipt is lost.
const MIN_LINGER: Duration = Duration::from_millis(250);
const MAX_LINGER: Duration = Duration::from_secs(3);

pub(crate) struct Farewell {
    pub(crate) ending: Status,
    since: Duration,
    /// Those who may lack something of this peer's.
    waiting_for: Vec<PeerId>,
}

impl Farewell {
    pub(crate) fn new(
        ending: Status,
        waiting_for: Vec<PeerId>,
        now: Duration,
        links: &mut Links,
    ) -> Self {
        let parting = match &ending {
            Status::Failed(Error::Desync { tick, .. }) => Parting::Desync(*tick),
            Status::Failed(Error::ForeignDesync { tick, .. }) => Parting::ForeignDesync(*tick),
            Status::Failed(Error::LostContact { .. } | Error::Stalled { .. }) => {
                Parting::LostContact
            }
            _ => Parting::Plain,
        };
        links.say_last(&Message::Goodbye(parting, ending.to_string()));
        Self { ending, since: now, waiting_for }
    }

    pub(crate) fn is_over(&mut self, now: Duration, links: &mut Links) -> bool {
        self.waiting_for.retain(|peer| {
            let mut messages = std::iter::from_fn(|| links.next_message(*peer).ok().flatten());
            !messages.any(|it| matches!(it, Message::Goodbye(..))) && !links.is_delivered(*peer)
        });
        let linger = if self.waiting_for.is_empty() { MIN_LINGER } else { MAX_LINGER };
        now.saturating_sub(self.since) >= linger
    }
}
