//! Checking CRCs, and getting back in step by snapshot.

use std::fmt::Display;
use std::time::Duration;

use retick::{Game, Simulation, Tick};

use super::session::Session;
use super::{Checkpoint, ClientEvent, Output, SnapshotCause};
use crate::inputs::Row;
use crate::limits::{FAR_BEHIND_TICKS, MAX_START_TICK, RETAINED_CRC_TICKS, SNAPSHOT_TIMEOUT};
use crate::wire::{ClientMessage, Malformed, Mismatch};
use crate::{CloseKind, CloseReason, Desync};

pub(super) struct Recovery {
    request: Option<Request>,
    /// A snapshot may be older than the last check. The ticks that are checked again count once.
    counted: Tick,
    /// The latest round whose outcome was announced, and at which tick.
    pub(super) announced: Option<(u32, Tick)>,
}

struct Request {
    cause: SnapshotCause,
    deadline: Duration,
    /// It is loaded by the poll that also runs on from it, so that nobody sees the world go back.
    arrived: Option<Vec<u8>>,
}

impl Recovery {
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

    /// Whether simulating is a waste until the snapshot comes.
    pub(super) fn is_far_behind(&self) -> bool {
        self.request.as_ref().is_some_and(|request| request.cause == SnapshotCause::FellBehind)
    }

    pub(super) fn receive(&mut self, snapshot: Vec<u8>) -> Result<(), Malformed> {
        let request = self.request.as_mut().ok_or(Malformed("no snapshot was asked for"))?;
        request.arrived = Some(snapshot);
        Ok(())
    }
}

impl<G: Game> Output<G> {
    pub(super) fn note_snapshot(&mut self, simulation: &Simulation<G>, cause: SnapshotCause) {
        let tick = simulation.tick();
        self.stats.snapshots += 1;
        (self.stats.last_tick, self.stats.crc) = (tick, simulation.checksum());
        self.events.push(ClientEvent::SnapshotLoaded { tick, cause });
    }
}

impl<G: Game> Session<G> {
    /// Checks go strictly in order and wait for a lost CRC, so the first mismatch is the true first.
    pub(super) fn check_crcs(&mut self, now: Duration, out: &mut Output<G>) {
        loop {
            let tick = self.timeline.checked().next();
            let Some(relay_crc) = self.stream.crc(tick) else { break };
            let Some((client_crc, result)) = self.timeline.take_unchecked() else { break };
            out.stats.checked_ticks += u64::from(tick > self.recovery.counted);
            self.recovery.counted = self.recovery.counted.max(tick);
            (out.stats.last_tick, out.stats.crc) = (tick, client_crc);

            let untracked = self.timeline.simulation().audit().is_some();
            if client_crc == relay_crc && !untracked {
                out.stats.agreed = Some(Checkpoint { tick, crc: client_crc });
            }
            if client_crc == relay_crc
                && let Some((round, outcome)) = result
                && self.recovery.announced.is_none_or(|(known, _)| known != round)
            {
                self.recovery.announced = Some((round, tick));
                out.events.push(ClientEvent::RoundEnded { round, tick, outcome });
            }
            if (client_crc != relay_crc || untracked) && !self.recovery.is_waiting() {
                out.stats.desyncs += 1;
                let desync = Desync { tick, relay_crc, client_crc, untracked };
                out.events.push(ClientEvent::Desync(desync));
                self.capture_evidence(now, tick, out);
                self.request_snapshot(
                    now,
                    Some(Mismatch { tick, crc: client_crc, untracked }),
                    out,
                );
            }
        }
        // A slow snapshot needs the ticks that closed while it was on its way.
        if !self.recovery.is_waiting() {
            self.stream.forget_before(self.timeline.checked());
        }
    }

    pub(super) fn give_up_if_far_behind(&mut self, now: Duration, out: &mut Output<G>) {
        let behind = self.stream.closed().saturating_since(self.timeline.checked());
        // The relay may have no snapshot left from before the end, and the work left is bounded.
        let can_finish = self.end.is_some_and(|end| end <= self.stream.closed());
        let limit = if can_finish { RETAINED_CRC_TICKS } else { FAR_BEHIND_TICKS };
        if behind > limit && !self.recovery.is_waiting() && self.ending.is_none() {
            self.request_snapshot(now, None, out);
        }
    }

    fn request_snapshot(&mut self, now: Duration, mismatch: Option<Mismatch>, out: &mut Output<G>) {
        let cause = mismatch.map_or(SnapshotCause::FellBehind, |_| SnapshotCause::Healed);
        let deadline = now + SNAPSHOT_TIMEOUT;
        self.recovery.request = Some(Request { cause, deadline, arrived: None });
        let request = ClientMessage::SnapshotRequest { mismatch, not_after: self.end };
        out.transmits.push_back(self.exchange.message(&request));
    }

    pub(super) fn load_arrived_snapshot(
        &mut self,
        now: Duration,
        out: &mut Output<G>,
    ) -> Result<(), CloseReason> {
        let is_settled =
            |request: &mut Request| request.arrived.is_some() || now >= request.deadline;
        let Some(request) = self.recovery.request.take_if(is_settled) else { return Ok(()) };
        let snapshot = request.arrived.ok_or_else(snapshot_timed_out)?;
        self.timeline.load(&snapshot).map_err(unusable)?;
        let simulation = self.timeline.simulation();
        out.note_snapshot(simulation, request.cause);
        check_loaded(simulation, self.end)?;
        if simulation.seats() != self.exchange.seats() {
            return Err(unusable("it has another number of seats than the match"));
        }
        Ok(self.stream.restart(simulation.tick(), Row::of(simulation))?)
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
