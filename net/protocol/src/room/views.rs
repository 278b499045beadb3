//! Who is streamed, and keeping their views up with the room's worlds.

use std::time::Duration;

use retick::stream::Streamer;
use retick::{Game, Simulation, Tick};

use super::gallery::{Gallery, seen_from_mut};
use super::ledger::fit_message;
use super::peer::Peer;
use super::{Room, RoomOptions};
use crate::wire::Wishes;
use crate::{Applicant, CloseKind, CloseReason, ConnectionId, Mode, RoomEvent, Transmit};

pub(super) fn is_stream_only<G: Game>(
    wishes: &Wishes,
    options: &RoomOptions,
    simulation: &Simulation<G>,
) -> bool {
    wishes.is_stream_only || options.is_stream_only || simulation.is_stream_only()
}

pub(super) fn check_streamable<G: Game>(simulation: &Simulation<G>) -> Result<(), CloseReason> {
    match simulation.is_streamable() {
        true => Ok(()),
        false => Err(CloseReason::with_detail(
            CloseKind::NotStreamable,
            format_args!("{} has no streaming rules", G::NAME),
        )),
    }
}

impl<G: Game> Room<G> {
    pub(super) fn mode_for(&self, applicant: &Applicant) -> Result<Mode, CloseReason> {
        if self.wishes.is_stream_only
            || applicant.wishes.mode == Mode::Stream
            || self.fallback.is_moved(&applicant.name, applicant.key)
        {
            return check_streamable(self.simulation()).map(|()| Mode::Stream);
        }
        Ok(Mode::Lockstep)
    }

    /// Starts the view of a streamed `peer` afresh, and returns its tick and first update.
    pub(super) fn open_view(
        &mut self,
        connection: ConnectionId,
        peer: &mut Peer,
    ) -> Result<(Tick, Vec<u8>), CloseReason> {
        let started = (self.options.stopwatch)();
        let not_after = peer.not_after().filter(|&last| self.had_its_seats(peer, last));
        let is_over = self.is_over_for(peer);
        let budget = self.options.stream_budget(self.tick_rate());
        let ledger = seen_from_mut(peer.seat(), &mut self.ledger, &mut self.gallery);
        let is_last = is_over || peer.stop_at.is_some_and(|last| last <= ledger.closed());
        // No later update would bring what the budget left out.
        let budget = if is_last { u32::MAX } else { budget };
        let (tick, first) = ledger.open_view(connection, peer.viewer(), budget, not_after);
        let first = fit_message(first);
        let view = peer.view.as_mut().expect("it is streamed");
        view.is_open = first.is_ok() && !is_last && tick == ledger.closed();
        view.edition = view.edition.wrapping_add(peer.is_welcomed.into());
        if !view.is_open {
            ledger.close_view(connection);
        }
        self.stats.view_time += (self.options.stopwatch)().saturating_sub(started);
        self.stats.streamed_bytes += first.as_ref().map_or(0, |first| first.len() as u64);
        Ok((tick, first?))
    }

    /// Before a player's first tick, what its seat saw was someone else's.
    fn had_its_seats(&self, peer: &Peer, tick: Tick) -> bool {
        peer.seats.iter().all(|&seat| {
            let own =
                self.seats.owner(seat).filter(|it| it.name == peer.name && it.key == peer.key);
            own.and_then(|own| own.first_tick).is_some_and(|first| first <= tick)
        })
    }

    fn is_over_for(&self, peer: &Peer) -> bool {
        let gallery = self.gallery.as_ref().filter(|_| peer.seat().is_none());
        self.has_ended() && gallery.is_none_or(Gallery::has_caught_up)
    }

    /// Call it after each tick of either world, and before anything else is sent.
    pub(super) fn settle_views(&mut self, now: Duration) {
        let has_views = |gallery: &Gallery<G>| gallery.ledger.has_views();
        if !self.ledger.has_views() && !self.gallery.as_ref().is_some_and(has_views) {
            return;
        }
        let (started, has_ended) = ((self.options.stopwatch)(), self.has_ended());
        self.observe_worlds();
        let mut failed = Vec::new();
        for (&connection, peer) in self.peers.iter_mut().filter(|(_, peer)| peer.view.is_some()) {
            let (ledger, result, has_ended) = match (peer.seat(), &mut self.gallery) {
                (None, Some(gallery)) => {
                    let has_ended = has_ended && gallery.has_caught_up();
                    (&mut gallery.ledger, &gallery.result, has_ended)
                }
                _ => (&mut self.ledger, &self.rounds.result, has_ended),
            };
            let out = |transmit: Transmit| {
                self.stats.streamed_bytes += transmit.size() as u64;
                self.transmits.push_back((connection, transmit));
            };
            let settled = peer.settle_view(connection, ledger, result.as_ref(), has_ended, out);
            failed.extend(settled.err().map(|reason| (connection, reason)));
        }
        self.stats.view_time += (self.options.stopwatch)().saturating_sub(started);
        for (connection, reason) in failed {
            self.disconnect(now, connection, reason);
        }
    }

    fn observe_worlds(&mut self) {
        let delayed = self.gallery.as_mut().map(|gallery| &mut gallery.ledger);
        for ledger in delayed.into_iter().chain([&mut self.ledger]) {
            ledger.observe();
            while let Some(warning) = ledger.streamer().and_then(Streamer::poll_warning) {
                if self.warned_types.insert(warning.type_name.clone()) {
                    self.events.push(RoomEvent::StreamWarning(warning.to_string()));
                }
            }
        }
    }

    /// Each streamed connection that has been welcomed, with the world that its view is of.
    #[cfg(any(test, feature = "rig"))]
    pub(crate) fn streamed_peers(
        &self,
    ) -> impl Iterator<Item = (ConnectionId, retick::stream::Viewer, &Simulation<G>)> {
        let streamed =
            self.peers.iter().filter(|(_, peer)| peer.is_welcomed && peer.view.is_some());
        streamed.map(|(&connection, peer)| {
            let ledger = super::gallery::seen_from(peer.seat(), &self.ledger, &self.gallery);
            (connection, peer.viewer(), ledger.simulation())
        })
    }
}
