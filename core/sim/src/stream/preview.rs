//! A client's view, made with no relay.

use super::{Replica, Streamer, Viewer};
use crate::{Game, Seat, Simulation};

impl<G: Game> Simulation<G> {
    /// What a streamed client that plays `seats` would be sent if it joined now, so that a test can
    /// show that the game keeps its secrets. With no seats it is a spectator. The result is there to
    /// be read: it lacks what is hidden, so it cannot run the game.
    ///
    /// `None` if the game has no [`streaming`](Game::streaming) rules, or this is a replica itself.
    ///
    /// # Panics
    /// If one of the game's types does not decode to what it encoded.
    pub fn seen_by(&self, seats: impl IntoIterator<Item = Seat>) -> Option<Self> {
        if !self.is_streamable() || self.view.is_some() {
            return None;
        }
        let builder = || Self::builder(self.game().clone());
        // A streamer drains the touched set, which belongs to whatever mirrors this simulation.
        let mut copy = builder().restore(&self.snapshot()).expect("a game loads its own snapshot");
        let first = Streamer::new(&mut copy)?.open(0, Viewer::of(seats), u32::MAX, &copy);
        let replica = Replica::new(builder(), &first).expect("a game reads its own updates");
        Some(replica.into_simulation())
    }
}
