//! Keyframes and inputs, from which a tick that has left the history is run again.

use std::collections::VecDeque;
use std::sync::Arc;

use retick::desync::Evidence;
use retick::{Game, Simulation, Tick};

use crate::inputs::Row;
use crate::limits::{KEYFRAME_INTERVAL_TICKS, MAX_REBUILT_PER_POLL_TICKS, RETAINED_CRC_TICKS};

pub(super) struct Archive {
    /// The tick of `keyframes[0]`. The others follow at even intervals.
    first: Tick,
    keyframes: VecDeque<Box<[u8]>>,
    /// For every tick after `first`.
    rows: VecDeque<Row>,
}

impl Archive {
    pub(super) fn new<G: Game>(simulation: &Simulation<G>) -> Self {
        let keyframes = VecDeque::from([simulation.snapshot().into()]);
        Self { first: simulation.tick(), keyframes, rows: VecDeque::new() }
    }

    /// Takes note of the tick that `simulation` has just run with `row`.
    pub(super) fn push<G: Game>(&mut self, simulation: &Simulation<G>, row: Row) {
        self.rows.push_back(row);
        let held = self.rows.len() as u64;
        if held.is_multiple_of(KEYFRAME_INTERVAL_TICKS) {
            self.keyframes.push_back(simulation.snapshot().into());
        }
        if held == RETAINED_CRC_TICKS + KEYFRAME_INTERVAL_TICKS {
            self.keyframes.pop_front();
            self.rows.drain(..KEYFRAME_INTERVAL_TICKS as usize);
            self.first = self.first + KEYFRAME_INTERVAL_TICKS;
        }
    }

    pub(super) fn row(&self, tick: Tick) -> Option<&Row> {
        self.rows.get(self.index(tick)?)
    }

    /// Starts from the last keyframe before `tick`.
    pub(super) fn rebuild<G: Game>(&self, game: Arc<G>, tick: Tick) -> Option<Rebuild<G>> {
        let (index, interval) = (self.index(tick)?, KEYFRAME_INTERVAL_TICKS as usize);
        let keyframe = &self.keyframes[index / interval];
        Some(Rebuild {
            simulation: Simulation::builder(game).restore(keyframe).ok()?,
            rows: self.rows.range(index - index % interval..index).cloned().collect(),
            last: self.rows[index].clone(),
        })
    }

    fn index(&self, tick: Tick) -> Option<usize> {
        let index = tick.0.checked_sub(self.first.next().0)?;
        usize::try_from(index).ok().filter(|&index| index < self.rows.len())
    }
}

/// A copy of the world on its way from a keyframe to one tick.
pub(super) struct Rebuild<G: Game> {
    simulation: Simulation<G>,
    rows: VecDeque<Row>,
    last: Row,
}

impl<G: Game> Rebuild<G> {
    /// Runs a few ticks and adds them to `steps`. Once there, returns the tick's CRC and evidence.
    pub(super) fn advance(&mut self, steps: &mut u64) -> Option<(u32, Evidence<G>)> {
        for _ in 0..MAX_REBUILT_PER_POLL_TICKS {
            *steps += 1;
            let Some(row) = self.rows.pop_front() else {
                let (simulation, inputs) = (&mut self.simulation, self.last.inputs());
                simulation.step(&inputs);
                let evidence = Evidence::capture(simulation, simulation.tick(), &inputs);
                return Some((simulation.checksum(), evidence.expect("it has just run")));
            };
            row.step(&mut self.simulation);
        }
        None
    }
}
