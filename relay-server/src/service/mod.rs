//! The relay's work, as passes over its listeners, handshakes and rooms.
//!
//! A link goes from a listener to the [`Door`], and from there to a [`HostedRoom`], which owns it
//! from then on. Time is passed in, so tests run all of this in virtual time.

mod bell;
mod door;
mod guest;
mod hosted;
mod log;
mod meter;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;
use std::task::Waker;
use std::time::{Duration, Instant};

use retick::{Game, Identity};
use retick_protocol::{Applicant, CloseKind, CloseReason, RoomOptions};
use retick_transport::{CloseCode, Listener};

use self::door::Door;
use self::guest::Guest;
use self::hosted::HostedRoom;
use crate::limits::{MAX_ACCEPTED_PER_PASS_LINKS, MAX_ROOMS, SHUTDOWN_TIMEOUT};
use crate::storage::Storage;

/// The time since the relay started. It is read anew for each room, as the ones before took time.
pub(crate) type Clock<'a> = &'a dyn Fn() -> Duration;

pub(crate) struct Service<G: Game> {
    game: Arc<G>,
    max_players: u8,
    listeners: Vec<Box<dyn Listener>>,
    door: Door,
    rooms: Vec<HostedRoom<G>>,
    storage: Option<Storage>,
    waker: Waker,
}

impl<G: Game> Service<G> {
    /// `waker` is woken whenever another pass has something to do.
    pub(crate) fn new(
        game: Arc<G>,
        identity: Identity,
        max_players: u8,
        mut listeners: Vec<Box<dyn Listener>>,
        storage: Option<Storage>,
        waker: Waker,
    ) -> Self {
        listeners.iter_mut().for_each(|listener| listener.set_waker(waker.clone()));
        let door = Door::new(identity, waker.clone());
        Self { game, max_players, listeners, door, rooms: Vec::new(), storage, waker }
    }

    /// Does a bounded amount of work, and returns when the next pass is due if nothing arrives.
    pub(crate) fn pass(&mut self, clock: Clock) -> Option<Duration> {
        // Rooms come first, because a newcomer can wait and a tick cannot.
        self.rooms.extract_if(.., |room| !room.serve(clock)).for_each(HostedRoom::discard);
        self.accept(clock());
        for (guest, applicant) in self.door.poll(clock()) {
            self.admit(clock(), guest, applicant);
        }
        self.rooms.iter().map(HostedRoom::deadline).chain(self.door.deadline()).min()
    }

    /// Tells every client, and waits until they have heard.
    pub(crate) fn shut_down(mut self, now: Duration) {
        let reason = CloseReason::new(CloseKind::ShuttingDown);
        self.door.close(&reason);
        self.rooms.drain(..).for_each(|room| room.close(now, &reason));
        for listener in &mut self.listeners {
            listener.close(CloseCode(reason.code()), reason.text());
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
                self.waker.wake_by_ref();
            }
        }
    }

    fn admit(&mut self, now: Duration, guest: Guest, applicant: Applicant) {
        if let Some(room) = self.rooms.iter_mut().find(|room| room.answers(now, &applicant)) {
            return room.join(now, guest, applicant);
        }
        match self.create_room(&applicant) {
            Ok(mut room) => {
                room.join(now, guest, applicant);
                self.rooms.push(room);
            }
            Err(reason) => guest.refuse(Some(&applicant), &reason),
        }
    }

    fn create_room(&self, creator: &Applicant) -> Result<HostedRoom<G>, CloseReason> {
        if self.rooms.len() >= MAX_ROOMS {
            let detail = format!("all of its {MAX_ROOMS} rooms are in use");
            return Err(CloseReason::with_detail(CloseKind::RelayFull, detail));
        }
        let options = RoomOptions::new(random()?).max_seats(self.max_players);
        HostedRoom::new(
            self.game.clone(),
            creator,
            options,
            self.storage.as_ref(),
            self.waker.clone(),
        )
    }
}

fn random<const BYTES: usize>() -> Result<[u8; BYTES], CloseReason> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|error| {
        let detail = format!("the relay's system gives no random numbers: {error}");
        CloseReason::with_detail(CloseKind::Internal, detail)
    })?;
    Ok(bytes)
}
