//! Which rooms there are, and who is on the way into one.
//!
//! Only a room knows whether it answers to its name just now, so an applicant calls on each room of
//! that name in turn, and creates one if none answers. The applicants for one name go one at a
//! time. So two of them never both create it, and one who meets a closing room simply goes on.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use retick_protocol::admission::RoomSummary;
use retick_protocol::{Applicant, ConnectionId, Name};

use super::census::Source;
use super::guest::Guest;
use super::lock;
use super::parting::Parting;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RoomId(u64);

/// A room's line in the list, which its own thread keeps current. `None` once it has ended.
pub(super) type Listing = Arc<Mutex<Option<RoomSummary>>>;

pub(super) struct Entry {
    pub(super) name: Name,
    pub(super) worker: usize,
    pub(super) creator: Source,
    pub(super) listing: Listing,
}

/// A client on its way to a room.
pub(super) struct Visit {
    pub(super) guest: Guest,
    pub(super) applicant: Box<Applicant>,
    /// What is left of its round.
    pub(super) calls: VecDeque<Call>,
}

#[derive(Clone, Copy)]
pub(super) struct Call {
    pub(super) room: RoomId,
    pub(super) only_to_return: bool,
}

/// The applicants for a name, while one of them is with a worker.
#[derive(Default)]
struct Queue {
    /// That one, and its worker.
    ahead: Option<(ConnectionId, usize)>,
    waiting: VecDeque<Visit>,
}

#[derive(Default)]
pub(super) struct Directory {
    /// Oldest first.
    rooms: BTreeMap<RoomId, Entry>,
    queues: BTreeMap<Name, Queue>,
    last_id: u64,
}

impl Visit {
    pub(super) fn refuse(self, now: Duration, parting: &Parting) {
        self.guest.refuse(now, Some(&self.applicant), parting);
    }
}

impl Directory {
    pub(super) fn add(&mut self, entry: Entry) -> RoomId {
        self.last_id += 1;
        self.rooms.insert(RoomId(self.last_id), entry);
        RoomId(self.last_id)
    }

    pub(super) fn remove(&mut self, room: RoomId) {
        self.rooms.remove(&room);
    }

    pub(super) fn forget_rooms_of(&mut self, worker: usize) {
        self.rooms.retain(|_, entry| entry.worker != worker);
    }

    pub(super) fn worker_of(&self, room: RoomId) -> Option<usize> {
        self.rooms.get(&room).map(|entry| entry.worker)
    }

    pub(super) fn len(&self) -> usize {
        self.rooms.len()
    }

    pub(super) fn count(&self, is_counted: impl Fn(&Entry) -> bool) -> usize {
        self.rooms.values().filter(|entry| is_counted(entry)).count()
    }

    /// Each name once. An empty room gives way to a namesake that has people in it.
    pub(super) fn list(&self) -> Vec<RoomSummary> {
        let lines = self.rooms.values().filter_map(|entry| lock(&entry.listing).clone());
        let (mut lines, mut names) = (Vec::from_iter(lines), BTreeSet::new());
        lines.sort_by_key(|room| room.players == 0 && room.spectators == 0);
        lines.retain(|room| names.insert(room.name.clone()));
        lines
    }

    pub(super) fn is_idle(&self) -> bool {
        self.rooms.is_empty() && self.queues.is_empty()
    }

    pub(super) fn waiting_for(&self, name: &Name) -> usize {
        self.queues.get(name).map_or(0, |queue| queue.waiting.len())
    }

    pub(super) fn enqueue(&mut self, visit: Visit) {
        let queue = self.queues.entry(visit.applicant.room().clone()).or_default();
        queue.waiting.push_back(visit);
    }

    /// The next applicant for `name` with its round planned, unless another is still on its own.
    pub(super) fn next_for(&mut self, name: &Name) -> Option<Visit> {
        let queue = self.queues.get_mut(name).filter(|queue| queue.ahead.is_none())?;
        let Some(mut visit) = queue.waiting.pop_front() else {
            self.queues.remove(name);
            return None;
        };
        let named = self.rooms.iter().filter(|(_, entry)| entry.name == *name);
        let calls =
            |only_to_return| named.clone().map(move |(&room, _)| Call { room, only_to_return });
        // Among several, the room that keeps its seat comes before one that would take anybody.
        visit.calls =
            calls(true).filter(|_| named.clone().count() > 1).chain(calls(false)).collect();
        Some(visit)
    }

    /// Holds back the others who want this visit's room.
    pub(super) fn note_sent(&mut self, visit: &Visit, worker: usize) {
        let queue = self.queues.entry(visit.applicant.room().clone()).or_default();
        queue.ahead = Some((visit.guest.id, worker));
    }

    /// Returns false if the others have stopped waiting for this one.
    pub(super) fn note_back(&mut self, name: &Name, guest: ConnectionId) -> bool {
        let ahead = self.queues.get_mut(name).map(|queue| &mut queue.ahead);
        ahead.and_then(|ahead| ahead.take_if(|&mut (id, _)| id == guest)).is_some()
    }

    /// Stops waiting for the applicants that are with `worker`, and returns their rooms' names.
    pub(super) fn give_up_on(&mut self, worker: usize) -> Vec<Name> {
        let release = |(name, queue): (&Name, &mut Queue)| {
            queue.ahead.take_if(|&mut (_, with)| with == worker).map(|_| name.clone())
        };
        self.queues.iter_mut().filter_map(release).collect()
    }

    pub(super) fn close(&mut self, now: Duration, parting: &Parting) {
        let waiting = std::mem::take(&mut self.queues).into_values().flat_map(|q| q.waiting);
        waiting.for_each(|visit| visit.refuse(now, parting));
    }
}
