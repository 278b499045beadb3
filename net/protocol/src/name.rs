use std::fmt;
use std::str::FromStr;

use crate::close::is_unprintable;
use crate::limits::MAX_NAME_BYTES;

/// The name of a player or a room: short text that is safe to log. It is not safe as a path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(String);

/// Why a text is not a [`Name`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NameError {
    /// It is empty, or only spaces.
    #[error("a name cannot be blank")]
    Blank,
    /// It has this many bytes.
    #[error("a name can have at most {MAX_NAME_BYTES} bytes, and this one has {0}")]
    TooLong(usize),
    /// It holds this character.
    #[error("a name cannot hold the control character {0:?}")]
    Control(char),
}

impl Name {
    /// Checks `text`.
    pub fn new(text: &str) -> Result<Self, NameError> {
        if text.len() > MAX_NAME_BYTES {
            Err(NameError::TooLong(text.len()))
        } else if let Some(control) = text.chars().find(|&character| is_unprintable(character)) {
            Err(NameError::Control(control))
        } else if text.trim().is_empty() {
            Err(NameError::Blank)
        } else {
            Ok(Self(text.to_owned()))
        }
    }

    /// The room in which clients meet when they name none.
    pub fn default_room() -> Self {
        Self("default".to_owned())
    }

    /// This name with a number after it, and shortened if it has to be.
    pub(crate) fn numbered(&self, number: usize) -> Self {
        let suffix = format!(" ({number})");
        let kept = self.0.floor_char_boundary(MAX_NAME_BYTES - suffix.len());
        Self(format!("{}{suffix}", &self.0[..kept]))
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Name {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        Self::new(text)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
