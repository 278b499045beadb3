use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use retick::Tick;
use retick::replay::{Divergence, Replay};

use super::{FileError, FileErrorKind, open_replay};
use crate::wording::{one_line, write_differences};

/// Compares two replays by their recorded CRCs, and returns the ticks that both hold. A tick that
/// differs is an error. It needs no game.
///
/// ```no_run
/// retick_check::diff("linux.replay", "windows.replay").unwrap();
/// ```
pub fn diff(a: impl AsRef<Path>, b: impl AsRef<Path>) -> Result<RangeInclusive<Tick>, FileError> {
    let comparison = Comparison::of(a.as_ref(), b.as_ref())?;
    match comparison.disagreement {
        Some(found) => {
            Err(FileError::new(a.as_ref(), FileErrorKind::Disagreement(Box::new(found))))
        }
        None => Ok(comparison.shared),
    }
}

pub(crate) struct Comparison {
    pub(crate) replays: [Replay; 2],
    pub(crate) shared: RangeInclusive<Tick>,
    pub(crate) disagreement: Option<Disagreement>,
}

impl Comparison {
    pub(crate) fn of(a_path: &Path, b_path: &Path) -> Result<Self, FileError> {
        let (a, b) = (open_replay(a_path)?, open_replay(b_path)?);
        let shared = a.first_tick().max(b.first_tick())..=a.last_tick().min(b.last_tick());
        let unlike = |a_is: String, b_is: String| {
            let why = format!("it {a_is}, but {} {b_is}", b_path.display());
            Err(FileError::unsuitable(a_path, format!("{why}, so there is nothing to compare")))
        };
        if a.identity().name() != b.identity().name() {
            let game = |replay: &Replay| format!("is of `{}`", one_line(replay.identity().name()));
            return unlike(game(&a), game(&b));
        }
        if shared.is_empty()
            || [&a, &b].iter().any(|replay| replay.first_tick() == replay.last_tick())
        {
            let ticks =
                |of: &Replay| format!("holds ticks {} to {}", of.first_tick(), of.last_tick());
            return unlike(ticks(&a), ticks(&b));
        }
        let disagreement = a.first_difference(&b).map(|divergence| {
            let rules = a.identity().difference(b.identity());
            let rules = rules.map(|at| format!("{}, {} vs {}", at.part, at.ours, at.theirs));
            Disagreement {
                other: b_path.to_owned(),
                crcs: [&a, &b].map(|replay| replay.crc(divergence.tick).unwrap_or_default()),
                builds: rules.into_iter().chain(a.build().differences(b.build())).collect(),
                differs_from_the_start: divergence.tick == *shared.start(),
                has_changes: a.has_changes() && b.has_changes(),
                divergence,
            }
        });
        Ok(Self { replays: [a, b], shared, disagreement })
    }
}

/// The first tick at which two replays differ. It prints as a few readable lines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Disagreement {
    /// The tick and its fields, with the first replay's values on the left.
    pub divergence: Divergence,
    other: PathBuf,
    crcs: [u32; 2],
    builds: Vec<String>,
    differs_from_the_start: bool,
    has_changes: bool,
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Divergence { tick, inputs_differ, differences, .. } = &self.divergence;
        let (other, [a, b]) = (self.other.display(), self.crcs);
        write!(f, "first differs from {other} at tick {tick}: CRC {a:08x} in A, {b:08x} in B")?;
        if !self.builds.is_empty() {
            write!(f, "\n  the builds differ: {}", self.builds.join("; "))?;
        }
        write_differences(f, differences, ["A", "B"])?;
        if *inputs_differ {
            f.write_str(
                "\n  that tick's inputs differ, so these are two matches and not a desync",
            )?;
        } else if self.differs_from_the_start {
            f.write_str("\n  they share no earlier tick, so they may be two different matches")?;
        }
        if differences.is_empty() {
            f.write_str(match self.has_changes {
                true => "\n  no value differs: look for a write that bypasses change tracking",
                false => "\n  they do not both carry each tick's changes, so no field is known",
            })?;
        }
        Ok(())
    }
}
