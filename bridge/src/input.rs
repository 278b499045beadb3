use bevy::prelude::*;
use retick::{Game, Input};

/// The way from the controls to the local seats. Write it in
/// [`BridgeSystems::Input`](crate::BridgeSystems::Input).
///
/// Readings are folded together with [`Input::latch`] until a tick takes them, and a tick with no
/// new reading uses [`Input::repeat`]. So a press counts once, however frames and ticks fall.
#[derive(Resource)]
pub struct LocalInput<G: Game> {
    pending: Vec<(usize, G::Input)>,
}

impl<G: Game> Default for LocalInput<G> {
    fn default() -> Self {
        Self { pending: Vec::new() }
    }
}

impl<G: Game> LocalInput<G> {
    /// Gives a reading of the first local player's controls.
    pub fn submit(&mut self, input: G::Input) {
        self.submit_for(0, input);
    }

    /// Gives a reading for one of this machine's players, counted from 0.
    /// [`SessionStatus::seats`](crate::SessionStatus::seats) has their seats, in that order.
    pub fn submit_for(&mut self, player: usize, input: G::Input) {
        match self.pending.iter_mut().find(|(whose, _)| *whose == player) {
            Some((_, pending)) => pending.latch(input),
            None => self.pending.push((player, input)),
        }
    }

    pub(crate) fn take(&mut self, player: usize) -> Option<G::Input> {
        let at = self.pending.iter().position(|(whose, _)| *whose == player)?;
        Some(self.pending.swap_remove(at).1)
    }

    pub(crate) fn take_all(&mut self) -> Vec<(usize, G::Input)> {
        std::mem::take(&mut self.pending)
    }
}
