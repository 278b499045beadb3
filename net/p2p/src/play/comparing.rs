//! Finds the first tick in which two peers differ, and explains it.
//!
//! ggrs compares a CRC only now and then, and never a spectator's. So partners also send each other
//! the CRC of every confirmed tick. Both find the same first difference, and open an inquiry on it.

use std::collections::VecDeque;
use std::time::Duration;

use retick::desync::{Cause, Inquiry, MAX_MESSAGES, Report, Side, Step};
use retick::{Game, Tick};

use super::Play;
use crate::link::Links;
use crate::message::Message;
use crate::{Checkpoint, Error, PeerEvent, report};

const CRC_INTERVAL: Duration = Duration::from_millis(50);
/// How many ticks one peer's CRCs can be ahead of another's.
const MAX_UNCOMPARED_TICKS: usize = 16 * 1024;
pub(super) const INQUIRY_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Comparison<G: Game> {
    /// All ticks before it are equal.
    next: Tick,
    /// The partner's CRCs from `next` on.
    theirs: VecDeque<u32>,
    has_differed: bool,
    /// With its deadline.
    inquiry: Option<(Box<Inquiry<G>>, Duration)>,
    /// The partner may open its inquiry before this peer has reached the tick.
    unread: VecDeque<Vec<u8>>,
    /// The first tick at which ggrs found its checksums to differ.
    pub(super) ggrs_differs_at: Option<Tick>,
}

impl<G: Game> Default for Comparison<G> {
    fn default() -> Self {
        Self {
            next: Tick::ZERO,
            theirs: VecDeque::new(),
            has_differed: false,
            inquiry: None,
            unread: VecDeque::new(),
            ggrs_differs_at: None,
        }
    }
}

impl<G: Game> Comparison<G> {
    pub(super) fn add(&mut self, crcs: Vec<u32>) -> Result<(), &'static str> {
        if self.theirs.len() + crcs.len() > MAX_UNCOMPARED_TICKS {
            return Err("is too far ahead to be compared with");
        }
        if !self.has_differed {
            self.theirs.extend(crcs);
        }
        Ok(())
    }

    pub(super) fn hear(&mut self, message: Vec<u8>) {
        if self.unread.len() < MAX_MESSAGES {
            self.unread.push_back(message);
        }
    }

    fn first_uncompared(&self) -> Option<(Tick, u32)> {
        self.theirs.front().filter(|_| !self.has_differed).map(|crc| (self.next, *crc))
    }

    pub(super) fn is_inquiring(&self) -> bool {
        self.inquiry.is_some()
    }

    /// Whether the ticks up to `tick` have been compared, as far as they are equal.
    pub(super) fn is_through(&self, tick: Tick) -> bool {
        self.has_differed || self.next > tick
    }
}

impl<G: Game> Play<G> {
    pub(super) fn note_crc(&mut self, confirmed: Checkpoint) {
        self.stats.confirmed = confirmed;
        self.unsent_crcs.push(confirmed.crc);
        self.crcs.push_back(confirmed.crc);
        if self.crcs.len() > MAX_UNCOMPARED_TICKS {
            self.crcs.pop_front();
        }
    }

    pub(super) fn send_crcs(&mut self, now: Duration, links: &mut Links) {
        let is_last = self.stop_at == Some(self.stats.confirmed.tick);
        if self.unsent_crcs.is_empty() || now < self.crcs_due && !is_last {
            return;
        }
        self.crcs_due = now.saturating_add(CRC_INTERVAL);
        let message = Message::Crcs(std::mem::take(&mut self.unsent_crcs));
        for partner in self.partners.iter().filter(|partner| !partner.is_gone) {
            links.send(partner.peer, &message);
        }
    }

    pub(super) fn compare(
        &mut self,
        index: usize,
        now: Duration,
        links: &mut Links,
    ) -> Result<(), Error> {
        // A peer that is gone may have confirmed inputs of another that nobody else received.
        while !self.partners[index].is_settled
            && let Some((tick, theirs)) = self.partners[index].comparison.first_uncompared()
            && tick <= self.stats.confirmed.tick
        {
            let ours = self.crc(tick);
            let ours =
                ours.ok_or_else(|| self.broke(index, "is too far behind to be compared with"))?;
            if ours == theirs {
                let comparison = &mut self.partners[index].comparison;
                comparison.theirs.pop_front();
                comparison.next = tick.next();
            } else {
                self.open_inquiry(index, [ours, theirs], now, links);
            }
        }
        self.note_agreement();
        self.continue_inquiry(index, now, links);
        let comparison = &self.partners[index].comparison;
        match comparison.ggrs_differs_at {
            Some(tick) if tick < comparison.next && self.desync.is_none() => {
                Err(Error::ForeignDesync { peer: self.name(index), tick })
            }
            _ => Ok(()),
        }
    }

    pub(super) fn abandon_inquiries(&mut self, reason: &str) {
        for index in 0..self.partners.len() {
            if let Some((inquiry, _)) = self.partners[index].comparison.inquiry.take() {
                self.publish(index, inquiry.abandon(reason));
            }
        }
    }

    fn crc(&self, tick: Tick) -> Option<u32> {
        let age = self.stats.confirmed.tick.0.checked_sub(tick.0)?;
        self.crcs.iter().rev().nth(usize::try_from(age).ok()?).copied()
    }

    fn note_agreement(&mut self) {
        let players = || self.partners.iter().filter(|partner| partner.is_player);
        let counted = players().filter(|it| !it.is_gone || it.comparison.has_differed);
        let next = (counted.map(|partner| partner.comparison.next).min())
            .or_else(|| players().map(|partner| partner.comparison.next).max());
        if let Some(tick) = next.and_then(|next| next.0.checked_sub(1)).map(Tick)
            && let Some(crc) = self.crc(tick)
        {
            self.stats.agreed = Some(Checkpoint::new(tick, crc));
        }
    }

    fn open_inquiry(&mut self, index: usize, crcs: [u32; 2], now: Duration, links: &mut Links) {
        // The partner needs this peer's CRC of the tick before it can answer.
        self.crcs_due = now;
        self.send_crcs(now, links);
        let partner = &mut self.partners[index];
        let (tick, [ours, theirs]) = (partner.comparison.next, crcs);
        let (peer, deadline) =
            (self.terms.members[partner.place].name.clone(), now + INQUIRY_TIMEOUT);
        partner.comparison.has_differed = true;
        if let Some(evidence) = self.stepper.evidence(tick) {
            let is_first = self.terms.local_place() < partner.place;
            let side = if is_first { Side::Relay } else { Side::Client };
            let (inquiry, message) = Inquiry::open(evidence, side);
            links.send(partner.peer, &Message::Inquiry(message));
            partner.comparison.inquiry = Some((Box::new(inquiry), deadline));
        } else {
            tracing::warn!("no report of the desync with {peer}: tick {tick} cannot be run again");
        }
        // A spectator's desync is its own trouble.
        if partner.is_player {
            if self.desync.as_ref().is_none_or(|(first, ..)| tick <= *first) {
                self.desync = Some((tick, peer.to_string(), deadline));
            }
            self.halt(self.stats.confirmed.tick, links);
        }
        self.stats.desyncs += 1;
        self.stepper.announce(PeerEvent::Desync { peer, tick, ours, theirs });
    }

    fn continue_inquiry(&mut self, index: usize, now: Duration, links: &mut Links) {
        let partner = &mut self.partners[index];
        let Some((mut inquiry, deadline)) = partner.comparison.inquiry.take() else { return };
        let report = loop {
            match partner.comparison.unread.pop_front().map(|message| inquiry.receive(&message)) {
                Some(Ok(Step::Send(answer))) => links.send(partner.peer, &Message::Inquiry(answer)),
                Some(Ok(Step::Done(report))) => break *report,
                Some(Err(error)) => {
                    break inquiry.abandon(format!("the other peer was not understood: {error}"));
                }
                None if now >= deadline || partner.goodbye.is_some() => {
                    break inquiry.abandon("the other peer did not answer");
                }
                None => return partner.comparison.inquiry = Some((inquiry, deadline)),
            }
        };
        self.publish(index, report);
    }

    fn publish(&mut self, index: usize, mut report: Report) {
        let comparison = &self.partners[index].comparison;
        if comparison.next == Tick::ZERO {
            // The inquiry was into tick 1, and its findings are of the state before that.
            let (ours, theirs) = (self.crc(Tick::ZERO), comparison.theirs.front().copied());
            (report.relay.crc, report.client.crc) =
                if report.saved_by == Side::Relay { (ours, theirs) } else { (theirs, ours) };
            (report.tick, report.cause, report.systems) = (Tick::ZERO, Cause::Setup, Vec::new());
        }
        let mut places = [self.terms.local_place(), self.partners[index].place];
        places.sort_unstable();
        let names = places.map(|place| self.terms.members[place].name.clone());
        let report = report::save(report, names, self.data_dir.as_ref());
        self.stepper.announce(PeerEvent::Report(report.clone()));
        self.reports.push(report);
    }
}
