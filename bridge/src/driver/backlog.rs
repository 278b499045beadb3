use std::collections::VecDeque;

use retick::{Game, Simulation, Tick};

/// Past this the oldest are forgotten.
const MAX_BACKLOG_TICKS: usize = 65_536;

/// What confirmed ticks did, kept for the next [`Frame`](crate::Frame) however long that takes, up
/// to 65,536 ticks.
pub struct Backlog<G: Game> {
    ticks: VecDeque<(Tick, Vec<G::Event>)>,
    /// The last tick that was looked at.
    through: Tick,
}

impl<G: Game> Backlog<G> {
    /// An empty one, for the ticks after `tick`.
    pub fn after(tick: Tick) -> Self {
        Self { ticks: VecDeque::new(), through: tick }
    }

    /// Adds the new ticks up to `confirmed`. Call it before they leave the history.
    pub fn collect(&mut self, simulation: &Simulation<G>, confirmed: Tick) {
        let new = (self.through.next().0..=confirmed.0).map(Tick);
        self.ticks.extend(new.map(|tick| (tick, simulation.events(tick).to_vec())));
        self.ticks.drain(..self.ticks.len().saturating_sub(MAX_BACKLOG_TICKS));
        self.through = self.through.max(confirmed);
    }

    /// Forgets what a frame has been shown.
    pub fn clear(&mut self) {
        self.ticks.clear();
    }

    pub(crate) fn events(&self) -> Vec<(Tick, G::Event)> {
        let ticks = self.ticks.iter();
        ticks.flat_map(|(tick, events)| events.iter().map(|event| (*tick, event.clone()))).collect()
    }
}
