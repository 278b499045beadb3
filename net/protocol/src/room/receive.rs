//! What clients send. Only an inquiry's few messages are answered at once, so no flood of requests
//! draws a flood of replies.

use std::time::Duration;

use retick::{Game, Tick};

use super::Room;
use super::gallery::{seen_from, seen_from_mut};
use crate::limits::MAX_CLIENT_MESSAGE_BYTES;
use crate::roster::fits_roster;
use crate::wire::{
    self, ClientDatagram, ClientMessage, Envelope, Format, InputRun, Malformed, WireMachine,
};
use crate::{CloseReason, ConnectionId, Desync, Machine};

impl<G: Game> Room<G> {
    /// Takes a datagram. A malformed one ends that connection, and no other.
    pub fn handle_datagram(&mut self, now: Duration, connection: ConnectionId, datagram: &[u8]) {
        if let Err(reason) = self
            .count_packet(now, connection)
            .and_then(|()| Ok(self.read_datagram(now, connection, datagram)?))
        {
            self.disconnect(now, connection, reason);
        }
    }

    /// Takes an ordered message. A malformed one ends that connection, and no other.
    pub fn handle_message(&mut self, now: Duration, connection: ConnectionId, message: &[u8]) {
        if let Err(reason) = self
            .count_packet(now, connection)
            .and_then(|()| self.read_message(now, connection, message))
        {
            self.disconnect(now, connection, reason);
        }
    }

    fn count_packet(&mut self, now: Duration, connection: ConnectionId) -> Result<(), CloseReason> {
        self.peers.get_mut(&connection).map_or(Ok(()), |peer| peer.throttle.packets.count(now))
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
        let format = self.format();
        let Some(peer) = self.peers.get_mut(&connection).filter(|peer| peer.is_welcomed) else {
            return Ok(());
        };
        let ledger = seen_from_mut(peer.seat(), &mut self.ledger, &mut self.gallery);
        let closed = ledger.closed();
        let Some(datagram) = ClientDatagram::from_bytes(bytes, peer.tag, format, closed)? else {
            return Ok(());
        };
        peer.acknowledge(now, closed, &datagram)?;
        if peer.view.as_ref().is_some_and(|view| view.is_open)
            && let Some(streamer) = ledger.streamer()
        {
            streamer.acknowledge(connection.0, datagram.received);
        }
        datagram.runs.into_iter().try_for_each(|run| self.store_inputs(connection, run))
    }

    fn read_message(
        &mut self,
        now: Duration,
        connection: ConnectionId,
        bytes: &[u8],
    ) -> Result<(), CloseReason> {
        let Some(peer) = self.peers.get_mut(&connection) else { return Ok(()) };
        let message = match Envelope::open(bytes, MAX_CLIENT_MESSAGE_BYTES)? {
            Envelope::Close(reason) => return Err(reason),
            Envelope::Tagged { tag, body } if peer.is_welcomed && tag == peer.tag => {
                wire::read(body)?
            }
            Envelope::Tagged { .. } => return Ok(()),
            _ => return Err(Malformed("the handshake is already over").into()),
        };
        match message {
            ClientMessage::Inputs(runs) => {
                let runs = InputRun::list_from_bytes(&runs, self.format(), self.ledger.closed())?;
                runs.into_iter().try_for_each(|run| self.store_inputs(connection, run))?;
            }
            ClientMessage::SnapshotRequest { mismatch, not_after } => {
                peer.throttle.snapshot_requests.count(now)?;
                self.request_snapshot(now, connection, mismatch, not_after);
            }
            ClientMessage::ViewRequest { tick, relay_crc, client_crc } => {
                peer.throttle.snapshot_requests.count(now)?;
                self.request_view(
                    connection,
                    Desync { tick, relay_crc, client_crc, untracked: false },
                );
            }
            ClientMessage::OpenInquiry { number, first } => {
                self.open_inquiry(now, connection, number, first);
            }
            ClientMessage::Inquiry { number, turn } => {
                self.continue_inquiry(connection, number, turn)?;
            }
            ClientMessage::Choose(choices) => {
                peer.throttle.choices.count(now)?;
                self.choose(connection, *choices)?;
            }
            ClientMessage::Introduce(machine) => self.introduce(connection, *machine)?,
            ClientMessage::Finished { tick, crc, checked_ticks, desyncs } => {
                self.note_finished(connection, (tick, crc), checked_ticks, desyncs)?;
            }
        }
        Ok(())
    }

    fn store_inputs(&mut self, connection: ConnectionId, run: InputRun) -> Result<(), Malformed> {
        if self.seats.connection(run.seat) != Some(connection) {
            return Err(Malformed("it holds inputs for another player's seat"));
        }
        self.stats.clamped_view_delays +=
            self.seats.store::<G::Input>(self.ledger.closed(), run)?;
        Ok(())
    }

    fn introduce(
        &mut self,
        connection: ConnectionId,
        machine: WireMachine,
    ) -> Result<(), Malformed> {
        let peer = self.peers.get_mut(&connection).expect("the sender is connected");
        if peer.roster_revision.replace(0).is_some() {
            return Err(Malformed("it asks for the roster twice"));
        }
        let Machine { label, build } = machine.into();
        let machine = Some(WireMachine { label, build }).filter(fits_roster);
        self.register.edit(connection, |line| line.machine = machine);
        Ok(())
    }

    fn note_finished(
        &mut self,
        connection: ConnectionId,
        (tick, crc): (Tick, u32),
        checked_ticks: u64,
        desyncs: u64,
    ) -> Result<(), Malformed> {
        let peer = self.peers.get_mut(&connection).expect("the sender is connected");
        let ledger = seen_from(peer.seat(), &self.ledger, &self.gallery);
        if std::mem::replace(&mut peer.has_finished, true) || tick > ledger.closed() {
            return Err(Malformed("it finishes twice, or at a tick that has not closed"));
        }
        // A view's CRC covers what others must not see, and a few bits of that could be guessed.
        // How many updates a client got tells how busy its view was.
        let (crc, checked_ticks) =
            if self.wishes.is_stream_only { (0, 0) } else { (crc, checked_ticks) };
        let relay_crc = ledger.crc(tick).filter(|_| peer.view.is_none());
        self.register.edit(connection, |line| {
            (line.finished, line.relay_crc) = (Some((tick, crc)), relay_crc);
            line.checked_ticks = checked_ticks;
            // The relay has not counted those whose link or CRC was gone.
            line.desyncs = line.desyncs.max(desyncs);
        });
        // A resumed match must not take back the tick that someone has left with.
        self.recording.flush();
        Ok(())
    }
}
