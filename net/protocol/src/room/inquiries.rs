//! Which desyncs the room diagnoses, and its side of the talk.

use std::collections::BTreeMap;
use std::time::Duration;

use retick::desync::{Report, Step};
use retick::{Game, Seat};

use super::Room;
use super::case::{Case, OUT_OF_REACH, Stage};
use super::gallery::seen_from;
use crate::close::one_line;
use crate::limits::{
    INQUIRY_TIMEOUT, MAX_OPEN_INQUIRIES, MAX_REASON_BYTES, MAX_ROOM_INQUIRIES, MAX_SEAT_INQUIRIES,
};
use crate::quota::Quota;
use crate::roster::{fits_roster, scrub_report};
use crate::wire::{Malformed, Mismatch, RelayMessage, Turn};
use crate::{ConnectionId, Name, RoomEvent};

pub(super) struct Inquiries<G: Game> {
    /// Oldest first, so those that hold a copy of the world are at the front.
    cases: Vec<Case<G>>,
    /// Spectators share `None`.
    granted: BTreeMap<Option<Seat>, Quota>,
}

impl<G: Game> Inquiries<G> {
    pub(super) fn new() -> Self {
        Self { cases: Vec::new(), granted: BTreeMap::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cases.is_empty()
    }

    /// The case in which this connection still takes part.
    pub(super) fn of(&self, connection: ConnectionId) -> Option<usize> {
        self.cases.iter().position(|case| case.connection == connection && case.given_up.is_none())
    }

    fn grant(&mut self, now: Duration, seat: Option<Seat>) -> Result<(), &'static str> {
        let in_room: u32 = self.granted.values().map(|quota| quota.spent(now)).sum();
        let quota = self.granted.entry(seat).or_default();
        let in_seat = quota.spent(now);
        if in_seat >= MAX_SEAT_INQUIRIES {
            return Err("this seat has had all of its inquiries for now");
        }
        if in_seat > 0 && in_room >= MAX_ROOM_INQUIRIES {
            return Err("this room has had all of its inquiries for now");
        }
        quota.spend(now);
        Ok(())
    }
}

impl<G: Game> Room<G> {
    pub(super) fn open_inquiry(
        &mut self,
        now: Duration,
        connection: ConnectionId,
        number: u8,
        first_message: Vec<u8>,
    ) {
        let peer = self.peers.get_mut(&connection).expect("the sender is connected");
        // Each claim costs a snapshot, so even refusals are rare.
        let Some(Mismatch { tick, crc: claimed, untracked }) = peer.claim.take() else { return };
        let granted = match seen_from(peer.seat(), &self.ledger, &self.gallery).crc(tick) {
            None => Err(OUT_OF_REACH),
            Some(crc) if crc == claimed && !untracked => Err("the CRCs agree"),
            Some(_) if self.inquiries.of(connection).is_some() => Err("another inquiry is open"),
            Some(crc) => self.inquiries.grant(now, peer.seat()).map(|()| crc),
        };
        match granted {
            Ok(crc) => self.inquiries.cases.push(Case {
                connection,
                name: peer.name.clone(),
                seat: peer.seat(),
                number,
                tick,
                crc,
                deadline: now + INQUIRY_TIMEOUT,
                first_message,
                given_up: None,
                stage: Stage::Queued,
            }),
            Err(why) => self.decline(connection, number, why),
        }
    }

    pub(super) fn continue_inquiry(
        &mut self,
        connection: ConnectionId,
        number: u8,
        turn: Turn,
    ) -> Result<(), Malformed> {
        let cases = &self.inquiries.cases;
        let index = self.inquiries.of(connection).filter(|&index| cases[index].number == number);
        match (index, turn) {
            // It crossed the relay's last word.
            (None, _) => {}
            (Some(index), Turn::Stop(why)) => {
                let why = one_line(&why, MAX_REASON_BYTES);
                self.give_up(index, format!("the client gave up: {why}"));
            }
            (Some(index), Turn::Say(message)) if matches!(cases[index].stage, Stage::Open(_)) => {
                self.hear(index, &message);
            }
            (Some(_), Turn::Say(_)) => {
                return Err(Malformed("it speaks out of turn in an inquiry"));
            }
        }
        Ok(())
    }

    pub(super) fn leave_inquiry(&mut self, connection: ConnectionId, why: String) {
        if let Some(index) = self.inquiries.of(connection) {
            self.give_up(index, why);
        }
    }

    /// Ends what has taken too long, and does one costly step for the whole room.
    pub(super) fn advance_inquiries(&mut self, now: Duration) {
        let is_overdue = |case: &Case<G>| case.given_up.is_none() && now >= case.deadline;
        while let Some(index) = self.inquiries.cases.iter().position(is_overdue) {
            self.give_up(index, format!("the inquiry took more than {INQUIRY_TIMEOUT:?}"));
        }
        let mut in_turn = self.inquiries.cases.iter().take(MAX_OPEN_INQUIRIES);
        if let Some(index) = in_turn.position(|case| !matches!(case.stage, Stage::Open(_))) {
            self.prepare(index);
        }
    }

    /// Reports at once on all that needs no rebuilding. Every client must have left.
    pub(super) fn settle_inquiries(&mut self) {
        while let Some(case) = self.inquiries.cases.first() {
            if matches!(case.stage, Stage::Rebuilding(_)) {
                self.inquiries.cases.remove(0);
                self.stats.declined_inquiries += 1;
            } else {
                self.prepare(0);
            }
        }
    }

    fn prepare(&mut self, index: usize) {
        let case = &mut self.inquiries.cases[index];
        let (connection, number) = (case.connection, case.number);
        let ledger = seen_from(case.seat, &self.ledger, &self.gallery);
        match case.prepare(ledger, &mut self.stats.rebuilt_ticks) {
            Ok(None) => {}
            Ok(Some(ours)) => {
                let theirs = std::mem::take(&mut case.first_message);
                if case.given_up.is_none() {
                    self.say(connection, number, Turn::Say(ours));
                }
                // Even a client that has gone has said enough to name its build and the system.
                self.hear(index, &theirs);
            }
            Err(why) => {
                self.inquiries.cases.remove(index);
                self.decline(connection, number, why);
            }
        }
    }

    fn hear(&mut self, index: usize, message: &[u8]) {
        let case = &mut self.inquiries.cases[index];
        let (connection, number) = (case.connection, case.number);
        let Stage::Open(inquiry) = &mut case.stage else { return };
        match (inquiry.receive(message), case.given_up.take()) {
            (Ok(Step::Send(answer)), None) => self.say(connection, number, Turn::Say(answer)),
            (Ok(Step::Send(_)), Some(why)) => self.give_up(index, why),
            (Ok(Step::Done(report)), _) => {
                let case = self.inquiries.cases.remove(index);
                self.say(connection, number, Turn::Stop(String::new()));
                self.publish(connection, case.name, case.seat, report);
            }
            (Err(error), _) => {
                self.give_up(index, format!("the client was not understood: {error}"))
            }
        }
    }

    fn give_up(&mut self, index: usize, why: String) {
        let mut case = self.inquiries.cases.remove(index);
        self.say(case.connection, case.number, Turn::Stop(why.clone()));
        if let Stage::Open(inquiry) = case.stage {
            self.publish(case.connection, case.name, case.seat, Box::new(inquiry.abandon(why)));
        } else {
            case.given_up = Some(why);
            self.inquiries.cases.insert(index, case);
        }
    }

    fn decline(&mut self, connection: ConnectionId, number: u8, why: &str) {
        self.stats.declined_inquiries += 1;
        self.say(connection, number, Turn::Stop(why.to_owned()));
    }

    fn say(&mut self, connection: ConnectionId, number: u8, turn: Turn) {
        if let Some(peer) = self.peers.get(&connection) {
            let message = peer.message(&RelayMessage::Inquiry { number, turn });
            self.transmits.push_back((connection, message));
        }
    }

    fn publish(
        &mut self,
        connection: ConnectionId,
        name: Name,
        seat: Option<Seat>,
        mut report: Box<Report>,
    ) {
        scrub_report(&mut report);
        let summary = Some(report.without_state()).filter(fits_roster);
        self.register.edit(connection, |line| line.report = line.report.take().or(summary));
        self.stats.reports += 1;
        self.events.push(RoomEvent::Report { connection, name, seat, report });
    }
}
