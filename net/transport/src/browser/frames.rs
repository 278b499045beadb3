//! The bytes on a page's links. It needs no browser, so its tests run natively.

use crate::close::Farewell;
use crate::{CloseCode, Fingerprint, MAX_CLOSE_TEXT_BYTES};

/// Stands for a message's length on a WebTransport stream.
const FAREWELL_MARK: u32 = u32::MAX;

// The first byte of a WebSocket frame.
pub(super) const DATAGRAM: u8 = 0;
pub(super) const PART: u8 = 1;
pub(super) const LAST_PART: u8 = 2;
const FAREWELL: u8 = 3;
const OPENING: u8 = 4;
pub(super) const KEEP_ALIVE: u8 = 5;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Frame {
    Opening(Fingerprint),
    Datagram(Vec<u8>),
    Message(Vec<u8>),
    Farewell(CloseCode, String),
}

/// A frame if one is whole, or the rule that the relay broke.
pub(super) type Decoded = Result<Option<Frame>, Farewell>;

fn malformed(what: &str) -> Farewell {
    Farewell::new(CloseCode::MALFORMED, what)
}

fn check_farewell_length(length: usize) -> Result<(), Farewell> {
    (length <= MAX_CLOSE_TEXT_BYTES)
        .then_some(())
        .ok_or_else(|| malformed("the text of a close is too long"))
}

fn farewell(code: u32, text: &[u8]) -> Frame {
    Frame::Farewell(CloseCode(code), String::from_utf8_lossy(text).into_owned())
}

pub(super) fn stream_farewell(farewell: &Farewell) -> Vec<u8> {
    let head = [FAREWELL_MARK, farewell.code.0, farewell.text.len() as u32].map(u32::to_le_bytes);
    [head.as_flattened(), farewell.text.as_bytes()].concat()
}

pub(super) fn socket_farewell(farewell: &Farewell) -> Vec<u8> {
    [&[FAREWELL], &farewell.code.0.to_le_bytes()[..], farewell.text.as_bytes()].concat()
}

/// Reads the relay's WebTransport stream. It grows as bytes arrive, so a claimed length is free.
pub(super) struct StreamDecoder {
    message_limit: usize,
    is_open: bool,
    bytes: Vec<u8>,
    used: usize,
}

impl StreamDecoder {
    pub(super) fn new(message_limit: usize) -> Self {
        Self { message_limit, is_open: false, bytes: Vec::new(), used: 0 }
    }

    pub(super) fn extend(&mut self, chunk: &[u8]) {
        if self.used > 0 {
            // A new buffer, so that the room of a large snapshot is given back.
            self.bytes = self.bytes.split_off(std::mem::take(&mut self.used));
        }
        self.bytes.extend_from_slice(chunk);
    }

    pub(super) fn next(&mut self) -> Decoded {
        let Some((frame, length)) = self.peek()? else { return Ok(None) };
        (self.is_open, self.used) = (true, self.used + length);
        Ok(Some(frame))
    }

    fn peek(&self) -> Result<Option<(Frame, usize)>, Farewell> {
        let bytes = &self.bytes[self.used..];
        if !self.is_open {
            return Ok(bytes.first_chunk().map(|key| (Frame::Opening((*key).into()), key.len())));
        }
        let number = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        match (number(0), number(4), number(8)) {
            (Some(FAREWELL_MARK), Some(code), Some(length)) => {
                check_farewell_length(length as usize)?;
                let end = 12 + length as usize;
                Ok(bytes.get(12..end).map(|text| (farewell(code, text), end)))
            }
            (Some(FAREWELL_MARK) | None, ..) => Ok(None),
            (Some(length), ..) if length as usize > self.message_limit => {
                Err(Farewell::message_too_large(length as usize, self.message_limit))
            }
            (Some(length), ..) => {
                let end = 4 + length as usize;
                Ok(bytes.get(4..end).map(|message| (Frame::Message(message.to_vec()), end)))
            }
        }
    }
}

/// Reads the relay's WebSocket frames.
pub(super) struct SocketDecoder {
    message_limit: usize,
    is_open: bool,
    message: Vec<u8>,
}

impl SocketDecoder {
    pub(super) fn new(message_limit: usize) -> Self {
        Self { message_limit, is_open: false, message: Vec::new() }
    }

    pub(super) fn decode(&mut self, frame: &[u8]) -> Decoded {
        let (&kind, body) = frame.split_first().ok_or_else(|| malformed("a frame is empty"))?;
        match (kind, self.is_open) {
            (OPENING, false) => {
                let key: [u8; 32] = body.try_into().map_err(|_| malformed("a bad opening"))?;
                self.is_open = true;
                Ok(Some(Frame::Opening(key.into())))
            }
            (DATAGRAM, true) => Ok(Some(Frame::Datagram(body.to_vec()))),
            (PART | LAST_PART, true) => {
                let size = self.message.len() + body.len();
                if size > self.message_limit {
                    return Err(Farewell::message_too_large(size, self.message_limit));
                }
                self.message.extend_from_slice(body);
                Ok((kind == LAST_PART).then(|| Frame::Message(std::mem::take(&mut self.message))))
            }
            (FAREWELL, _) => {
                let (code, text) =
                    body.split_first_chunk().ok_or_else(|| malformed("a close has no code"))?;
                check_farewell_length(text.len())?;
                Ok(Some(farewell(u32::from_le_bytes(*code), text)))
            }
            (KEEP_ALIVE, _) => Ok(None),
            _ => Err(malformed("a frame is unknown or out of place")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: [u8; 32] = [7; 32];
    const LIMIT: usize = 5;

    fn bye() -> Farewell {
        Farewell::new(CloseCode(9), "adiós")
    }

    fn from_stream(bytes: &[u8], chunk_bytes: usize) -> Result<Vec<Frame>, CloseCode> {
        let (mut decoder, mut frames) = (StreamDecoder::new(LIMIT), Vec::new());
        for chunk in [&KEY, bytes].concat().chunks(chunk_bytes) {
            decoder.extend(chunk);
            while let Some(frame) = decoder.next().map_err(|fault| fault.code)? {
                frames.push(frame);
            }
        }
        Ok(frames)
    }

    fn from_socket(frames: &[&[u8]]) -> Result<Vec<Frame>, CloseCode> {
        let mut decoder = SocketDecoder::new(LIMIT);
        let decode = |frame: &&[u8]| decoder.decode(frame).map_err(|fault| fault.code).transpose();
        frames.iter().filter_map(decode).collect()
    }

    fn opening() -> Vec<u8> {
        [&[OPENING][..], &KEY].concat()
    }

    #[test]
    fn a_stream_gives_the_same_frames_however_it_is_cut() {
        let bytes = [&b"\x05\0\0\0hello\0\0\0\0"[..], &stream_farewell(&bye())].concat();
        for chunk_bytes in 1..70 {
            let expected = [
                Frame::Opening(KEY.into()),
                Frame::Message(b"hello".to_vec()),
                Frame::Message(Vec::new()),
                Frame::Farewell(CloseCode(9), "adiós".to_owned()),
            ];
            assert_eq!(from_stream(&bytes, chunk_bytes).unwrap(), expected);
        }
    }

    #[test]
    fn a_stream_is_refused_by_a_length_before_the_bytes_come() {
        assert_eq!(from_stream(&[6, 0, 0, 0], 1), Err(CloseCode::MESSAGE_TOO_LARGE));
        assert_eq!(from_stream(&[0xFF; 12], 1), Err(CloseCode::MALFORMED));
    }

    #[test]
    fn a_datagram_passes_between_the_parts_of_a_message() {
        let frames: [&[u8]; 6] =
            [&opening(), b"\x01hel", b"\0tick", &[KEEP_ALIVE], b"\x02lo", &socket_farewell(&bye())];
        let expected = [
            Frame::Opening(KEY.into()),
            Frame::Datagram(b"tick".to_vec()),
            Frame::Message(b"hello".to_vec()),
            Frame::Farewell(CloseCode(9), "adiós".to_owned()),
        ];
        assert_eq!(from_socket(&frames).unwrap(), expected);
    }

    #[test]
    fn a_socket_that_breaks_a_rule_is_refused() {
        let parts: [&[u8]; 3] = [&opening(), b"\x01hel", b"\x01lo!"];
        assert_eq!(from_socket(&parts), Err(CloseCode::MESSAGE_TOO_LARGE));
        for early in [&b"\0tick"[..], b"\x02hi", b"\x04short"] {
            assert_eq!(from_socket(&[early]), Err(CloseCode::MALFORMED), "{early:?}");
        }
        for bad in [&[][..], &[6], &[FAREWELL, 1], &[FAREWELL; 1006], &opening()] {
            assert_eq!(from_socket(&[&opening(), bad]), Err(CloseCode::MALFORMED), "{bad:?}");
        }
    }
}
