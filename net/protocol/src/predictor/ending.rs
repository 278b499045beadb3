//! From the last checked tick to leaving.

use std::time::Duration;

use retick::Game;

use super::session::Session;
use super::{Checkpoint, ClientStats, Output};
use crate::Roster;
use crate::limits::ROSTER_LINGER;
use crate::wire::ClientMessage;

/// The client has its result. However the link ends from here on, it has finished.
pub(super) struct Ending {
    pub(super) checkpoint: Checkpoint,
    /// Set once the relay has been told.
    leave_by: Option<Duration>,
}

impl<G: Game> Session<G> {
    /// Returns the last tick once that is checked and nothing keeps the client any more.
    pub(super) fn try_finish(&mut self, now: Duration, out: &mut Output<G>) -> Option<Checkpoint> {
        if self.end != Some(self.course.checked()) || self.recovery.is_waiting() {
            return None;
        }
        let checkpoint = Checkpoint { tick: out.stats.last_tick, crc: out.stats.crc };
        let ending = self.ending.get_or_insert(Ending { checkpoint, leave_by: None });
        if self.diagnosis.is_some() {
            return None;
        }
        let leave_by = *ending.leave_by.get_or_insert_with(|| {
            let Checkpoint { tick, crc } = checkpoint;
            let ClientStats { checked_ticks, desyncs, .. } = out.stats;
            let message = ClientMessage::Finished { tick, crc, checked_ticks, desyncs };
            out.transmits.push_back(self.exchange.message(&message));
            now + ROSTER_LINGER
        });
        // The roster has this client's line too, so it settles only once the relay has heard.
        let is_settled = out.roster.as_ref().is_some_and(Roster::is_settled);
        (!self.awaits_roster || self.has_roster && is_settled || now >= leave_by)
            .then_some(checkpoint)
    }
}
