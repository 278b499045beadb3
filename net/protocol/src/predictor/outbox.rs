//! The local player's inputs, from when they are read until their ticks are confirmed.

use std::collections::BTreeMap;

use retick::{Seat, Tick};

use crate::inputs::InputBytes;
use crate::wire::InputRun;

pub(crate) struct Outbox {
    seat: Seat,
    /// Ticks that could no longer reach the relay in time were skipped, so there may be gaps.
    inputs: BTreeMap<Tick, InputBytes>,
    newest: Tick,
    /// Nothing up to this tick needs to be sent again.
    acknowledged: Tick,
}

impl Outbox {
    pub(crate) fn new(seat: Seat, tick: Tick) -> Self {
        Self { seat, inputs: BTreeMap::new(), newest: tick, acknowledged: tick }
    }

    pub(crate) fn seat(&self) -> Seat {
        self.seat
    }

    pub(crate) fn newest(&self) -> Tick {
        self.newest
    }

    /// The input for `tick`, if there is one and `seat` is the local one's index.
    pub(crate) fn input(&self, seat: usize, tick: Tick) -> Option<&InputBytes> {
        self.inputs.get(&tick).filter(|_| seat == self.seat.index())
    }

    pub(crate) fn push(&mut self, tick: Tick, input: InputBytes) {
        assert!(tick > self.newest, "an input is never rewritten");
        if tick != self.newest.next() {
            // What came before a skipped tick is later still.
            self.acknowledge(tick.previous());
        }
        self.newest = tick;
        self.inputs.insert(tick, input);
    }

    pub(crate) fn acknowledge(&mut self, tick: Tick) {
        self.acknowledged = self.acknowledged.max(tick);
    }

    pub(crate) fn forget_through(&mut self, tick: Tick) {
        self.inputs.retain(|&kept, _| kept > tick);
    }

    pub(crate) fn unacknowledged(&self) -> Option<InputRun> {
        let inputs = self.inputs.range(self.acknowledged.next()..);
        let (&first, _) = inputs.clone().next()?;
        Some(InputRun {
            seat: self.seat,
            first,
            inputs: inputs.map(|(_, input)| input.clone()).collect(),
        })
    }
}
