//! The relay's connection ids, by which it knows a client whose address changes.
//!
//! Every packet to the relay carries one, so they are short: four random bytes and a check byte.
//! A packet with an unknown id is answered with a reset, and the check spares the relay that work
//! for 255 of 256 random packets. It has no secret, so it holds across a restart.

use std::time::Duration;

use quinn_proto::{ConnectionId, ConnectionIdGenerator, InvalidCid, RandomConnectionIdGenerator};

use super::tls;

const FIRST_ID_RANDOM_BYTES: usize = 12;
const RANDOM_BYTES: usize = 4;

pub(super) struct CheckedIds;

fn check_byte(random: &[u8]) -> u8 {
    random.iter().fold(0xA7, |check, byte| check ^ byte)
}

impl ConnectionIdGenerator for CheckedIds {
    fn generate_cid(&mut self) -> ConnectionId {
        let random = RandomConnectionIdGenerator::new(RANDOM_BYTES).generate_cid();
        ConnectionId::new(&[&random[..], &[check_byte(&random)]].concat())
    }

    fn validate(&self, id: &ConnectionId) -> Result<(), InvalidCid> {
        match id.split_last() {
            Some((&check, random)) if check == check_byte(random) => Ok(()),
            _ => Err(InvalidCid),
        }
    }

    fn cid_len(&self) -> usize {
        RANDOM_BYTES + 1
    }

    fn cid_lifetime(&self) -> Option<Duration> {
        None
    }
}

/// A plain QUIC client's first ID starts with the name of its protocol. A port must grant streams
/// before it has read the ALPN, and so knows not to grant this client those of HTTP/3.
pub(super) fn marked_plain() -> ConnectionId {
    let random = RandomConnectionIdGenerator::new(FIRST_ID_RANDOM_BYTES).generate_cid();
    ConnectionId::new(&[tls::ALPN, &random].concat())
}

#[cfg(feature = "webtransport")]
pub(super) fn is_marked_plain(first: &ConnectionId) -> bool {
    first.starts_with(tls::ALPN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_passes_and_no_other_check_byte_does() {
        let id = CheckedIds.generate_cid();
        let passing: Vec<_> = (0..=u8::MAX)
            .map(|check| ConnectionId::new(&[&id[..RANDOM_BYTES], &[check]].concat()))
            .filter(|id| CheckedIds.validate(id).is_ok())
            .collect();
        assert_eq!(passing, [id]);
    }
}
