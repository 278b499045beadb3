//! Coming and going.

use std::time::Duration;

use retick::Game;

use super::gallery::seen_from_mut;
use super::peer::Peer;
use super::rations::Purpose;
use super::seats::Offer;
use super::throttle::Throttle;
use super::{Phase, Room};
use crate::limits::END_LINGER;
use crate::{Applicant, CloseKind, CloseReason, ConnectionId, RoomEvent, Transmit};

impl<G: Game> Room<G> {
    /// Admits a client, and sends it a snapshot or its view. After an error the room is as it was: close the
    /// link with that reason.
    ///
    /// A name and key that have a seat get it back, and displace their older connection. Anyone
    /// else gets a seat that is free, or whose player has left or stayed away too long. A client
    /// with several local players gets a seat for each, or is refused. One that has had many
    /// snapshots of late gets its seats at once, and waits for the snapshot.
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
        if self.is_other_match(&applicant) {
            let detail = format!("the match that was played in \"{}\" is gone", applicant.room);
            return Err(CloseReason::with_detail(CloseKind::NoSuchRoom, detail));
        }
        if self.has_ended_for(now, &applicant) {
            return Err(self.ended_reason());
        }
        let mode = self.mode_for(&applicant)?;
        let older = self.check_name(now, &applicant)?;
        let Offer { seats, surplus, returning } = match applicant.spectates {
            true => self.check_gallery(older).map(|()| Offer::default())?,
            false => self.seats.offer(now, &applicant)?,
        };
        let wished = applicant.wishes.loadouts.iter().take(seats.len());
        let loadouts = wished.map(|bytes| self.read_loadout(bytes.as_deref()));
        let loadouts = loadouts.collect::<Result<Vec<_>, _>>()?;
        let tag = self.last_tag.wrapping_add(1);
        let throttle = Throttle::new(&self.options, self.tick_rate());
        let mut peer = Peer::new(now, &applicant, seats, tag, mode, throttle);
        let is_due = self.rations.grant(now, &peer, Purpose::Welcome);
        let snapshot = is_due.then(|| self.state_for(connection, &mut peer)).transpose()?;

        self.last_tag = tag;
        self.revision += 1;
        surplus.into_iter().for_each(|seat| self.seats.vacate(now, seat, true));
        self.seats.take(&peer.seats, connection, &applicant, loadouts);
        if let Some(older) = older {
            self.disconnect(now, older, CloseReason::new(CloseKind::Displaced));
        }
        self.events.push(RoomEvent::Connected { peer: peer.stats(connection), returning });
        self.peers.insert(connection, peer);
        if let Some((_, snapshot)) = snapshot {
            self.welcome(now, connection, snapshot);
        }
        Ok(())
    }

    /// Whether an applicant who names this room belongs here. If not, the name can go to a new
    /// room: this one has ended, or its match runs on empty, only for those who lost their links. A
    /// spectator waits for them there, since it may have lost its own link in the same outage.
    /// Whoever gives the name of a kept seat belongs here too, if only to be refused.
    pub fn answers(&self, now: Duration, applicant: &Applicant) -> bool {
        let is_gathering = matches!(self.phase, Phase::Waiting { .. } | Phase::Holding { .. });
        let waits_too = (applicant.spectates || is_gathering) && self.awaits_someone(now);
        let names_seat = self.seats.key_of(now, &applicant.name).is_some();
        !self.has_ended_for(now, applicant)
            && !self.is_other_match(applicant)
            && (names_seat || waits_too || !self.peers.is_empty())
    }

    /// Whether the applicant's name and key hold a seat here, or are connected to watch.
    pub fn is_returning(&self, now: Duration, applicant: &Applicant) -> bool {
        self.seats.key_of(now, &applicant.name) == Some(applicant.key)
            || self
                .peers
                .values()
                .any(|peer| peer.name == applicant.name && peer.key == applicant.key)
    }

    fn is_other_match(&self, applicant: &Applicant) -> bool {
        applicant.access.played_match.is_some_and(|id| id != self.match_id.id)
    }

    /// Those who lost their links across the last tick may still come for it.
    fn has_ended_for(&self, now: Duration, applicant: &Applicant) -> bool {
        let Phase::Ended { since, .. } = self.phase else { return false };
        let gallery = self.gallery.as_ref().filter(|_| applicant.spectates);
        let missed_end = applicant.access.played_match.is_some()
            && now < since + END_LINGER
            && (applicant.spectates || self.is_returning(now, applicant));
        !missed_end && gallery.is_none_or(|gallery| gallery.has_caught_up())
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
        if staying.filter(|(_, peer)| peer.seat().is_none()).count() < self.options.max_spectators {
            return Ok(());
        }
        let detail = format!("it takes {} spectators", self.options.max_spectators);
        Err(CloseReason::with_detail(CloseKind::RoomFull, detail))
    }

    /// How many seats are filled, counting bots.
    pub(super) fn present(&self) -> u8 {
        self.simulation().seats() - self.seats.unfilled()
    }

    /// Takes note that a link has closed or failed. Make `reason` with [`CloseReason::from_link`]
    /// if the client gave one, and of [`CloseKind::LinkLost`] otherwise.
    pub fn handle_closed(&mut self, now: Duration, connection: ConnectionId, reason: CloseReason) {
        let Some(peer) = self.peers.remove(&connection) else { return };
        if peer.view.is_some() {
            seen_from_mut(peer.seat(), &mut self.ledger, &mut self.gallery).close_view(connection);
        }
        let (has_started, on_purpose) = (self.has_started(), reason.kind() == CloseKind::Left);
        for &seat in &peer.seats {
            if self.seats.connection(seat) != Some(connection) {
                continue;
            }
            if has_started || self.wishes.has_lobby && !on_purpose {
                self.seats.vacate(now, seat, on_purpose);
            } else {
                self.seats.release(seat);
            }
        }
        if peer.seat().is_none() && !on_purpose {
            self.spectator_awaited_until = now + END_LINGER;
        }
        self.creator.take_if(|(name, key)| on_purpose && *name == peer.name && *key == peer.key);
        self.revision += 1;
        self.leave_inquiry(connection, format!("the connection ended: {reason}"));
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
