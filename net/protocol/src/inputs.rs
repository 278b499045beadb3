//! Inputs as canonical bytes.
//!
//! Both ends keep and compare inputs in this form. `PartialEq` would not do: `0.0 == -0.0` hides a
//! wrong guess, and `NaN != NaN` makes every guess wrong.

use std::ops::{Deref, DerefMut};

use retick::ecs::State;
use retick::stream::ViewDelay;
use retick::{Game, Input, Simulation, TickInputs};
use smallvec::SmallVec;

use crate::wire::{Entry, Frame, Malformed};

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct InputBytes(SmallVec<[u8; 16]>);

impl InputBytes {
    pub(crate) fn from_slice(bytes: &[u8]) -> Self {
        Self(SmallVec::from_slice(bytes))
    }

    /// Cuts it, or pads it with zeros.
    pub(crate) fn resize(&mut self, length: usize) {
        if length != self.len() {
            self.0.resize(length, 0);
        }
    }
}

// `SmallVec` clones a byte at a time, and each packet clones dozens of these.
impl Clone for InputBytes {
    fn clone(&self) -> Self {
        Self::from_slice(self)
    }
}

impl Deref for InputBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for InputBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

/// Sanitizes and encodes. An input that is too long to send becomes neutral.
pub(crate) fn encode<I: Input>(input: I) -> InputBytes {
    let bytes = input.sanitize().to_bytes();
    let bytes = if bytes.len() <= I::MAX_BYTES { bytes } else { I::neutral().to_bytes() };
    InputBytes::from_slice(&bytes)
}

/// Cuts the input's view delay to `cap`, and says whether it was longer.
pub(crate) fn clamp_view_delay<I: Input>(input: &mut I, cap: ViewDelay) -> bool {
    input.view_delay().filter(|delay| **delay > cap).map(|delay| *delay = cap).is_some()
}

pub(crate) fn decode<I: Input>(bytes: &[u8]) -> Result<I, Malformed> {
    I::from_bytes(bytes).map_err(|_| Malformed("an input is not of the game's input type"))
}

fn decode_checked<I: Input>(bytes: &[u8]) -> I {
    decode(bytes).expect("inputs are checked on arrival")
}

/// The guess at, or the replacement for, the input after `previous`.
pub(crate) fn repeat<I: Input>(previous: &[u8]) -> InputBytes {
    encode(I::repeat(&decode_checked(previous)))
}

/// All that a tick brings besides the seats' inputs, if it brings anything.
pub(crate) fn changes_of<G: Game>(inputs: TickInputs<G>) -> Option<Vec<u8>> {
    let has_changes = inputs.new_round().is_some() || !inputs.loadouts().is_empty();
    has_changes.then(|| inputs.with_seats(Vec::new()).to_bytes())
}

/// The frame of a tick that ran with `inputs`.
pub(crate) fn frame_of<G: Game>(inputs: TickInputs<G>) -> Frame {
    let entry = |input: &Option<G::Input>| {
        input.clone().map_or(Entry::Empty, |input| Entry::Given(encode(input)))
    };
    Frame { entries: inputs.seats().iter().map(entry).collect(), changes: changes_of(inputs) }
}

/// Everything that one tick runs with. All of its bytes are known to decode.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    pub(crate) seats: Vec<Option<InputBytes>>,
    pub(crate) changes: Option<Vec<u8>>,
}

impl Row {
    /// The row that the simulation's current tick ran with.
    pub(crate) fn of<G: Game>(simulation: &Simulation<G>) -> Self {
        let inputs = simulation.inputs();
        let bytes = |input: &G::Input| InputBytes::from_slice(&input.to_bytes());
        let mut seats: Vec<_> =
            inputs.seats().iter().map(|seat| seat.as_ref().map(bytes)).collect();
        seats.resize(simulation.seats().into(), None);
        Self { seats, changes: None }
    }

    /// The row that `frame` describes, after this one. `sent` is the receiver's own input.
    pub(crate) fn followed_by<G: Game>(
        &self,
        frame: &Frame,
        sent: impl Fn(usize) -> Option<InputBytes>,
    ) -> Result<Self, Malformed> {
        if let Some(changes) = &frame.changes {
            TickInputs::<G>::from_bytes(changes)
                .map_err(|_| Malformed("a new round's set-up or a loadout is unreadable"))?;
        }
        let entries = frame.entries.iter().zip(&self.seats).enumerate();
        let seats = entries.map(|(seat, (entry, previous))| match (entry, previous) {
            (Entry::Empty, _) => Ok(None),
            (Entry::Replaced, Some(previous)) => Ok(Some(repeat::<G::Input>(previous))),
            (Entry::Replaced, None) => Ok(Some(encode(G::Input::neutral()))),
            (Entry::AsSent, _) => {
                sent(seat).map(Some).ok_or(Malformed("an input was confirmed that was never sent"))
            }
            (Entry::Given(bytes), _) => decode::<G::Input>(bytes).map(|_| Some(bytes.clone())),
        });
        Ok(Self { seats: seats.collect::<Result<_, _>>()?, changes: frame.changes.clone() })
    }

    pub(crate) fn inputs<G: Game>(&self) -> TickInputs<G> {
        let input = |bytes: &[u8]| decode_checked::<G::Input>(bytes).sanitize();
        let seats = self.seats.iter().map(|seat| seat.as_deref().map(input)).collect();
        match &self.changes {
            Some(changes) => {
                TickInputs::from_bytes(changes).expect("checked on arrival").with_seats(seats)
            }
            None => TickInputs::new(seats),
        }
    }

    /// Runs the next tick with this row.
    pub(crate) fn step<G: Game>(&self, simulation: &mut Simulation<G>) {
        simulation.step(&self.inputs());
    }
}
