//! Taking in new links, and finding each its room.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use retick::{Game, Identity};
use retick_protocol::admission::RelayInfo;
use retick_protocol::{CloseKind, CloseReason, Name};
use retick_transport::{CloseCode, Listener};

use super::Clock;
use super::census::{Source, scopes};
use super::directory::{Directory, Entry, RoomId, Visit};
use super::door::{Door, Errand};
use super::founder::Founder;
use super::guest::Guest;
use super::hosted::HostedRoom;
use super::mailbox::Mailbox;
use super::pace::Pace;
use super::parting::Parting;
use super::shared::Shared;
use super::worker::{Mail, Notice};
use crate::RelayLimits;
use crate::limits::{
    MAX_ACCEPTED_PER_PASS_LINKS, MAX_DETAILED_ROOMS, MAX_EXCESS_HANDSHAKES, REPORT_INTERVAL,
    REVIEW_INTERVAL, SHUTDOWN_TIMEOUT,
};

/// A thread that has been on one thing for this long gets a new room only if all others have too.
const HESITATION: Duration = Duration::from_millis(250);

pub(super) struct Reception<G: Game> {
    pub(super) shared: Arc<Shared>,
    listeners: Vec<Box<dyn Listener>>,
    door: Door,
    directory: Directory,
    pace: Pace,
    founder: Founder<G>,
    workers: Vec<Arc<Mailbox<Mail<G>>>>,
    /// Whether each was moving at the last review.
    were_moving: Vec<bool>,
    notices: Arc<Mailbox<Notice>>,
    next_review: Duration,
    next_report: Duration,
}

impl<G: Game> Reception<G> {
    pub(super) fn new(
        shared: Arc<Shared>,
        identity: Identity,
        mut listeners: Vec<Box<dyn Listener>>,
        founder: Founder<G>,
        workers: Vec<Arc<Mailbox<Mail<G>>>>,
        notices: Arc<Mailbox<Notice>>,
    ) -> Self {
        listeners.iter_mut().for_each(|listener| listener.set_waker(shared.door.waker.clone()));
        Self {
            door: Door::new(shared.clone(), identity),
            directory: Directory::default(),
            pace: Pace::default(),
            were_moving: vec![true; workers.len()],
            next_review: Duration::ZERO,
            next_report: REPORT_INTERVAL,
            shared,
            listeners,
            founder,
            workers,
            notices,
        }
    }

    /// Takes up the matches of a relay that was killed. Call it before the first pass.
    pub(super) fn resume(&mut self, clock: Clock) {
        for saved in self.founder.saved_matches() {
            match self.check_space(None).and_then(|()| self.choose_worker(clock())) {
                Ok(worker) => {
                    if let Some(room) = self.founder.resume(clock, saved) {
                        let id = self.register(&room, worker, None);
                        self.workers[worker].post(Mail::Open(id, room.into(), None));
                    }
                }
                Err(parting) => saved.set_aside(&parting.reason),
            }
        }
    }

    /// Does a bounded amount of work, and returns when the next pass is due if nothing arrives.
    pub(super) fn pass(&mut self, clock: Clock) -> Option<Duration> {
        self.shared.door.beat(clock());
        self.notices.take_all().into_iter().for_each(|notice| self.take_notice(clock, notice));
        if clock() >= self.next_review {
            self.review(clock);
        }
        self.accept(clock());
        for (mut guest, errand) in self.door.poll(clock()) {
            match errand {
                Errand::Enquire => self.answer_enquiry(guest),
                Errand::Join(applicant) => {
                    self.door.find_slot(clock(), &mut guest);
                    self.line_up(clock, Visit { guest, applicant, calls: VecDeque::new() });
                }
            }
        }
        self.shared.door.rest();
        let review = Some(self.next_review).filter(|_| !self.directory.is_idle());
        self.door.deadline().into_iter().chain(review).min()
    }

    /// Tells every client that is left once the workers have stopped, and waits until all have heard.
    pub(super) fn shut_down(mut self, now: Duration) {
        let parting = Parting::from(CloseReason::new(CloseKind::ShuttingDown));
        self.door.close(now, &parting);
        self.directory.close(now, &parting);
        for listener in &mut self.listeners {
            listener.close(CloseCode(parting.reason.code()), parting.reason.text());
        }
        let start = Instant::now();
        for listener in &mut self.listeners {
            listener.wait_finished(SHUTDOWN_TIMEOUT.saturating_sub(start.elapsed()));
        }
    }

    fn accept(&mut self, now: Duration) {
        for listener in &mut self.listeners {
            let links = std::iter::from_fn(|| listener.accept()).take(MAX_ACCEPTED_PER_PASS_LINKS);
            if links.map(|link| self.door.greet(now, link)).count() == MAX_ACCEPTED_PER_PASS_LINKS {
                self.shared.door.waker.wake_by_ref();
            }
        }
    }

    fn answer_enquiry(&self, mut guest: Guest) {
        let mut info = RelayInfo::new(&self.door.identity);
        (info.is_draining, info.rooms) = (self.shared.is_draining(), self.directory.list());
        self.shared.gate.describe(&mut info);
        self.shared.metrics.enquiries.inc();
        let failure = guest.send_message(info.to_message()).err();
        guest.close(&failure.map_or(CloseReason::new(CloseKind::Left), |parting| parting.reason));
    }

    fn take_notice(&mut self, clock: Clock, notice: Notice) {
        match notice {
            Notice::Closed(room) => self.directory.remove(room),
            Notice::Settled(name, guest) => {
                self.directory.note_back(&name, guest);
                self.serve_queue(clock, &name);
            }
            Notice::Unanswered(visit) => {
                let name = visit.applicant.room().clone();
                match self.directory.note_back(&name, visit.guest.id) {
                    true => self.send_on(clock, *visit),
                    false => self.directory.enqueue(*visit),
                }
                self.serve_queue(clock, &name);
            }
        }
    }

    fn line_up(&mut self, clock: Clock, visit: Visit) {
        let name = visit.applicant.room().clone();
        // No limit counts such a link, so a slow room must not collect them.
        if let Err(parting) = visit.guest.slot.as_ref().map_err(Parting::clone)
            && self.directory.waiting_for(&name) >= MAX_EXCESS_HANDSHAKES
        {
            return visit.refuse(clock(), &parting);
        }
        self.directory.enqueue(visit);
        self.serve_queue(clock, &name);
    }

    fn serve_queue(&mut self, clock: Clock, name: &Name) {
        while let Some(visit) = self.directory.next_for(name) {
            self.send_on(clock, visit);
        }
    }

    /// Sends a visit to the next room of its round, or after the last to a new one.
    fn send_on(&mut self, clock: Clock, mut visit: Visit) {
        let now = clock();
        self.shared.door.beat(now);
        while let Some(call) = visit.calls.pop_front() {
            let Some(worker) = self.directory.worker_of(call.room) else { continue };
            if !self.is_moving(now, worker) {
                // A second room of the name would split the players if the first recovered.
                return visit.refuse(now, &stuck("the game has stopped responding in this room"));
            }
            self.directory.note_sent(&visit, worker);
            return self.workers[worker].post(Mail::Call(call, visit.into()));
        }
        match self.create_room(now, &visit) {
            Ok((room, worker)) => {
                let id = self.register(&room, worker, visit.guest.source());
                self.directory.note_sent(&visit, worker);
                self.workers[worker].post(Mail::Open(id, room.into(), Some(visit.into())));
            }
            Err(parting) => visit.refuse(now, &parting),
        }
    }

    fn create_room(
        &mut self,
        now: Duration,
        visit: &Visit,
    ) -> Result<(HostedRoom<G>, usize), Parting> {
        let Visit { guest, applicant, .. } = visit;
        guest.slot.as_ref().map_err(Parting::clone)?;
        let lock = self.shared.gate.open(SystemTime::now(), guest.address(), applicant)?;
        if !applicant.may_create() {
            let detail = format!("\"{}\"", applicant.room());
            return Err(Parting::new(CloseKind::NoSuchRoom, detail));
        }
        if self.shared.is_draining() {
            return Err(Parting::new(CloseKind::ShuttingDown, "it opens no new room"));
        }
        self.check_space(guest.source())?;
        let worker = self.choose_worker(now)?;
        self.pace.spend(now, guest.source(), &self.shared.limits)?;
        Ok((self.founder.create(now, applicant, lock)?, worker))
    }

    fn check_space(&self, creator: Source) -> Result<(), Parting> {
        let RelayLimits { rooms, rooms_per_address, .. } = self.shared.limits;
        for scope in scopes(creator) {
            let limit = scope.limit(rooms_per_address);
            if self.directory.count(|entry| scope.holds(entry.creator)) >= limit {
                let detail = format!("it takes {limit} rooms from {scope}");
                return Err(Parting::full("max_rooms_per_address", detail));
            }
        }
        if self.directory.len() >= rooms {
            return Err(Parting::full("max_rooms", format!("all of its {rooms} rooms are in use")));
        }
        Ok(())
    }

    fn choose_worker(&self, now: Duration) -> Result<usize, Parting> {
        let load = |&worker: &usize| {
            let hesitates = !self.shared.workers[worker].is_moving(now, HESITATION);
            (hesitates, self.directory.count(|entry| entry.worker == worker))
        };
        let moving = (0..self.workers.len()).filter(|&worker| self.is_moving(now, worker));
        moving.min_by_key(load).ok_or_else(|| stuck("the game holds up all of the relay's threads"))
    }

    fn register(&mut self, room: &HostedRoom<G>, worker: usize, creator: Source) -> RoomId {
        let (name, listing) = (room.name().clone(), room.listing());
        self.directory.add(Entry { name, worker, creator, listing })
    }

    fn is_moving(&self, now: Duration, worker: usize) -> bool {
        self.shared.workers[worker].is_moving(now, self.shared.limits.stuck_after)
    }

    fn review(&mut self, clock: Clock) {
        let now = clock();
        self.next_review = now + REVIEW_INTERVAL;
        for worker in 0..self.workers.len() {
            let is_moving = self.is_moving(now, worker);
            if std::mem::replace(&mut self.were_moving[worker], is_moving) != is_moving {
                self.shared.log.thread_changed(worker, is_moving);
            }
            if !is_moving {
                self.relieve(clock, worker);
            }
        }
        if now >= self.next_report {
            self.next_report = now + REPORT_INTERVAL;
            if self.directory.len() > MAX_DETAILED_ROOMS {
                self.shared.log.totals(&self.shared.metrics);
            }
        }
    }

    /// Takes back the applicants that wait for a stuck or dead thread.
    fn relieve(&mut self, clock: Clock, worker: usize) {
        if self.shared.workers[worker].has_ended() {
            self.directory.forget_rooms_of(worker);
        }
        for mail in self.workers[worker].take_all() {
            match mail {
                Mail::Call(_, visit) => self.directory.enqueue(*visit),
                Mail::Open(id, room, Some(creator)) => {
                    self.directory.remove(id);
                    room.discard(clock());
                    self.directory.enqueue(*creator);
                }
                resumed @ Mail::Open(..) => self.workers[worker].post(resumed),
            }
        }
        for name in self.directory.give_up_on(worker) {
            self.serve_queue(clock, &name);
        }
    }
}

/// Of a kind that a reconnecting client tries again, since a restart resumes its match.
fn stuck(detail: &str) -> Parting {
    Parting::new(CloseKind::NoAnswer, detail).at("stuck")
}
