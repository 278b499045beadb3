//! Noting what each streamed client should see, so that its view can be audited.

use retick::Game;
use retick::stream::ViewContents;

use super::relay::Relay;
use super::{Client, Rig};
use crate::ClientEvent::SnapshotLoaded;
use crate::ConnectionId;

impl<G: Game> Rig<G> {
    /// Checks every update that a streamed client applies against the relay's world, filtered from
    /// scratch. Call it before any client is added, and read [`Client::view_audit`]. It costs a
    /// pass over the whole world for each tick and streamed client.
    pub fn audit_views(&mut self) {
        self.relay.truths.get_or_insert_default();
    }
}

impl<G: Game> Relay<G> {
    pub(super) fn note_truths(&mut self) {
        let (Some(truths), Some(room)) = (&mut self.truths, &self.room) else { return };
        for (connection, viewer, simulation) in room.streamed_peers() {
            let filter = || ViewContents::of(simulation, viewer).expect("the game is streamed");
            truths.entry(connection).or_default().entry(simulation.tick()).or_insert_with(filter);
        }
    }

    pub(super) fn forget_truths(&mut self, connection: ConnectionId) {
        self.truths.iter_mut().for_each(|truths| drop(truths.remove(&connection)));
    }

    /// Checks what the client has applied since it had `known_events`.
    pub(super) fn audit(&mut self, client: &mut Client<G>, known_events: usize) {
        let Some(truths) = &mut self.truths else { return };
        let truths = truths.entry(client.connection).or_default();
        for (tick, confirmed, view) in client.predictor.take_applied_views() {
            // A view that starts afresh owes nothing to the ticks before.
            if client.events()[known_events..].iter().any(
                |event| matches!(event, SnapshotLoaded { tick: loaded, .. } if *loaded == tick),
            ) {
                *truths = truths.split_off(&tick);
            }
            client.view_audit.check(truths, tick, confirmed, view);
        }
    }
}
