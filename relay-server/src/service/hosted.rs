//! A room together with its links and files. It shares nothing with other rooms, not even a panic.

use std::mem;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use retick::Game;
use retick_protocol::admission::RoomPhase;
use retick_protocol::{Applicant, CloseKind, CloseReason, Mode, Name, Room, RoomEvent, SavedState};

use super::bell::Bell;
use super::company::Company;
use super::directory::{Call, Listing, Visit};
use super::meter::Meter;
use super::parting::Parting;
use super::shared::Shared;
use super::tally::Tally;
use super::{Clock, contain, lock};
use crate::admission::RoomLock;
use crate::limits::{MAX_DETAILED_ROOMS, REVIEW_INTERVAL};
use crate::storage::RoomFiles;

pub(super) struct HostedRoom<G: Game> {
    name: Name,
    room: Room<G>,
    lock: RoomLock,
    company: Company,
    files: Option<RoomFiles>,
    listing: Listing,
    meter: Meter,
    next_review: Duration,
    is_draining: bool,
    /// It has been closed, or the game has panicked and left `room` half updated.
    is_over: bool,
    tally: Tally,
    shared: Arc<Shared>,
}

impl<G: Game> HostedRoom<G> {
    pub(super) fn new(
        shared: Arc<Shared>,
        name: Name,
        room: Room<G>,
        lock: RoomLock,
        mut files: Option<RoomFiles>,
    ) -> Self {
        files.iter_mut().for_each(|files| files.save_admission(lock.to_bytes()));
        Self {
            company: Company::default(),
            listing: Listing::default(),
            meter: Meter::default(),
            next_review: Duration::ZERO,
            is_draining: false,
            is_over: false,
            tally: Tally::new(shared.clone(), room.stats()),
            name,
            room,
            lock,
            files,
            shared,
        }
    }

    pub(super) fn name(&self) -> &Name {
        &self.name
    }

    pub(super) fn listing(&self) -> Listing {
        self.listing.clone()
    }

    pub(super) fn answers(&self, now: Duration, applicant: &Applicant, call: Call) -> bool {
        !self.is_over
            && self.room.answers(now, applicant)
            && (!call.only_to_return || self.room.is_returning(now, applicant))
    }

    pub(super) fn join(&mut self, now: Duration, visit: Visit, is_creator: bool) {
        match self.guarded(now, |this| this.admit(now, &visit, is_creator)) {
            Ok(Ok(())) => self.company.add(visit.guest, &visit.applicant),
            Ok(Err(parting)) => visit.refuse(now, &parting),
            Err(crash) => visit.refuse(now, &crash.into()),
        }
        let _ = self.guarded(now, |this| this.flush(now));
    }

    fn admit(&mut self, now: Duration, visit: &Visit, is_creator: bool) -> Result<(), Parting> {
        let (Visit { guest, applicant, .. }, room, lock) = (visit, &mut self.room, &mut self.lock);
        let is_back = applicant.is_returning() || room.is_returning(now, applicant);
        let is_unwanted = !(is_creator || is_back || applicant.may_join());
        if let Err(parting) = &guest.slot
            && self.company.older_self(applicant).is_none()
        {
            return Err(parting.clone());
        }
        // A room's own password is beside the point then. A closed relay's comes first, though.
        if is_unwanted {
            self.shared.gate.open(SystemTime::now(), guest.address(), applicant)?;
            return Err(Parting::new(CloseKind::RoomExists, format!("\"{}\"", applicant.room())));
        }
        let join = || room.join(now, guest.id, Applicant::clone(applicant));
        let admitted =
            self.shared.gate.admit(SystemTime::now(), guest.address(), applicant, lock, join);
        admitted.map_err(|reason| match reason.kind() {
            CloseKind::RoomFull if applicant.spectates() => {
                Parting::from(reason).at("max_spectators")
            }
            _ => reason.into(),
        })
    }

    /// Reads what has arrived and closes the ticks that are due. Returns the next deadline, or
    /// `None` if the room is to be discarded.
    pub(super) fn serve(&mut self, now: Duration, clock: Clock, bell: &Bell) -> Option<Duration> {
        let _ = self.guarded(now, |this| {
            this.company.read(now, &mut this.room, bell);
            if this.shared.is_draining() && !mem::replace(&mut this.is_draining, true) {
                this.room.drain(now);
            }
            if this.is_draining && !this.room.has_started() {
                let detail = "the match had not started";
                return this.end(now, &CloseReason::with_detail(CloseKind::ShuttingDown, detail));
            }
            this.tick(now, clock);
            if now >= this.next_review {
                this.next_review = now + REVIEW_INTERVAL;
                this.company.review(now, &mut this.room);
                this.publish(now);
            }
            this.flush(now);
            if this.room.is_abandoned(now) {
                this.end(now, &CloseReason::new(CloseKind::MatchEnded));
                this.shared.log.emptied(now, &this.name);
            }
        });
        (!self.is_over).then(|| self.room.next_deadline())
    }

    pub(super) fn end(&mut self, now: Duration, reason: &CloseReason) {
        let _ = self.guarded(now, |this| {
            this.report(now);
            this.room.close(now, reason);
            this.flush(now);
            this.close_replay(true);
        });
        self.is_over = true;
    }

    /// Dropping a world runs the game's code too.
    pub(super) fn discard(self, now: Duration) {
        let Self { shared, name, room, files, .. } = self;
        drop(files);
        let _ = contain(&shared, now, &name, || drop(room));
    }

    /// Everything else that can run the game's code goes through here.
    fn guarded<T>(
        &mut self,
        now: Duration,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, CloseReason> {
        if self.is_over {
            return Err(CloseReason::new(CloseKind::MatchEnded));
        }
        contain(&self.shared.clone(), now, &self.name.clone(), || work(self)).inspect_err(|crash| {
            self.is_over = true;
            self.close_replay(false);
            self.company.dismiss_all(&Parting::from(crash.clone()).at("panic"));
        })
    }

    fn tick(&mut self, now: Duration, clock: Clock) {
        if now < self.room.next_deadline() {
            return;
        }
        let (due, before) = (self.room.next_tick_due(), self.room.stats().closed_ticks);
        self.room.poll(now);
        self.company.send(now, &mut self.room);
        let (sent, stats) = (clock(), self.room.stats());
        self.tally.time_ticks((stats.closed_ticks - before) as u32, due.unwrap_or(now), now, sent);
        self.meter.record(now, sent - now, stats);
        if self.meter.is_due() {
            self.report(now);
        }
    }

    fn flush(&mut self, now: Duration) {
        self.company.send(now, &mut self.room);
        self.save();
        let mut is_changed = false;
        while let Some(event) = self.room.poll_event() {
            self.take_event(now, event);
            is_changed = true;
        }
        if is_changed {
            self.publish(now);
        }
        if self.lock.take_changed()
            && let Some(files) = &mut self.files
        {
            files.save_admission(self.lock.to_bytes());
        }
        let Company { received_bytes, sent_bytes, .. } = &mut self.company;
        self.tally.count(self.room.stats(), mem::take(received_bytes), mem::take(sent_bytes));
    }

    fn save(&mut self) {
        let Some(files) = &mut self.files else { return };
        while let Some(bytes) = self.room.poll_replay() {
            files.append(bytes);
        }
        // Whatever makes a room discard its state also closes its replay, which deletes the file.
        while let Some(state) = self.room.poll_saved_state() {
            if let SavedState::Keep(bytes) = state {
                files.save_state(bytes);
            }
        }
    }

    fn take_event(&mut self, now: Duration, event: RoomEvent<G::Outcome>) {
        if matches!(event, RoomEvent::Ended { .. }) {
            self.report(now);
        }
        let source = |id| (self.company.address(id), self.company.transport(id));
        self.shared.log.event(now, &self.name, &event, source);
        match (event, &self.files) {
            (RoomEvent::Started, _) => {
                self.shared.gate.note_started(SystemTime::now(), &mut self.lock);
            }
            (RoomEvent::Report { connection, name, report, .. }, Some(files)) => {
                files.save_report(now, self.company.address(connection), name, &report);
            }
            (RoomEvent::Ended { .. }, _) => self.close_replay(true),
            (RoomEvent::RecordingStopped { .. }, _) => {
                self.shared.metrics.recording_failures.inc();
                self.close_replay(false);
            }
            _ => {}
        }
    }

    /// Brings the room's line in the list, and its part in the gauges, up to date.
    fn publish(&mut self, now: Duration) {
        let mut summary = self.room.summary(now, &self.name);
        summary.needs_password = self.lock.needs_password();
        let is_running = self.room.has_started() && !self.room.has_ended();
        let streamed = self.room.peers().filter(|peer| peer.mode == Mode::Stream).count();
        self.tally.set_present(is_running, summary.players, summary.spectators, streamed);
        // The summary's phase lags by the spectator delay, so the list gives no ending away.
        *lock(&self.listing) = Some(summary).filter(|summary| summary.phase != RoomPhase::Ended);
    }

    fn close_replay(&mut self, is_whole: bool) {
        self.files.iter_mut().for_each(|files| files.close(is_whole));
    }

    fn report(&mut self, now: Duration) {
        if let Some(reading) = self.meter.take() {
            let is_one_of_few = self.shared.metrics.rooms.get() as usize <= MAX_DETAILED_ROOMS;
            self.shared.log.report(now, &self.name, &self.room, &reading, is_one_of_few);
        }
    }
}
