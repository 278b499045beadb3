//! The smallest relay: handshakes, and one room.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use retick::math::Rng;
use retick::replay::RecorderOptions;
use retick::{Game, Identity, Tick};

use super::audit::Truths;
use super::disk::{Disk, NotResumed};
use super::random_bytes;
use crate::{
    Applicant, CloseKind, CloseReason, ConnectionId, Handshake, HandshakeStep, Room, RoomEvent,
    RoomOptions, Transmit,
};

pub(super) const FINGERPRINT: [u8; 32] = [0x52; 32];

pub(super) struct Relay<G: Game> {
    pub(super) game: Arc<G>,
    identity: Arc<Identity>,
    rng: Rng,
    handshakes: BTreeMap<ConnectionId, Handshake>,
    pub(super) next_options: Option<RoomOptions>,
    pub(super) configure: Box<dyn Fn(RoomOptions) -> RoomOptions>,
    pub(super) room: Option<Room<G>>,
    /// Such a room is kept for tests to look at, but is no longer driven.
    abandoned: bool,
    pub(super) events: Vec<RoomEvent<G::Outcome>>,
    pub(super) crcs: BTreeMap<Tick, u32>,
    /// Kept only if views are audited.
    pub(super) truths: Option<BTreeMap<ConnectionId, Truths>>,
    pub(super) transmits: Vec<(ConnectionId, Transmit)>,
    pub(super) paused_until: Duration,
    pub(super) recording: Option<RecorderOptions>,
    pub(super) disk: Disk,
    pub(super) is_dead: bool,
}

impl<G: Game> Relay<G> {
    pub(super) fn new(game: Arc<G>, identity: Identity, rng: Rng) -> Self {
        Self {
            game,
            identity: Arc::new(identity),
            rng,
            handshakes: BTreeMap::new(),
            next_options: None,
            configure: Box::new(|options| options),
            room: None,
            abandoned: false,
            events: Vec::new(),
            crcs: BTreeMap::new(),
            truths: None,
            transmits: Vec::new(),
            paused_until: Duration::ZERO,
            recording: None,
            disk: Disk::default(),
            is_dead: false,
        }
    }

    pub(super) fn accept(&mut self, now: Duration, connection: ConnectionId) {
        if self.is_dead {
            return;
        }
        let nonce = random_bytes(&mut self.rng);
        let handshake = Handshake::new(now, self.identity.clone(), FINGERPRINT, nonce);
        self.handshakes.insert(connection, handshake);
    }

    pub(super) fn receive(&mut self, now: Duration, connection: ConnectionId, transmit: Transmit) {
        match (self.handshakes.get_mut(&connection), &mut self.room, transmit) {
            (Some(handshake), _, Transmit::Message(bytes)) => {
                let outcome = handshake.handle_message(&bytes).and_then(|step| match step {
                    HandshakeStep::Reply(reply) => {
                        self.transmits.push((connection, Transmit::Message(reply)));
                        Ok(())
                    }
                    HandshakeStep::Done(applicant) => self.admit(now, connection, applicant),
                    HandshakeStep::Enquiry => Err(CloseReason::new(CloseKind::BadRequest)),
                });
                if let Err(reason) = outcome {
                    self.refuse(connection, &reason);
                }
            }
            (Some(_), _, Transmit::Close(_)) => drop(self.handshakes.remove(&connection)),
            (Some(_), _, Transmit::Datagram(_)) | (None, None, _) => {}
            (None, Some(room), Transmit::Datagram(bytes)) => {
                room.handle_datagram(now, connection, &bytes)
            }
            (None, Some(room), Transmit::Message(bytes)) => {
                room.handle_message(now, connection, &bytes)
            }
            (None, Some(room), Transmit::Close(reason)) => {
                room.handle_closed(now, connection, reason)
            }
        }
    }

    fn admit(
        &mut self,
        now: Duration,
        connection: ConnectionId,
        applicant: Applicant,
    ) -> Result<(), CloseReason> {
        self.handshakes.remove(&connection);
        if self.room.as_ref().is_none_or(|room| {
            room.peers().next().is_none()
                && (self.next_options.is_some() || !room.answers(now, &applicant))
        }) {
            self.drain_room();
            let options = self.take_options();
            self.room = Some(Room::new(self.game.clone(), &applicant, options)?);
            self.crcs.clear();
            self.disk = Disk::default();
            self.abandoned = false;
        }
        self.room.as_mut().expect("it was just made").join(now, connection, applicant)
    }

    fn take_options(&mut self) -> RoomOptions {
        let fresh = RoomOptions::new(random_bytes(&mut self.rng));
        let options = (self.configure)(self.next_options.take().unwrap_or(fresh));
        self.recording.into_iter().fold(options, RoomOptions::record)
    }

    /// All that is left is on the disk. The events and CRCs are the rig's own notes.
    pub(super) fn kill(&mut self) {
        self.handshakes.clear();
        self.transmits.clear();
        (self.room, self.abandoned, self.is_dead) = (None, false, true);
    }

    pub(super) fn restart(&mut self, now: Duration) -> Result<Tick, NotResumed> {
        self.kill();
        (self.is_dead, self.paused_until) = (false, now);
        let (state, replay) = self.disk.reopen()?;
        let room = Room::resume(self.game.clone(), now, &state, &replay, self.take_options())?;
        let tick = room.simulation().tick();
        self.crcs.split_off(&tick.next());
        self.room = Some(room);
        self.drain_room();
        Ok(tick)
    }

    pub(super) fn close_room(&mut self, now: Duration, reason: &CloseReason) {
        self.room.iter_mut().for_each(|room| room.close(now, reason));
        self.drain_room();
    }

    fn refuse(&mut self, connection: ConnectionId, reason: &CloseReason) {
        self.handshakes.remove(&connection);
        self.transmits.extend(Transmit::farewell(reason).map(|transmit| (connection, transmit)));
    }

    pub(super) fn next_deadline(&self) -> Option<Duration> {
        let room = self.room.as_ref().filter(|_| !self.abandoned).map(Room::next_deadline);
        self.handshakes.values().map(Handshake::deadline).chain(room).min()
    }

    pub(super) fn poll(&mut self, now: Duration) {
        let handshakes = self.handshakes.iter();
        let expired =
            handshakes.filter_map(|(&id, handshake)| Some((id, handshake.poll(now).err()?)));
        for (connection, reason) in expired.collect::<Vec<_>>() {
            self.refuse(connection, &reason);
        }
        self.note_truths();
        self.abandoned = self.room.as_ref().is_some_and(|room| room.is_abandoned(now));
        if let Some(room) = self.room.as_mut().filter(|_| !self.abandoned) {
            room.poll(now);
            let simulation = room.simulation();
            let known = self.crcs.last_key_value().map(|(&tick, _)| tick.next());
            for tick in (known.unwrap_or(simulation.tick()).0..=simulation.tick().0).map(Tick) {
                self.crcs.insert(tick, simulation.checksum_at(tick).expect("it has just closed"));
            }
        }
        self.note_truths();
        self.drain_room();
    }

    fn drain_room(&mut self) {
        let Some(room) = &mut self.room else { return };
        self.transmits.extend(std::iter::from_fn(|| room.poll_transmit()));
        self.events.extend(std::iter::from_fn(|| room.poll_event()));
        self.disk.take_from(room);
    }
}
