//! A streamed client's replica: taking in updates, and predicting on from them.

use std::time::Duration;

use retick::stream::{Applied, Replica, StreamError};
use retick::{Game, SimulationBuilder, Tick};

use super::course::Course;
use super::outbox::Outbox;
use super::parts::Parts;
use super::recovery::{check_loaded, unusable};
use super::session::Session;
use super::{ClientEvent, Output, SnapshotCause};
use crate::inputs::Row;
use crate::limits::{MAX_APPLIED_PER_POLL_UPDATES, MAX_BUFFERED_TICKS, MAX_TOLD_RESULTS};
use crate::output::round_number;
use crate::wire::{ClientMessage, Part};
use crate::{CloseKind, CloseReason, Desync, RoundResult};

/// One edition of the view.
pub(super) struct Streamed<G: Game> {
    pub(super) replica: Replica<G>,
    edition: u8,
    /// The latest tick that the relay is known to have closed.
    pub(super) closed: Tick,
    parts: Parts,
}

impl<G: Game> Streamed<G> {
    pub(super) fn open(
        builder: SimulationBuilder<G>,
        edition: u8,
        first_update: &[u8],
    ) -> Result<Box<Self>, CloseReason> {
        let replica = Replica::new(builder, first_update).map_err(unusable)?;
        let closed = replica.view().tick();
        Ok(Box::new(Self { replica, edition, closed, parts: Parts::default() }))
    }

    /// Takes a part of the update to `tick`. One of another edition is as good as lost.
    pub(super) fn receive_part(
        &mut self,
        edition: u8,
        tick: Tick,
        part: Part,
    ) -> Result<(), CloseReason> {
        match (edition == self.edition).then(|| self.parts.add(tick, part)).flatten() {
            Some(update) => self.receive(&update),
            None => Ok(()),
        }
    }

    pub(super) fn receive(&mut self, update: &[u8]) -> Result<(), CloseReason> {
        self.replica.receive(update).map_err(malformed)
    }

    pub(super) fn predict(&mut self, own: Option<&Outbox>) {
        let simulation = self.replica.simulation();
        let input = |seat| own?.input_or_guess::<G::Input>(seat, simulation.tick().next());
        let row = Row { seats: (0..simulation.seats().into()).map(input).collect(), changes: None };
        self.replica.predict(&row.inputs());
    }

    /// Undoes the predicted ticks after `end`, and returns it if there were any.
    pub(super) fn cut(&mut self, end: Tick) -> Option<Tick> {
        (end < self.replica.simulation().tick() && self.replica.rewind(end).is_ok()).then_some(end)
    }
}

impl<G: Game> Session<G> {
    /// Applies and checks the updates that the clock has come to. That undoes what was predicted.
    pub(super) fn apply_updates(
        &mut self,
        now: Duration,
        out: &mut Output<G>,
    ) -> Result<(), CloseReason> {
        let (head, due) = (self.course.head(), self.due_tick(now).or(self.end));
        let mut has_rolled_back = false;
        for applied_so_far in 0.. {
            let Course::Streamed(streamed) = &mut self.course else { break };
            if due.is_some_and(|due| streamed.replica.view().tick() >= due) {
                break;
            }
            if applied_so_far == MAX_APPLIED_PER_POLL_UPDATES {
                self.work_since = Some(now);
                break;
            }
            let applied = match streamed.replica.apply_next() {
                Ok(Some(applied)) => applied,
                Ok(None) => break,
                // A view that is known to be wrong may lack what an update builds on.
                Err(_) if self.recovery.halt() => return Ok(()),
                Err(error) => return Err(malformed(error)),
            };
            check_loaded(self.course.simulation(), self.end)?;
            if applied.was_mispredicted
                && applied.tick <= head
                && !std::mem::replace(&mut has_rolled_back, true)
            {
                out.note_rollback(head, applied.tick.previous());
            }
            self.check_update(now, &applied, out);
        }
        if let Some(outbox) = &mut self.outbox {
            let out_of_reach = Tick(self.course.closed().0.saturating_sub(MAX_BUFFERED_TICKS));
            outbox.forget_superseded(self.course.received().max(out_of_reach));
        }
        Ok(())
    }

    fn check_update(&mut self, now: Duration, applied: &Applied, out: &mut Output<G>) {
        let &Applied { tick, crc: client_crc, relay_crc, .. } = applied;
        self.recovery.count_check(tick, client_crc, client_crc == relay_crc, &mut out.stats);
        out.log_view(self.course.simulation());
        if client_crc == relay_crc {
            self.announce_told_result(out);
        } else if !self.recovery.is_waiting() {
            out.note_desync(Desync { tick, relay_crc, client_crc, untracked: false });
            let request = ClientMessage::ViewRequest { tick, relay_crc, client_crc };
            self.request(now, SnapshotCause::Healed, &request, out);
        }
    }

    pub(super) fn note_result(&mut self, result: RoundResult) {
        if self.told_results.len() == MAX_TOLD_RESULTS {
            self.told_results.pop_front();
        }
        self.told_results.push_back(result);
    }

    /// An outcome that is worked out from a part of the world counts only if the relay has the same.
    fn announce_told_result(&mut self, out: &mut Output<G>) {
        let simulation = self.course.simulation();
        let (round, tick) = (round_number(simulation), simulation.tick());
        if let Some(told) = self.told_results.iter().rfind(|told| told.round == round)
            && told.tick <= tick
            && let Some(outcome) = simulation.outcome()
            && RoundResult::new(round, told.tick, &outcome) == *told
            && self.recovery.announces(round, tick)
        {
            out.events.push(ClientEvent::RoundEnded { round, tick, outcome });
        }
    }
}

fn malformed(error: StreamError) -> CloseReason {
    CloseReason::with_detail(CloseKind::Malformed, error)
}
