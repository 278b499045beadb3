//! Inputs as canonical bytes.
//!
//! Both ends keep and compare inputs in this form. `PartialEq` would not do: `0.0 == -0.0` hides a
//! wrong guess, and `NaN != NaN` makes every guess wrong.

use retick::ecs::State;
use retick::{Game, Input, Setup, Simulation, TickInputs};
use smallvec::SmallVec;

use crate::wire::{Entry, Frame, Malformed};

pub(crate) type InputBytes = SmallVec<[u8; 16]>;

/// Sanitizes and encodes. An input that is too long to send becomes neutral.
pub(crate) fn encode<I: Input>(input: I) -> InputBytes {
    let bytes = input.sanitize().to_bytes();
    let bytes = if bytes.len() <= I::MAX_BYTES { bytes } else { I::neutral().to_bytes() };
    InputBytes::from_slice(&bytes)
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

/// Everything that one tick runs with. All of its bytes are known to decode.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    pub(crate) seats: Vec<Option<InputBytes>>,
    pub(crate) new_round: Option<Vec<u8>>,
}

impl Row {
    /// The row that the simulation's current tick ran with.
    pub(crate) fn of<G: Game>(simulation: &Simulation<G>) -> Self {
        let inputs = simulation.inputs();
        let bytes = |input: &G::Input| InputBytes::from_vec(input.to_bytes());
        let mut seats: Vec<_> =
            inputs.seats().iter().map(|seat| seat.as_ref().map(bytes)).collect();
        seats.resize(simulation.seats().into(), None);
        Self { seats, new_round: None }
    }

    /// The row that `frame` describes, after this one. `sent` is the receiver's own input.
    pub(crate) fn followed_by<G: Game>(
        &self,
        frame: &Frame,
        sent: impl Fn(usize) -> Option<InputBytes>,
    ) -> Result<Self, Malformed> {
        if let Some(setup) = &frame.new_round {
            Setup::<G::Config>::from_bytes(setup)
                .map_err(|_| Malformed("a new round's set-up is unreadable"))?;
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
        Ok(Self { seats: seats.collect::<Result<_, _>>()?, new_round: frame.new_round.clone() })
    }

    pub(crate) fn inputs<G: Game>(&self) -> TickInputs<G> {
        let input = |bytes: &[u8]| decode_checked::<G::Input>(bytes).sanitize();
        let inputs =
            TickInputs::new(self.seats.iter().map(|seat| seat.as_deref().map(input)).collect());
        match &self.new_round {
            Some(setup) => {
                inputs.with_new_round(Setup::from_bytes(setup).expect("checked on arrival"))
            }
            None => inputs,
        }
    }

    /// Runs the next tick with this row.
    pub(crate) fn step<G: Game>(&self, simulation: &mut Simulation<G>) {
        simulation.step(&self.inputs());
    }
}
