//! A replay file is a magic, a format version, and checked chunks.

use rollback_ecs::{State, Tick};

use crate::{Build, Identity};

pub(super) const MAGIC: [u8; 8] = *b"RTKREPLY";
pub(super) const FORMAT_VERSION: u16 = 1;

/// The first chunk.
#[derive(State, Clone, Debug)]
pub(super) struct Header {
    pub(super) checksum_version: u16,
    pub(super) identity: Identity,
    pub(super) build: Build,
    pub(super) seats: u8,
    pub(super) has_changes: bool,
    pub(super) first_tick: Tick,
    pub(super) first_crc: u32,
    /// The world's snapshot at the first tick.
    pub(super) first_state: Vec<u8>,
}

#[derive(State, Clone, Debug)]
pub(super) struct TickRecord {
    /// `None` if they are those of the tick before.
    pub(super) inputs: Option<Vec<u8>>,
    pub(super) crc: u32,
    pub(super) changes: Option<Vec<u8>>,
}

// The order of the variants is part of the format.
#[derive(State, Clone, Debug)]
pub(super) enum Chunk {
    Header(Box<Header>),
    Ticks {
        first: Tick,
        records: Vec<TickRecord>,
    },
    /// The world's snapshot at the last tick so far.
    Keyframe(Vec<u8>),
    /// Nothing was lost.
    End,
}

/// The length has its own CRC, so that a damaged one is not mistaken for a file that was cut short.
const PREFIX_BYTES: usize = 12;

/// A shorter run of zeros at the end of a file is taken for data.
const MIN_LOST_TAIL_BYTES: usize = 16;

pub(super) enum Unreadable {
    CutShort,
    Damaged,
}

impl Chunk {
    pub(super) fn append_to(&self, file: &mut Vec<u8>) {
        let body = self.to_bytes();
        let len = u32::try_from(body.len()).expect("a chunk is under 4 GiB");
        (len, crc32fast::hash(&len.to_le_bytes()), crc32fast::hash(&body)).encode(file);
        file.extend_from_slice(&body);
    }

    /// Takes one chunk off the front of `rest`.
    pub(super) fn split_off(rest: &mut &[u8]) -> Result<Self, Unreadable> {
        // After a power cut, a file system can leave zeros in place of the last writes.
        let fault = |after: &[u8], checked: &[u8]| {
            let zeros = checked.iter().chain(after).rev().take_while(|byte| **byte == 0).count();
            let ends_in_zeros = zeros > after.len() && zeros >= MIN_LOST_TAIL_BYTES;
            if ends_in_zeros { Unreadable::CutShort } else { Unreadable::Damaged }
        };
        let (prefix, after) = rest.split_at_checked(PREFIX_BYTES).ok_or(Unreadable::CutShort)?;
        let (len, len_crc, body_crc) =
            <(u32, u32, u32)>::from_bytes(prefix).map_err(|_| Unreadable::Damaged)?;
        if crc32fast::hash(&len.to_le_bytes()) != len_crc {
            return Err(fault(after, prefix));
        }
        let (body, after) = after.split_at_checked(len as usize).ok_or(Unreadable::CutShort)?;
        if crc32fast::hash(body) != body_crc {
            return Err(fault(after, body));
        }
        *rest = after;
        Self::from_bytes(body).map_err(|_| Unreadable::Damaged)
    }
}
