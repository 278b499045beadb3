//! The client's world, and what each of its unsettled ticks ran with.

use std::collections::VecDeque;

use retick::ecs::Touched;
use retick::{Game, LoadError, Simulation, Tick};

use super::inbox::Inbox;
use super::outbox::Outbox;
use crate::inputs::Row;
use crate::output::round_number;

/// The round and its outcome, if a tick has one.
type RoundResult<G> = Option<(u32, <G as Game>::Outcome)>;

/// Ticks fall into three stretches: checked, confirmed but unchecked, and predicted up to the head.
pub(super) struct Timeline<G: Game> {
    simulation: Simulation<G>,
    /// The CRC is taken at confirmation, so that a check can wait longer than the history lasts.
    unchecked: VecDeque<(u32, RoundResult<G>)>,
    predicted: VecDeque<(Row, RoundResult<G>)>,
}

impl<G: Game> Timeline<G> {
    pub(super) fn new(simulation: Simulation<G>) -> Self {
        Self { simulation, unchecked: VecDeque::new(), predicted: VecDeque::new() }
    }

    pub(super) fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    pub(super) fn into_simulation(self) -> Simulation<G> {
        self.simulation
    }

    pub(super) fn succeed(&mut self, earlier: Simulation<G>) {
        self.simulation.succeed(earlier);
    }

    pub(super) fn drain_touched(&mut self, touched: &mut Touched) {
        self.simulation.drain_touched(touched);
    }

    pub(super) fn head(&self) -> Tick {
        self.simulation.tick()
    }

    pub(super) fn confirmed(&self) -> Tick {
        self.head() - self.predicted.len() as u64
    }

    pub(super) fn checked(&self) -> Tick {
        self.confirmed() - self.unchecked.len() as u64
    }

    /// Moves [`checked`](Self::checked) on by one confirmed tick, and returns its CRC.
    pub(super) fn take_unchecked(&mut self) -> Option<(u32, RoundResult<G>)> {
        self.unchecked.pop_front()
    }

    pub(super) fn load(&mut self, snapshot: &[u8]) -> Result<(), LoadError> {
        self.simulation.load_snapshot(snapshot)?;
        self.unchecked.clear();
        self.predicted.clear();
        Ok(())
    }

    /// Undoes the first tick whose guess no longer holds, with all after it, and confirms what is
    /// left. Returns the tick that it went back to, if it did.
    pub(super) fn correct(&mut self, inbox: &Inbox, own: Option<&Outbox>) -> Option<Tick> {
        let is_wrong = |&index: &usize| self.predicted[index].0 != self.best_row(index, inbox, own);
        let rewound_to = (0..self.predicted.len()).find(is_wrong).map(|index| {
            let tick = self.confirmed() + index as u64;
            self.simulation.rewind(tick).expect("the history is longer than the prediction limit");
            self.predicted.truncate(index);
            tick
        });
        self.confirm(inbox);
        rewound_to
    }

    /// Undoes the predicted ticks after `end`, and returns it if there were any.
    pub(super) fn cut(&mut self, end: Tick) -> Option<Tick> {
        (self.confirmed()..self.head()).contains(&end).then(|| {
            self.predicted.truncate(end.saturating_since(self.confirmed()) as usize);
            self.simulation.rewind(end).expect("the history is longer than the prediction limit");
            end
        })
    }

    /// Runs one tick. The inbox must have had no news since the last correction.
    pub(super) fn step(&mut self, inbox: &Inbox, own: Option<&Outbox>) {
        let row = self.best_row(self.predicted.len(), inbox, own);
        row.step(&mut self.simulation);
        let result =
            self.simulation.outcome().map(|outcome| (round_number(&self.simulation), outcome));
        self.predicted.push_back((row, result));
        self.confirm(inbox);
    }

    /// What the predicted tick at `index` should run with, given those before it.
    fn best_row(&self, index: usize, inbox: &Inbox, own: Option<&Outbox>) -> Row {
        let previous = match index.checked_sub(1) {
            Some(before) => &self.predicted[before].0,
            None => inbox.row(self.confirmed()).expect("rows are kept until they are checked"),
        };
        inbox.best_row::<G::Input>(self.confirmed().next() + index as u64, previous, own)
    }

    fn confirm(&mut self, inbox: &Inbox) {
        while self.confirmed() < inbox.received()
            && let Some((_, result)) = self.predicted.pop_front()
        {
            let crc = self.simulation.checksum_at(self.confirmed());
            self.unchecked.push_back((crc.expect("predicted ticks are retained"), result));
        }
    }
}
