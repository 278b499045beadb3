use std::collections::VecDeque;

use retick::{Game, Inputs, Simulation, Tick};

use crate::{ConfirmedStep, ConfirmedTick};

/// Past this the oldest are forgotten.
const MAX_BACKLOG_TICKS: usize = 65_536;

/// What confirmed ticks did, kept for the next [`Frame`](crate::Frame) however long that takes, up
/// to 65,536 ticks.
pub struct Backlog<G: Game> {
    ticks: VecDeque<(ConfirmedTick, ConfirmedStep<G>)>,
    /// The last tick that is not for the next frame.
    start: Tick,
    /// The last tick that was looked at.
    through: Tick,
}

impl<G: Game> Backlog<G> {
    /// An empty one, for the ticks after `tick`.
    pub fn after(tick: Tick) -> Self {
        Self { ticks: VecDeque::new(), start: tick, through: tick }
    }

    /// Leaves out the ticks up to `tick`, which a snapshot has replaced.
    pub fn skip_to(&mut self, tick: Tick) {
        self.through = self.through.max(tick);
    }

    /// Adds the new ticks up to `confirmed`. Call it before they leave the history.
    pub fn collect(&mut self, simulation: &Simulation<G>, confirmed: Tick) {
        let new = (0..confirmed.saturating_since(self.through)).map(|back| confirmed - back);
        let retained: Vec<_> = new.map_while(|tick| record(simulation, tick)).collect();
        self.ticks.extend(retained.into_iter().rev());
        self.ticks.drain(..self.ticks.len().saturating_sub(MAX_BACKLOG_TICKS));
        self.skip_to(confirmed);
    }

    /// Forgets what a frame has been shown.
    pub fn clear(&mut self) {
        self.ticks.clear();
        self.start = self.through;
    }

    pub(crate) fn start(&self) -> Tick {
        self.start
    }

    pub(crate) fn through(&self) -> Tick {
        self.through
    }

    pub(crate) fn steps(&self) -> Vec<(ConfirmedTick, ConfirmedStep<G>)> {
        self.ticks.iter().cloned().collect()
    }

    pub(crate) fn events(&self) -> Vec<(Tick, G::Event)> {
        let each = self.ticks.iter().flat_map(|(confirmed, step)| {
            step.events.iter().map(|event| (confirmed.tick, event.clone()))
        });
        each.collect()
    }
}

fn record<G: Game>(
    simulation: &Simulation<G>,
    tick: Tick,
) -> Option<(ConfirmedTick, ConfirmedStep<G>)> {
    let past = simulation.world().at(tick).ok()?;
    let inputs = past.resource::<Inputs<G::Input>>()?.clone();
    let step = ConfirmedStep { inputs, events: simulation.events(tick).to_vec() };
    Some((ConfirmedTick { tick, crc: past.checksum() }, step))
}
