//! A simulation's snapshot: a header that says which game it is of, then the world's snapshot.

use rollback_ecs::{DecodeError, Reader, SnapshotError, State};

use crate::{Identity, IdentityDifference, MAX_SEATS, SetupError};

const MAGIC: [u8; 4] = *b"RTKG";
const FORMAT_VERSION: u16 = 1;

/// Why a snapshot could not be loaded.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The bytes are something else.
    #[error("this is not a snapshot of a Retick game")]
    NotASnapshot,
    /// A later release wrote it.
    #[error("the snapshot has format version {0}, which needs a later release of Retick")]
    NewerFormat(u16),
    /// The header is cut short or altered.
    #[error("the snapshot's header is damaged")]
    DamagedHeader,
    /// It is of another game, or another build of this one.
    #[error("it is of another game or version: {0}")]
    OtherGame(IdentityDifference),
    /// The world in it was refused.
    #[error(transparent)]
    World(#[from] SnapshotError),
    /// The game itself could not be set up.
    #[error(transparent)]
    Setup(#[from] SetupError),
}

impl From<DecodeError> for LoadError {
    fn from(_: DecodeError) -> Self {
        Self::DamagedHeader
    }
}

pub(crate) fn wrap(identity: &Identity, seats: u8, world: &[u8]) -> Vec<u8> {
    let mut bytes = (MAGIC, FORMAT_VERSION, seats).to_bytes();
    identity.encode(&mut bytes);
    crc32fast::hash(&bytes).encode(&mut bytes);
    bytes.extend_from_slice(world);
    bytes
}

/// Checks the header against `expected`, and returns the number of seats and the world's bytes.
pub(crate) fn unwrap<'a>(
    expected: &Identity,
    bytes: &'a [u8],
) -> Result<(u8, &'a [u8]), LoadError> {
    let (identity, seats, world) = split(bytes)?;
    expected
        .difference(&identity)
        .map_or(Ok((seats, world)), |difference| Err(LoadError::OtherGame(difference)))
}

pub(crate) fn identity_of(bytes: &[u8]) -> Result<Identity, LoadError> {
    split(bytes).map(|(identity, ..)| identity)
}

fn split(bytes: &[u8]) -> Result<(Identity, u8, &[u8]), LoadError> {
    let mut reader = Reader::new(bytes.strip_prefix(&MAGIC).ok_or(LoadError::NotASnapshot)?);
    let version = u16::decode(&mut reader)?;
    if version > FORMAT_VERSION {
        return Err(LoadError::NewerFormat(version));
    }
    let (seats, identity) = <(u8, Identity)>::decode(&mut reader)?;
    let header = &bytes[..bytes.len() - reader.remaining().len()];
    if u32::decode(&mut reader)? != crc32fast::hash(header) || !(1..=MAX_SEATS).contains(&seats) {
        return Err(LoadError::DamagedHeader);
    }
    Ok((identity, seats, reader.remaining()))
}
