//! What goes in each binary WebSocket message: a byte for its kind, then the rest.

use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use crate::close::Farewell;
use crate::{CloseCode, Fingerprint, MAX_CLOSE_TEXT_BYTES, MAX_DATAGRAM_BYTES};

/// Messages go in parts, so that datagrams can pass a snapshot.
pub(super) const MAX_PART_BYTES: usize = 16 * 1024;
const READ_BUFFER_BYTES: usize = 4 * 1024;
/// Only the answers to a peer that pings and never reads can come near this.
const MAX_WRITE_BUFFER_BYTES: usize = 4 * MAX_PART_BYTES;

const DATAGRAM: u8 = 0;
const PART: u8 = 1;
const LAST_PART: u8 = 2;
const FAREWELL: u8 = 3;
const OPENING: u8 = 4;
const KEEP_ALIVE: u8 = 5;

pub(super) enum Frame<'a> {
    Datagram(&'a [u8]),
    Part {
        bytes: &'a [u8],
        is_last: bool,
    },
    Farewell(Farewell),
    /// The relay's first frame.
    Opening(Fingerprint),
    /// For a page, which cannot see pings.
    KeepAlive,
}

impl<'a> Frame<'a> {
    pub(super) fn parse(frame: &'a [u8]) -> Result<Self, &'static str> {
        match frame {
            [DATAGRAM, bytes @ ..] if bytes.len() <= MAX_DATAGRAM_BYTES => {
                Ok(Self::Datagram(bytes))
            }
            [DATAGRAM, ..] => Err("a datagram is too long"),
            [kind @ (PART | LAST_PART), bytes @ ..] => {
                Ok(Self::Part { bytes, is_last: *kind == LAST_PART })
            }
            [FAREWELL, rest @ ..] => match rest.split_first_chunk() {
                Some((code, text)) if text.len() <= MAX_CLOSE_TEXT_BYTES => {
                    let code = CloseCode(u32::from_le_bytes(*code));
                    Ok(Self::Farewell(Farewell::new(code, &String::from_utf8_lossy(text))))
                }
                Some(_) => Err("the text of a close is too long"),
                None => Err("a close has no code"),
            },
            [OPENING, key @ ..] => (<[u8; 32]>::try_from(key).map(|key| Self::Opening(key.into())))
                .map_err(|_| "an opening holds no fingerprint"),
            [KEEP_ALIVE] => Ok(Self::KeepAlive),
            _ => Err("a frame is of no known kind"),
        }
    }

    pub(super) fn to_message(&self) -> Message {
        Message::binary(match self {
            Self::Datagram(bytes) => [&[DATAGRAM], *bytes].concat(),
            Self::Part { bytes, is_last } => {
                [&[if *is_last { LAST_PART } else { PART }], *bytes].concat()
            }
            Self::Farewell(Farewell { code, text }) => {
                [&[FAREWELL][..], &code.0.to_le_bytes(), text.as_bytes()].concat()
            }
            Self::Opening(key) => [&[OPENING][..], key.as_bytes()].concat(),
            Self::KeepAlive => vec![KEEP_ALIVE],
        })
    }
}

/// Bounds every buffer of a socket by the largest frame.
pub(super) fn socket_config() -> WebSocketConfig {
    WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .write_buffer_size(2 * MAX_PART_BYTES)
        .max_write_buffer_size(MAX_WRITE_BUFFER_BYTES)
        .max_frame_size(Some(1 + MAX_PART_BYTES))
        .max_message_size(Some(1 + MAX_PART_BYTES))
}
