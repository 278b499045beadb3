//! What a room does as time passes.

use std::time::Duration;

use retick::{Game, Seat};

use super::gallery::{Gallery, seen_from_mut};
use super::rounds::Stage;
use super::{Phase, Room};
use crate::limits::{
    IDLE_INTERVAL, MAX_CLOSED_PER_POLL_TICKS, MAX_QUEUED_TRANSMITS, ROOM_AUDIT_INTERVAL_TICKS,
    START_DELAY, UNTRACKED_INTERVAL,
};
use crate::wire::{self, Entry, Pace, RelayMessage};
use crate::{RoomEvent, Transmit};

impl<G: Game> Room<G> {
    /// When to [`poll`](Self::poll) next, at the latest. It may already have passed. What arrives
    /// in between needs no poll, but may leave transmits and events.
    pub fn next_deadline(&self) -> Duration {
        let due = self.next_tick_due().or(self.next_release_after_end());
        due.map_or(self.next_send, |due| due.min(self.next_send))
    }

    /// When the next tick is to close, if the clock runs.
    pub fn next_tick_due(&self) -> Option<Duration> {
        let Phase::Running(schedule) = self.phase else { return None };
        Some(schedule.closes(self.ledger.closed().next()))
    }

    fn next_release_after_end(&self) -> Option<Duration> {
        let Phase::Ended { schedule, .. } = self.phase else { return None };
        let gallery = self.gallery.as_ref().filter(|gallery| !gallery.has_caught_up())?;
        Some(gallery.next_release(schedule))
    }

    /// Closes the ticks that are due, and sends them. Hand over whatever has arrived first, or
    /// inputs that came in time are replaced.
    pub fn poll(&mut self, now: Duration) {
        self.revision += u64::from(self.seats.expire(now));
        self.start_when_ready(now);
        let ticks = (0..MAX_CLOSED_PER_POLL_TICKS).take_while(|_| {
            let has_ticked = self.close_due_tick(now) || self.release_due_tick(now);
            self.settle_views(now);
            has_ticked
        });
        if ticks.count() > 0 || now >= self.next_send {
            self.serve_peers(now);
            self.send_due_snapshots(now);
            self.advance_inquiries(now);
            self.dismiss_after_end(now);
            self.send_roster();
            self.send_lobby(now);
            self.send_tick_time();
            self.close_if_idle(now);
        }
    }

    fn send_roster(&mut self) {
        let is_delayed =
            |gallery: &Gallery<G>| self.register.latest_tick() > gallery.ledger.closed();
        let is_secret = self.gallery.as_ref().is_some_and(is_delayed);
        for (&connection, peer) in &mut self.peers {
            let may_know = peer.seat().is_some() || !is_secret;
            let known = peer.roster_revision.as_mut().filter(|_| may_know);
            if let Some(update) = known.and_then(|known| self.register.update(known)) {
                let message = peer.message(&RelayMessage::Roster(Box::new(update)));
                self.transmits.push_back((connection, message));
            }
        }
    }

    pub(super) fn tick_rate(&self) -> u32 {
        self.simulation().identity().tick_rate()
    }

    fn close_due_tick(&mut self, now: Duration) -> bool {
        let Phase::Running(schedule) = &mut self.phase else { return false };
        let tick = self.ledger.closed().next();
        if now < schedule.closes(tick) {
            return false;
        }
        self.stats.overdue_ticks += u64::from(now > schedule.closes(tick.next()));
        schedule.forgive_lag(now, tick);
        self.run_tick();
        self.count_inputs();
        if self.recording.record_or_stop(&self.ledger) {
            self.events.push(RoomEvent::RecordingStopped { tick });
        }
        if tick.0.is_multiple_of(ROOM_AUDIT_INTERVAL_TICKS)
            && now >= self.next_untracked
            && let Some(finding) = self.simulation().audit()
        {
            self.next_untracked = now + UNTRACKED_INTERVAL;
            self.events.push(RoomEvent::Untracked { tick, finding });
        }
        if let Some(round_ended) = self.rounds.note_outcome(self.ledger.simulation()) {
            self.events.push(round_ended);
            self.revision += 1;
            if let (Some(gallery), Some(result)) = (&mut self.gallery, &self.rounds.result) {
                gallery.note_result(result.clone());
            }
        }
        self.end_if_due(now);
        true
    }

    fn run_tick(&mut self) {
        let was_over = matches!(self.rounds.stage, Stage::Results { .. });
        let (may_begin_round, borrowed) = (was_over && self.wants_round(), self.seats.borrowed());
        let started = (self.options.stopwatch)();
        let (frame, as_sent_mask) =
            self.rounds.compose(&self.ledger, &mut self.seats, may_begin_round);
        let has_news = frame.changes.is_some() || self.seats.borrowed() != borrowed;
        let shows_news = self.gallery.as_mut().is_some_and(|gallery| gallery.push(&frame));
        self.ledger.append(frame, as_sent_mask);
        self.stats.step_time += (self.options.stopwatch)().saturating_sub(started);
        self.stats.closed_ticks += 1;
        self.revision += u64::from(has_news || shows_news);
        if was_over && self.rounds.stage == Stage::Playing {
            self.note_round_begun();
        }
    }

    fn count_inputs(&mut self) {
        let tick = self.ledger.closed();
        for (seat, entry) in Seat::all(self.simulation().seats()).zip(self.ledger.entries()) {
            let Some(owner) = self.seats.owner(seat) else { continue };
            self.revision += u64::from(owner.first_tick == Some(tick));
            self.stats.inputs += u64::from(*entry != Entry::Empty && !self.seats.has_bot(seat));
            if *entry == Entry::Replaced
                && let Some(peer) = owner.connection().and_then(|id| self.peers.get_mut(&id))
            {
                peer.late_inputs += 1;
                self.stats.late_inputs += 1;
            }
        }
    }

    /// While the match runs, each tick that closes pushes one out to the delayed spectators.
    fn release_due_tick(&mut self, now: Duration) -> bool {
        let is_due = self.next_release_after_end().is_some_and(|due| now >= due);
        if let Some(gallery) = self.gallery.as_mut().filter(|_| is_due) {
            self.revision += u64::from(gallery.release() || gallery.has_caught_up());
        }
        is_due
    }

    /// What the clock is doing, as the peer in `seat` may know it.
    pub(super) fn pace(&self, now: Duration, seat: Option<Seat>) -> Pace {
        let waiting = Pace::Waiting { present: self.present() };
        let closes = match (self.phase, self.gallery.as_ref().filter(|_| seat.is_none())) {
            (Phase::Waiting { .. } | Phase::Holding { .. }, _) => return waiting,
            (Phase::Running(schedule), None) => schedule.closes(self.ledger.closed().next()),
            (Phase::Ended { .. }, gallery) if gallery.is_none_or(Gallery::has_caught_up) => {
                return Pace::Over;
            }
            (Phase::Running(schedule) | Phase::Ended { schedule, .. }, Some(gallery)) => {
                let release = gallery.next_release(schedule);
                if !gallery.has_begun && release > now + START_DELAY {
                    return Pace::Waiting { present: self.simulation().seats() };
                }
                release
            }
            (Phase::Ended { .. }, None) => return Pace::Over,
        };
        let millis = |from: Duration, to: Duration| wire::millis(to.saturating_sub(from)) as i64;
        Pace::Running { next_close_ms: millis(now, closes) - millis(closes, now) }
    }

    fn serve_peers(&mut self, now: Duration) {
        let paces = [None, Some(Seat::default())].map(|seat| self.pace(now, seat));
        let mut failed = Vec::new();
        for (&connection, peer) in &mut self.peers {
            let is_streamed = peer.view.is_some();
            let out = |transmit: Transmit| {
                let droppable = matches!(transmit, Transmit::Datagram(_));
                if !droppable || self.transmits.len() < MAX_QUEUED_TRANSMITS {
                    self.stats.streamed_bytes +=
                        if is_streamed { transmit.size() as u64 } else { 0 };
                    self.transmits.push_back((connection, transmit));
                }
            };
            if peer.is_welcomed {
                let is_live = peer.seat().is_some() || self.gallery.is_none();
                let seats = is_live.then_some(&self.seats);
                let ledger = seen_from_mut(peer.seat(), &mut self.ledger, &mut self.gallery);
                let pace = paces[usize::from(peer.seat().is_some())];
                if is_streamed {
                    let started = (self.options.stopwatch)();
                    let sent = peer.send_view((now, pace), connection, ledger, seats, out);
                    self.stats.view_time += (self.options.stopwatch)().saturating_sub(started);
                    failed.extend(sent.err().map(|reason| (connection, reason)));
                } else {
                    peer.send(now, pace, ledger, seats, out);
                }
            }
            failed.extend(peer.check_silence(now).err().map(|reason| (connection, reason)));
        }
        for (connection, reason) in failed {
            self.disconnect(now, connection, reason);
        }
        self.next_send = match self.phase {
            Phase::Waiting { .. } | Phase::Holding { .. } => now + IDLE_INTERVAL,
            _ => now + wire::heartbeat(self.tick_rate()),
        };
    }
}
