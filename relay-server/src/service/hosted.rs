//! A room together with its links. It shares nothing with other rooms, not even a panic.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use retick::Game;
use retick::replay::RecorderOptions;
use retick_protocol::{
    Applicant, CloseKind, CloseReason, ConnectionId, Name, Room, RoomEvent, RoomOptions, Transmit,
};
use retick_transport::{PeerAddress, Received};

use super::bell::Bell;
use super::guest::Guest;
use super::meter::Meter;
use super::{Clock, log};
use crate::limits::{MAX_LINK_PER_PASS_READS, MAX_REMEMBERED_ADDRESSES};
use crate::storage::{RoomFiles, Storage};

pub(super) struct HostedRoom<G: Game> {
    name: Name,
    room: Room<G>,
    guests: BTreeMap<ConnectionId, Guest>,
    /// Where each guest came from, and the latest of those who have gone.
    addresses: BTreeMap<ConnectionId, PeerAddress>,
    /// Shared by all of the room's links.
    bell: Bell,
    meter: Meter,
    files: Option<RoomFiles>,
    /// The game has panicked, so `room` may be half updated and is never used again.
    broken: bool,
}

impl<G: Game> HostedRoom<G> {
    pub(super) fn new(
        game: Arc<G>,
        creator: &Applicant,
        mut options: RoomOptions,
        storage: Option<&Storage>,
        waker: Waker,
    ) -> Result<Self, CloseReason> {
        let name = creator.room().clone();
        let files = storage.map(|storage| storage.for_room(name.clone()));
        if files.is_some() {
            options = options.record(RecorderOptions::default());
        }
        let room = contain(&name, || Room::new(game, creator, options))??;
        log::opened(&name, &room);
        let (guests, bell, meter) = (BTreeMap::new(), Bell::new(waker), Meter::default());
        Ok(Self {
            name,
            room,
            guests,
            addresses: BTreeMap::new(),
            bell,
            meter,
            files,
            broken: false,
        })
    }

    pub(super) fn answers(&self, now: Duration, applicant: &Applicant) -> bool {
        self.name == *applicant.room() && !self.broken && self.room.answers(now, applicant)
    }

    pub(super) fn deadline(&self) -> Duration {
        if self.broken { Duration::ZERO } else { self.room.next_deadline() }
    }

    pub(super) fn join(&mut self, now: Duration, mut guest: Guest, applicant: Applicant) {
        let id = guest.id;
        guest.set_waker(self.bell.waker());
        self.remember_address(&guest);
        self.guests.insert(id, guest);
        self.guarded(|this| {
            if let Err(reason) = this.room.join(now, id, applicant.clone())
                && let Some(guest) = this.guests.remove(&id)
            {
                this.addresses.remove(&id);
                guest.refuse(Some(&applicant), &reason);
            }
            this.flush(now);
        });
        // The next pass drops the room if this has left it empty.
        self.bell.ring();
    }

    fn remember_address(&mut self, guest: &Guest) {
        if self.addresses.len() >= MAX_REMEMBERED_ADDRESSES
            && let Some(&gone) = self.addresses.keys().find(|id| !self.guests.contains_key(id))
        {
            self.addresses.remove(&gone);
        }
        self.addresses.insert(guest.id, guest.address());
    }

    /// Reads what has arrived and closes the ticks that are due. Returns whether to keep the room.
    pub(super) fn serve(&mut self, clock: Clock) -> bool {
        let now = clock();
        if self.bell.answer() || now >= self.deadline() {
            self.guarded(|this| {
                this.read(now);
                this.tick(now, clock);
                this.flush(now);
            });
        }
        if !self.broken && self.room.is_abandoned(now) {
            self.end(now, &CloseReason::new(CloseKind::MatchEnded));
            log::emptied(&self.name);
            return false;
        }
        !self.broken
    }

    pub(super) fn close(mut self, now: Duration, reason: &CloseReason) {
        self.end(now, reason);
        self.discard();
    }

    fn end(&mut self, now: Duration, reason: &CloseReason) {
        self.guarded(|this| {
            this.report();
            this.room.close(now, reason);
            this.flush(now);
            this.close_replay(true);
        });
    }

    /// Dropping a world runs the game's code too.
    pub(super) fn discard(self) {
        let _ = contain(&self.name, || drop(self.room));
    }

    /// Everything else that can run the game's code goes through here.
    fn guarded(&mut self, work: impl FnOnce(&mut Self)) {
        if !self.broken
            && let Err(reason) = contain(&self.name.clone(), || work(self))
        {
            self.broken = true;
            std::mem::take(&mut self.guests).into_values().for_each(|guest| guest.close(&reason));
        }
    }

    fn read(&mut self, now: Duration) {
        let Self { room, guests, bell, .. } = self;
        guests.retain(|&id, guest| {
            for _ in 0..MAX_LINK_PER_PASS_READS {
                match guest.receive() {
                    Ok(Some(Received::Datagram(bytes))) => room.handle_datagram(now, id, &bytes),
                    Ok(Some(Received::Message(bytes))) => room.handle_message(now, id, &bytes),
                    Ok(None) => return true,
                    Err(reason) => {
                        room.handle_closed(now, id, reason);
                        return false;
                    }
                }
            }
            bell.ring();
            true
        });
    }

    fn tick(&mut self, now: Duration, clock: Clock) {
        if now < self.room.next_deadline() {
            return;
        }
        self.room.poll(now);
        self.send(now);
        self.meter.record(now, clock() - now, self.room.stats());
        if self.meter.is_due() {
            self.report();
        }
    }

    fn flush(&mut self, now: Duration) {
        self.send(now);
        while let Some(files) = &mut self.files
            && let Some(bytes) = self.room.poll_replay()
        {
            files.append(bytes);
        }
        while let Some(event) = self.room.poll_event() {
            if matches!(event, RoomEvent::Ended { .. }) {
                self.report();
            }
            log::event(&self.name, &event, |id| self.guests.get(&id).map(Guest::address));
            match (event, &self.files) {
                (RoomEvent::Report { connection, name, report, .. }, Some(files)) => {
                    files.save_report(now, self.addresses.get(&connection).copied(), name, &report);
                }
                (RoomEvent::Ended { .. }, _) => self.close_replay(true),
                (RoomEvent::RecordingStopped { .. }, _) => self.close_replay(false),
                _ => {}
            }
        }
    }

    fn close_replay(&mut self, is_whole: bool) {
        self.files.iter_mut().for_each(|files| files.close(is_whole));
    }

    fn send(&mut self, now: Duration) {
        while let Some((id, transmit)) = self.room.poll_transmit() {
            let Some(guest) = self.guests.get_mut(&id) else { continue };
            let sent = match transmit {
                Transmit::Datagram(datagram) => guest.send_datagram(&datagram),
                Transmit::Message(message) => guest.send_message(message),
                Transmit::Close(reason) => {
                    self.guests.remove(&id).into_iter().for_each(|guest| guest.close(&reason));
                    Ok(())
                }
            };
            if let Err(reason) = sent {
                self.room.disconnect(now, id, reason);
            }
        }
    }

    fn report(&mut self) {
        if let Some(reading) = self.meter.take() {
            log::report(&self.name, &self.room, &reading);
        }
    }
}

/// Turns a panic into a reason. Its text stays in the log, since it may reveal hidden state.
fn contain<T>(room: &Name, work: impl FnOnce() -> T) -> Result<T, CloseReason> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        log::panicked(room, text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message"));
        CloseReason::with_detail(CloseKind::Internal, "the game crashed in this room on the relay")
    })
}
