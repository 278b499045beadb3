//! `verify`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use retick::replay::Mismatch;
use serde_json::{Value, json};

use super::console::Console;
use super::games::Games;
use super::{EXIT_MISMATCH, EXIT_USAGE, json};
use crate::files::{open_replay, truncation};
use crate::{FileError, FileErrorKind};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// The replays
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

/// What came of a file that could be run.
struct Checked {
    ticks: u64,
    crc: u32,
    mismatch: Option<Mismatch>,
    truncated: bool,
}

/// A bad file does not keep the others from being checked.
pub(super) fn run(games: &Games, flags: &Flags, console: &Console) -> ExitCode {
    let (mut checked, mut errors, mut objects) = (Vec::new(), Vec::new(), Vec::new());
    for path in &flags.files {
        let mut object = match check(games, path, console) {
            Ok(file) => {
                let object = totals(std::slice::from_ref(&file));
                checked.push(file);
                object
            }
            Err(error) => {
                console.note(format_args!("error: {error}"));
                errors.push(error.to_string());
                json!({ "error": error.to_string() })
            }
        };
        object["file"] = path.display().to_string().into();
        objects.push(object);
    }
    let mut object = if checked.is_empty() { json!({}) } else { totals(&checked) };
    object["files"] = objects.into();
    if let Some(first) = errors.first() {
        object["error"] = first.as_str().into();
    }
    console.object(object);
    match (checked.iter().any(|file| file.mismatch.is_some()), errors.is_empty()) {
        (true, _) => EXIT_MISMATCH.into(),
        (false, false) => EXIT_USAGE.into(),
        (false, true) => ExitCode::SUCCESS,
    }
}

fn check(games: &Games, path: &Path, console: &Console) -> Result<Checked, FileError> {
    let replay = open_replay(path)?;
    let (game, first) = (games.for_file(path, replay.identity().name())?, replay.first_tick());
    let bar = console.progress(replay.last_tick().saturating_since(first));
    bar.set_message(path.display().to_string());
    let verified =
        game.verify(path, &replay, &mut |tick| bar.set_position(tick.saturating_since(first)));
    let (text, ticks, crc, mismatch) = match verified {
        Ok(verification) => {
            let (file, ticks, crc) = (path.display(), verification.ticks, verification.crc);
            (format!("{file}: all {ticks} ticks match; CRC {crc:08x}"), ticks, crc, None)
        }
        Err(error) => {
            let FileErrorKind::Deviation(deviation) = error.kind() else { return Err(error) };
            let mismatch = deviation.mismatch.clone();
            (
                error.to_string(),
                mismatch.tick.saturating_since(first),
                mismatch.found,
                Some(mismatch),
            )
        }
    };
    let note = truncation(&replay).map(|note| format!("\n  the file was {note}"));
    console.text(text + &note.unwrap_or_default());
    Ok(Checked { ticks, crc, mismatch, truncated: replay.is_truncated() })
}

/// The CRC and the mismatch are those of the first file that has a mismatch, or else of the last.
fn totals(files: &[Checked]) -> Value {
    let telling = files.iter().find(|file| file.mismatch.is_some()).or(files.last());
    let mismatch = telling.and_then(|file| file.mismatch.as_ref());
    let differences = mismatch.map_or(&[][..], |mismatch| &mismatch.differences);
    json!({
        "ticks": files.iter().map(|file| file.ticks).sum::<u64>(),
        "crc": telling.map(|file| json::crc(file.crc)),
        "first_mismatch": mismatch.map(|mismatch| mismatch.tick.0),
        "truncated": files.iter().any(|file| file.truncated),
        "differences": json::differences(differences, ["expected", "found"]),
        "systems": mismatch.map_or(&[][..], |mismatch| &mismatch.writers),
    })
}
