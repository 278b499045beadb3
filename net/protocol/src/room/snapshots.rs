//! Sending the world, or a view of it: in a welcome, and to a client that asks for it.

use std::time::Duration;

use retick::{Game, Tick};

use super::Room;
use super::gallery::seen_from;
use super::peer::Peer;
use super::rations::Purpose;
use super::view::View;
use crate::wire::{self, Mismatch, Pace, RelayMessage, Welcome, Wishes};
use crate::{CloseReason, ConnectionId, Desync, Mode, RoomEvent, Transmit};

impl<G: Game> Room<G> {
    /// A streamed client gets nothing, and can make no claim for an inquiry to look into.
    pub(super) fn request_snapshot(
        &mut self,
        now: Duration,
        connection: ConnectionId,
        mismatch: Option<Mismatch>,
        not_after: Option<Tick>,
    ) {
        let peer = self.peers.get_mut(&connection).expect("the sender is connected");
        // One desync for each snapshot, so the limit on those also protects the log.
        if peer.view.is_some() || peer.wanted_snapshot.replace(not_after).is_some() {
            return;
        }
        peer.claim = mismatch;
        if let Some(Mismatch { tick, crc: client_crc, untracked }) = mismatch
            && let Some(relay_crc) = seen_from(peer.seat(), &self.ledger, &self.gallery).crc(tick)
            && (relay_crc != client_crc || untracked)
        {
            self.fallback.note_desync(now, &peer.name, peer.key);
            self.note_desync(connection, Desync { tick, relay_crc, client_crc, untracked });
        }
    }

    /// The room keeps no CRCs of views, so both are as the client gives them.
    pub(super) fn request_view(&mut self, connection: ConnectionId, desync: Desync) {
        let peer = self.peers.get_mut(&connection).expect("the sender is connected");
        let end = peer.stop_at.into_iter().chain(self.wishes.last_tick).min();
        if peer.view.is_some()
            && peer.wanted_snapshot.replace(end).is_none()
            && desync.relay_crc != desync.client_crc
        {
            self.note_desync(connection, desync);
        }
    }

    fn note_desync(&mut self, connection: ConnectionId, desync: Desync) {
        let peer = self.peers.get_mut(&connection).expect("the sender is connected");
        peer.desyncs += 1;
        self.stats.desyncs += 1;
        self.register.edit(connection, |line| line.desyncs = line.desyncs.saturating_add(1));
        self.events.push(RoomEvent::Desync { peer: peer.stats(connection), desync });
    }

    /// Serves those who wait for a snapshot and whose turn it is.
    pub(super) fn send_due_snapshots(&mut self, now: Duration) {
        let is_waiting = |peer: &Peer| !peer.is_welcomed || peer.wanted_snapshot.is_some();
        let waiting = self.peers.iter().filter(|(_, peer)| is_waiting(peer));
        for connection in waiting.map(|(&connection, _)| connection).collect::<Vec<_>>() {
            if let Err(reason) = self.send_snapshot_if_due(now, connection) {
                self.disconnect(now, connection, reason);
            }
        }
    }

    fn send_snapshot_if_due(
        &mut self,
        now: Duration,
        connection: ConnectionId,
    ) -> Result<(), CloseReason> {
        let peer = &self.peers[&connection];
        let closed = seen_from(peer.seat(), &self.ledger, &self.gallery).closed();
        let purpose = match peer.not_after() {
            _ if !peer.is_welcomed => Purpose::Welcome,
            Some(last) if last <= closed => Purpose::LastRecovery,
            _ => Purpose::Recovery,
        };
        if !self.rations.grant(now, peer, purpose) {
            return Ok(());
        }
        let mut peer = self.peers.remove(&connection).expect("it is waiting");
        self.move_to_stream_if_due(connection, &mut peer);
        let state = self.state_for(connection, &mut peer);
        let peer = self.peers.entry(connection).or_insert(peer);
        let (tick, state) = state?;
        if purpose == Purpose::Welcome {
            self.welcome(now, connection, state);
            return Ok(());
        }
        let message = match &peer.view {
            Some(view) => RelayMessage::View { edition: view.edition, first_update: state },
            None => RelayMessage::Snapshot(state),
        };
        peer.note_snapshot(tick);
        self.transmits.push_back((connection, peer.message(&message)));
        self.stats.snapshots += 1;
        Ok(())
    }

    /// Its claim stands, so the desync that moves it is still diagnosed.
    fn move_to_stream_if_due(&mut self, connection: ConnectionId, peer: &mut Peer) {
        if peer.view.is_none() && self.fallback.is_moved(&peer.name, peer.key) {
            peer.view = Some(View::default());
            self.stats.moved_to_stream += 1;
            self.register.edit(connection, |line| line.mode = Mode::Stream);
            self.events.push(RoomEvent::MovedToStream { peer: peer.stats(connection) });
        }
    }

    /// What `peer` is to go on from, with its tick: a snapshot, or the first update of its view.
    pub(super) fn state_for(
        &mut self,
        connection: ConnectionId,
        peer: &mut Peer,
    ) -> Result<(Tick, Vec<u8>), CloseReason> {
        match peer.view {
            Some(_) => self.open_view(connection, peer),
            None => seen_from(peer.seat(), &self.ledger, &self.gallery).snapshot(peer.not_after()),
        }
    }

    /// `snapshot` is of the closed tick, or of the one at which the client stops.
    pub(super) fn welcome(&mut self, now: Duration, connection: ConnectionId, snapshot: Vec<u8>) {
        let waiting = match self.pace(now, self.peers[&connection].seat()) {
            Pace::Waiting { present } => Some(present),
            _ => None,
        };
        // The seed stays secret, since it foretells the bots and the later rounds.
        let wishes = (!self.has_started()).then(|| Wishes { seed: None, ..self.current_wishes() });
        let peer = self.peers.get_mut(&connection).expect("it has joined");
        peer.note_welcome(now, seen_from(peer.seat(), &self.ledger, &self.gallery).closed());
        let welcome = Welcome {
            match_id: self.match_id.id,
            epoch: self.match_id.epoch,
            tag: peer.tag,
            seats: peer.seats.clone(),
            waiting,
            last_tick: self.wishes.last_tick,
            wishes,
            mode: peer.mode(),
            snapshot,
        };
        self.transmits.push_back((connection, Transmit::Message(wire::admission(&welcome))));
        self.stats.snapshots += 1;
        self.register.arrive(connection, peer);
    }
}
