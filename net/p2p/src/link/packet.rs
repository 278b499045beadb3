//! The envelope of every packet: a mark, the version, both ends' nonces, the content and a CRC.

use retick::ecs::State;

use crate::MAX_PACKET_BYTES;

const MAGIC: [u8; 4] = *b"RTKP";
/// Raise it with any change to the packets or messages, or to ggrs's own.
pub(crate) const VERSION: u8 = 1;

#[derive(State, Clone, Debug)]
pub(super) struct Packet {
    /// Each peer draws a nonce when it starts, which tells it from an earlier one at its address.
    pub(super) from: u64,
    /// Zero until the sender has heard from the receiver.
    pub(super) to: u64,
    pub(super) content: Content,
}

#[derive(State, Clone, Debug)]
pub(super) enum Content {
    Ggrs(Vec<u8>),
    Segment {
        number: u32,
        bytes: Vec<u8>,
    },
    /// All segments before `next` have arrived, and those after it whose bit is set.
    Receipt {
        next: u32,
        later: u64,
    },
    /// The sender's match is complete without the receiver.
    Full,
}

pub(super) enum Unreadable {
    Garbage,
    Version(u8),
}

impl Packet {
    pub(super) fn seal(&self) -> Vec<u8> {
        let mut bytes = (MAGIC, VERSION).to_bytes();
        self.encode(&mut bytes);
        crc32fast::hash(&bytes).encode(&mut bytes);
        bytes
    }

    pub(super) fn open(bytes: &[u8]) -> Result<Self, Unreadable> {
        let (sealed, crc) = bytes.split_last_chunk().ok_or(Unreadable::Garbage)?;
        if bytes.len() > MAX_PACKET_BYTES || crc32fast::hash(sealed) != u32::from_le_bytes(*crc) {
            return Err(Unreadable::Garbage);
        }
        match sealed.strip_prefix(&MAGIC) {
            Some([VERSION, rest @ ..]) => Self::from_bytes(rest).map_err(|_| Unreadable::Garbage),
            Some([other, ..]) => Err(Unreadable::Version(*other)),
            _ => Err(Unreadable::Garbage),
        }
    }
}
