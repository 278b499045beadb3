//! The checks that work on replay and report files.

mod diff;
mod error;
mod inspect;
mod open;
mod record;
mod verify;

use std::path::Path;
use std::sync::Arc;

use retick::Game;
use retick::desync::{Report, Reproduction};

pub(crate) use self::diff::Comparison;
pub use self::diff::{Disagreement, diff};
pub use self::error::{FileError, FileErrorKind};
pub use self::inspect::inspect;
pub(crate) use self::inspect::{Inspection, simulate};
pub(crate) use self::open::{open_replay, open_report, truncation};
pub use self::record::{Recording, RecordingSummary};
pub(crate) use self::verify::verify_opened;
pub use self::verify::{Deviation, verify};

/// Runs the tick of a saved desync report again, and says with whom this build agrees.
///
/// ```no_run
/// # fn with(my_game: impl retick::Game) {
/// assert!(retick_check::repro(my_game, "tests/tick-300.report").unwrap().agrees_with_relay);
/// # }
/// ```
pub fn repro<G: Game>(game: G, report: impl AsRef<Path>) -> Result<Reproduction, FileError> {
    let path = report.as_ref();
    reproduce(&Arc::new(game), path, &open_report(path)?)
}

pub(crate) fn reproduce<G: Game>(
    game: &Arc<G>,
    path: &Path,
    report: &Report,
) -> Result<Reproduction, FileError> {
    report.reproduce(game).map_err(|error| FileError::new(path, error))
}
