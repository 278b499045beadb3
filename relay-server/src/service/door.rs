//! Links that have yet to say who they are.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use retick::Identity;
use retick_protocol::{Applicant, ConnectionId, Handshake, HandshakeStep};
use retick_transport::{Link, Received};

use super::bell::Bell;
use super::census::Source;
use super::guest::Guest;
use super::parting::Parting;
use super::random;
use super::shared::Shared;
use crate::limits::{
    EXCESS_HANDSHAKE_TIMEOUT, MAX_EXCESS_HANDSHAKES, MAX_EXCESS_HANDSHAKES_PER_ADDRESS,
    MAX_HANDSHAKE_PER_PASS_MESSAGES, MAX_LINK_PER_PASS_READS, MAX_PENDING_HANDSHAKES,
};

pub(super) struct Door {
    pub(super) identity: Arc<Identity>,
    /// Oldest first.
    pending: VecDeque<Pending>,
    last_id: u64,
    shared: Arc<Shared>,
}

/// What a link has come for.
pub(super) enum Errand {
    Join(Box<Applicant>),
    Enquire,
}

struct Pending {
    guest: Guest,
    source: Source,
    since: Duration,
    handshake: Handshake,
    bell: Bell,
}

impl Door {
    pub(super) fn new(shared: Arc<Shared>, identity: Identity) -> Self {
        Self { identity: Arc::new(identity), pending: VecDeque::new(), last_id: 0, shared }
    }

    pub(super) fn greet(&mut self, now: Duration, link: Box<dyn Link>) {
        let fingerprint = *link.relay_fingerprint().as_bytes();
        self.last_id += 1;
        let mut guest = Guest::new(self.shared.clone(), ConnectionId(self.last_id), link);
        let handshake = match random() {
            Ok(nonce) => Handshake::new(now, self.identity.clone(), fingerprint, nonce),
            Err(reason) => return guest.refuse(now, None, &reason.into()),
        };
        let source = guest.source();
        if let Err(parting) = &guest.slot {
            let is_excess = |other: &Pending| other.guest.slot.is_err();
            let is_neighbour = |other: &Pending| is_excess(other) && other.source == source;
            self.push_out(now, MAX_EXCESS_HANDSHAKES_PER_ADDRESS, is_neighbour, parting);
            self.push_out(now, MAX_EXCESS_HANDSHAKES, is_excess, parting);
        }
        if self.pending.len() >= MAX_PENDING_HANDSHAKES {
            let detail = format!("{MAX_PENDING_HANDSHAKES} other clients are connecting");
            self.push_out(now, 1, |_| true, &Parting::full("max_handshakes", detail));
        }
        let bell = Bell::new(self.shared.door.waker.clone());
        guest.set_waker(bell.waker());
        self.pending.push_back(Pending { guest, source, since: now, handshake, bell });
    }

    /// Refuses the oldest of a kind, if there are `count` of them.
    fn push_out(
        &mut self,
        now: Duration,
        count: usize,
        is_of_kind: impl Fn(&Pending) -> bool,
        parting: &Parting,
    ) {
        if self.pending.iter().filter(|other| is_of_kind(other)).count() >= count
            && let Some(oldest) = self.pending.iter().position(is_of_kind)
            && let Some(oldest) = self.pending.remove(oldest)
        {
            oldest.guest.refuse(now, None, parting);
        }
    }

    /// Gives a client that came past a limit, and has now proved itself, a place that has come
    /// free or that of a link which came earlier and has not. So silent links lock nobody out.
    pub(super) fn find_slot(&mut self, now: Duration, guest: &mut Guest) {
        let (census, source) = (self.shared.census.clone(), guest.source());
        if guest.slot.is_err() {
            guest.slot = census.enter(source);
        }
        if let Err(parting) = &guest.slot {
            let full = census.full_scope(source);
            let is_in_the_way = |other: &Pending| {
                other.guest.slot.is_ok()
                    && other.guest.id < guest.id
                    && full.is_none_or(|scope| scope.holds(other.source))
            };
            self.push_out(now, 1, is_in_the_way, parting);
            guest.slot = census.enter(source);
        }
    }

    /// Carries the handshakes forward, and gives up those that have succeeded.
    pub(super) fn poll(&mut self, now: Duration) -> Vec<(Guest, Errand)> {
        let mut done = Vec::new();
        let mut budget = MAX_HANDSHAKE_PER_PASS_MESSAGES;
        for _ in 0..self.pending.len() {
            let Some(mut pending) = self.pending.pop_front() else { break };
            match pending.advance(now, &mut budget) {
                Ok(None) => self.pending.push_back(pending),
                Ok(Some(errand)) => done.push((pending.guest, errand)),
                Err(parting) => pending.guest.refuse(now, None, &parting),
            }
        }
        done
    }

    pub(super) fn deadline(&self) -> Option<Duration> {
        self.pending.iter().map(Pending::deadline).min()
    }

    pub(super) fn close(&mut self, now: Duration, parting: &Parting) {
        self.pending.drain(..).for_each(|pending| pending.guest.refuse(now, None, parting));
    }
}

impl Pending {
    fn deadline(&self) -> Duration {
        match self.guest.slot {
            Ok(_) => self.handshake.deadline(),
            Err(_) => self.since + EXCESS_HANDSHAKE_TIMEOUT,
        }
    }

    fn advance(&mut self, now: Duration, budget: &mut usize) -> Result<Option<Errand>, Parting> {
        if let Err(parting) = &self.guest.slot
            && now >= self.deadline()
        {
            return Err(parting.clone());
        }
        self.handshake.poll(now)?;
        if !self.bell.answer() {
            return Ok(None);
        }
        for _ in 0..MAX_LINK_PER_PASS_READS {
            if *budget == 0 {
                break;
            }
            let Some((received, _)) = self.guest.receive()? else { return Ok(None) };
            let Received::Message(message) = received else { continue };
            *budget -= 1;
            match self.handshake.handle_message(&message)? {
                HandshakeStep::Reply(reply) => self.guest.send_message(reply)?,
                HandshakeStep::Done(applicant) => return Ok(Some(Errand::Join(applicant.into()))),
                HandshakeStep::Enquiry => return Ok(Some(Errand::Enquire)),
            }
        }
        self.bell.ring();
        Ok(None)
    }
}
