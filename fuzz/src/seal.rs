//! Mends the CRCs of mutated bytes, which a fuzzer would otherwise never get past.

use retick::Identity;
use retick::ecs::{Contents, Reader, SnapshotError, State};

use crate::find;

const WORLD_MAGIC: &[u8] = b"RTKW";
const SIMULATION_MAGIC: &[u8] = b"RTKG";
/// After the magic, two versions and the tick.
const WORLD_CHECKSUM_OFFSET: usize = 16;
/// After the magic, the version and the number of seats.
const IDENTITY_OFFSET: usize = 7;

/// For bytes that end with the CRC of all before it.
pub(crate) fn trailer(bytes: &mut [u8]) {
    if let Some((content, crc)) = bytes.split_last_chunk_mut() {
        *crc = crc32fast::hash(content).to_le_bytes();
    }
}

pub(crate) fn world(bytes: &mut [u8]) {
    trailer(bytes);
    if let Err(SnapshotError::OtherChecksum { loaded, .. }) = Contents::from_snapshot(bytes) {
        bytes[WORLD_CHECKSUM_OFFSET..][..4].copy_from_slice(&loaded.to_le_bytes());
        trailer(bytes);
    }
}

/// Returns where the world begins.
pub(crate) fn simulation(bytes: &mut [u8]) -> Option<usize> {
    let mut reader = Reader::new(bytes.get(IDENTITY_OFFSET..)?);
    <(Identity, u32)>::decode(&mut reader).ok()?;
    let start = bytes.len() - reader.remaining().len();
    let (header, rest) = bytes.split_at_mut(start);
    trailer(header);
    world(rest);
    Some(start)
}

/// Seals a snapshot of either kind that `bytes` holds as a list, which begins with its length.
pub(crate) fn nested(bytes: &mut [u8]) {
    if let Some(snapshot) = list_at(bytes, SIMULATION_MAGIC) {
        simulation(snapshot);
    } else if let Some(snapshot) = list_at(bytes, WORLD_MAGIC) {
        world(snapshot);
    }
}

fn list_at<'a>(bytes: &'a mut [u8], magic: &[u8]) -> Option<&'a mut [u8]> {
    let (before, rest) = bytes.split_at_mut(find(bytes, magic)?);
    rest.get_mut(..u32::from_le_bytes(*before.last_chunk()?) as usize)
}
