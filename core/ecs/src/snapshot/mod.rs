//! A world's state as bytes, and the differences between two states.
//!
//! A snapshot is a [`Header`], a section for each type that has values, in order of name, and the
//! CRC-32 of all that. A section is the type's [`SchemaEntry`](crate::SchemaEntry), its list of
//! blocks and their masks, and its values in order of index. So it can be read without the types.

mod contents;
mod diff;
mod load;
mod save;

pub use contents::Contents;
pub use diff::Difference;

use crate::{DecodeError, State, Tick};

const MAGIC: [u8; 4] = *b"RTKW";
const FORMAT_VERSION: u16 = 1;

/// Follows the magic and the format version.
#[derive(State, Clone)]
struct Header {
    checksum_version: u16,
    tick: Tick,
    checksum: u32,
    sections: u32,
}

/// Why a snapshot could not be made or loaded. The world is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The world holds a value that no snapshot can carry.
    #[error(
        "`{0}` is marked `#[state(unsaved)]` and has values, so no snapshot could carry this world"
    )]
    Unsaved(String),
    /// The bytes are something else.
    #[error("this is not a snapshot of a world")]
    NotASnapshot,
    /// A later release wrote it.
    #[error("the snapshot has format version {0}, which needs a later release of Retick")]
    NewerFormat(u16),
    /// A later release defined its checksum.
    #[error("the snapshot has checksum version {0}, which needs a later release of Retick")]
    NewerChecksum(u16),
    /// The bytes were cut short or altered.
    #[error("the snapshot is damaged: it was cut short or altered")]
    Damaged,
    /// The bytes are whole, but describe no world.
    #[error("the snapshot is malformed: {0}")]
    Malformed(#[from] DecodeError),
    /// It has values of a type that this world does not know.
    #[error(
        "the snapshot has values of `{0}`, which this world does not know; register that type, or add its system, first"
    )]
    UnknownType(String),
    /// A type of that name is different here.
    #[error("`{name}` is a {ours} here, but a {theirs} in the snapshot")]
    #[non_exhaustive]
    OtherShape {
        /// The type's name.
        name: String,
        /// What it is in this world.
        ours: String,
        /// What it is in the snapshot.
        theirs: String,
    },
    /// The loaded values do not have the checksum that the saved ones had.
    #[error(
        "the snapshot was saved with checksum {saved:08x} but loads as {loaded:08x}: it was forged, \
         or a `#[state(serde)]` field does not decode to what it was"
    )]
    #[non_exhaustive]
    OtherChecksum {
        /// The checksum that it records.
        saved: u32,
        /// The checksum of its values.
        loaded: u32,
    },
}
