//! The client's part in an inquiry. It works on a copy, so healing and play go on beside it.

use std::fmt::Display;
use std::time::Duration;

use retick::desync::{Evidence, Inquiry, Report, Side, Step};
use retick::{Game, Tick};

use super::course::Course;
use super::session::Session;
use super::{ClientEvent, Output};
use crate::close::one_line;
use crate::limits::{INQUIRY_TIMEOUT, MAX_CLIENT_INQUIRIES, MAX_REASON_BYTES};
use crate::roster::scrub_report;
use crate::wire::{ClientMessage, Turn};

pub(super) struct Diagnosis<G: Game> {
    /// Tells its messages from the last ones of an earlier inquiry.
    number: u8,
    deadline: Duration,
    stage: Stage<G>,
}

enum Stage<G: Game> {
    /// The costly opening waits for the next poll, so that the request for a snapshot leaves first.
    Captured(Box<Evidence<G>>),
    Open(Box<Inquiry<G>>),
    /// The report is out. Closing the link now could lose the message that the relay needs for its own.
    AwaitingRelay,
}

impl<G: Game> Output<G> {
    fn publish(&mut self, mut report: Box<Report>) {
        scrub_report(&mut report);
        self.events.push(ClientEvent::Report(report));
    }
}

impl<G: Game> Session<G> {
    /// Copies `tick`, if it is to be diagnosed and still retained.
    pub(super) fn capture_evidence(&mut self, now: Duration, tick: Tick, out: &mut Output<G>) {
        if self.diagnosis.is_none()
            && out.inquiries.spent(now) < u32::from(MAX_CLIENT_INQUIRIES)
            && let Course::Lockstep(timeline, inbox) = &self.course
            && let Some(row) = inbox.row(tick)
            && let Ok(evidence) = Evidence::capture(timeline.simulation(), tick, &row.inputs())
        {
            out.inquiries.spend(now);
            out.last_inquiry_number = out.last_inquiry_number.wrapping_add(1);
            let (number, deadline) = (out.last_inquiry_number, now + INQUIRY_TIMEOUT);
            let stage = Stage::Captured(Box::new(evidence));
            self.diagnosis = Some(Diagnosis { number, deadline, stage });
            self.work_since = Some(now);
        }
    }

    pub(super) fn advance_diagnosis(&mut self, now: Duration, out: &mut Output<G>) {
        let Some(mut diagnosis) = self.diagnosis.take() else { return };
        let number = diagnosis.number;
        if let Stage::Captured(evidence) = diagnosis.stage {
            let (inquiry, first) = Inquiry::open(*evidence, Side::Client);
            diagnosis.stage = Stage::Open(Box::new(inquiry));
            let message = ClientMessage::OpenInquiry { number, first };
            out.transmits.push_back(self.exchange.message(&message));
        }
        let is_overdue = now >= diagnosis.deadline;
        self.diagnosis = Some(diagnosis);
        if is_overdue {
            self.give_up(number, format!("the inquiry took more than {INQUIRY_TIMEOUT:?}"), out);
        }
    }

    pub(super) fn continue_diagnosis(&mut self, number: u8, turn: Turn, out: &mut Output<G>) {
        let Some(diagnosis) = self.diagnosis.as_mut().filter(|open| open.number == number) else {
            return;
        };
        match (turn, &mut diagnosis.stage) {
            (Turn::Stop(why), _) => {
                let why = one_line(&why, MAX_REASON_BYTES);
                self.abandon_diagnosis(format_args!("the relay declined: {why}"), out);
            }
            (Turn::Say(message), Stage::Open(inquiry)) => match inquiry.receive(&message) {
                Ok(Step::Send(answer)) => self.say(number, Turn::Say(answer), out),
                Ok(Step::Done(report)) => {
                    diagnosis.stage = Stage::AwaitingRelay;
                    out.publish(report);
                }
                Err(error) => {
                    self.give_up(number, format!("the relay was not understood: {error}"), out);
                }
            },
            (Turn::Say(_), _) => {}
        }
    }

    /// Ends any inquiry without a word to the relay, and reports what this side knows.
    pub(super) fn abandon_diagnosis(&mut self, why: impl Display, out: &mut Output<G>) {
        let inquiry = match self.diagnosis.take().map(|diagnosis| diagnosis.stage) {
            Some(Stage::Captured(evidence)) => Inquiry::open(*evidence, Side::Client).0,
            Some(Stage::Open(inquiry)) => *inquiry,
            Some(Stage::AwaitingRelay) | None => return,
        };
        out.publish(Box::new(inquiry.abandon(why)));
    }

    fn give_up(&mut self, number: u8, why: String, out: &mut Output<G>) {
        self.abandon_diagnosis(&why, out);
        self.say(number, Turn::Stop(why), out);
    }

    fn say(&self, number: u8, turn: Turn, out: &mut Output<G>) {
        out.transmits.push_back(self.exchange.message(&ClientMessage::Inquiry { number, turn }));
    }
}
