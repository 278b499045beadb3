//! What clients send. Nothing here answers at once, so no flood of requests draws a flood of replies.

use std::time::Duration;

use retick::{Game, Tick};

use super::Room;
use crate::limits::MAX_CLIENT_MESSAGE_BYTES;
use crate::wire::{self, ClientDatagram, ClientMessage, Envelope, Format, InputRun, Malformed};
use crate::{CloseReason, ConnectionId, Desync, RoomEvent};

impl<G: Game> Room<G> {
    /// Takes a datagram. A malformed one ends that connection, and no other.
    pub fn handle_datagram(&mut self, now: Duration, connection: ConnectionId, datagram: &[u8]) {
        if let Err(malformed) = self.read_datagram(now, connection, datagram) {
            self.disconnect(now, connection, malformed.into());
        }
    }

    /// Takes an ordered message. A malformed one ends that connection, and no other.
    pub fn handle_message(&mut self, now: Duration, connection: ConnectionId, message: &[u8]) {
        if let Err(reason) = self.read_message(connection, message) {
            self.disconnect(now, connection, reason);
        }
    }

    fn format(&self) -> Format {
        Format::of::<G>(self.simulation().seats())
    }

    fn read_datagram(
        &mut self,
        now: Duration,
        connection: ConnectionId,
        bytes: &[u8],
    ) -> Result<(), Malformed> {
        let (format, closed) = (self.format(), self.ledger.closed());
        let Some(peer) = self.peers.get_mut(&connection) else { return Ok(()) };
        let Some(datagram) = ClientDatagram::from_bytes(bytes, peer.tag, format, closed)? else {
            return Ok(());
        };
        peer.acknowledge(now, closed, &datagram)?;
        datagram.runs.into_iter().try_for_each(|run| self.store_inputs(connection, run))
    }

    fn read_message(&mut self, connection: ConnectionId, bytes: &[u8]) -> Result<(), CloseReason> {
        let Some(peer) = self.peers.get(&connection) else { return Ok(()) };
        let message = match Envelope::open(bytes, MAX_CLIENT_MESSAGE_BYTES)? {
            Envelope::Close(reason) => return Err(reason),
            Envelope::Tagged { tag, body } if tag == peer.tag => wire::read(body)?,
            Envelope::Tagged { .. } => return Ok(()),
            _ => return Err(Malformed("the handshake is already over").into()),
        };
        match message {
            ClientMessage::Inputs(run) => {
                let run = InputRun::from_bytes(&run, self.format(), self.ledger.closed())?;
                self.store_inputs(connection, run)?;
            }
            ClientMessage::SnapshotRequest { mismatch, not_after } => {
                self.request_snapshot(connection, mismatch, not_after);
            }
        }
        Ok(())
    }

    fn store_inputs(&mut self, connection: ConnectionId, run: InputRun) -> Result<(), Malformed> {
        if self.seats.connection(run.seat) != Some(connection) {
            return Err(Malformed("it holds inputs for another player's seat"));
        }
        self.seats.store::<G::Input>(self.ledger.closed(), run)
    }

    fn request_snapshot(
        &mut self,
        connection: ConnectionId,
        mismatch: Option<(Tick, u32)>,
        not_after: Option<Tick>,
    ) {
        let peer = self.peers.get_mut(&connection).expect("the sender is connected");
        // One report for each snapshot, so the limit on those also protects the log.
        if peer.want_snapshot(not_after)
            && let Some((tick, client_crc)) = mismatch
            && let Some(relay_crc) = self.ledger.crc(tick).filter(|&crc| crc != client_crc)
        {
            peer.desyncs += 1;
            self.stats.desyncs += 1;
            let desync = Desync { tick, relay_crc, client_crc };
            self.events.push(RoomEvent::Desync { peer: peer.stats(connection), desync });
        }
    }
}
