//! Checking CRCs, and getting back in step by a snapshot or a new view.

use std::fmt::Display;
use std::time::Duration;

use retick::{Game, Simulation, Tick};

use super::course::Course;
use super::session::Session;
use super::streamed::Streamed;
use super::{Checkpoint, ClientEvent, ClientStats, Output, SnapshotCause};
use crate::inputs::Row;
use crate::limits::{FAR_BEHIND_TICKS, MAX_START_TICK, RETAINED_CRC_TICKS, SNAPSHOT_TIMEOUT};
use crate::wire::{ClientMessage, Malformed, Mismatch};
use crate::{CloseKind, CloseReason, Desync};

pub(super) struct Recovery<G: Game> {
    request: Option<Request<G>>,
    /// A snapshot may be older than the last check. The ticks that are checked again count once.
    counted: Tick,
    /// The latest round whose outcome was announced, and at which tick.
    pub(super) announced: Option<(u32, Tick)>,
}

struct Request<G: Game> {
    cause: SnapshotCause,
    deadline: Duration,
    /// Whether simulating is a waste, or not possible, until the answer comes.
    halts: bool,
    /// It is loaded by the poll that also runs on from it, so that nobody sees the world go back.
    arrived: Option<Answer<G>>,
}

pub(super) enum Answer<G: Game> {
    Snapshot(Vec<u8>),
    View(Box<Streamed<G>>),
}

impl<G: Game> Recovery<G> {
    pub(super) fn new(tick: Tick) -> Self {
        Self { request: None, counted: tick, announced: None }
    }

    /// How many of the ticks that were counted as checked come after `tick`.
    pub(super) fn counted_after(&self, tick: Tick) -> u64 {
        self.counted.saturating_since(tick)
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.request.is_some()
    }

    pub(super) fn is_halted(&self) -> bool {
        self.request.as_ref().is_some_and(|request| request.halts)
    }

    /// Stops the world until the answer comes. Says whether one is awaited.
    pub(super) fn halt(&mut self) -> bool {
        self.request.as_mut().map(|request| request.halts = true).is_some()
    }

    pub(super) fn receive(&mut self, answer: Answer<G>) -> Result<(), Malformed> {
        let request = self.request.as_mut().ok_or(Malformed("no snapshot was asked for"))?;
        request.arrived = Some(answer);
        Ok(())
    }

    pub(super) fn arrived_view(&mut self) -> Option<&mut Streamed<G>> {
        match self.request.as_mut()?.arrived.as_mut()? {
            Answer::View(streamed) => Some(streamed),
            Answer::Snapshot(_) => None,
        }
    }

    pub(super) fn count_check(
        &mut self,
        tick: Tick,
        crc: u32,
        agrees: bool,
        stats: &mut ClientStats,
    ) {
        stats.checked_ticks += u64::from(tick > self.counted);
        self.counted = self.counted.max(tick);
        (stats.last_tick, stats.crc) = (tick, crc);
        if agrees {
            stats.agreed = Some(Checkpoint { tick, crc });
        }
    }

    /// Says whether the outcome of `round` is news, and if so notes that it is announced.
    pub(super) fn announces(&mut self, round: u32, tick: Tick) -> bool {
        let is_news = self.announced.is_none_or(|(known, _)| known != round);
        if is_news {
            self.announced = Some((round, tick));
        }
        is_news
    }
}

impl<G: Game> Output<G> {
    pub(super) fn note_snapshot(&mut self, course: &Course<G>, cause: SnapshotCause) {
        let (simulation, tick) = (course.simulation(), course.head());
        let crc = simulation
            .streamed_view()
            .map_or_else(|| simulation.checksum(), |view| view.checksum());
        self.stats.snapshots += 1;
        (self.stats.mode, self.stats.last_tick, self.stats.crc) = (course.mode(), tick, crc);
        self.was_moved_to_stream |= cause == SnapshotCause::MovedToStream;
        self.log_view(simulation);
        self.events.push(ClientEvent::SnapshotLoaded { tick, cause });
    }

    pub(super) fn note_desync(&mut self, desync: Desync) {
        self.stats.desyncs += 1;
        self.events.push(ClientEvent::Desync(desync));
    }
}

impl<G: Game> Session<G> {
    /// Checks go strictly in order and wait for a lost CRC, so the first mismatch is the true first.
    pub(super) fn check_crcs(&mut self, now: Duration, out: &mut Output<G>) {
        while let Course::Lockstep(timeline, inbox) = &mut self.course {
            let tick = timeline.checked().next();
            let Some(relay_crc) = inbox.crc(tick) else { break };
            let Some((client_crc, result)) = timeline.take_unchecked() else { break };
            let untracked = timeline.simulation().audit().is_some();
            let agrees = client_crc == relay_crc && !untracked;
            self.recovery.count_check(tick, client_crc, agrees, &mut out.stats);
            if client_crc == relay_crc
                && let Some((round, outcome)) = result
                && self.recovery.announces(round, tick)
            {
                out.events.push(ClientEvent::RoundEnded { round, tick, outcome });
            }
            if !agrees && !self.recovery.is_waiting() {
                out.note_desync(Desync { tick, relay_crc, client_crc, untracked });
                self.capture_evidence(now, tick, out);
                self.request_snapshot(
                    now,
                    Some(Mismatch { tick, crc: client_crc, untracked }),
                    out,
                );
            }
        }
        // A slow snapshot needs the ticks that closed while it was on its way.
        if let Course::Lockstep(timeline, inbox) = &mut self.course
            && !self.recovery.is_waiting()
        {
            inbox.forget_before(timeline.checked());
        }
    }

    /// A streamed client never has to, since one update covers any gap.
    pub(super) fn give_up_if_far_behind(&mut self, now: Duration, out: &mut Output<G>) {
        let Course::Lockstep(timeline, inbox) = &self.course else { return };
        let behind = inbox.closed().saturating_since(timeline.checked());
        // The relay may have no snapshot left from before the end, and the work left is bounded.
        let can_finish = self.end.is_some_and(|end| end <= inbox.closed());
        let limit = if can_finish { RETAINED_CRC_TICKS } else { FAR_BEHIND_TICKS };
        if behind > limit && !self.recovery.is_waiting() && self.ending.is_none() {
            self.request_snapshot(now, None, out);
        }
    }

    fn request_snapshot(&mut self, now: Duration, mismatch: Option<Mismatch>, out: &mut Output<G>) {
        let cause = mismatch.map_or(SnapshotCause::FellBehind, |_| SnapshotCause::Healed);
        let request = ClientMessage::SnapshotRequest { mismatch, not_after: self.end };
        self.request(now, cause, &request, out);
    }

    pub(super) fn request(
        &mut self,
        now: Duration,
        cause: SnapshotCause,
        message: &ClientMessage,
        out: &mut Output<G>,
    ) {
        let deadline = now + SNAPSHOT_TIMEOUT;
        let halts = cause == SnapshotCause::FellBehind;
        self.recovery.request = Some(Request { cause, deadline, halts, arrived: None });
        out.transmits.push_back(self.exchange.message(message));
    }

    pub(super) fn load_arrived_snapshot(
        &mut self,
        now: Duration,
        out: &mut Output<G>,
    ) -> Result<(), CloseReason> {
        let is_settled =
            |request: &mut Request<G>| request.arrived.is_some() || now >= request.deadline;
        let Some(request) = self.recovery.request.take_if(is_settled) else { return Ok(()) };
        let mut cause = request.cause;
        match (request.arrived.ok_or_else(snapshot_timed_out)?, &mut self.course) {
            (Answer::Snapshot(snapshot), Course::Lockstep(timeline, _)) => {
                timeline.load(&snapshot).map_err(unusable)?;
            }
            (Answer::Snapshot(_), Course::Streamed(_)) => {
                return Err(Malformed("a snapshot answers the request for a view").into());
            }
            (Answer::View(mut streamed), course) => {
                if let Course::Lockstep(..) = course {
                    cause = SnapshotCause::MovedToStream;
                }
                streamed.closed = streamed.closed.max(course.closed());
                let earlier = std::mem::replace(course, Course::Streamed(streamed));
                course.succeed(earlier);
            }
        }
        out.note_snapshot(&self.course, cause);
        check_loaded(self.course.simulation(), self.end)?;
        if self.course.simulation().seats() != self.exchange.seats() {
            return Err(unusable("it has another number of seats than the match"));
        }
        if let Course::Lockstep(timeline, inbox) = &mut self.course {
            inbox.restart(timeline.head(), Row::of(timeline.simulation()))?;
        }
        Ok(())
    }
}

pub(super) fn check_loaded<G: Game>(
    simulation: &Simulation<G>,
    end: Option<Tick>,
) -> Result<(), CloseReason> {
    let tick = simulation.tick();
    if tick.0 / 2 > MAX_START_TICK.0 {
        return Err(unusable(format!("no match reaches tick {tick}")));
    }
    match end.filter(|&end| end < tick) {
        Some(end) => {
            let detail = format!("it is at tick {tick}, and this client was to stop at {end}");
            Err(CloseReason::with_detail(CloseKind::TickPassed, detail))
        }
        None => Ok(()),
    }
}

pub(super) fn unusable(why: impl Display) -> CloseReason {
    CloseReason::with_detail(CloseKind::BadSnapshot, why)
}

pub(super) fn snapshot_timed_out() -> CloseReason {
    let detail = format!("no snapshot came from the relay in {SNAPSHOT_TIMEOUT:?}");
    CloseReason::with_detail(CloseKind::TimedOut, detail)
}
