//! What an admitted client receives and sends.

use std::time::Duration;

use retick::Game;

use super::course::Course;
use super::outbox::Outbox;
use super::recovery::Answer;
use super::session::{Session, builder};
use super::streamed::Streamed;
use super::{ClientEvent, Output, Status};
use crate::limits::{
    IDLE_INTERVAL, MAX_DATAGRAM_BYTES, MAX_QUEUED_TRANSMITS, REPORT_INTERVAL, SILENCE_TIMEOUT,
};
use crate::loss::{FIRST_SEQUENCE, LossMeter, next_sequence};
use crate::wire::{
    self, ClientDatagram, ClientMessage, Format, Malformed, Pace, RelayDatagram, RelayMessage,
    Report, Tag, Ticks,
};
use crate::{CloseKind, CloseReason, Lobby, Mode, Roster, Transmit};

pub(super) struct Exchange {
    tag: Tag,
    format: Format,
    sequence: u16,
    loss: LossMeter,
    last_heard: Duration,
    next_send: Duration,
    next_report: Duration,
}

impl Exchange {
    pub(super) fn new(now: Duration, tag: Tag, format: Format) -> Self {
        Self {
            tag,
            format,
            sequence: FIRST_SEQUENCE,
            loss: LossMeter::default(),
            last_heard: now,
            next_send: now,
            next_report: now,
        }
    }

    pub(super) fn seats(&self) -> u8 {
        self.format.seats
    }

    pub(super) fn next_send(&self) -> Duration {
        self.next_send
    }

    pub(super) fn check_silence(&self, now: Duration) -> Result<(), CloseReason> {
        if now < self.last_heard + SILENCE_TIMEOUT {
            return Ok(());
        }
        let detail = format!("the client heard nothing from the relay for {SILENCE_TIMEOUT:?}");
        Err(CloseReason::with_detail(CloseKind::TimedOut, detail))
    }

    pub(super) fn message(&self, message: &ClientMessage) -> Transmit {
        Transmit::Message(wire::tagged(self.tag, message))
    }
}

impl<G: Game> Output<G> {
    pub(super) fn note_running(&mut self) {
        self.played_match = self.entered_match;
        if self.status != Status::Playing {
            self.status = Status::Playing;
            self.events.push(ClientEvent::Started);
        }
    }
}

impl<G: Game> Session<G> {
    pub(super) fn read_datagram(
        &mut self,
        now: Duration,
        bytes: &[u8],
        out: &mut Output<G>,
    ) -> Result<(), CloseReason> {
        let Exchange { tag, format, .. } = self.exchange;
        let Some(datagram) = RelayDatagram::from_bytes(bytes, tag, format, self.course.closed())?
        else {
            return Ok(());
        };
        // An overtaken datagram says nothing new of the clock, but its CRC is the only copy.
        if self.exchange.loss.record(datagram.sequence) {
            out.stats.loss_up = f32::from(datagram.loss_percent) / 100.0;
            out.stats.loss_down = self.exchange.loss.loss();
            self.clock.observe(now, &datagram, self.exchange.loss.percent());
            match (datagram.pace, &mut out.status) {
                (Pace::Waiting { present: now }, Status::Waiting { present, .. }) => *present = now,
                (Pace::Waiting { .. }, _) => {}
                _ => out.note_running(),
            }
        }
        if datagram.pace == Pace::Over {
            self.end_at(datagram.ticks.closed);
        }
        let closed = datagram.ticks.closed;
        if let Some(outbox) = &mut self.outbox {
            outbox.acknowledge(closed + datagram.inputs_held);
        }
        self.note_arrival(now);
        self.absorb(datagram.ticks)?;
        let Some(news) = datagram.view else { return Ok(()) };
        // Until the client has moved, it counts the late inputs in its ticks.
        if self.course.mode() == Mode::Stream {
            self.note_late_inputs(now, news.late_inputs.saturating_sub(self.late_inputs), out);
        }
        match (self.latest_view(), news.part) {
            (Some(streamed), Some(part)) => streamed.receive_part(news.edition, closed, part),
            _ => Ok(()),
        }
    }

    /// Around a move to streaming, datagrams of either kind can come.
    fn absorb(&mut self, ticks: Ticks) -> Result<(), Malformed> {
        match &mut self.course {
            Course::Lockstep(_, inbox) => return inbox.absorb::<G>(ticks),
            Course::Streamed(streamed) => streamed.closed = streamed.closed.max(ticks.closed),
        }
        Ok(())
    }

    /// The view that updates are for, which the next poll may have yet to load.
    fn latest_view(&mut self) -> Option<&mut Streamed<G>> {
        match (self.recovery.arrived_view(), &mut self.course) {
            (Some(arrived), _) => Some(arrived),
            (None, Course::Streamed(streamed)) => Some(streamed),
            (None, Course::Lockstep(..)) => None,
        }
    }

    pub(super) fn read_message(
        &mut self,
        now: Duration,
        tag: Tag,
        body: &[u8],
        out: &mut Output<G>,
    ) -> Result<(), CloseReason> {
        if tag != self.exchange.tag {
            return Ok(());
        }
        self.note_arrival(now);
        match wire::read(body)? {
            RelayMessage::Ticks(bytes) => {
                self.absorb(Ticks::from_bytes(
                    &bytes,
                    self.exchange.format,
                    self.course.closed(),
                )?)?;
            }
            RelayMessage::Snapshot(snapshot) => {
                self.recovery.receive(Answer::Snapshot(snapshot))?
            }
            RelayMessage::View { edition, first_update } => {
                let builder = builder(self.course.simulation().game(), self.prediction_limit);
                let streamed = Streamed::open(builder, edition, &first_update)?;
                self.recovery.receive(Answer::View(streamed))?;
            }
            RelayMessage::Update { bytes, .. } => {
                let streamed =
                    self.latest_view().ok_or(Malformed("an update came before any view"))?;
                streamed.receive(&bytes)?;
            }
            RelayMessage::RoundEnded(result) => self.note_result(result),
            RelayMessage::Inquiry { number, turn } => self.continue_diagnosis(number, turn, out),
            RelayMessage::Lobby(view) if view.seats.len() != usize::from(self.exchange.seats()) => {
                return Err(
                    Malformed("the lobby has another number of seats than the match").into()
                );
            }
            RelayMessage::Lobby(view) => {
                out.lobby = Some(Lobby::read(*view)?);
                out.events.push(ClientEvent::LobbyChanged);
            }
            RelayMessage::TickTime { nanos } => {
                out.stats.relay_tick_time = Some(Duration::from_nanos(nanos.into()));
            }
            RelayMessage::Roster(_) if !self.awaits_roster => {
                return Err(Malformed("no roster was asked for").into());
            }
            RelayMessage::Roster(update) => {
                Roster::apply(&mut out.roster, *update)?;
                self.has_roster = true;
                out.events.push(ClientEvent::RosterChanged);
            }
        }
        Ok(())
    }

    fn note_arrival(&mut self, now: Duration) {
        self.exchange.last_heard = now;
        self.work_since.get_or_insert(now);
    }

    /// Sends one datagram, after ordered messages if the unacknowledged inputs do not fit in it.
    pub(super) fn send(&mut self, now: Duration, out: &mut Output<G>) {
        let exchange = &mut self.exchange;
        let report = (now >= exchange.next_report && !out.stats.rtt.is_zero()).then(|| {
            exchange.next_report = now + REPORT_INTERVAL;
            Report {
                rtt_ms: wire::millis(out.stats.rtt).min(u16::MAX.into()),
                loss_percent: exchange.loss.percent(),
                rollbacks: out.stats.rollbacks,
                stalled_ticks: out.stats.stalled_ticks,
            }
        });
        let mut datagram = ClientDatagram {
            sequence: next_sequence(&mut exchange.sequence),
            stamp: wire::millis(now) as u16,
            received: self.course.received(),
            missing_crcs: match &self.course {
                Course::Lockstep(timeline, inbox) => inbox.lost_crcs(now, timeline.checked()),
                Course::Streamed(_) => Vec::new(),
            },
            report,
            runs: self.outbox.as_ref().map(Outbox::unacknowledged).unwrap_or_default(),
        };
        let mut bytes = datagram.to_bytes(exchange.tag, exchange.format);
        if bytes.len() > MAX_DATAGRAM_BYTES
            && let Some(outbox) = &mut self.outbox
        {
            let messages = outbox.take_as_messages(exchange.format);
            out.transmits.extend(messages.iter().map(|message| exchange.message(message)));
            datagram.runs.clear();
            bytes = datagram.to_bytes(exchange.tag, exchange.format);
        }
        if out.transmits.len() < MAX_QUEUED_TRANSMITS {
            out.transmits.push_back(Transmit::Datagram(bytes));
        }
        let tick_rate = self.course.simulation().identity().tick_rate();
        // Updates grow with the age of the acknowledged view, so a streamed spectator keeps up too.
        let is_busy = self.outbox.is_some() || self.course.mode() == Mode::Stream;
        exchange.next_send = match out.status {
            Status::Playing if is_busy => now + wire::heartbeat(tick_rate),
            _ => now + IDLE_INTERVAL,
        };
    }
}
