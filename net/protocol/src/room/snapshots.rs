//! Sending the world: in a welcome, and to a client that asks for it.

use std::time::Duration;

use retick::{Game, Tick};

use super::Room;
use super::gallery::seen_from;
use super::peer::Peer;
use super::rations::Purpose;
use crate::wire::{self, Mismatch, Pace, RelayMessage, Welcome, Wishes};
use crate::{CloseReason, ConnectionId, Desync, RoomEvent, Transmit};

impl<G: Game> Room<G> {
    pub(super) fn request_snapshot(
        &mut self,
        connection: ConnectionId,
        mismatch: Option<Mismatch>,
        not_after: Option<Tick>,
    ) {
        let peer = self.peers.get_mut(&connection).expect("the sender is connected");
        // One desync for each snapshot, so the limit on those also protects the log.
        if peer.wanted_snapshot.replace(not_after).is_some() {
            return;
        }
        peer.claim = mismatch;
        if let Some(Mismatch { tick, crc: client_crc, untracked }) = mismatch
            && let Some(relay_crc) = seen_from(peer.seat(), &self.ledger, &self.gallery).crc(tick)
            && (relay_crc != client_crc || untracked)
        {
            peer.desyncs += 1;
            self.stats.desyncs += 1;
            self.register.edit(connection, |line| line.desyncs = line.desyncs.saturating_add(1));
            let desync = Desync { tick, relay_crc, client_crc, untracked };
            self.events.push(RoomEvent::Desync { peer: peer.stats(connection), desync });
        }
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
        let peer = self.peers.get_mut(&connection).expect("it is waiting");
        let ledger = seen_from(peer.seat(), &self.ledger, &self.gallery);
        let not_after = peer.wanted_snapshot.unwrap_or(peer.stop_at);
        let purpose = match not_after {
            _ if !peer.is_welcomed => Purpose::Welcome,
            Some(last) if last <= ledger.closed() => Purpose::LastRecovery,
            _ => Purpose::Recovery,
        };
        if !self.rations.grant(now, peer, purpose) {
            return Ok(());
        }
        let (tick, snapshot) = ledger.snapshot(not_after)?;
        if purpose == Purpose::Welcome {
            self.welcome(now, connection, snapshot);
        } else {
            peer.note_snapshot(tick);
            self.transmits.push_back((connection, peer.message(&RelayMessage::Snapshot(snapshot))));
            self.stats.snapshots += 1;
        }
        Ok(())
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
            snapshot,
        };
        self.transmits.push_back((connection, Transmit::Message(wire::admission(&welcome))));
        self.stats.snapshots += 1;
        self.register.arrive(connection, peer);
    }
}
