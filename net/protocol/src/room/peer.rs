//! One connection: what it has been sent, and what it has acknowledged.

use std::collections::BTreeMap;
use std::time::Duration;

use retick::{Game, Seat, Tick};

use super::ledger::Ledger;
use super::seats::Seats;
use super::throttle::Throttle;
use super::view::View;
use crate::limits::{
    IDLE_INTERVAL, MAX_DATAGRAM_BYTES, MAX_EARLY_TICKS, MAX_REPEATED_TICKS, SILENCE_TIMEOUT,
    SNAPSHOT_TIMEOUT,
};
use crate::loss::{FIRST_SEQUENCE, LossMeter, next_sequence};
use crate::wire::{
    self, ClientDatagram, Echo, Format, Malformed, Mismatch, Pace, RelayDatagram, RelayMessage,
    Report, Tag, Ticks,
};
use crate::{
    Applicant, CloseKind, CloseReason, ConnectionId, Mode, Name, PeerStats, PublicKey, Transmit,
};

pub(super) struct Peer {
    pub(super) name: Name,
    pub(super) key: PublicKey,
    /// One for each local player. A spectator has none.
    pub(super) seats: Vec<Seat>,
    pub(super) tag: Tag,
    /// Set if it is streamed.
    pub(super) view: Option<View>,
    pub(super) late_inputs: u64,
    pub(super) desyncs: u64,
    /// Until then it is sent nothing, and is not listened to.
    pub(super) is_welcomed: bool,
    admitted: Duration,
    /// From its admission to its first datagram, which shows that it has loaded the snapshot.
    pub(super) join_time: Option<Duration>,
    /// The stamp of its newest datagram, and when that arrived.
    newest: Option<(u16, Duration)>,
    loss: LossMeter,
    report: Report,
    sequence: u16,
    /// It has every tick up to this one, or will get it on the ordered channel.
    delivered: Tick,
    crcs_sent: Tick,
    /// The CRCs that it lacks, each with the time from which to send it again.
    missing_crcs: BTreeMap<Tick, Duration>,
    /// A request that waits its turn, with the latest tick that will do.
    pub(super) wanted_snapshot: Option<Option<Tick>>,
    /// The mismatch of its latest request, until it opens an inquiry into it.
    pub(super) claim: Option<Mismatch>,
    /// The revision of the roster that it has, if it asked for it.
    pub(super) roster_revision: Option<u64>,
    pub(super) has_finished: bool,
    /// The room's revision when the lobby was last looked at for it, and the view that it has.
    pub(super) lobby_revision: u64,
    pub(super) lobby_digest: Option<[u8; 32]>,
    pub(super) stop_at: Option<Tick>,
    was_admitted: bool,
    pub(super) throttle: Throttle,
}

impl Peer {
    pub(super) fn new(
        now: Duration,
        applicant: &Applicant,
        seats: Vec<Seat>,
        tag: Tag,
        mode: Mode,
        throttle: Throttle,
    ) -> Self {
        Self {
            name: applicant.name.clone(),
            key: applicant.key,
            seats,
            tag,
            view: (mode == Mode::Stream).then(View::default),
            late_inputs: 0,
            desyncs: 0,
            is_welcomed: false,
            admitted: now,
            join_time: None,
            newest: None,
            loss: LossMeter::default(),
            report: Report::default(),
            sequence: FIRST_SEQUENCE,
            delivered: Tick::ZERO,
            crcs_sent: Tick::ZERO,
            missing_crcs: BTreeMap::new(),
            wanted_snapshot: None,
            claim: None,
            roster_revision: None,
            has_finished: false,
            lobby_revision: 0,
            lobby_digest: None,
            stop_at: applicant.wishes.stop_at,
            was_admitted: applicant.access.was_admitted,
            throttle,
        }
    }

    /// The seat that stands for the whole connection, in logs and limits.
    pub(super) fn seat(&self) -> Option<Seat> {
        self.seats.first().copied()
    }

    pub(super) fn mode(&self) -> Mode {
        if self.view.is_some() { Mode::Stream } else { Mode::Lockstep }
    }

    /// The latest tick that the snapshot which it waits for can be of. A newcomer is not shown the past.
    pub(super) fn not_after(&self) -> Option<Tick> {
        self.wanted_snapshot.unwrap_or(self.stop_at.filter(|_| self.was_admitted))
    }

    pub(super) fn stats(&self, connection: ConnectionId) -> PeerStats {
        PeerStats {
            connection,
            name: self.name.clone(),
            seat: self.seat(),
            mode: self.mode(),
            rtt: Duration::from_millis(self.report.rtt_ms),
            loss_up: self.loss.loss(),
            loss_down: f32::from(self.report.loss_percent) / 100.0,
            rollbacks: self.report.rollbacks,
            stalled_ticks: self.report.stalled_ticks,
            late_inputs: self.late_inputs,
            desyncs: self.desyncs,
        }
    }

    pub(super) fn check_silence(&self, now: Duration) -> Result<(), CloseReason> {
        let (since, limit) = match self.newest {
            Some((_, arrived)) => (arrived, SILENCE_TIMEOUT),
            None => (self.admitted, SNAPSHOT_TIMEOUT),
        };
        if now < since + limit {
            return Ok(());
        }
        let detail = match self.is_welcomed {
            true => format!("the relay heard nothing from the client for {limit:?}"),
            false => {
                format!("so many are joining that the client's turn did not come in {limit:?}")
            }
        };
        Err(CloseReason::with_detail(CloseKind::TimedOut, detail))
    }

    /// Takes in all of a datagram but its inputs.
    pub(super) fn acknowledge(
        &mut self,
        now: Duration,
        closed: Tick,
        datagram: &ClientDatagram,
    ) -> Result<(), Malformed> {
        if datagram.received > closed {
            return Err(Malformed("it acknowledges a tick that has not closed"));
        }
        if !self.loss.record(datagram.sequence) {
            return Ok(());
        }
        self.join_time.get_or_insert(now.saturating_sub(self.admitted));
        self.newest = Some((datagram.stamp, now));
        self.report = datagram.report.unwrap_or(self.report);
        self.delivered = self.delivered.max(datagram.received);
        self.missing_crcs.retain(|tick, _| datagram.missing_crcs.contains(tick));
        for &tick in &datagram.missing_crcs {
            self.missing_crcs.entry(tick).or_insert(now);
        }
        Ok(())
    }

    /// It is being welcomed, and needs no tick up to `tick`.
    pub(super) fn note_welcome(&mut self, now: Duration, tick: Tick) {
        (self.is_welcomed, self.admitted) = (true, now);
        (self.delivered, self.crcs_sent) = (tick, tick);
    }

    /// It is being sent the snapshot that it asked for, of `tick`.
    pub(super) fn note_snapshot(&mut self, tick: Tick) {
        self.wanted_snapshot = None;
        self.delivered = self.delivered.max(tick);
    }

    pub(super) fn message(&self, message: &RelayMessage) -> Transmit {
        Transmit::Message(wire::tagged(self.tag, message))
    }

    /// The next datagram, with nothing yet of what happened in the match.
    pub(super) fn header(
        &mut self,
        now: Duration,
        pace: Pace,
        closed: Tick,
        seats: Option<&Seats>,
    ) -> RelayDatagram {
        let inputs_held = seats
            .and_then(|seats| self.seats.iter().map(|&own| seats.held(own, closed).count()).min());
        RelayDatagram {
            sequence: next_sequence(&mut self.sequence),
            echo: self.newest.map(|(stamp, arrived)| Echo {
                stamp,
                held_ms: wire::millis(now.saturating_sub(arrived)).try_into().unwrap_or(u16::MAX),
            }),
            pace,
            loss_percent: self.loss.percent(),
            inputs_held: inputs_held.unwrap_or(0) as u64,
            ticks: Ticks::bare(closed),
            view: None,
        }
    }

    /// Sends one datagram, after an ordered message if the unacknowledged ticks do not fit in it.
    /// Without `seats`, it holds nothing of open ticks.
    pub(super) fn send<G: Game>(
        &mut self,
        now: Duration,
        pace: Pace,
        ledger: &Ledger<G>,
        seats: Option<&Seats>,
        mut out: impl FnMut(Transmit),
    ) {
        let (closed, format) = (ledger.closed(), Format::of::<G>(ledger.simulation().seats()));
        let early = |seat| match seats.filter(|_| !self.seats.contains(&seat)) {
            None => Vec::new(),
            Some(seats) => {
                seats.held(seat, closed).take(MAX_EARLY_TICKS as usize).cloned().collect()
            }
        };
        let early = Seat::all(format.seats).map(early).collect();
        let frames = ledger.frames_after(self.delivered, &self.seats);
        let ticks = Ticks { closed, frames, early, crcs: self.due_crcs(now, ledger) };
        let mut datagram = RelayDatagram { ticks, ..self.header(now, pace, closed, seats) };

        let mut bytes = datagram.to_bytes(self.tag, format);
        if bytes.len() > MAX_DATAGRAM_BYTES {
            datagram.ticks.early.clear();
            bytes = datagram.to_bytes(self.tag, format);
        }
        if bytes.len() > MAX_DATAGRAM_BYTES
            || datagram.ticks.frames.len() as u64 > MAX_REPEATED_TICKS
        {
            let frames = std::mem::take(&mut datagram.ticks.frames);
            let crcs = crcs(ledger, ticks_between(self.delivered, closed));
            let backlog = Ticks { closed, frames, early: Vec::new(), crcs }.to_bytes(format);
            out(self.message(&RelayMessage::Ticks(backlog)));
            datagram.ticks.crcs.retain(|&(tick, _)| tick <= self.delivered);
            self.delivered = closed;
            bytes = datagram.to_bytes(self.tag, format);
        }
        out(Transmit::Datagram(bytes));
    }

    /// The CRCs of newly closed ticks, and those that were lost and are not on their way again.
    fn due_crcs<G: Game>(&mut self, now: Duration, ledger: &Ledger<G>) -> Vec<(Tick, u32)> {
        let in_flight = match self.report.rtt_ms {
            0 => IDLE_INTERVAL,
            rtt_ms => Duration::from_millis(rtt_ms + rtt_ms / 4),
        } + wire::heartbeat(ledger.simulation().identity().tick_rate());
        let lost =
            self.missing_crcs.iter_mut().filter(|(_, due)| now >= **due).map(|(&tick, due)| {
                *due = now + in_flight;
                tick
            });
        let sent = std::mem::replace(&mut self.crcs_sent, ledger.closed());
        crcs(ledger, lost.chain(ticks_between(sent, ledger.closed())))
    }
}

fn ticks_between(after: Tick, last: Tick) -> impl Iterator<Item = Tick> {
    (after.0 + 1..=last.0).map(Tick)
}

fn crcs<G: Game>(ledger: &Ledger<G>, ticks: impl Iterator<Item = Tick>) -> Vec<(Tick, u32)> {
    ticks.filter_map(|tick| Some((tick, ledger.crc(tick)?))).collect()
}
