//! Files are told apart by their bytes, never by their names.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use retick::desync::{Report, ReportError};
use retick::replay::{Replay, ReplayError};

use super::{FileError, FileErrorKind};

/// Enough to hold either magic, so that a large foreign file is not read whole.
const SNIFF_BYTES: u64 = 16;

pub(crate) enum Opened {
    Replay(Box<Replay>),
    Report(Box<Report>),
}

pub(crate) fn open(path: &Path) -> Result<Opened, FileError> {
    read(path).map_err(|kind| FileError::new(path, kind))
}

pub(crate) fn open_replay(path: &Path) -> Result<Replay, FileError> {
    match open(path)? {
        Opened::Replay(replay) => Ok(*replay),
        Opened::Report(_) => Err(FileError::unsuitable(
            path,
            "this is a desync report, not a replay; use `inspect` or `repro`",
        )),
    }
}

pub(crate) fn open_report(path: &Path) -> Result<Report, FileError> {
    match open(path)? {
        Opened::Report(report) => Ok(*report),
        Opened::Replay(_) => Err(FileError::unsuitable(
            path,
            "this is a replay, not a desync report; use `inspect` or `verify`",
        )),
    }
}

fn read(path: &Path) -> Result<Opened, FileErrorKind> {
    let (mut file, mut bytes) = (File::open(path).map_err(FileErrorKind::Read)?, Vec::new());
    if (&mut file).take(SNIFF_BYTES).read_to_end(&mut bytes).map_err(FileErrorKind::Read)? == 0 {
        return Err(FileErrorKind::Empty);
    }
    let is_replay = !matches!(Replay::from_bytes(&bytes), Err(ReplayError::NotAReplay));
    if !is_replay && Report::from_bytes(&bytes) == Err(ReportError::NotAReport) {
        return Err(FileErrorKind::Foreign);
    }
    file.read_to_end(&mut bytes).map_err(FileErrorKind::Read)?;
    Ok(match is_replay {
        true => Opened::Replay(Box::new(Replay::from_bytes(bytes)?)),
        false => Opened::Report(Box::new(Report::from_bytes(&bytes)?)),
    })
}

/// What to say of a replay that was cut short.
pub(crate) fn truncation(replay: &Replay) -> Option<String> {
    let last = replay.last_tick();
    replay.is_truncated().then(|| {
        format!("cut short, or still being written: its last whole chunk ends at tick {last}")
    })
}
