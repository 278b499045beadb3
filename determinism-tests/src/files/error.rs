use std::path::{Path, PathBuf};
use std::{fmt, io};

use retick::SetupError;
use retick::desync::{ReportError, ReproduceError};
use retick::replay::{PlayError, ReplayError};

use super::{Deviation, Disagreement};

/// Why a check of a file did not pass. Its `Debug` is its message, so `unwrap` reads well in a test.
#[derive(thiserror::Error)]
#[error("{}: {kind}", path.display())]
pub struct FileError {
    path: PathBuf,
    kind: Box<FileErrorKind>,
}

/// What a [`FileError`] is about.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileErrorKind {
    /// The replay does not run here as it was recorded.
    #[error("{0}")]
    Deviation(Box<Deviation>),
    /// The two replays differ.
    #[error("{0}")]
    Disagreement(Box<Disagreement>),
    /// The file cannot be read.
    #[error("cannot read it: {0}")]
    Read(io::Error),
    /// The file cannot be written.
    #[error("cannot write it: {0}")]
    Write(io::Error),
    /// A recording would have replaced the file.
    #[error("it exists already, and was left as it is")]
    Exists,
    /// The file has no bytes.
    #[error("the file is empty")]
    Empty,
    /// The file is not one of Retick's.
    #[error("this is neither a Retick replay nor a desync report")]
    Foreign,
    /// The file is sound, but not what this check needs. The text says why.
    #[error("{0}")]
    Unsuitable(String),
    /// The replay is damaged, or from a later release.
    #[error(transparent)]
    Replay(#[from] ReplayError),
    /// The report is damaged, or from a later release.
    #[error(transparent)]
    Report(#[from] ReportError),
    /// The replay cannot be run with this game, or to that tick.
    #[error(transparent)]
    Play(#[from] PlayError),
    /// The report's tick cannot be run with this game.
    #[error("the tick cannot be run here: {0}")]
    Reproduce(#[from] ReproduceError),
    /// The game cannot be set up as asked.
    #[error(transparent)]
    Setup(#[from] SetupError),
}

impl FileError {
    pub(crate) fn new(path: &Path, kind: impl Into<FileErrorKind>) -> Self {
        Self { path: path.to_owned(), kind: Box::new(kind.into()) }
    }

    pub(crate) fn unsuitable(path: &Path, why: impl Into<String>) -> Self {
        Self::new(path, FileErrorKind::Unsuitable(why.into()))
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What is wrong.
    pub fn kind(&self) -> &FileErrorKind {
        &self.kind
    }

    /// Whether the check ran and found a difference. Otherwise it could not run.
    pub fn is_mismatch(&self) -> bool {
        matches!(*self.kind, FileErrorKind::Deviation(_) | FileErrorKind::Disagreement(_))
    }
}

impl fmt::Debug for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
