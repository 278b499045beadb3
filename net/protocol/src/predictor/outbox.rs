//! The local players' inputs, from when they are read until their ticks are confirmed.

use std::collections::BTreeMap;

use retick::{Input, Seat, Tick};

use crate::inputs::{self, InputBytes};
use crate::limits::MAX_CLIENT_MESSAGE_BYTES;
use crate::wire::{ClientMessage, Entry, Format, Frame, InputRun};

/// A tick has an input for each of the seats or for none, so one acknowledgement serves them all.
pub(crate) struct Outbox {
    seats: Vec<Seat>,
    /// Ticks that could no longer reach the relay in time were skipped, so there may be gaps.
    inputs: BTreeMap<Tick, Vec<InputBytes>>,
    newest: Tick,
    /// Nothing up to this tick needs to be sent again.
    acknowledged: Tick,
}

impl Outbox {
    /// A spectator has none.
    pub(crate) fn new(seats: &[Seat], tick: Tick) -> Option<Self> {
        (!seats.is_empty()).then(|| Self {
            seats: seats.to_vec(),
            inputs: BTreeMap::new(),
            newest: tick,
            acknowledged: tick,
        })
    }

    pub(crate) fn newest(&self) -> Tick {
        self.newest
    }

    /// The input for `tick`, if there is one and `seat` is a local one's index.
    pub(crate) fn input(&self, seat: usize, tick: Tick) -> Option<&InputBytes> {
        let player = self.seats.iter().position(|own| own.index() == seat)?;
        Some(&self.inputs.get(&tick)?[player])
    }

    /// The same, or else the guess at what the relay puts in its place.
    pub(crate) fn input_or_guess<I: Input>(&self, seat: usize, tick: Tick) -> Option<InputBytes> {
        let (&latest, _) = self.inputs.range(..=tick).next_back()?;
        let input = self.input(seat, latest)?;
        Some(if latest == tick { input.clone() } else { inputs::repeat::<I>(input) })
    }

    /// Reads each seat's input for `tick`, and says how many that were.
    pub(crate) fn push(&mut self, tick: Tick, read: impl FnMut(Seat) -> InputBytes) -> u64 {
        assert!(tick > self.newest, "an input is never rewritten");
        if tick != self.newest.next() {
            // What came before a skipped tick is later still.
            self.acknowledge(tick.previous());
        }
        self.newest = tick;
        self.inputs.insert(tick, self.seats.iter().copied().map(read).collect());
        self.seats.len() as u64
    }

    /// How many local inputs the relay replaced in `frame`.
    pub(crate) fn late_in(&self, frame: &Frame) -> u64 {
        let is_late = |seat: &&Seat| frame.entries[seat.index()] == Entry::Replaced;
        self.seats.iter().filter(is_late).count() as u64
    }

    pub(crate) fn acknowledge(&mut self, tick: Tick) {
        self.acknowledged = self.acknowledged.max(tick);
    }

    pub(crate) fn forget_through(&mut self, tick: Tick) {
        self.inputs.retain(|&kept, _| kept > tick);
    }

    /// Forgets what no guess at a tick after `tick` needs.
    pub(crate) fn forget_superseded(&mut self, tick: Tick) {
        while self.inputs.keys().nth(1).is_some_and(|&next| next <= tick) {
            self.inputs.pop_first();
        }
    }

    /// A run for each seat, or none at all.
    pub(crate) fn unacknowledged(&self) -> Vec<InputRun> {
        self.runs(usize::MAX)
    }

    /// Gives the unacknowledged inputs to the ordered channel, which needs no acknowledgement.
    pub(crate) fn take_as_messages(&mut self, format: Format) -> Vec<ClientMessage> {
        // Half the limit leaves room for the coding's own bits.
        let ticks_each = MAX_CLIENT_MESSAGE_BYTES / 2 / format.max_bytes.max(1) / self.seats.len();
        let next = || {
            let runs = self.runs(ticks_each.max(1));
            let run = runs.first()?;
            self.acknowledge(run.first + (run.inputs.len() as u64 - 1));
            Some(ClientMessage::Inputs(InputRun::list_to_bytes(&runs, format)))
        };
        std::iter::from_fn(next).collect()
    }

    fn runs(&self, max_ticks: usize) -> Vec<InputRun> {
        let ticks = self.inputs.range(self.acknowledged.next()..).take(max_ticks);
        let Some((&first, _)) = ticks.clone().next() else { return Vec::new() };
        let run = |(player, &seat): (usize, &Seat)| {
            let inputs = ticks.clone().map(|(_, inputs)| inputs[player].clone()).collect();
            InputRun { seat, first, inputs }
        };
        self.seats.iter().enumerate().map(run).collect()
    }
}
