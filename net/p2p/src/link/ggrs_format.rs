//! ggrs's messages, whose fields it keeps private. These types have the same serde shape, so the
//! bytes of one are the bytes of the other.

use ggrs::Frame;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Mirror {
    pub(super) magic: u16,
    pub(super) body: Body,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input {
        /// For each seat: whether it is disconnected, and its last frame.
        statuses: Vec<(bool, Frame)>,
        disconnect_requested: bool,
        start_frame: Frame,
        ack_frame: Frame,
        bytes: Vec<u8>,
    },
    InputAck(Frame),
    QualityReport {
        frame_advantage: i16,
        ping: u128,
    },
    QualityReply {
        pong: u128,
    },
    ChecksumReport {
        checksum: u128,
        frame: Frame,
    },
    KeepAlive,
}

impl Mirror {
    pub(super) fn read(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }

    pub(super) fn to_ggrs(&self) -> Option<ggrs::Message> {
        postcard::from_bytes(&postcard::to_allocvec(self).ok()?).ok()
    }
}

/// Reads at most `max_frames` as wide as `reference`. Each is its length and its difference from the
/// one before, and the whole is run-length encoded.
pub(super) fn decode_frames(
    reference: &[u8],
    mut bytes: &[u8],
    max_frames: usize,
) -> Option<Vec<Vec<u8>>> {
    let stride = size_of::<u16>() + reference.len();
    let mut plain = Vec::new();
    while !bytes.is_empty() {
        let (head, rest) = postcard::take_from_bytes::<u32>(bytes).ok()?;
        let is_run = head & 1 == 1;
        let length = (head >> if is_run { 2 } else { 1 }) as usize;
        if plain.len() + length > max_frames * stride {
            return None;
        }
        bytes = if is_run {
            plain.resize(plain.len() + length, if head & 2 == 0 { 0 } else { u8::MAX });
            rest
        } else {
            let (literal, rest) = rest.split_at_checked(length)?;
            plain.extend(literal);
            rest
        };
    }
    let mut frame = reference.to_vec();
    let width = (reference.len() as u16).to_le_bytes();
    let frames = plain.chunks(stride).map(|chunk| {
        let difference = chunk.strip_prefix(&width).filter(|_| chunk.len() == stride)?;
        frame.iter_mut().zip(difference).for_each(|(byte, change)| *byte ^= change);
        Some(frame.clone())
    });
    frames.collect()
}

/// The reverse, with no runs: these bytes never leave the process.
pub(super) fn encode_frames(reference: &[u8], frames: &[Vec<u8>]) -> Vec<u8> {
    let (mut plain, mut previous) = (Vec::new(), reference);
    for frame in frames {
        plain.extend((frame.len() as u16).to_le_bytes());
        plain.extend(frame.iter().zip(previous).map(|(new, old)| new ^ old));
        previous = frame;
    }
    let mut bytes = postcard::to_allocvec(&((plain.len() as u32) << 1)).expect("a number encodes");
    bytes.extend(plain);
    bytes
}
