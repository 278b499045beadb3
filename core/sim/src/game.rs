use std::fmt::{Debug, Display};
use std::ops::RangeInclusive;

use retick_math::Rng;
use rollback_ecs::{Resource, State, Tick, World};

use crate::stream::Streaming;
use crate::{EventKey, Input, MAX_SEATS, Seat, Tuning, sample};

/// A game's rules. A value of this type holds tuning data at most: whatever changes during a match
/// lives in the [`World`].
///
/// Besides the game's own resources, systems can read [`Inputs`](crate::Inputs) and [`Round`], and
/// draw from the [`Rng`] resource, which each round seeds.
///
/// Use `()` for a config, a loadout or an event that the game does not have. A later release may
/// add methods and constants to this trait and to [`Input`], but only with defaults.
pub trait Game: Send + Sync + Sized + 'static {
    /// The name that peers compare before they play.
    const NAME: &'static str;
    /// Raise this whenever the same inputs would give a different match.
    const RULES_VERSION: u32 = 1;

    /// What one player does in one tick.
    type Input: Input;
    /// What the creator of a match chooses.
    type Config: State + Debug + Default + PartialEq;
    /// What each player chooses for its own seat, such as a character. [`setup`](Self::setup) and
    /// systems read it from the [`Loadouts`](crate::Loadouts) resource.
    type Loadout: State + Debug + Default + PartialEq;
    /// What systems tell the presentation, through [`Emit`](rollback_ecs::Emit).
    type Event: Clone + Debug + PartialEq + Send + Sync + 'static;
    /// How a round ended, such as the winner's [`Seat`]. It prints as the result that a lobby shows.
    type Outcome: Clone + Debug + Display + PartialEq + Send + Sync + 'static;

    /// Adds the systems, and registers each type that no system's signature names. The schema is
    /// frozen afterwards. Values belong in [`setup`](Self::setup), since each round starts empty.
    fn register(&self, world: &mut World);

    /// Fills an empty world for a round.
    fn setup(&self, world: &mut World, setup: &Setup<Self::Config>);

    /// How the round ended, once it has. Unless overridden, it never ends.
    fn outcome(&self, world: &World) -> Option<Self::Outcome> {
        let _ = world;
        None
    }

    /// Ticks per second.
    fn tick_rate(&self) -> u32 {
        60
    }

    /// How many seats a match may have.
    fn seats(&self) -> RangeInclusive<u8> {
        1..=MAX_SEATS
    }

    /// The data, apart from code, on which the rules depend. Peers must have the same.
    fn tuning(&self) -> Tuning {
        Tuning::default()
    }

    /// This game with other tuning data. It lets replays and reports run after a balance change.
    fn retuned(&self, tuning: &Tuning) -> Option<Self> {
        let _ = tuning;
        None
    }

    /// Names this build in reports and replays, for instance by its commit. Peers need not agree on it.
    fn build_id(&self) -> String {
        String::new()
    }

    /// Brings any config into the range that the rules accept. Doing so twice must change nothing.
    fn sanitize_config(&self, config: Self::Config) -> Self::Config {
        config
    }

    /// Brings any loadout into the range that the rules accept. Doing so twice must change nothing.
    fn sanitize_loadout(&self, loadout: Self::Loadout) -> Self::Loadout {
        loadout
    }

    /// What makes `event` the same event after a correction, so that a hit whose damage changes is
    /// still one hit. Variants of an enum never match one another, so the key need not name the
    /// variant. Without a key, only an equal event is the same.
    fn event_key(&self, event: &Self::Event) -> Option<EventKey> {
        let _ = event;
        None
    }

    /// Whether the presentation must not hear of `event` until its tick is confirmed.
    fn is_confirmed_only(&self, event: &Self::Event) -> bool {
        let _ = event;
        false
    }

    /// What a [streamed](crate::stream) client is sent, and what it predicts. Without these rules
    /// every client simulates the whole world.
    fn streaming(&self) -> Option<Streaming> {
        None
    }

    /// The loadout that a bot in `seat` brings to a round.
    fn bot_loadout(&self, seat: Seat, rng: &mut Rng) -> Self::Loadout {
        let _ = (seat, rng);
        Self::Loadout::default()
    }

    /// What a bot in `seat` does next. Unless overridden, it mashes buttons.
    fn bot(&self, world: &World, seat: Seat, rng: &mut Rng) -> Self::Input {
        let _ = (world, seat);
        sample::input(rng)
    }
}

/// Everything that decides how a round begins.
#[derive(State, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Setup<C> {
    /// How many seats there are.
    pub seats: u8,
    /// The seed of the round's [`Rng`].
    pub seed: u64,
    /// The creator's choices.
    pub config: C,
}

impl<C> Setup<C> {
    /// A round with this many seats.
    pub fn new(seats: u8, seed: u64, config: C) -> Self {
        Self { seats, seed, config }
    }
}

/// The resource that says which round of the match this is.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "retick.Round")]
#[non_exhaustive]
pub struct Round {
    /// Counted from 1.
    pub number: u32,
    /// The tick in which it was set up.
    pub started: Tick,
    /// How many seats the match has.
    pub seats: u8,
}
