//! What a light client does once it is admitted.

use std::time::Duration;

use retick::{Input, Seat, Tick};

use super::client::Output;
use crate::limits::{
    DEFAULT_PREDICTION_TICKS, IDLE_INTERVAL, MAX_DATAGRAM_BYTES, MAX_INPUT_LEAD_TICKS,
    REPORT_INTERVAL, SILENCE_TIMEOUT,
};
use crate::loss::{FIRST_SEQUENCE, LossMeter, next_sequence};
use crate::predictor::clock::Clock;
use crate::predictor::outbox::Outbox;
use crate::predictor::parts::Parts;
use crate::wire::{
    self, ClientDatagram, Format, Malformed, Pace, RelayDatagram, RelayMessage, Report, Tag, Ticks,
};
use crate::{ClientOptions, ClientStats, CloseKind, CloseReason, Status, Transmit, inputs};

pub(super) struct Seated {
    pub(super) tag: Tag,
    format: Format,
    tick_rate: u32,
    clock: Clock,
    /// A spectator has none.
    outbox: Option<Outbox>,
    sequence: u16,
    loss: LossMeter,
    parts: Parts,
    /// The latest tick that the relay is known to have closed.
    closed: Tick,
    /// The latest tick that has come due, so that each stalled one is counted once.
    latest_due: Tick,
    last_heard: Duration,
    next_send: Duration,
    next_report: Duration,
}

impl Seated {
    pub(super) fn new(
        now: Duration,
        tag: Tag,
        format: Format,
        tick_rate: u32,
        seats: &[Seat],
        tick: Tick,
        options: &ClientOptions,
    ) -> Self {
        Self {
            tag,
            format,
            tick_rate,
            clock: Clock::new(tick, tick_rate, !seats.is_empty(), options),
            outbox: Outbox::new(seats, tick),
            sequence: FIRST_SEQUENCE,
            loss: LossMeter::default(),
            parts: Parts::default(),
            closed: tick,
            latest_due: tick,
            last_heard: now,
            next_send: now,
            next_report: now,
        }
    }

    pub(super) fn next_deadline(&self) -> Duration {
        self.clock.next_deadline().map_or(self.next_send, |beat| beat.min(self.next_send))
    }

    pub(super) fn read_datagram(
        &mut self,
        now: Duration,
        bytes: &[u8],
        out: &mut Output,
    ) -> Result<(), Malformed> {
        let Some(datagram) = RelayDatagram::from_bytes(bytes, self.tag, self.format, self.closed)?
        else {
            return Ok(());
        };
        if self.loss.record(datagram.sequence) {
            self.clock.observe(now, &datagram, self.loss.percent());
            if matches!(datagram.pace, Pace::Running { .. }) {
                out.status = Status::Playing;
            }
        }
        if let Some(outbox) = &mut self.outbox {
            outbox.acknowledge(datagram.ticks.closed + datagram.inputs_held);
        }
        self.confirm(now, &datagram.ticks, &mut out.stats);
        if let Some(news) = datagram.view {
            if news.late_inputs > out.stats.late_inputs {
                out.stats.late_inputs = news.late_inputs;
                self.clock.note_late_input(now);
            }
            let tick = datagram.ticks.closed;
            if news.part.and_then(|part| self.parts.add(tick, part)).is_some() {
                self.confirm_update(tick, &mut out.stats);
            }
        }
        Ok(())
    }

    pub(super) fn read_message(
        &mut self,
        now: Duration,
        tag: Tag,
        body: &[u8],
        out: &mut Output,
    ) -> Result<(), Malformed> {
        if tag != self.tag {
            return Ok(());
        }
        match wire::read(body)? {
            RelayMessage::Ticks(bytes) => {
                let ticks = Ticks::from_bytes(&bytes, self.format, self.closed)?;
                self.confirm(now, &ticks, &mut out.stats);
            }
            RelayMessage::Update { tick, .. } => self.confirm_update(tick, &mut out.stats),
            _ => {}
        }
        Ok(())
    }

    fn confirm_update(&mut self, tick: Tick, stats: &mut ClientStats) {
        stats.last_tick = stats.last_tick.max(tick);
        self.outbox.iter_mut().for_each(|outbox| outbox.forget_through(stats.last_tick));
    }

    /// Ticks beyond a gap need not be kept: the relay repeats them until they are acknowledged.
    fn confirm(&mut self, now: Duration, ticks: &Ticks, stats: &mut ClientStats) {
        (self.last_heard, self.closed) = (now, self.closed.max(ticks.closed));
        let new = ticks.closed.saturating_since(stats.last_tick) as usize;
        let Some(known) = ticks.frames.len().checked_sub(new) else { return };
        stats.last_tick = stats.last_tick.max(ticks.closed);
        let Some(outbox) = &mut self.outbox else { return };
        outbox.forget_through(stats.last_tick);
        for frame in &ticks.frames[known..] {
            let late_inputs = outbox.late_in(frame);
            if late_inputs > 0 {
                stats.late_inputs += late_inputs;
                self.clock.note_late_input(now);
            }
        }
    }

    pub(super) fn poll<I: Input>(
        &mut self,
        now: Duration,
        mut input: impl FnMut(Seat) -> I,
        out: &mut Output,
    ) -> Result<(), CloseReason> {
        if now >= self.last_heard + SILENCE_TIMEOUT {
            let detail = format!("the client heard nothing from the relay for {SILENCE_TIMEOUT:?}");
            return Err(CloseReason::with_detail(CloseKind::TimedOut, detail));
        }
        let stats = &mut out.stats;
        self.clock.advance(now);
        (stats.rtt, stats.jitter) = self.clock.round_trip();

        let sent_before = stats.inputs_sent;
        if let (Some(outbox), Some(due)) = (&mut self.outbox, self.clock.input_ticks(now)) {
            let first = outbox.newest().max(self.closed).next().max(*due.start());
            let last = (stats.last_tick + MAX_INPUT_LEAD_TICKS).min(*due.end());
            for tick in (first.0..=last.0).map(Tick) {
                stats.inputs_sent += outbox.push(tick, |seat| inputs::encode(input(seat)));
                stats.last_input_tick = tick;
            }
        }
        if let Some(due) = self.clock.simulation_tick(now) {
            let limit = stats.last_tick + u64::from(DEFAULT_PREDICTION_TICKS);
            stats.stalled_ticks += due.saturating_since(limit.max(self.latest_due));
            self.latest_due = self.latest_due.max(due);
        }
        if stats.inputs_sent > sent_before || now >= self.next_send {
            self.send(now, out);
        }
        Ok(())
    }

    fn send(&mut self, now: Duration, out: &mut Output) {
        let report = (now >= self.next_report && !out.stats.rtt.is_zero()).then(|| {
            self.next_report = now + REPORT_INTERVAL;
            Report {
                rtt_ms: wire::millis(out.stats.rtt).min(u16::MAX.into()),
                loss_percent: self.loss.percent(),
                stalled_ticks: out.stats.stalled_ticks,
                ..Report::default()
            }
        });
        let mut datagram = ClientDatagram {
            sequence: next_sequence(&mut self.sequence),
            stamp: wire::millis(now) as u16,
            received: out.stats.last_tick,
            missing_crcs: Vec::new(),
            report,
            runs: self.outbox.as_ref().map(Outbox::unacknowledged).unwrap_or_default(),
        };
        let mut bytes = datagram.to_bytes(self.tag, self.format);
        if bytes.len() > MAX_DATAGRAM_BYTES
            && let Some(outbox) = &mut self.outbox
        {
            for message in outbox.take_as_messages(self.format) {
                out.transmits.push_back(Transmit::Message(wire::tagged(self.tag, &message)));
            }
            datagram.runs.clear();
            bytes = datagram.to_bytes(self.tag, self.format);
        }
        out.transmits.push_back(Transmit::Datagram(bytes));
        self.next_send = match (&out.status, &self.outbox) {
            (Status::Playing, Some(_)) => now + wire::heartbeat(self.tick_rate),
            _ => now + IDLE_INTERVAL,
        };
    }
}
