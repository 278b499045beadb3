use std::fmt::Debug;

use rollback_ecs::{DecodeError, Reader, Resource, State};

use crate::stream::ViewDelay;
use crate::{Game, MAX_SEATS, Seat, Setup};

/// What one player does in one tick. It travels as its canonical [`State`] bytes.
pub trait Input: State + Debug + PartialEq {
    /// The longest encoding that a peer may send. An input whose size varies should set this, or
    /// gets 256. A longer one is dropped, with an error in the log.
    const MAX_BYTES: usize = match Self::LAYOUT.fixed_size() {
        Some(size) => size,
        None => 256,
    };

    /// The input of a player who touches nothing.
    fn neutral() -> Self;

    /// What follows `previous` when nothing newer is known: held buttons stay held, and presses do
    /// not repeat. This is both the client's guess and the relay's replacement for a late input.
    fn repeat(previous: &Self) -> Self;

    /// Brings any value into the range that the rules accept. Doing so twice must change nothing.
    #[must_use]
    fn sanitize(self) -> Self {
        self
    }

    /// Folds a newer reading of the controls into one that no tick has taken yet. Keep the presses
    /// of both, so that a tap between two ticks is not lost.
    ///
    /// A press is whatever [`repeat`](Self::repeat) drops. By default the newer reading wins, unless
    /// only the older has a press. Override this to merge two that both have one, or to take what is
    /// held from the newer.
    fn latch(&mut self, newer: Self) {
        let has_press = |input: &Self| Self::repeat(input) != *input;
        if has_press(&newer) || !has_press(self) {
            *self = newer;
        }
    }

    /// The field that says how old the picture was at which the player aimed, if this input has
    /// one. A streamed client fills it in, and the relay caps it.
    fn view_delay(&mut self) -> Option<&mut ViewDelay> {
        None
    }

    /// Whether its encoding fits in [`MAX_BYTES`](Self::MAX_BYTES). There is no need to override it.
    fn check_size(&self) -> Result<(), InputTooLong> {
        let bytes = Self::LAYOUT.fixed_size().unwrap_or_else(|| self.to_bytes().len());
        let fits = bytes <= Self::MAX_BYTES;
        fits.then_some(()).ok_or(InputTooLong { bytes, max_bytes: Self::MAX_BYTES })
    }
}

/// An input cannot be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it has {bytes} bytes, and Input::MAX_BYTES is {max_bytes}")]
#[non_exhaustive]
pub struct InputTooLong {
    /// The length of its encoding.
    pub bytes: usize,
    /// The longest that the game allows.
    pub max_bytes: usize,
}

/// Everything from outside that one tick depends on.
pub struct TickInputs<G: Game> {
    seats: Vec<Option<G::Input>>,
    new_round: Option<Setup<G::Config>>,
    restarts: bool,
    loadouts: Vec<(Seat, G::Loadout)>,
}

impl<G: Game> TickInputs<G> {
    /// One entry for each seat, in order. `None` is an empty seat.
    pub fn new(seats: Vec<Option<G::Input>>) -> Self {
        Self { seats, new_round: None, restarts: false, loadouts: Vec::new() }
    }

    /// Makes this tick clear the world and set up a new round before its systems run. A match
    /// keeps its number of seats, whatever `setup` says.
    #[must_use]
    pub fn with_new_round(mut self, setup: Setup<G::Config>) -> Self {
        (self.new_round, self.restarts) = (Some(setup), false);
        self
    }

    /// [`with_new_round`](Self::with_new_round), but the round keeps its number.
    #[must_use]
    #[doc(hidden)]
    pub fn with_restarted_round(mut self, setup: Setup<G::Config>) -> Self {
        (self.new_round, self.restarts) = (Some(setup), true);
        self
    }

    /// Gives `seat` this loadout, sanitized, from this tick on. A round that the tick starts is
    /// set up with it.
    #[must_use]
    pub fn with_loadout(mut self, seat: Seat, loadout: G::Loadout) -> Self {
        self.loadouts.push((seat, loadout));
        self
    }

    /// The loadouts that change in this tick.
    pub fn loadouts(&self) -> &[(Seat, G::Loadout)] {
        &self.loadouts
    }

    /// Whether the [`new_round`](Self::new_round) keeps the number of the one that it replaces.
    #[doc(hidden)]
    pub fn restarts_round(&self) -> bool {
        self.restarts
    }

    /// The same tick with these inputs for the seats.
    #[must_use]
    #[doc(hidden)]
    pub fn with_seats(self, seats: Vec<Option<G::Input>>) -> Self {
        Self { seats, ..self }
    }

    /// Each seat's input, or `None` where the seat is empty.
    pub fn seats(&self) -> &[Option<G::Input>] {
        &self.seats
    }

    /// Each seat's input, to change.
    #[doc(hidden)]
    pub fn seats_mut(&mut self) -> &mut [Option<G::Input>] {
        &mut self.seats
    }

    /// The round that this tick starts, if it starts one.
    pub fn new_round(&self) -> Option<&Setup<G::Config>> {
        self.new_round.as_ref()
    }

    /// Its canonical bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = self.seats.to_bytes();
        self.new_round.encode(&mut bytes);
        // Few ticks have these, and the others need not pay for them.
        if self.restarts || !self.loadouts.is_empty() {
            self.restarts.encode(&mut bytes);
            self.loadouts.encode(&mut bytes);
        }
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(bytes);
        let (seats, new_round) = State::decode(&mut reader)?;
        let (restarts, loadouts) = match reader.remaining() {
            [] => (false, Vec::new()),
            rest => State::from_bytes(rest)?,
        };
        Ok(Self { seats, new_round, restarts, loadouts })
    }

    /// The best guess at the next tick: the same players, each with [`Input::repeat`].
    #[must_use]
    pub fn repeat(&self) -> Self {
        Self::new(self.seats.iter().map(|seat| seat.as_ref().map(Input::repeat)).collect())
    }
}

// Written out because a derive would demand these traits of the game itself.
impl<G: Game> Clone for TickInputs<G> {
    fn clone(&self) -> Self {
        Self {
            seats: self.seats.clone(),
            new_round: self.new_round.clone(),
            restarts: self.restarts,
            loadouts: self.loadouts.clone(),
        }
    }
}

impl<G: Game> PartialEq for TickInputs<G> {
    fn eq(&self, other: &Self) -> bool {
        self.seats == other.seats
            && self.new_round == other.new_round
            && self.restarts == other.restarts
            && self.loadouts == other.loadouts
    }
}

impl<G: Game> Debug for TickInputs<G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TickInputs")
            .field("seats", &self.seats)
            .field("new_round", &self.new_round)
            .field("restarts", &self.restarts)
            .field("loadouts", &self.loadouts)
            .finish()
    }
}

/// The resource through which systems see this tick's inputs. It does not say whether the tick is
/// predicted or an input was replaced, since peers disagree on that.
#[derive(Resource, Clone, Debug, PartialEq)]
#[state(name = "retick.Inputs")]
pub struct Inputs<I> {
    seats: Vec<Option<I>>,
}

impl<I: Input> Inputs<I> {
    /// Pads or cuts `given` to the match's number of seats.
    pub(crate) fn for_seats(count: u8, given: &[Option<I>]) -> Self {
        let seats = (0..usize::from(count)).map(|index| given.get(index).cloned().flatten());
        Self { seats: seats.collect() }
    }

    pub(crate) fn seats(&self) -> &[Option<I>] {
        &self.seats
    }

    /// The seat's input, which is neutral if the seat is empty.
    pub fn get(&self, seat: Seat) -> I {
        self.seats.get(seat.index()).cloned().flatten().unwrap_or_else(I::neutral)
    }

    /// Whether someone is playing in this seat.
    pub fn is_occupied(&self, seat: Seat) -> bool {
        matches!(self.seats.get(seat.index()), Some(Some(_)))
    }

    /// The occupied seats in order, with their inputs.
    pub fn occupied(&self) -> impl Iterator<Item = (Seat, &I)> {
        Seat::all(MAX_SEATS)
            .zip(&self.seats)
            .filter_map(|(seat, input)| Some((seat, input.as_ref()?)))
    }
}
