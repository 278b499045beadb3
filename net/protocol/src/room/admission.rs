//! Coming and going.

use std::time::Duration;

use retick::Game;

use super::peer::Peer;
use super::rations::Purpose;
use super::{Phase, Room};
use crate::{Applicant, CloseKind, CloseReason, ConnectionId, RoomEvent, Transmit};

impl<G: Game> Room<G> {
    /// Admits a client, and sends it a snapshot. After an error the room is as it was: close the
    /// link with that reason.
    ///
    /// A name and key that have a seat get it back, and displace their older connection. Anyone
    /// else gets a seat that is free, or whose player has left or stayed away too long. A client that
    /// has had many snapshots of late gets its seat at once, and waits for the snapshot.
    ///
    /// # Panics
    /// If `connection` is already in this room.
    pub fn join(
        &mut self,
        now: Duration,
        connection: ConnectionId,
        applicant: Applicant,
    ) -> Result<(), CloseReason> {
        assert!(!self.peers.contains_key(&connection), "{connection} has joined twice");
        if self.has_ended() {
            return Err(self.ended_reason());
        }
        let older = self.check_name(now, &applicant)?;
        let offer = match applicant.spectates {
            true => self.check_gallery(older).map(|()| None)?,
            false => Some(self.seats.offer(now, &applicant)?),
        };
        let seat = offer.as_ref().map(|offer| offer.seat);
        let tag = self.last_tag.wrapping_add(1);
        let peer = Peer::new(now, &applicant, seat, tag);
        let is_due = self.rations.grant(now, &peer, Purpose::Welcome);
        let snapshot = is_due.then(|| self.ledger.snapshot(None)).transpose()?;

        self.last_tag = tag;
        if let Some(seat) = seat {
            self.seats.take(seat, connection, &applicant);
        }
        if let Some(older) = older {
            self.disconnect(now, older, CloseReason::new(CloseKind::Displaced));
        }
        let returning = offer.is_some_and(|offer| offer.returning);
        self.events.push(RoomEvent::Connected { peer: peer.stats(connection), returning });
        self.peers.insert(connection, peer);
        if let Some((_, snapshot)) = snapshot {
            self.welcome(now, connection, snapshot);
        }
        Ok(())
    }

    /// Refuses a name that is another key's. Returns the connection that the applicant displaces.
    fn check_name(
        &self,
        now: Duration,
        applicant: &Applicant,
    ) -> Result<Option<ConnectionId>, CloseReason> {
        let older = self.peers.iter().find(|(_, peer)| peer.name == applicant.name);
        let holder = older.map(|(_, peer)| peer.key).or(self.seats.key_of(now, &applicant.name));
        if holder.is_some_and(|key| key != applicant.key) {
            let detail = format!("\"{}\" in room \"{}\"", applicant.name, applicant.room);
            return Err(CloseReason::with_detail(CloseKind::NameTaken, detail));
        }
        Ok(older.map(|(&connection, _)| connection))
    }

    fn check_gallery(&self, displaced: Option<ConnectionId>) -> Result<(), CloseReason> {
        let staying = self.peers.iter().filter(|&(&connection, _)| Some(connection) != displaced);
        if staying.filter(|(_, peer)| peer.seat.is_none()).count() < self.max_spectators {
            return Ok(());
        }
        let detail = format!("it takes {} spectators", self.max_spectators);
        Err(CloseReason::with_detail(CloseKind::RoomFull, detail))
    }

    /// How many seats are filled before the start, counting bots.
    pub(super) fn present(&self) -> u8 {
        self.simulation().seats() - self.seats.unowned()
    }

    /// Takes note that a link has closed or failed. Make `reason` with [`CloseReason::from_link`]
    /// if the client gave one, and of [`CloseKind::LinkLost`] otherwise.
    pub fn handle_closed(&mut self, now: Duration, connection: ConnectionId, reason: CloseReason) {
        let Some(peer) = self.peers.remove(&connection) else { return };
        if let Some(seat) =
            peer.seat.filter(|&seat| self.seats.connection(seat) == Some(connection))
        {
            match self.phase {
                Phase::Waiting { .. } => self.seats.release(seat),
                _ => self.seats.vacate(now, seat, reason.kind() == CloseKind::Left),
            }
        }
        self.leave_inquiry(connection, format!("the connection ended: {reason}"));
        let has_started = !matches!(self.phase, Phase::Waiting { .. });
        self.register.edit(connection, |line| {
            (line.present, line.left_after_start) = (false, has_started);
        });
        self.events.push(RoomEvent::Disconnected { peer: peer.stats(connection), reason });
    }

    /// Ends one connection, and tells it why.
    pub fn disconnect(&mut self, now: Duration, connection: ConnectionId, reason: CloseReason) {
        if self.peers.contains_key(&connection) {
            self.transmits
                .extend(Transmit::farewell(&reason).map(|transmit| (connection, transmit)));
            self.handle_closed(now, connection, reason);
        }
    }

    /// Ends every connection and finishes the replay. Call it before dropping the room.
    pub fn close(&mut self, now: Duration, reason: &CloseReason) {
        self.recording.finish();
        while let Some(&connection) = self.peers.keys().next() {
            self.disconnect(now, connection, reason.clone());
        }
        self.settle_inquiries();
    }
}
