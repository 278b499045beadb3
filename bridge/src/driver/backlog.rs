use std::collections::VecDeque;

use retick::stream::ViewChange;
use retick::{Game, Inputs, Simulation, Tick};

use crate::confirmed::crc_at;
use crate::{ConfirmedStep, ConfirmedTick};

/// Past this the oldest are forgotten.
const MAX_BACKLOG_TICKS: usize = 65_536;

/// What confirmed ticks did, kept for the next [`Frame`](crate::Frame) however long that takes, up
/// to 65,536 ticks.
pub struct Backlog<G: Game> {
    ticks: VecDeque<Record<G>>,
    /// The last tick that is not for the next frame.
    start: Tick,
    /// The last tick that was looked at.
    through: Tick,
    /// That of the last record. A streamed view keeps it through ticks that get no update.
    last_crc: Option<u32>,
}

struct Record<G: Game> {
    confirmed: ConfirmedTick,
    step: ConfirmedStep<G>,
    view_changes: Vec<ViewChange>,
}

impl<G: Game> Backlog<G> {
    /// An empty one, for the ticks after `tick`.
    pub fn after(tick: Tick) -> Self {
        Self { ticks: VecDeque::new(), start: tick, through: tick, last_crc: None }
    }

    /// Leaves out the ticks up to `tick`, which a snapshot has replaced.
    pub fn skip_to(&mut self, tick: Tick) {
        if tick > self.through {
            (self.through, self.last_crc) = (tick, None);
        }
    }

    /// Adds the new ticks up to `confirmed`. Call it before they leave the history.
    pub fn collect(&mut self, simulation: &Simulation<G>, confirmed: Tick) {
        if confirmed <= self.through {
            return;
        }
        let first = self.through.next().max(simulation.world().oldest_tick());
        self.last_crc = crc_at(simulation, self.through).or(self.last_crc);
        for tick in (first.0..=confirmed.0).map(Tick) {
            self.last_crc = crc_at(simulation, tick).or(self.last_crc);
            self.ticks.extend(self.last_crc.and_then(|crc| record(simulation, tick, crc)));
        }
        self.ticks.drain(..self.ticks.len().saturating_sub(MAX_BACKLOG_TICKS));
        self.through = self.through.max(confirmed);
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
        self.ticks.iter().map(|it| (it.confirmed, it.step.clone())).collect()
    }

    pub(crate) fn view_changes(&self) -> Vec<(Tick, ViewChange)> {
        let each = self.ticks.iter().flat_map(|Record { confirmed, view_changes, .. }| {
            view_changes.iter().map(|change| (confirmed.tick, change.clone()))
        });
        each.collect()
    }

    pub(crate) fn events(&self) -> Vec<(Tick, G::Event)> {
        let each = self.ticks.iter().flat_map(|Record { confirmed, step, .. }| {
            step.events.iter().map(|event| (confirmed.tick, event.clone()))
        });
        each.collect()
    }
}

fn record<G: Game>(simulation: &Simulation<G>, tick: Tick, crc: u32) -> Option<Record<G>> {
    let past = simulation.world().at(tick).ok()?;
    let inputs = past.resource::<Inputs<G::Input>>()?.clone();
    Some(Record {
        confirmed: ConfirmedTick { tick, crc },
        step: ConfirmedStep { inputs, events: simulation.events(tick).to_vec() },
        view_changes: simulation.view_changes(tick).to_vec(),
    })
}
