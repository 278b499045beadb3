//! Links that have yet to say who they are.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use retick::Identity;
use retick_protocol::{Applicant, CloseKind, CloseReason, ConnectionId, Handshake, HandshakeStep};
use retick_transport::{Link, Received};

use super::bell::Bell;
use super::guest::Guest;
use super::random;
use crate::limits::{
    MAX_HANDSHAKE_PER_PASS_MESSAGES, MAX_LINK_PER_PASS_READS, MAX_PENDING_HANDSHAKES,
};

pub(super) struct Door {
    identity: Arc<Identity>,
    /// Oldest first, which is also the order of their deadlines.
    pending: VecDeque<Pending>,
    last_id: u64,
    waker: Waker,
}

struct Pending {
    guest: Guest,
    handshake: Handshake,
    bell: Bell,
}

impl Door {
    pub(super) fn new(identity: Identity, waker: Waker) -> Self {
        Self { identity: Arc::new(identity), pending: VecDeque::new(), last_id: 0, waker }
    }

    pub(super) fn greet(&mut self, now: Duration, link: Box<dyn Link>) {
        let fingerprint = *link.relay_fingerprint().as_bytes();
        self.last_id += 1;
        let mut guest = Guest::new(ConnectionId(self.last_id), link);
        let handshake = match random() {
            Ok(nonce) => Handshake::new(now, self.identity.clone(), fingerprint, nonce),
            Err(reason) => return guest.refuse(None, &reason),
        };
        if self.pending.len() >= MAX_PENDING_HANDSHAKES
            && let Some(oldest) = self.pending.pop_front()
        {
            let detail = format!("{MAX_PENDING_HANDSHAKES} other clients are connecting");
            oldest.guest.refuse(None, &CloseReason::with_detail(CloseKind::RelayFull, detail));
        }
        let bell = Bell::new(self.waker.clone());
        guest.set_waker(bell.waker());
        self.pending.push_back(Pending { guest, handshake, bell });
    }

    /// Carries the handshakes forward, and gives up those that have succeeded.
    pub(super) fn poll(&mut self, now: Duration) -> Vec<(Guest, Applicant)> {
        let mut admitted = Vec::new();
        let mut budget = MAX_HANDSHAKE_PER_PASS_MESSAGES;
        for _ in 0..self.pending.len() {
            let Some(mut pending) = self.pending.pop_front() else { break };
            match pending.advance(now, &mut budget) {
                Ok(None) => self.pending.push_back(pending),
                Ok(Some(applicant)) => admitted.push((pending.guest, applicant)),
                Err(reason) => pending.guest.refuse(None, &reason),
            }
        }
        admitted
    }

    pub(super) fn deadline(&self) -> Option<Duration> {
        self.pending.front().map(|oldest| oldest.handshake.deadline())
    }

    pub(super) fn close(&mut self, reason: &CloseReason) {
        self.pending.drain(..).for_each(|pending| pending.guest.refuse(None, reason));
    }
}

impl Pending {
    fn advance(
        &mut self,
        now: Duration,
        budget: &mut usize,
    ) -> Result<Option<Applicant>, CloseReason> {
        self.handshake.poll(now)?;
        if !self.bell.answer() {
            return Ok(None);
        }
        for _ in 0..MAX_LINK_PER_PASS_READS {
            if *budget == 0 {
                break;
            }
            let Some(received) = self.guest.receive()? else { return Ok(None) };
            let Received::Message(message) = received else { continue };
            *budget -= 1;
            match self.handshake.handle_message(&message)? {
                HandshakeStep::Reply(reply) => self.guest.send_message(reply)?,
                HandshakeStep::Done(applicant) => return Ok(Some(applicant)),
                HandshakeStep::Enquiry => return Err(CloseReason::new(CloseKind::BadRequest)),
            }
        }
        self.bell.ring();
        Ok(None)
    }
}
