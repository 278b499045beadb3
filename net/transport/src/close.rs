//! How and why a link ended.

use std::fmt::{self, Write};

use crate::MAX_CLOSE_TEXT_BYTES;

/// Why a link was closed, for programs. Codes below `0xFFFF_FF00` are the application's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CloseCode(pub u32);

impl CloseCode {
    /// The link was dropped without being closed.
    pub const DROPPED: Self = Self(0xFFFF_FF00);
    /// A message was larger than its receiver allows.
    pub const MESSAGE_TOO_LARGE: Self = Self(0xFFFF_FF01);
    /// Messages piled up because their receiver did not read them.
    pub const NOT_READING: Self = Self(0xFFFF_FF02);
    /// The ordered channel was not framed as messages.
    pub const MALFORMED: Self = Self(0xFFFF_FF03);
}

/// The end of a link.
///
/// `Display` escapes control characters, so a peer's text cannot forge a line in a log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Closed {
    /// This end closed it: by request, or because the peer went past a limit.
    Locally {
        /// The reason, for programs.
        code: CloseCode,
        /// The reason, for people.
        text: String,
    },
    /// The other end closed it.
    ByPeer {
        /// The reason, for programs.
        code: CloseCode,
        /// The reason, for people.
        text: String,
    },
    /// Nothing was heard from the other end for the idle time-out.
    TimedOut,
    /// The relay answers, but no longer knows this link: it was restarted, or had given the link up.
    Reset,
    /// The connection underneath broke, as described.
    Failed(String),
}

impl Closed {
    /// The code, if either end closed the link on purpose.
    pub fn code(&self) -> Option<CloseCode> {
        match self {
            Self::Locally { code, .. } | Self::ByPeer { code, .. } => Some(*code),
            Self::TimedOut | Self::Reset | Self::Failed(_) => None,
        }
    }

    /// The text, if either end closed the link on purpose.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Locally { text, .. } | Self::ByPeer { text, .. } => Some(text),
            Self::TimedOut | Self::Reset | Self::Failed(_) => None,
        }
    }
}

impl fmt::Display for Closed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, text) = match self {
            Self::Locally { text, .. } => ("closed by this end", text.as_str()),
            Self::ByPeer { text, .. } => ("closed by the other end", text.as_str()),
            Self::TimedOut => ("the other end stopped answering", ""),
            Self::Reset => ("the relay has forgotten this connection, perhaps in a restart", ""),
            Self::Failed(cause) => ("the connection failed", cause.as_str()),
        };
        f.write_str(what)?;
        if !text.is_empty() {
            f.write_str(": ")?;
        }
        text.chars().try_for_each(|c| {
            if c.is_control() { write!(f, "{}", c.escape_default()) } else { f.write_char(c) }
        })
    }
}

impl std::error::Error for Closed {}

/// The code and text that a closing end hands to its peer.
#[derive(Clone, Debug)]
pub struct Farewell {
    pub(crate) code: CloseCode,
    pub(crate) text: String,
}

impl Farewell {
    /// Cuts `text` to 1,000 bytes.
    pub fn new(code: CloseCode, text: &str) -> Self {
        Self { code, text: text[..text.floor_char_boundary(MAX_CLOSE_TEXT_BYTES)].to_owned() }
    }

    /// The reason, for programs.
    pub fn code(&self) -> CloseCode {
        self.code
    }

    /// The reason, for people.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// For a link that is dropped while open.
    pub fn dropped() -> Self {
        Self::new(CloseCode::DROPPED, "the link was dropped")
    }

    /// For a peer that sends a message of `size` bytes, which is over `limit`.
    pub fn message_too_large(size: usize, limit: usize) -> Self {
        let text = format!("a message of {size} bytes is over the limit of {limit}");
        Self::new(CloseCode::MESSAGE_TOO_LARGE, &text)
    }

    /// For a peer whose backlog is past its limit.
    pub fn not_reading() -> Self {
        Self::new(CloseCode::NOT_READING, "messages piled up because they were not being read")
    }

    /// How the link ends for the end that closes it.
    pub fn said(&self) -> Closed {
        Closed::Locally { code: self.code, text: self.text.clone() }
    }

    /// How the link ends for the other end.
    pub fn heard(&self) -> Closed {
        Closed::ByPeer { code: self.code, text: self.text.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peers_text_cannot_start_a_new_line_in_a_log() {
        let closed = Farewell::new(CloseCode(1), "bye\nERROR \u{1b}[2Jé").heard();
        assert_eq!(closed.to_string(), r"closed by the other end: bye\nERROR \u{1b}[2Jé");
    }
}
