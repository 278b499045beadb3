//! What one streamed connection is sent in place of ticks.

use std::time::Duration;

use retick::stream::Viewer;
use retick::{Game, Tick};

use super::ledger::{Ledger, fit_message};
use super::peer::Peer;
use super::seats::Seats;
use crate::wire::{Format, Pace, Part, RelayMessage, ViewNews};
use crate::{CloseReason, ConnectionId, RoundResult, Transmit};

#[derive(Default)]
pub(super) struct View {
    pub(super) edition: u8,
    /// From the first update until the client's last tick.
    pub(super) is_open: bool,
    /// The budget grows with the ticks, so headers are charged for only once in each.
    charged: Tick,
    /// The tick of the latest result that it was told.
    told: Option<Tick>,
}

impl Peer {
    pub(super) fn viewer(&self) -> Viewer {
        Viewer::of(self.seats.iter().copied())
    }

    /// Sends the closed tick's update if there is one, and in any case a datagram.
    pub(super) fn send_view<G: Game>(
        &mut self,
        (now, pace): (Duration, Pace),
        connection: ConnectionId,
        ledger: &mut Ledger<G>,
        seats: Option<&Seats>,
        mut out: impl FnMut(Transmit),
    ) -> Result<(), CloseReason> {
        let (closed, format) = (ledger.closed(), Format::of::<G>(ledger.simulation().seats()));
        let view = self.view.as_mut().expect("it is streamed");
        let is_new_tick = std::mem::replace(&mut view.charged, closed) < closed;
        let edition = view.edition;
        let mut streamer = ledger.streamer().filter(|_| view.is_open);
        let update = streamer
            .as_mut()
            .and_then(|streamer| streamer.update(connection.0, Part::MAX_UPDATE_BYTES));
        let update_bytes = update.as_ref().map_or(0, |update| update.bytes.len());

        let (mut parts, mut sent_bytes) = (Vec::new(), 0);
        let mut send = |transmit: Transmit| {
            sent_bytes += transmit.size();
            out(transmit);
        };
        match update {
            Some(update) if update.is_ordered => send(self.in_order(closed, update.bytes)?),
            Some(update) => parts.extend(Part::cut(&update.bytes).map(Some)),
            None => {}
        }
        parts.resize(parts.len().max(1), None);
        for part in parts {
            let mut datagram = self.header(now, pace, closed, seats);
            datagram.view = Some(ViewNews { edition, late_inputs: self.late_inputs, part });
            send(Transmit::Datagram(datagram.to_bytes(self.tag, format)));
        }
        if let Some(streamer) = streamer.filter(|_| is_new_tick) {
            streamer.charge(connection.0, sent_bytes - update_bytes);
        }
        Ok(())
    }

    /// Sees to it that the client gets the closed tick if that is its last, or has the outcome of a
    /// round, which the next tick may wipe out.
    pub(super) fn settle_view<G: Game>(
        &mut self,
        connection: ConnectionId,
        ledger: &mut Ledger<G>,
        result: Option<&RoundResult>,
        has_match_ended: bool,
        mut out: impl FnMut(Transmit),
    ) -> Result<(), CloseReason> {
        let closed = ledger.closed();
        let Some(view) = self.view.as_mut().filter(|view| view.is_open) else { return Ok(()) };
        let is_last = has_match_ended || self.stop_at.is_some_and(|last| last <= closed);
        let result = result.filter(|result| view.told.replace(result.tick) != Some(result.tick));
        view.is_open = !is_last;
        if let Some(result) = result {
            out(self.message(&RelayMessage::RoundEnded(result.clone())));
        }
        if (is_last || result.is_some_and(|result| result.tick == closed))
            && let Some(update) = ledger.streamer().and_then(|it| it.flush(connection.0))
        {
            out(self.in_order(closed, update)?);
        }
        if is_last {
            ledger.close_view(connection);
        }
        Ok(())
    }

    fn in_order(&self, tick: Tick, update: Vec<u8>) -> Result<Transmit, CloseReason> {
        Ok(self.message(&RelayMessage::Update { tick, bytes: fit_message(update)? }))
    }
}
