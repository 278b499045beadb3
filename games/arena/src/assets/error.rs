use std::fmt;
use std::path::{Path, PathBuf};

/// What is wrong with a folder of assets. It prints as ``FILE:LINE: `KEY`: what is wrong``.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssetError {
    pub(super) file: PathBuf,
    pub(super) line: Option<usize>,
    pub(super) mistake: Mistake,
}

impl AssetError {
    pub(super) fn of_file(file: &Path, problem: impl fmt::Display) -> Self {
        Self { file: file.to_owned(), line: None, mistake: Mistake::new("", problem) }
    }

    /// The file or folder. A built-in file's path begins with `(built in)`.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The line, counted from 1. For a missing key, it is that of its table.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The key within the file, such as `platforms[1].size`.
    pub fn key(&self) -> Option<&str> {
        Some(self.mistake.key.as_str()).filter(|key| !key.is_empty())
    }
}

impl fmt::Display for AssetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.mistake)
    }
}

impl std::error::Error for AssetError {}

/// A problem at a key, whichever file holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Mistake {
    /// Empty for the file as a whole, and until it is known.
    pub(super) key: String,
    pub(super) problem: String,
}

impl Mistake {
    pub(super) fn new(key: &str, problem: impl fmt::Display) -> Self {
        Self { key: key.to_owned(), problem: problem.to_string() }
    }

    /// The same mistake, as seen from the table or list that holds `outer`.
    pub(super) fn under(self, outer: &str) -> Self {
        let is_joined = outer.is_empty() || self.key.is_empty() || self.key.starts_with('[');
        let dot = if is_joined { "" } else { "." };
        Self { key: format!("{outer}{dot}{}", self.key), ..self }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Both can quote the file, which must not steer the terminal.
        let clean = |text: &str| text.replace(char::is_control, "?");
        if !self.key.is_empty() {
            write!(f, "`{}`: ", clean(&self.key))?;
        }
        f.write_str(&clean(&self.problem))
    }
}

impl std::error::Error for Mistake {}

impl serde::de::Error for Mistake {
    fn custom<T: fmt::Display>(problem: T) -> Self {
        Self::new("", problem)
    }

    fn missing_field(key: &'static str) -> Self {
        Self::new(key, "this key is missing")
    }
}
