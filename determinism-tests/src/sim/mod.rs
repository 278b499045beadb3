//! A relay and its clients in virtual time, under faults that a seed draws.

mod command;
mod lobby;
mod replay;
mod scenario;
mod summary;
mod tally;
#[cfg(test)]
mod tests;
mod trial;
mod views;
mod weather;

use std::any::Any;
use std::fmt;
use std::num::NonZero;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use retick::{Game, Identity, SetupError};

pub(crate) use self::command::{Args, Configs, run};
use self::scenario::Scenario;
pub use self::summary::{SimFailure, SimFailureKind, SimSummary};
use self::tally::Tally;
use self::trial::Outcome;

const DEFAULT_SEEDS: Range<u64> = 0..16;
const DEFAULT_TICKS: u64 = 1200;
const MAX_FAILURES: usize = 10;

/// Plays one networked bot match for each seed, in virtual time. The seed draws the players, their
/// links and clocks, and a series of faults, from lost packets to a killed relay. No client may
/// desync. Once the faults stop, all must come back to steady play on the relay's CRC, and the
/// relay's replay must verify.
///
/// If the game can be streamed, most seeds stream some clients or all, some on a tight budget. Each
/// update that they apply is held against the relay's filtered world.
///
/// ```no_run
/// # fn with(my_game: impl retick::Game) {
/// retick_check::SimTest::new(my_game).assert();
/// # }
/// ```
#[must_use = "nothing happens until `run` or `assert`"]
pub struct SimTest<G: Game> {
    game: Arc<G>,
    config: G::Config,
    seeds: Range<u64>,
    ticks: u64,
    threads: usize,
}

impl<G: Game> SimTest<G> {
    /// Seeds `0..16` with 1,200 ticks of faults each, on all cores.
    pub fn new(game: G) -> Self {
        Self {
            game: Arc::new(game),
            config: G::Config::default(),
            seeds: DEFAULT_SEEDS,
            ticks: DEFAULT_TICKS,
            threads: thread::available_parallelism().map_or(1, NonZero::get),
        }
    }

    /// Which seeds to play.
    ///
    /// # Panics
    /// If there are none, since such a test could not fail.
    #[track_caller]
    pub fn seeds(self, seeds: Range<u64>) -> Self {
        assert!(!seeds.is_empty(), "{seeds:?} holds no seed");
        Self { seeds, ..self }
    }

    /// How many ticks the faults last, at least 1. Each match runs a little longer, to converge.
    pub fn ticks(self, ticks: u64) -> Self {
        Self { ticks: ticks.max(1), ..self }
    }

    /// The match config, in place of the default one.
    pub fn config(self, config: G::Config) -> Self {
        Self { config, ..self }
    }

    /// How many seeds run at once, at least 1. It changes no result.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// Plays the seeds. Those that fail are in the summary.
    pub fn run(self) -> Result<SimSummary, SetupError> {
        self.run_with_progress(|_| {})
    }

    /// [`run`](Self::run), for a `#[test]`.
    ///
    /// # Panics
    /// If a seed fails, naming it and the cause, or if the game cannot be set up.
    #[track_caller]
    pub fn assert(self) {
        let ticks = self.ticks;
        match self.run().as_ref().map(|summary| summary.failures.first()) {
            Ok(None) => {}
            Ok(Some(failure @ SimFailure { seed, .. })) => {
                panic!("{failure}\nreplay it with .seeds({seed}..{}).ticks({ticks})", seed + 1)
            }
            Err(error) => panic!("{error}"),
        }
    }

    fn run_with_progress(
        self,
        progress: impl Fn(&SimSummary) + Sync,
    ) -> Result<SimSummary, SetupError> {
        Identity::of(&self.game)?;
        let began = Instant::now();
        let threads = self.seeds.clone().take(self.threads).count();
        let shared = Mutex::new((self.seeds.clone(), SimSummary { threads, ..Default::default() }));
        let lock = || shared.lock().expect("a seed's panic is caught outside the lock");
        let next_seed = || {
            let (seeds, summary) = &mut *lock();
            seeds.next().filter(|_| summary.failures.len() < MAX_FAILURES)
        };
        let work = || {
            while let Some(seed) = next_seed() {
                let outcome = self.play(seed);
                let (_, summary) = &mut *lock();
                summary.add(seed, outcome);
                progress(summary);
            }
        };
        thread::scope(|scope| {
            for _ in 1..threads {
                // If the system has no more threads to give, the others take this one's share.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        let mut summary = std::mem::take(&mut lock().1);
        summary.failures.sort_by_key(|failure| failure.seed);
        summary.elapsed = began.elapsed();
        Ok(summary)
    }

    fn play(&self, seed: u64) -> Outcome {
        let _span = tracing::debug_span!("sim", seed).entered();
        let scenario = Scenario::draw(&*self.game, &self.config, seed, self.ticks);
        let play = AssertUnwindSafe(|| trial::play(self.game.clone(), &scenario));
        catch_unwind(play).unwrap_or_else(|payload| Outcome {
            verdict: Err((SimFailureKind::Panic, panic_text(&*payload).to_owned())),
            tally: Tally::default(),
            ticks: 0,
            time: Duration::ZERO,
        })
    }
}

impl SimSummary {
    fn add(&mut self, seed: u64, outcome: Outcome) {
        self.seeds += 1;
        self.ticks += outcome.ticks;
        self.simulated += outcome.time;
        self.tally += &outcome.tally;
        if let Err((kind, detail)) = outcome.verdict {
            self.failures.push(SimFailure { seed, kind, detail });
        }
    }
}

fn panic_text(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic with no text")
}

impl<G: Game> fmt::Debug for SimTest<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SimTest")
            .field("seeds", &self.seeds)
            .field("ticks", &self.ticks)
            .finish_non_exhaustive()
    }
}
