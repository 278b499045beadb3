use std::fmt;
use std::path::Path;
use std::sync::Arc;

use retick::replay::{Mismatch, PlayError, Replay, Verification};
use retick::{Build, Game, Tick};

use super::{FileError, FileErrorKind, open_replay};
use crate::wording::{one_line, write_differences};

/// Runs a replay again and compares every CRC. A tick that differs is an error.
///
/// ```no_run
/// # fn with(my_game: impl retick::Game) {
/// retick_check::verify(my_game, "tests/golden.replay").unwrap();
/// # }
/// ```
///
/// A file that was cut short passes if its whole chunks do, and the result says so.
pub fn verify<G: Game>(game: G, replay: impl AsRef<Path>) -> Result<Verification, FileError> {
    let path = replay.as_ref();
    verify_opened(&Arc::new(game), path, &open_replay(path)?, &mut |_| {})
}

pub(crate) fn verify_opened<G: Game>(
    game: &Arc<G>,
    path: &Path,
    replay: &Replay,
    reached: &mut dyn FnMut(Tick),
) -> Result<Verification, FileError> {
    if replay.first_tick() == replay.last_tick() {
        return Err(FileError::unsuitable(
            path,
            "it ends before its first tick, so there is nothing to verify",
        ));
    }
    let verified = replay.verify(game, reached).and_then(|mut verification| {
        let mismatch = verification.first_mismatch.take();
        mismatch.map_or(Ok(verification), |mismatch| Err(PlayError::Mismatch(mismatch)))
    });
    verified.map_err(|error| explain(game, path, replay, error))
}

/// Adds both builds to a mismatch.
pub(super) fn explain<G: Game>(
    game: &Arc<G>,
    path: &Path,
    replay: &Replay,
    error: PlayError,
) -> FileError {
    let kind = match (error, replay.play(game)) {
        (PlayError::Mismatch(mismatch), Ok(playback)) => {
            FileErrorKind::Deviation(Box::new(Deviation {
                mismatch,
                recorded_by: replay.build().clone(),
                run_by: Build::of(playback.simulation()),
                has_changes: replay.has_changes(),
            }))
        }
        (error, _) => error.into(),
    };
    FileError::new(path, kind)
}

/// The first tick of a replay that comes out differently here. It prints as a few readable lines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Deviation {
    /// The tick, its fields, and the systems that write them.
    pub mismatch: Mismatch,
    /// What made the replay.
    pub recorded_by: Build,
    /// This build.
    pub run_by: Build,
    has_changes: bool,
}

impl fmt::Display for Deviation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Mismatch { tick, recorded, found, differences, writers, .. } = &self.mismatch;
        write!(f, "mismatch at tick {tick}: recorded CRC {recorded:08x}, here {found:08x}")?;
        let builds = self.recorded_by.differences(&self.run_by);
        if !builds.is_empty() {
            write!(f, "\n  the recording's build and this one differ: {}", builds.join("; "))?;
        }
        write_differences(f, differences, ["recorded", "here"])?;
        if !writers.is_empty() {
            write!(f, "\n  written by {}", one_line(&writers.join(", ")))?;
        }
        if differences.is_empty() {
            f.write_str(match self.has_changes {
                true => "\n  no value differs: look for a write that bypasses change tracking",
                false => "\n  the replay does not carry each tick's changes, so no field is known",
            })?;
        }
        write!(f, "\n  recorded on: {}", self.recorded_by)
    }
}
