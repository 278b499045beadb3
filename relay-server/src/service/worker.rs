//! One thread's rooms. A pass touches only those that are due or have been written to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Duration;

use retick::Game;
use retick_protocol::{CloseKind, CloseReason, ConnectionId, Name};

use super::Clock;
use super::bell::Bell;
use super::directory::{Call, RoomId, Visit};
use super::hosted::HostedRoom;
use super::mailbox::Mailbox;
use super::pulse::Pulse;
use super::shared::Shared;
use crate::limits::MAX_TICK_SLACK;

/// From the reception to a worker. Each visit is answered by a [`Notice`].
pub(super) enum Mail<G: Game> {
    /// A new room with its creator, or a resumed one.
    Open(RoomId, Box<HostedRoom<G>>, Option<Box<Visit>>),
    Call(Call, Box<Visit>),
}

pub(super) enum Notice {
    /// This applicant for this name was admitted or refused.
    Settled(Name, ConnectionId),
    Unanswered(Box<Visit>),
    Closed(RoomId),
}

pub(super) struct Worker<G: Game> {
    rooms: BTreeMap<RoomId, Tenant<G>>,
    /// Each room once, by its deadline.
    timers: BTreeSet<(Duration, RoomId)>,
    /// The rooms whose bell has rung.
    rung: Arc<Mailbox<RoomId>>,
    mail: Arc<Mailbox<Mail<G>>>,
    notices: Arc<Mailbox<Notice>>,
    is_draining: bool,
    pulse: Arc<Pulse>,
    shared: Arc<Shared>,
}

struct Tenant<G: Game> {
    room: Box<HostedRoom<G>>,
    /// Shared by all of the room's links.
    bell: Bell,
    deadline: Duration,
}

struct Summons(RoomId, Arc<Mailbox<RoomId>>);

impl Wake for Summons {
    fn wake(self: Arc<Self>) {
        self.1.post(self.0);
    }
}

impl<G: Game> Worker<G> {
    pub(super) fn new(
        shared: Arc<Shared>,
        pulse: Arc<Pulse>,
        notices: Arc<Mailbox<Notice>>,
    ) -> Self {
        Self {
            rooms: BTreeMap::new(),
            timers: BTreeSet::new(),
            rung: Arc::new(Mailbox::new(pulse.waker.clone())),
            mail: Arc::new(Mailbox::new(pulse.waker.clone())),
            is_draining: false,
            notices,
            pulse,
            shared,
        }
    }

    pub(super) fn mailbox(&self) -> Arc<Mailbox<Mail<G>>> {
        self.mail.clone()
    }

    #[cfg(test)]
    pub(super) fn room_count(&self) -> usize {
        self.rooms.len()
    }

    /// Does a bounded amount of work, and returns when the next pass is due if nothing arrives.
    pub(super) fn pass(&mut self, clock: Clock) -> Option<Duration> {
        // Ticks come first and newcomers one at a time, because those can wait and a tick cannot.
        for _ in 0..self.timers.len() {
            match self.timers.first() {
                Some(&(deadline, id)) if deadline <= clock() => self.serve(clock, id),
                _ => break,
            }
        }
        self.rung.take_all().into_iter().for_each(|id| self.serve(clock, id));
        if let Some(mail) = self.mail.take() {
            self.pulse.beat(clock());
            self.read_mail(clock(), mail);
        }
        if !self.is_draining && self.shared.is_draining() {
            self.is_draining = true;
            self.rooms.values().for_each(|tenant| tenant.bell.ring());
        }
        self.pulse.rest();
        self.next_wake()
    }

    /// The first deadline, or the last of those just after it, so that one wake-up serves them all.
    fn next_wake(&self) -> Option<Duration> {
        let &(first, _) = self.timers.first()?;
        let latest = first + MAX_TICK_SLACK.min(self.shared.period / 8);
        self.timers.iter().map(|&(deadline, _)| deadline).take_while(|&time| time <= latest).last()
    }

    pub(super) fn shut_down(self, clock: Clock) {
        let reason = CloseReason::new(CloseKind::ShuttingDown);
        let mut rooms: Vec<_> = self.rooms.into_values().map(|tenant| tenant.room).collect();
        for mail in self.mail.take_all() {
            let visit = match mail {
                Mail::Call(_, visit) => Some(visit),
                Mail::Open(_, room, creator) => {
                    rooms.push(room);
                    creator
                }
            };
            visit.into_iter().for_each(|visit| visit.refuse(clock(), &reason.clone().into()));
        }
        for mut room in rooms {
            self.pulse.beat(clock());
            room.end(clock(), &reason);
            room.discard(clock());
        }
    }

    fn serve(&mut self, clock: Clock, id: RoomId) {
        let Some(Tenant { room, bell, deadline }) = self.rooms.get_mut(&id) else { return };
        let now = clock();
        self.pulse.beat(now);
        self.timers.remove(&(*deadline, id));
        bell.answer();
        if let Some(next) = room.serve(now, clock, bell) {
            *deadline = next;
            self.timers.insert((next, id));
        } else if let Some(tenant) = self.rooms.remove(&id) {
            // First, so that whoever sees the room gone from the metrics can have its place.
            self.notices.post(Notice::Closed(id));
            tenant.room.discard(now);
        }
    }

    fn read_mail(&mut self, now: Duration, mail: Mail<G>) {
        match mail {
            Mail::Open(id, room, creator) => {
                let bell = Bell::new(Waker::from(Arc::new(Summons(id, self.rung.clone()))));
                bell.ring();
                self.rooms.insert(id, Tenant { room, bell, deadline: now });
                creator.into_iter().for_each(|visit| self.settle(now, id, *visit, true));
            }
            Mail::Call(call, visit) => {
                let answers = |t: &Tenant<G>| t.room.answers(now, &visit.applicant, call);
                match self.rooms.get(&call.room).is_some_and(answers) {
                    true => self.settle(now, call.room, *visit, false),
                    false => self.notices.post(Notice::Unanswered(visit)),
                }
            }
        }
    }

    fn settle(&mut self, now: Duration, id: RoomId, mut visit: Visit, is_creator: bool) {
        let Some(Tenant { room, bell, .. }) = self.rooms.get_mut(&id) else { return };
        let notice = Notice::Settled(visit.applicant.room().clone(), visit.guest.id);
        visit.guest.set_waker(bell.waker());
        room.join(now, visit, is_creator);
        // The next pass drops the room if this has left it empty.
        bell.ring();
        self.notices.post(notice);
    }
}
