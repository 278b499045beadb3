use rollback_ecs::{Entity, State, Tick};

use crate::Build;

const MAGIC: [u8; 4] = *b"RTKD";
const FORMAT_VERSION: u16 = 1;

/// The most findings that a report lists.
pub(super) const MAX_FINDINGS: usize = 16;

/// One end of a connection.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The authority.
    Relay,
    /// The player or spectator.
    Client,
}

impl Side {
    /// The relay's, then the client's.
    pub(super) fn arrange<T>(self, ours: T, theirs: T) -> (T, T) {
        match self {
            Self::Relay => (ours, theirs),
            Self::Client => (theirs, ours),
        }
    }
}

/// What kind of fault it was.
// The order of the variants is part of the file format.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// From one state, a system gives one result on the relay and another on the client, every time.
    System,
    /// From one state, a system gives different results when it is run again.
    Unsteady,
    /// The fault did not repeat. The systems that are named wrote the value, or could have.
    NotRepeated,
    /// A write bypassed change tracking. The report names the system that was caught at it, or else
    /// those that can reach the value.
    Untracked,
    /// The set-up of a new round differs.
    Setup,
    /// The ends ran the tick with different inputs.
    Inputs,
    /// The two states are equal.
    NoDifference,
    /// The ends could not finish comparing. The report's note says why.
    Unfinished,
}

/// One field in which the ends differ, or one value that only one of them has.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The entity, unless the value is a resource.
    pub entity: Option<Entity>,
    /// The name of the component or resource. An entity that only one end has shows as `ecs.Alive`.
    pub component: String,
    /// The path of the field, or nothing if the finding is of the whole value.
    pub field: String,
    /// What the relay has there. If neither end has anything, only the place is known.
    pub relay: Option<String>,
    /// What the client has there.
    pub client: Option<String>,
}

impl Finding {
    pub(super) fn whole(component: &str, entity: Option<Entity>) -> Self {
        Self {
            entity,
            component: component.to_owned(),
            field: String::new(),
            relay: None,
            client: None,
        }
    }
}

/// What a report knows of one end.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Party {
    /// Its platform and build, unless it never answered.
    pub build: Option<Build>,
    /// Its CRC of the tick, unless it never answered.
    pub crc: Option<u32>,
    /// The same from scratch, which differs after an untracked write.
    pub(super) state_crc: u32,
    /// The CRC after the inputs and after each system, when it ran the tick again.
    pub(super) stage_crcs: Vec<u32>,
}

impl Party {
    pub(super) const UNKNOWN: Self =
        Self { build: None, crc: None, state_crc: 0, stage_crcs: Vec::new() };
}

/// An explained desync. It prints as a few readable lines, and holds what
/// [`reproduce`](Self::reproduce) needs to run the tick again.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The game's name.
    pub game: String,
    /// The first tick that differs.
    pub tick: Tick,
    /// The relay.
    pub relay: Party,
    /// The client.
    pub client: Party,
    /// The end that made this copy, and whose state it holds.
    pub saved_by: Side,
    /// What kind of fault it was.
    pub cause: Cause,
    /// The system that went wrong, or the suspects. [`Cause`] says which.
    pub systems: Vec<String>,
    /// Where the states differ, the most telling first.
    pub findings: Vec<Finding>,
    /// Why the report is incomplete, if it is.
    pub note: String,
    pub(super) checksum_version: u16,
    /// A simulation's snapshot of the tick before, with the game's identity.
    pub(super) before: Vec<u8>,
    pub(super) inputs: Vec<u8>,
}

/// Why bytes are not a report.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReportError {
    /// They are something else.
    #[error("this is not a Retick desync report")]
    NotAReport,
    /// A later release wrote it.
    #[error("the report has format version {0}, which needs a later release of Retick")]
    NewerFormat(u16),
    /// It was cut short or altered.
    #[error("the report is damaged: it was cut short or altered")]
    Damaged,
}

impl Report {
    /// The one system that is to blame, if the report comes down to one.
    pub fn system(&self) -> Option<&str> {
        match self.systems.as_slice() {
            [only] => Some(only),
            _ => None,
        }
    }

    /// A small copy for others to read, which cannot be reproduced.
    #[must_use]
    #[doc(hidden)]
    pub fn without_state(&self) -> Self {
        Self { before: Vec::new(), inputs: Vec::new(), ..self.clone() }
    }

    /// The contents of a report file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = (MAGIC, FORMAT_VERSION).to_bytes();
        self.encode(&mut bytes);
        crc32fast::hash(&bytes).encode(&mut bytes);
        bytes
    }

    /// Reads a report file. It needs no game.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReportError> {
        let sealed = bytes.strip_prefix(&MAGIC).ok_or(ReportError::NotAReport)?;
        let (content, crc) = sealed.split_last_chunk().ok_or(ReportError::Damaged)?;
        let (version, body) = content.split_first_chunk().ok_or(ReportError::Damaged)?;
        if crc32fast::hash(&bytes[..MAGIC.len() + content.len()]) != u32::from_le_bytes(*crc) {
            return Err(ReportError::Damaged);
        }
        match u16::from_le_bytes(*version) {
            FORMAT_VERSION => <Self as State>::from_bytes(body).map_err(|_| ReportError::Damaged),
            other => Err(ReportError::NewerFormat(other)),
        }
    }
}
