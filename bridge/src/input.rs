use std::collections::BTreeMap;
use std::iter::from_fn;

use bevy::prelude::*;
use retick::Game;
use retick_connection::__private::Readings;

/// The way from the controls to the local seats. Write it in
/// [`BridgeSystems::Input`](crate::BridgeSystems::Input).
///
/// Readings are folded together with [`Input::latch`](retick::Input::latch) until a tick takes them,
/// and a tick with no new reading uses [`Input::repeat`](retick::Input::repeat). So a press counts
/// once, however frames and ticks fall. A reading that is [too long](retick::Input::MAX_BYTES) is
/// dropped, with an error in the log.
#[derive(Resource)]
pub struct LocalInput<G: Game> {
    pending: BTreeMap<usize, Readings<G::Input>>,
}

impl<G: Game> Default for LocalInput<G> {
    fn default() -> Self {
        Self { pending: BTreeMap::new() }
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
        self.pending.entry(player).or_default().push(input);
    }

    pub(crate) fn take(&mut self, player: usize) -> Option<G::Input> {
        self.pending.get_mut(&player)?.pop()
    }

    pub(crate) fn take_all(&mut self) -> Vec<(usize, G::Input)> {
        let players = self.pending.iter_mut();
        players.flat_map(|(&player, it)| from_fn(move || Some((player, it.pop()?)))).collect()
    }
}
