//! Rollbacks, wrong guesses and reloads on every tick, against a run that has none.

mod mismatch;
mod straight;
mod worlds;

use std::fmt;

use retick::{Game, InputTooLong, LoadError, SetupError, Tick};

pub use self::mismatch::{SyncMismatch, SyncMismatchKind};
use self::straight::Straight;
use self::worlds::Worlds;
use crate::bots::BotMatch;

pub(crate) const DEFAULT_TICKS: u64 = 600;
pub(crate) const DEFAULT_DEPTH_TICKS: u8 = 8;

/// Plays a bot match offline, in one world that runs straight and in others that are put through
/// what a network does to a client. Each tick's CRC must be the same in all, and equal to one made
/// from scratch.
///
/// A new round starts whenever the game has an outcome.
#[must_use = "nothing happens until `run` or `assert`"]
pub struct SyncTest<G: Game> {
    played: BotMatch<G>,
    depth: u8,
    modes: Vec<SyncMode>,
}

/// One way in which a [`SyncTest`] disturbs a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SyncMode {
    /// After every tick it is rewound, and runs the same inputs again.
    Rollback,
    /// Before every tick it runs ahead with wrong inputs, and is rewound.
    WrongGuess,
    /// It is a new world that is loaded from a snapshot, as that of a player who joins late is.
    Reload,
}

impl<G: Game> SyncTest<G> {
    /// 600 ticks in every mode, with rollbacks of 8, and two players or the nearest number that the
    /// game allows.
    pub fn new(game: G) -> Self {
        let modes = vec![SyncMode::Rollback, SyncMode::WrongGuess, SyncMode::Reload];
        Self { played: BotMatch::new(game), depth: DEFAULT_DEPTH_TICKS, modes }
    }

    /// How many ticks to play.
    pub fn ticks(mut self, ticks: u64) -> Self {
        self.played.ticks = ticks;
        self
    }

    /// The seed of the rounds, the bots and the guesses. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.played.seed = seed;
        self
    }

    /// How many seats there are.
    pub fn players(mut self, players: u8) -> Self {
        self.played.players = players;
        self
    }

    /// How many ticks each rollback undoes, at least 1.
    pub fn depth(self, ticks: u8) -> Self {
        Self { depth: ticks.max(1), ..self }
    }

    /// The match config, in place of the default one.
    pub fn config(mut self, config: G::Config) -> Self {
        self.played.config = config;
        self
    }

    /// Only these modes. A second straight run and the CRC from scratch are always compared.
    pub fn modes(self, modes: impl IntoIterator<Item = SyncMode>) -> Self {
        Self { modes: modes.into_iter().collect(), ..self }
    }

    /// Plays up to the first mismatch.
    pub fn run(self) -> Result<SyncSummary, SyncError> {
        self.run_with_progress(|_| {})
    }

    /// [`run`](Self::run), for a `#[test]`.
    ///
    /// # Panics
    /// On a mismatch, with its report, or if the game cannot be set up.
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
        let Self { played, depth, modes } = self;
        let (simulation, mut bots) = played.start(depth.into())?;
        let mut straight = Straight::new(simulation, depth);
        let mut worlds = Worlds::new(&straight, &modes, played.seed)?;
        for _ in 0..played.ticks {
            worlds.reload(&straight)?;
            straight.step(bots.next_inputs(straight.simulation()));
            if let Some(cause) = bots.too_long {
                return Err(SyncError::Input { tick: straight.tick(), cause });
            }
            worlds.follow(&straight)?;
            reached(straight.tick());
        }
        worlds.finish(&straight)?;
        let crc = straight.simulation().checksum();
        Ok(SyncSummary { ticks: played.ticks, rounds: bots.rounds, crc })
    }
}

/// A [`SyncTest`] that passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyncSummary {
    /// How many ticks were played.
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
    Mismatch(#[from] SyncMismatch),
    /// The game's own snapshot does not load, so nobody could join or be healed.
    #[error("mismatch at tick {tick}: its snapshot does not load: {cause}")]
    #[non_exhaustive]
    Snapshot {
        /// The snapshot's tick.
        tick: Tick,
        /// Why it does not.
        cause: LoadError,
    },
    /// The game's bot made an input that no client could send.
    #[error("the bot's input for tick {tick} cannot be sent: {cause}")]
    #[non_exhaustive]
    Input {
        /// The tick that it was for.
        tick: Tick,
        /// Its size and the limit.
        cause: InputTooLong,
    },
}

impl<G: Game> fmt::Debug for SyncTest<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SyncTest")
            .field("ticks", &self.played.ticks)
            .field("seed", &self.played.seed)
            .finish_non_exhaustive()
    }
}
