//! A room for one client, which runs on that client's own polls.

use std::sync::Arc;
use std::time::Duration;

use bevy::platform::time::Instant;
use retick::{Game, Identity};
use retick_protocol::{
    CloseKind, CloseReason, ConnectionId, Handshake, HandshakeStep, Room, RoomOptions, Transmit,
};
use retick_transport::memory::{self, MemoryConnector, MemoryListener};
use retick_transport::{CloseCode, Fingerprint, Limits, Link, Listener, Received};

use crate::SessionError;

/// The link never leaves the process, so there is nothing to prove on it.
const NO_SECRET: [u8; 32] = [0; 32];
/// A longer gap between polls counts as this, or a throttled tab would time out on itself.
const MAX_GAP: Duration = Duration::from_secs(1);

pub(super) struct PrivateRoom<G: Game> {
    game: Arc<G>,
    identity: Arc<Identity>,
    options: RoomOptions,
    listener: MemoryListener,
    link: Option<Box<dyn Link>>,
    /// Of the newest link.
    id: ConnectionId,
    handshake: Option<Handshake>,
    room: Option<Room<G>>,
    now: Duration,
    last_poll: Instant,
}

impl<G: Game> PrivateRoom<G> {
    pub(super) fn open(game: Arc<G>) -> Result<(Self, MemoryConnector), SessionError> {
        let identity = Identity::of(&game).map_err(retick_connection::Error::from)?;
        let mut entropy = [0; 16];
        getrandom::fill(&mut entropy)
            .map_err(|cause| SessionError::Other(format!("no randomness for a seed: {cause}")))?;
        let (listener, connector) = memory::listen(Fingerprint::from(NO_SECRET), Limits::relay());
        let room = Self {
            game,
            identity: Arc::new(identity),
            options: RoomOptions::new(entropy).idle_limit(Duration::from_secs(u32::MAX.into())),
            listener,
            link: None,
            id: ConnectionId(0),
            handshake: None,
            room: None,
            now: Duration::ZERO,
            last_poll: Instant::now(),
        };
        Ok((room, connector))
    }

    /// Call it after each poll of the client, so that its inputs come first. What it sends
    /// wakes the client again.
    pub(super) fn poll(&mut self) {
        let last = std::mem::replace(&mut self.last_poll, Instant::now());
        self.now += self.last_poll.duration_since(last).min(MAX_GAP);
        if let Some(link) = self.listener.accept() {
            self.hang_up(CloseReason::new(CloseKind::LinkLost));
            let handshake = Handshake::new(self.now, self.identity.clone(), NO_SECRET, NO_SECRET);
            (self.link, self.handshake) = (Some(link), Some(handshake));
            self.id.0 += 1;
        }
        if let Err(reason) = self.receive() {
            self.hang_up(reason);
        }
        let (Some(room), Some(link)) = (&mut self.room, &mut self.link) else { return };
        room.poll(self.now);
        while room.poll_event().is_some() {}
        // If a send fails the link has ended, and the next `receive` says so.
        while let Some((id, transmit)) = room.poll_transmit() {
            match transmit {
                _ if id != self.id => {}
                Transmit::Datagram(bytes) => drop(link.send_datagram(&bytes)),
                Transmit::Message(bytes) => drop(link.send_message(bytes)),
                Transmit::Close(reason) => link.close(CloseCode(reason.code()), reason.text()),
            }
        }
    }

    fn receive(&mut self) -> Result<(), CloseReason> {
        let Some(link) = &mut self.link else { return Ok(()) };
        let (now, id) = (self.now, self.id);
        let lost = |_| CloseReason::new(CloseKind::LinkLost);
        while let Some(received) = link.receive().map_err(lost)? {
            match (received, &mut self.handshake, &mut self.room) {
                (Received::Message(bytes), Some(handshake), room) => {
                    let applicant = match handshake.handle_message(&bytes)? {
                        HandshakeStep::Reply(reply) => {
                            drop(link.send_message(reply));
                            continue;
                        }
                        HandshakeStep::Done(applicant) => applicant,
                        HandshakeStep::Enquiry => {
                            return Err(CloseReason::new(CloseKind::BadRequest));
                        }
                    };
                    self.handshake = None;
                    let room = match room {
                        Some(room) => room,
                        None => room.insert(Room::new(
                            self.game.clone(),
                            &applicant,
                            self.options.clone(),
                        )?),
                    };
                    room.join(now, id, applicant)?;
                }
                (Received::Message(bytes), None, Some(room)) => {
                    room.handle_message(now, id, &bytes)
                }
                (Received::Datagram(bytes), None, Some(room)) => {
                    room.handle_datagram(now, id, &bytes)
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn hang_up(&mut self, reason: CloseReason) {
        let Some(mut link) = self.link.take() else { return };
        link.close(CloseCode(reason.code()), reason.text());
        if let Some(room) = &mut self.room {
            room.handle_closed(self.now, self.id, reason);
        }
    }
}
