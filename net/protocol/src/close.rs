use std::fmt::Display;

use crate::limits::MAX_REASON_BYTES;
use crate::wire::{self, Malformed};

/// Why a connection was refused or ended, for programs. The numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CloseKind {
    /// The link failed, or was closed without a reason.
    LinkLost = 0,
    /// The client left of its own accord.
    Left = 1,
    /// The two ends speak different versions of the protocol.
    OtherVersion = 2,
    /// The two ends run different games, or different builds of one.
    OtherGame = 3,
    /// The client did not prove that it holds its key.
    BadSignature = 4,
    /// The room has no place left.
    RoomFull = 5,
    /// In this room, the name belongs to another key.
    NameTaken = 6,
    /// The same name and key connected again. Reconnecting would displace that connection in turn.
    Displaced = 7,
    /// The room cannot be created as asked.
    BadRequest = 8,
    /// A message broke the protocol.
    Malformed = 9,
    /// The other end fell silent.
    TimedOut = 10,
    /// The relay never answered.
    NoAnswer = 11,
    /// The match has had its last tick.
    MatchEnded = 12,
    /// The match is already beyond the tick at which the client wanted to stop.
    TickPassed = 13,
    /// The relay is shutting down.
    ShuttingDown = 14,
    /// The relay is at one of its limits.
    RelayFull = 15,
    /// A snapshot could not be sent or loaded.
    BadSnapshot = 16,
    /// Something failed at the other end, through no fault of this one.
    Internal = 17,
    /// The room or the relay takes a password, and the client gave none or another.
    WrongPassword = 18,
    /// The relay takes a token, and the client gave none or one that does not hold.
    BadToken = 19,
    /// The client wanted to join a room that is not there.
    NoSuchRoom = 20,
    /// The client wanted to create a room that is there already.
    RoomExists = 21,
    /// The client sent or tried more than the relay allows in the time.
    TooFast = 22,
    /// The room waited too long for its players.
    Idle = 23,
    /// The client or the room wants streaming, and the game has no rules for it.
    NotStreamable = 24,
    /// A code that this release does not know. The text still explains it.
    Unknown = 255,
}

const TEXTS: [(CloseKind, &str); 25] = [
    (CloseKind::LinkLost, "the connection was lost"),
    (CloseKind::Left, "the player left"),
    (CloseKind::OtherVersion, "the relay and the client speak different protocol versions"),
    (CloseKind::OtherGame, "the relay runs a different game or version"),
    (CloseKind::BadSignature, "the client's signature does not match its key and this relay"),
    (CloseKind::RoomFull, "the room is full"),
    (CloseKind::NameTaken, "the name is taken by a player with another key"),
    (CloseKind::Displaced, "displaced by a newer connection with the same name and key"),
    (CloseKind::BadRequest, "the room cannot be created"),
    (CloseKind::Malformed, "malformed message"),
    (CloseKind::TimedOut, "timed out"),
    (CloseKind::NoAnswer, "no answer from the relay"),
    (CloseKind::MatchEnded, "the match has ended"),
    (CloseKind::TickPassed, "the match is past the tick to stop at"),
    (CloseKind::ShuttingDown, "the relay is shutting down"),
    (CloseKind::RelayFull, "the relay is full"),
    (CloseKind::BadSnapshot, "the snapshot is unusable"),
    (CloseKind::Internal, "internal error"),
    (CloseKind::WrongPassword, "the password is not accepted"),
    (CloseKind::BadToken, "the connect token is not accepted"),
    (CloseKind::NoSuchRoom, "there is no such room"),
    (CloseKind::RoomExists, "a room of that name exists already"),
    (CloseKind::TooFast, "too much in too short a time"),
    (CloseKind::Idle, "the room was idle for too long"),
    (CloseKind::NotStreamable, "the game cannot be streamed"),
];

/// Why a connection was refused or ended: a [`CloseKind`], and one line of text for people.
///
/// A closing link may drop its last message, so close the link with [`code`](Self::code) and
/// [`text`](Self::text), and rebuild the reason at the other end with
/// [`from_link`](Self::from_link).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text}")]
pub struct CloseReason {
    kind: CloseKind,
    text: String,
}

impl CloseReason {
    /// A reason with the usual text for its kind.
    pub fn new(kind: CloseKind) -> Self {
        let known = TEXTS.iter().find(|(listed, _)| *listed == kind);
        Self { kind, text: known.map_or("closed for an unknown reason", |(_, text)| text).into() }
    }

    /// The usual text, followed by `detail`.
    #[doc(hidden)]
    pub fn with_detail(kind: CloseKind, detail: impl Display) -> Self {
        let text = format!("{}: {detail}", Self::new(kind));
        Self { kind, text: one_line(&text, MAX_REASON_BYTES) }
    }

    /// The reason that a link was closed with. The text is cut to length and made safe to print.
    #[doc(hidden)]
    pub fn from_link(code: u32, text: &str) -> Self {
        let known = TEXTS.iter().find(|(kind, _)| *kind as u32 == code);
        let kind = known.map_or(CloseKind::Unknown, |(kind, _)| *kind);
        match text {
            "" => Self::new(kind),
            _ => Self { kind, text: one_line(text, MAX_REASON_BYTES) },
        }
    }

    /// What kind of reason this is.
    pub fn kind(&self) -> CloseKind {
        self.kind
    }

    /// The number to close the link with.
    #[doc(hidden)]
    pub fn code(&self) -> u32 {
        self.kind as u32
    }

    /// The text to close the link with, which is also what `Display` prints.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The reason as an ordered message, which every version of the protocol can read.
    #[doc(hidden)]
    pub fn to_message(&self) -> Vec<u8> {
        wire::close_message(self)
    }
}

impl From<Malformed> for CloseReason {
    fn from(Malformed(what): Malformed) -> Self {
        Self::with_detail(CloseKind::Malformed, what)
    }
}

/// Whether a character could break a log line, steer a terminal or reverse the text around it.
pub(crate) fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` without unprintable characters, and cut to at most `max_bytes`.
pub(crate) fn one_line(text: &str, max_bytes: usize) -> String {
    const CUT: &str = "...";
    let (kept, mark) = match text.len() > max_bytes {
        true => (&text[..text.floor_char_boundary(max_bytes - CUT.len())], CUT),
        false => (text, ""),
    };
    kept.replace(is_unprintable, " ") + mark
}
