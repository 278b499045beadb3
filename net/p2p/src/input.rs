//! A game's input in the form that ggrs demands: `Copy`, and of one encoded size.

use std::fmt;
use std::marker::PhantomData;

use ggrs::InputStatus;
use retick::{Game, Input};
use serde::de::{self, SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::limits::MAX_INPUT_BYTES;
use crate::{Error, PeerId};

/// ggrs fills the ticks of the input delay with zeros, so those must mean the neutral input.
const NEUTRAL: u8 = 0;
const GIVEN: u8 = 1;
pub(crate) const ABSENT: u8 = 2;

/// The types with which ggrs runs the game `G`. The state stays in the simulation's history.
pub struct GgrsConfig<G>(PhantomData<G>);

impl<G: Game> ggrs::Config for GgrsConfig<G> {
    type Input = WireInput<G::Input>;
    type InputPredictor = Repeat;
    type State = ();
    type Address = PeerId;
}

impl<G> fmt::Debug for GgrsConfig<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("GgrsConfig")
    }
}

/// Has ggrs predict with [`Input::repeat`].
#[derive(Debug)]
pub struct Repeat;

impl<I: Input> ggrs::InputPredictor<WireInput<I>> for Repeat {
    fn predict(previous: WireInput<I>) -> WireInput<I> {
        WireInput::new(previous.get().as_ref().map(I::repeat))
    }
}

/// One seat's input or its absence, padded to [`Input::MAX_BYTES`] and one byte more. The default
/// is the neutral input.
pub struct WireInput<I> {
    /// A tag, the input's canonical bytes, and zeros.
    bytes: [u8; 1 + MAX_INPUT_BYTES],
    input: PhantomData<I>,
}

impl<I: Input> WireInput<I> {
    pub(crate) const SIZE: usize =
        1 + if I::MAX_BYTES < MAX_INPUT_BYTES { I::MAX_BYTES } else { MAX_INPUT_BYTES };

    pub(crate) fn check_size() -> Result<(), Error> {
        if I::MAX_BYTES <= MAX_INPUT_BYTES {
            return Ok(());
        }
        Err(Error::Usage(format!(
            "an input can have at most {MAX_INPUT_BYTES} bytes peer to peer, and this game's has {}",
            I::MAX_BYTES
        )))
    }

    /// Sanitizes and pads. `None` is an empty seat, and an input that is too long becomes neutral.
    pub fn new(input: Option<I>) -> Self {
        let Some(input) = input.map(I::sanitize) else { return Self::from_slice(&[ABSENT]) };
        let mut bytes = vec![GIVEN];
        input.encode(&mut bytes);
        if bytes[1..] == I::neutral().to_bytes() || bytes.len() > Self::SIZE {
            return Self::default();
        }
        Self::from_slice(&bytes)
    }

    /// The input, sanitized. Bytes that are no input count as the neutral one, on every peer alike.
    pub fn get(&self) -> Option<I> {
        let given = match self.bytes[0] {
            ABSENT => return None,
            GIVEN => I::decode(&mut retick::ecs::Reader::new(&self.bytes[1..Self::SIZE])).ok(),
            _ => None,
        };
        Some(given.unwrap_or_else(I::neutral).sanitize())
    }

    /// The seats' inputs in one of ggrs's requests to advance.
    pub fn seats(inputs: &[(Self, InputStatus)]) -> Vec<Option<I>> {
        let seat = |(input, status): &(Self, InputStatus)| {
            input.get().filter(|_| *status != InputStatus::Disconnected)
        };
        inputs.iter().map(seat).collect()
    }

    /// Makes a peer's bytes canonical, so that two inputs which play alike are equal to ggrs too.
    pub(crate) fn received(bytes: &[u8]) -> Self {
        Self::new(Self::from_slice(bytes).get())
    }

    fn from_slice(bytes: &[u8]) -> Self {
        let mut input = Self::default();
        input.bytes[..bytes.len()].copy_from_slice(bytes);
        input
    }
}

// Written out because a derive would demand these traits of the game's input.
impl<I> Default for WireInput<I> {
    fn default() -> Self {
        Self { bytes: [NEUTRAL; 1 + MAX_INPUT_BYTES], input: PhantomData }
    }
}

impl<I> Clone for WireInput<I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I> Copy for WireInput<I> {}

impl<I> PartialEq for WireInput<I> {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl<I: Input> fmt::Debug for WireInput<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("WireInput").field(&self.get()).finish()
    }
}

impl<I: Input> Serialize for WireInput<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tuple = serializer.serialize_tuple(Self::SIZE)?;
        self.bytes[..Self::SIZE].iter().try_for_each(|byte| tuple.serialize_element(byte))?;
        tuple.end()
    }
}

impl<'de, I: Input> Deserialize<'de> for WireInput<I> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = deserializer.deserialize_tuple(Self::SIZE, Padded(Self::SIZE))?;
        Ok(Self::received(&bytes))
    }
}

struct Padded(usize);

impl<'de> Visitor<'de> for Padded {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut bytes: A) -> Result<Vec<u8>, A::Error> {
        (0..self.0)
            .map(|at| bytes.next_element()?.ok_or_else(|| de::Error::invalid_length(at, &self)))
            .collect()
    }
}
