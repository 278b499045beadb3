//! What a room does as time passes.

use std::time::Duration;

use retick::{Game, Seat};

use super::peer::Peer;
use super::schedule::Schedule;
use super::{Phase, Room};
use crate::limits::{
    END_LINGER, IDLE_INTERVAL, MAX_CLOSED_PER_POLL_TICKS, MAX_QUEUED_TRANSMITS, READY_TIMEOUT,
    ROSTER_LINGER, START_DELAY, UNTRACKED_INTERVAL,
};
use crate::wire::{self, Entry, Pace, RelayMessage};
use crate::{ConnectionId, RoomEvent, Transmit};

/// The most that one slow client can add to the start delay.
const MAX_START_ALLOWANCE: Duration = Duration::from_secs(2);
/// Clients aim to be up to a few ticks early, so the first tick waits that much longer.
const START_MARGIN_TICKS: u32 = 4;

impl<G: Game> Room<G> {
    /// When to [`poll`](Self::poll) next, at the latest. It may already have passed. What arrives
    /// in between needs no poll, but may leave transmits and events.
    pub fn next_deadline(&self) -> Duration {
        match self.phase {
            Phase::Running(schedule) => {
                self.next_send.min(schedule.closes(self.ledger.closed().next()))
            }
            _ => self.next_send,
        }
    }

    /// Closes the ticks that are due, and sends them. Hand over whatever has arrived first, or
    /// inputs that came in time are replaced.
    pub fn poll(&mut self, now: Duration) {
        let before = self.ledger.closed();
        self.start_when_ready(now);
        for _ in 0..MAX_CLOSED_PER_POLL_TICKS {
            if !self.close_due_tick(now) {
                break;
            }
        }
        if self.ledger.closed() != before || now >= self.next_send {
            self.serve_peers(now);
            self.send_due_snapshots(now);
            self.advance_inquiries(now);
            self.dismiss_after_end(now);
            self.send_roster();
        }
    }

    fn dismiss_after_end(&mut self, now: Duration) {
        let Phase::Ended { since } = self.phase else { return };
        let is_due = |&(&connection, peer): &(&ConnectionId, &Peer)| {
            let awaits_others = peer.has_finished && peer.roster_revision.is_some();
            let linger = if awaits_others { END_LINGER + ROSTER_LINGER } else { END_LINGER };
            now >= since + linger && self.inquiries.of(connection).is_none()
        };
        let due: Vec<_> = self.peers.iter().filter(is_due).map(|(&id, _)| id).collect();
        for connection in due {
            self.disconnect(now, connection, self.ended_reason());
        }
    }

    fn send_roster(&mut self) {
        for (&connection, peer) in &mut self.peers {
            let known = peer.roster_revision.as_mut();
            if let Some(update) = known.and_then(|known| self.register.update(known)) {
                let message = peer.message(&RelayMessage::Roster(Box::new(update)));
                self.transmits.push_back((connection, message));
            }
        }
    }

    fn tick_rate(&self) -> u32 {
        self.simulation().identity().tick_rate()
    }

    fn start_when_ready(&mut self, now: Duration) {
        let Phase::Waiting { full_since } = &mut self.phase else { return };
        if self.seats.unowned() > 0 || self.peers.is_empty() {
            *full_since = None;
            return;
        }
        let players = self.peers.values().filter(|peer| peer.seat.is_some());
        let join_times = players.map(|peer| peer.join_time);
        let all_ready = join_times.clone().all(|time| time.is_some());
        if !all_ready && now < *full_since.get_or_insert(now) + READY_TIMEOUT {
            return;
        }
        // Joining took each client at least a round trip, which is what its first input needs too.
        let allowance = join_times.flatten().max().unwrap_or_default().min(MAX_START_ALLOWANCE);
        let margin = Duration::from_secs(START_MARGIN_TICKS.into()) / self.tick_rate();
        let closes = now + START_DELAY + allowance + margin;
        self.phase =
            Phase::Running(Schedule::new(self.ledger.closed().next(), closes, self.tick_rate()));
        self.seats.start();
        self.recording.start(&self.ledger);
        self.next_send = now;
        self.events.push(RoomEvent::Started);
        self.end_after_last_tick(now);
    }

    fn close_due_tick(&mut self, now: Duration) -> bool {
        let Phase::Running(schedule) = &mut self.phase else { return false };
        let tick = self.ledger.closed().next();
        if now < schedule.closes(tick) {
            return false;
        }
        self.stats.overdue_ticks += u64::from(now > schedule.closes(tick.next()));
        schedule.forgive_lag(now, tick);

        let seats = Seat::all(self.simulation().seats());
        for (seat, entry) in seats.zip(self.ledger.close_tick(&mut self.seats)) {
            if *entry == Entry::Replaced
                && let Some(connection) = self.seats.connection(seat)
                && let Some(peer) = self.peers.get_mut(&connection)
            {
                peer.late_inputs += 1;
                self.stats.late_inputs += 1;
            }
        }
        self.stats.closed_ticks += 1;
        if self.recording.record_or_stop(&self.ledger) {
            self.events.push(RoomEvent::RecordingStopped { tick });
        }
        if let Some(finding) = self.simulation().audit().filter(|_| now >= self.next_untracked) {
            self.next_untracked = now + UNTRACKED_INTERVAL;
            self.events.push(RoomEvent::Untracked { tick, finding });
        }
        if let Some(round_ended) = self.ledger.note_outcome() {
            self.events.push(round_ended);
        }
        self.end_after_last_tick(now);
        true
    }

    fn end_after_last_tick(&mut self, now: Duration) {
        let tick = self.ledger.closed();
        if self.last_tick == Some(tick) {
            self.phase = Phase::Ended { since: now };
            self.recording.finish();
            self.events.push(RoomEvent::Ended { tick, crc: self.simulation().checksum() });
        }
    }

    fn pace(&self, now: Duration) -> Pace {
        match self.phase {
            Phase::Waiting { .. } => Pace::Waiting { present: self.present() },
            Phase::Running(schedule) => {
                let closes = schedule.closes(self.ledger.closed().next());
                let millis =
                    |from: Duration, to: Duration| wire::millis(to.saturating_sub(from)) as i64;
                Pace::Running { next_close_ms: millis(now, closes) - millis(closes, now) }
            }
            Phase::Ended { .. } => Pace::Over,
        }
    }

    fn serve_peers(&mut self, now: Duration) {
        let pace = self.pace(now);
        let mut failed = Vec::new();
        for (&connection, peer) in &mut self.peers {
            let mut out = |transmit: Transmit| {
                let droppable = matches!(transmit, Transmit::Datagram(_));
                if !droppable || self.transmits.len() < MAX_QUEUED_TRANSMITS {
                    self.transmits.push_back((connection, transmit));
                }
            };
            if peer.is_welcomed {
                peer.send(now, pace, &self.ledger, &self.seats, &mut out);
            }
            failed.extend(peer.check_silence(now).err().map(|reason| (connection, reason)));
        }
        for (connection, reason) in failed {
            self.disconnect(now, connection, reason);
        }
        self.next_send = match pace {
            Pace::Waiting { .. } => now + IDLE_INTERVAL,
            _ => now + wire::heartbeat(self.tick_rate()),
        };
    }
}
