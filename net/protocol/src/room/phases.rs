//! How a room gets from waiting to running, and to its end.

use std::time::Duration;

use retick::Game;

use super::Room;
use super::peer::Peer;
use super::rounds::Stage;
use super::schedule::Schedule;
use crate::limits::{END_LINGER, READY_TIMEOUT, RESUME_WAIT, ROSTER_LINGER, START_DELAY};
use crate::{CloseKind, CloseReason, ConnectionId, RoomEvent};

/// The most that one slow client can add to the start delay.
const MAX_START_ALLOWANCE: Duration = Duration::from_secs(2);
/// Clients aim to be up to a few ticks early, so the first tick waits that much longer.
const START_MARGIN_TICKS: u32 = 4;

#[derive(Clone, Copy)]
pub(super) enum Phase {
    Waiting {
        full_since: Option<Duration>,
    },
    /// Resumed, with the clock stopped. It is kept `until` then even if nobody comes.
    Holding {
        until: Duration,
        first_back: Option<Duration>,
    },
    Running(Schedule),
    /// Delayed spectators go on by the schedule.
    Ended {
        since: Duration,
        schedule: Schedule,
    },
}

impl<G: Game> Room<G> {
    /// Whether the match has started. A resumed one has.
    pub fn has_started(&self) -> bool {
        !matches!(self.phase, Phase::Waiting { .. })
    }

    /// Whether the last tick has closed. The room must still be driven until it is abandoned.
    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Ended { .. })
    }

    /// Makes a match that has no last tick end with its round, or now if that is over.
    pub fn drain(&mut self, now: Duration) {
        self.is_draining = true;
        self.end_if_due(now);
    }

    pub(super) fn start_when_ready(&mut self, now: Duration) {
        if matches!(self.phase, Phase::Running(_) | Phase::Ended { .. }) {
            return;
        }
        let players = self.peers.values().filter(|peer| peer.seat().is_some());
        let join_times = players.map(|peer| peer.join_time);
        let have_loaded = join_times.clone().all(|time| time.is_some());
        let (has_peers, is_wanted) = (!self.peers.is_empty(), self.wants_round());
        let is_awaiting = self.seats.any_awaited();
        let (since, has_cause, is_complete, patience) = match &mut self.phase {
            Phase::Waiting { full_since } => (full_since, is_wanted, have_loaded, READY_TIMEOUT),
            Phase::Holding { first_back, .. } => {
                let has_cause = !is_awaiting || join_times.clone().next().is_some();
                (first_back, has_cause, have_loaded && !is_awaiting, RESUME_WAIT)
            }
            _ => return,
        };
        *since = (has_peers && has_cause).then(|| since.unwrap_or(now));
        if since.is_none_or(|since| !is_complete && now < since + patience) {
            return;
        }
        // Joining took each client at least a round trip, which is what its first input needs too.
        let allowance = join_times.flatten().max().unwrap_or_default().min(MAX_START_ALLOWANCE);
        let margin = Duration::from_secs(START_MARGIN_TICKS.into()) / self.tick_rate();
        let closes = now + START_DELAY + allowance + margin;
        if !self.has_started() {
            self.note_round_begun();
            self.recording.start(&self.ledger);
        }
        self.phase =
            Phase::Running(Schedule::new(self.ledger.closed().next(), closes, self.tick_rate()));
        self.seats.start();
        self.revision += 1;
        self.next_send = now;
        self.events.push(RoomEvent::Started);
        self.end_if_due(now);
    }

    pub(super) fn end_if_due(&mut self, now: Duration) {
        let (Phase::Running(schedule), tick) = (self.phase, self.ledger.closed()) else { return };
        let is_due = match self.wishes.last_tick {
            Some(last) => last == tick,
            None => self.is_draining && matches!(self.rounds.stage, Stage::Results { .. }),
        };
        if is_due {
            self.phase = Phase::Ended { since: now, schedule };
            self.revision += 1;
            self.recording.finish();
            self.events.push(RoomEvent::Ended { tick, crc: self.simulation().checksum() });
        }
    }

    pub(super) fn close_if_idle(&mut self, now: Duration) {
        if let Some(detail) = self.waited_too_long(now).or_else(|| self.deserted_too_long(now)) {
            self.close(now, &CloseReason::with_detail(CloseKind::Idle, detail));
            self.seats.release_all();
            let schedule = Schedule::new(self.ledger.closed(), now, self.tick_rate());
            (self.phase, self.gallery) = (Phase::Ended { since: now, schedule }, None);
        }
    }

    fn waited_too_long(&mut self, now: Duration) -> Option<String> {
        let what = match (self.phase, self.rounds.stage) {
            (Phase::Waiting { .. }, _) => "its match",
            (Phase::Running(_), Stage::Results { .. }) if self.wishes.has_lobby => "a rematch",
            _ => return None,
        };
        let limit = self.options.idle_limit;
        (now.saturating_sub(*self.idle_since.get_or_insert(now)) >= limit)
            .then(|| format!("{what} did not start in {limit:?}"))
    }

    /// Spectators must not keep a match ticking and recording for ever.
    fn deserted_too_long(&mut self, now: Duration) -> Option<String> {
        let is_deserted =
            matches!(self.phase, Phase::Running(_)) && self.seats.connected().next().is_none();
        self.deserted_since = is_deserted.then(|| self.deserted_since.unwrap_or(now));
        let time = now.saturating_sub(self.deserted_since?);
        let creator_watches = self.creator.as_ref().is_some_and(|(name, key)| {
            self.peers.values().any(|peer| peer.name == *name && peer.key == *key)
        });
        let limit = match creator_watches || self.wishes.bots == self.wishes.seats {
            true => self.options.idle_limit,
            false => self.options.seat_reservation.max(END_LINGER),
        };
        // Delayed spectators still get to see all that was played.
        (time >= limit.saturating_add(self.options.delay(&self.wishes)))
            .then(|| format!("no player was connected for {limit:?}"))
    }

    pub(super) fn dismiss_after_end(&mut self, now: Duration) {
        let Phase::Ended { since, .. } = self.phase else { return };
        let is_due = |&(&connection, peer): &(&ConnectionId, &Peer)| {
            let awaits_others = peer.has_finished && peer.roster_revision.is_some();
            let linger = if awaits_others { END_LINGER + ROSTER_LINGER } else { END_LINGER };
            let delay = peer.seat().map_or(self.options.delay(&self.wishes), |_| Duration::ZERO);
            now >= since + delay + linger && self.inquiries.of(connection).is_none()
        };
        let due: Vec<_> = self.peers.iter().filter(is_due).map(|(&id, _)| id).collect();
        for connection in due {
            self.disconnect(now, connection, self.ended_reason());
        }
    }

    pub(super) fn ended_reason(&self) -> CloseReason {
        let detail = format!("its last tick was {}", self.ledger.closed().0);
        CloseReason::with_detail(CloseKind::MatchEnded, detail)
    }
}
