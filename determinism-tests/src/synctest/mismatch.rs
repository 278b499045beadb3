use std::fmt;

use retick::Tick;
use retick::desync::Report;
use retick::ecs::Difference;

use crate::wording::write_differences;

/// The first tick of a [`SyncTest`](crate::SyncTest) that came out wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyncMismatch {
    /// The tick.
    pub tick: Tick,
    /// Which comparison failed.
    pub kind: SyncMismatchKind,
    /// Every field that differs, with the straight run's value on the left. For an untracked write,
    /// the value before the write is on the left.
    pub differences: Vec<Difference>,
    /// The diagnosis, in which the straight run is the relay and the other world the client.
    pub report: Box<Report>,
}

/// Which comparison of a [`SyncTest`](crate::SyncTest) failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SyncMismatchKind {
    /// Two worlds with the same state and inputs differed when each first ran the tick.
    FirstRun,
    /// The tick was different after a rollback.
    Rollback,
    /// The tick was different after wrong guesses had been run and undone.
    WrongGuess,
    /// The tick was different in a world that was loaded from a snapshot.
    Reload,
    /// The tick's CRC was not that of its values.
    Untracked,
}

impl fmt::Display for SyncMismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, suspects) = match self.kind {
            SyncMismatchKind::FirstRun => (
                "two runs with the same inputs differ",
                "a static, a clock, an unseeded RNG or a hash map's order",
            ),
            SyncMismatchKind::Rollback => {
                ("it is different after a rollback", "state that a rewind does not restore")
            }
            SyncMismatchKind::WrongGuess => (
                "it is different after a wrong guess",
                "a cache or other state that outlives the tick that filled it",
            ),
            SyncMismatchKind::Reload => (
                "it is different after loading a snapshot",
                "state that no snapshot carries, such as a field that serde skips",
            ),
            SyncMismatchKind::Untracked => (
                "a write bypassed change tracking",
                "interior mutability in a component or resource",
            ),
        };
        write!(f, "mismatch at tick {}: {what}; look for {suspects}", self.tick)?;
        match self.kind {
            SyncMismatchKind::Untracked => write_differences(f, &self.differences, ["was", "is"])?,
            _ => f.write_str(
                "\nthe straight run stands for the relay, and the other for the client:",
            )?,
        }
        write!(f, "\n{}", self.report)
    }
}

impl std::error::Error for SyncMismatch {}
