//! What a run over many seeds found.

use std::fmt;
use std::time::Duration;

use super::tally::Tally;

/// The result of a [`SimTest`](crate::SimTest). It prints as a short table.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SimSummary {
    /// How many seeds ran. After ten failures, no more are started.
    pub seeds: u64,
    /// How many ticks their relays closed.
    pub ticks: u64,
    /// How much virtual time passed in them.
    pub simulated: Duration,
    /// How long the run took.
    pub elapsed: Duration,
    /// How many threads it used.
    pub threads: usize,
    /// The seeds that failed, lowest first.
    pub failures: Vec<SimFailure>,
    pub(super) tally: Tally,
}

/// One seed that failed. The same seed and number of ticks give the same match again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SimFailure {
    /// The seed.
    pub seed: u64,
    /// What went wrong.
    pub kind: SimFailureKind,
    /// Who, when and how.
    pub detail: String,
}

/// The ways in which a seed can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SimFailureKind {
    /// A client's world differed from the relay's.
    Desync,
    /// A streamed client's view was not the relay's filtered world.
    View,
    /// A streamed client got a part of a group without the rest.
    TornGroup,
    /// A client lost its link, its seat or its match for a reason other than the network.
    Dropped,
    /// The faults stopped, and a client did not get back to steady play.
    NoConvergence,
    /// The relay could not resume from its replay or lost over a second, or the replay does not verify.
    Replay,
    /// A spectator was sent a tick before its delay had passed, or a client of a stream-only room
    /// the whole world.
    Leak,
    /// The match stopped making progress.
    Hang,
    /// The game or the protocol panicked.
    Panic,
}

impl SimSummary {
    /// Each fault's name, and how often it struck a live process or a datagram.
    pub fn faults(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.tally.faults()
    }

    /// The same for what the protocol did about them, such as rollbacks.
    pub fn effects(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.tally.effects()
    }

    /// Virtual time over real time, for all threads together.
    pub fn speed(&self) -> f64 {
        self.simulated.div_duration_f64(self.elapsed.max(Duration::from_nanos(1)))
    }
}

impl fmt::Display for SimSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tables: [(_, Vec<_>); 2] =
            [("faults", self.faults().collect()), ("effects", self.effects().collect())];
        for (title, rows) in tables {
            writeln!(f, "{title}:")?;
            for (name, count) in rows {
                writeln!(f, "  {:<22}{count:>12}", name.replace('_', " "))?;
            }
        }
        let Self { seeds, ticks, threads, .. } = self;
        let (simulated, elapsed) = (self.simulated.as_secs(), self.elapsed.as_secs_f64());
        writeln!(
            f,
            "{ticks} ticks, {simulated} s of play in {elapsed:.1} s: {:.0} times real time, on {threads} thread{}",
            self.speed(),
            if *threads == 1 { "" } else { "s" },
        )?;
        self.failures.iter().try_for_each(|failure| writeln!(f, "{failure}"))?;
        write!(f, "{} of {seeds} seeds passed", seeds - self.failures.len() as u64)
    }
}

impl fmt::Display for SimFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "seed {} failed ({}): {}", self.seed, self.kind, self.detail)
    }
}

impl fmt::Display for SimFailureKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Desync => "desync",
            Self::View => "view",
            Self::TornGroup => "torn group",
            Self::Dropped => "dropped",
            Self::NoConvergence => "no convergence",
            Self::Replay => "replay",
            Self::Leak => "leak",
            Self::Hang => "hang",
            Self::Panic => "panic",
        })
    }
}
