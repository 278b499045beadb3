use bevy::prelude::*;
use retick::{Game, Input};

/// The way from the controls to the local seat. Write it in
/// [`BridgeSystems::Input`](crate::BridgeSystems::Input).
#[derive(Resource)]
pub struct LocalInput<G: Game> {
    pending: Option<G::Input>,
}

impl<G: Game> Default for LocalInput<G> {
    fn default() -> Self {
        Self { pending: None }
    }
}

impl<G: Game> LocalInput<G> {
    /// Gives a reading of the controls. Readings are folded together with [`Input::latch`] until a
    /// tick takes them, and a tick with no new reading uses [`Input::repeat`]. So a press counts
    /// once, however frames and ticks fall.
    pub fn submit(&mut self, input: G::Input) {
        match &mut self.pending {
            Some(pending) => pending.latch(input),
            None => self.pending = Some(input),
        }
    }

    pub(crate) fn take(&mut self) -> Option<G::Input> {
        self.pending.take()
    }
}
