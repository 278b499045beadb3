//! A rollback on every tick, against a run that has none.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use retick::ecs::Difference;
use retick::math::Rng;
use retick::{Game, Seat, Setup, SetupError, Simulation, Tick, TickInputs};

pub(crate) const DEFAULT_TICKS: u64 = 600;
pub(crate) const DEFAULT_DEPTH_TICKS: u8 = 8;
const USUAL_SEATS: u8 = 2;
const MAX_SHOWN_DIFFERENCES: usize = 8;
const RETAINED: &str = "the history is as long as the deepest rollback";

/// Plays a bot match offline in two worlds. One runs straight; the other is rewound and run again
/// on every tick. Each tick's CRC must be the same every time, and equal to one made from scratch.
///
/// A new round starts whenever the game has an outcome.
#[must_use = "nothing happens until `run` or `assert`"]
pub struct SyncTest<G: Game> {
    game: Arc<G>,
    ticks: u64,
    seed: u64,
    players: u8,
    depth: u8,
    config: G::Config,
}

impl<G: Game> SyncTest<G> {
    /// 600 ticks with rollbacks of 8, and two players or the nearest number that the game allows.
    pub fn new(game: G) -> Self {
        let players = USUAL_SEATS.max(*game.seats().start()).min(*game.seats().end());
        let (game, config) = (Arc::new(game), G::Config::default());
        Self { game, ticks: DEFAULT_TICKS, seed: 0, players, depth: DEFAULT_DEPTH_TICKS, config }
    }

    /// How many ticks to play.
    pub fn ticks(self, ticks: u64) -> Self {
        Self { ticks, ..self }
    }

    /// The seed of the rounds and the bots. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many seats there are.
    pub fn players(self, players: u8) -> Self {
        Self { players, ..self }
    }

    /// How many ticks each rollback undoes, at least 1.
    pub fn depth(self, ticks: u8) -> Self {
        Self { depth: ticks.max(1), ..self }
    }

    /// The match config, in place of the default one.
    pub fn config(self, config: G::Config) -> Self {
        Self { config, ..self }
    }

    /// Plays up to the first mismatch.
    pub fn run(self) -> Result<SyncSummary, SyncError> {
        self.run_with_progress(|_| {})
    }

    /// [`run`](Self::run), for a `#[test]`.
    ///
    /// # Panics
    /// On a mismatch, naming its tick and its fields, or if the game cannot be set up.
    #[track_caller]
    pub fn assert(self) {
        if let Err(error) = self.run() {
            panic!("{error}");
        }
    }

    pub(crate) fn run_with_progress(
        self,
        mut reached: impl FnMut(Tick),
    ) -> Result<SyncSummary, SyncError> {
        let mut rng = Rng::new(self.seed);
        let first = self.setup(&mut rng);
        let world = || {
            Simulation::builder(self.game.clone()).history(self.depth.into()).build(first.clone())
        };
        let mut pair = Pair { straight: world()?, rewound: world()? };
        pair.compare(MismatchKind::FirstRun)?;

        let (mut recent, mut rounds) = (VecDeque::new(), 1);
        for _ in 0..self.ticks {
            let bots = Seat::all(self.players).map(|seat| pair.straight.bot_input(seat, &mut rng));
            let mut inputs = TickInputs::new(bots.map(Some).collect());
            if pair.straight.outcome().is_some() {
                inputs = inputs.with_new_round(self.setup(&mut rng));
                rounds += 1;
            }
            pair.step(&inputs)?;
            if recent.len() == usize::from(self.depth) {
                recent.pop_front();
            }
            recent.push_back(inputs);
            pair.roll_back(&recent)?;
            reached(pair.straight.tick());
        }
        Ok(SyncSummary { ticks: self.ticks, rounds, crc: pair.straight.checksum() })
    }

    fn setup(&self, rng: &mut Rng) -> Setup<G::Config> {
        Setup::new(self.players, rng.next_u64(), self.config.clone())
    }
}

struct Pair<G> {
    straight: Simulation<G>,
    rewound: Simulation<G>,
}

impl<G: Game> Pair<G> {
    fn step(&mut self, inputs: &TickInputs<G>) -> Result<(), Mismatch> {
        self.straight.step(inputs);
        self.check_tracking()?;
        self.rewound.step(inputs);
        self.compare(MismatchKind::FirstRun)
    }

    /// Needs the other world to be one tick behind. The history cannot undo an untracked write, so
    /// that write is where this world's past now differs from the other's present.
    fn check_tracking(&self) -> Result<(), Mismatch> {
        let (world, tick) = (self.straight.world(), self.straight.tick());
        let (expected, found) =
            (world.checksum_from_scratch(tick).expect(RETAINED), world.checksum());
        if expected == found {
            return Ok(());
        }
        let before = self.rewound.tick();
        let [true_past, kept_past] =
            [self.rewound.world(), world].map(|w| w.at(before).expect(RETAINED));
        let differences = true_past.diff(kept_past);
        Err(Mismatch { tick, kind: MismatchKind::Untracked, expected, found, differences })
    }

    fn roll_back(&mut self, recent: &VecDeque<TickInputs<G>>) -> Result<(), Mismatch> {
        self.rewound.rewind(self.rewound.tick() - recent.len() as u64).expect(RETAINED);
        self.compare(MismatchKind::Rollback)?;
        recent.iter().try_for_each(|inputs| {
            self.rewound.step(inputs);
            self.compare(MismatchKind::Rollback)
        })
    }

    /// Holds the rewound world's current tick against the same tick of the straight one.
    fn compare(&self, kind: MismatchKind) -> Result<(), Mismatch> {
        let (world, tick) = (self.rewound.world(), self.rewound.tick());
        let straight = self.straight.world().at(tick).expect(RETAINED);
        let expected = straight.checksum();
        let crcs = [world.checksum(), world.checksum_from_scratch(tick).expect(RETAINED)];
        let Some(found) = crcs.into_iter().find(|&crc| crc != expected) else { return Ok(()) };
        let differences = straight.diff(world.at(tick).expect(RETAINED));
        Err(Mismatch { tick, kind, expected, found, differences })
    }
}

/// A [`SyncTest`] that passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyncSummary {
    /// How many ticks were played, each with one rollback.
    pub ticks: u64,
    /// How many rounds were started.
    pub rounds: u64,
    /// The CRC of the last tick.
    pub crc: u32,
}

/// Why a [`SyncTest`] did not pass.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SyncError {
    /// The game cannot be set up as asked.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// The game is not deterministic.
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
}

/// The first tick that came out wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The tick.
    pub tick: Tick,
    /// Which comparison failed.
    pub kind: MismatchKind,
    /// The straight run's CRC, as its values give it.
    pub expected: u32,
    /// The CRC that differs from it.
    pub found: u32,
    /// The fields, each with the straight run's value first. For an untracked write, the value
    /// before the write is first.
    pub differences: Vec<Difference>,
}

/// Which comparison of a [`SyncTest`] failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MismatchKind {
    /// Two worlds with the same set-up and inputs differed when each first ran the tick.
    FirstRun,
    /// The tick was different after a rollback.
    Rollback,
    /// The tick's CRC was not that of its values.
    Untracked,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outside = "The rules depend on something outside the world, such as a static, a clock \
                       or a hash map's order.";
        let (what, hint) = match self.kind {
            MismatchKind::FirstRun => ("two runs with the same inputs differ", outside),
            MismatchKind::Rollback => ("it is different after a rollback", outside),
            MismatchKind::Untracked => (
                "a write bypassed change tracking",
                "Look for interior mutability in a component or resource.",
            ),
        };
        let Self { tick: Tick(tick), expected, found, differences, .. } = self;
        writeln!(f, "mismatch at tick {tick}: {what} (CRC {expected:08x} vs {found:08x})")?;
        for difference in differences.iter().take(MAX_SHOWN_DIFFERENCES) {
            writeln!(f, "  {difference}")?;
        }
        if differences.len() > MAX_SHOWN_DIFFERENCES {
            writeln!(f, "  and {} more", differences.len() - MAX_SHOWN_DIFFERENCES)?;
        }
        f.write_str(hint)
    }
}

impl std::error::Error for Mismatch {}
