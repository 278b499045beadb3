//! The bytes of a room's saved state.
//!
//! Every field here is part of a stored format. No type of the wire is used, so the protocol can
//! change without it.

use retick::Tick;
use retick::ecs::State;
use sha2::{Digest, Sha256};

use crate::ResumeError;
use crate::wire::Wishes;

const MAGIC: [u8; 4] = *b"RTKS";
const FORMAT_VERSION: u16 = 1;
const DIGEST_BYTES: usize = 8;

#[derive(State, Clone, Debug, PartialEq)]
pub(super) struct Saved {
    pub(super) match_id: u64,
    pub(super) epoch: u32,
    /// The tick and the CRC that the replay begins with.
    pub(super) origin: (Tick, u32),
    pub(super) wishes: SavedWishes,
    /// Its name and public key.
    pub(super) creator: Option<(String, [u8; 32])>,
    pub(super) owners: Vec<Option<SavedOwner>>,
    /// The latest round's number, last tick and outcome.
    pub(super) result: Option<(u32, Tick, String)>,
}

/// The room's part of its creator's [`Wishes`], with the seed, config and bots as they are now.
#[derive(State, Clone, Debug, PartialEq)]
pub(super) struct SavedWishes {
    pub(super) seats: u8,
    pub(super) bots: u8,
    seed: u64,
    pub(super) config: Vec<u8>,
    pub(super) last_tick: Option<Tick>,
    pause_ms: u32,
    repeats_setup: bool,
    has_lobby: bool,
    bots_fill: bool,
    bots_stand_in: bool,
    spectator_delay_ms: u32,
    is_stream_only: bool,
}

#[derive(State, Clone, Debug, PartialEq)]
pub(super) struct SavedOwner {
    pub(super) name: String,
    pub(super) key: [u8; 32],
    pub(super) player: u8,
    pub(super) is_awaited: bool,
    pub(super) arrival: u64,
    pub(super) loadout: Vec<u8>,
    pub(super) is_ready: bool,
    pub(super) first_tick: Option<Tick>,
}

impl Saved {
    pub(super) fn to_file(&self) -> Vec<u8> {
        let mut bytes = (MAGIC, FORMAT_VERSION).to_bytes();
        self.encode(&mut bytes);
        let digest = Sha256::digest(&bytes);
        [&bytes, &digest[..DIGEST_BYTES]].concat()
    }

    pub(super) fn from_file(bytes: &[u8]) -> Result<Self, ResumeError> {
        let (checked, digest) =
            bytes.split_last_chunk::<DIGEST_BYTES>().ok_or(ResumeError::Damaged)?;
        let after_magic = checked.strip_prefix(&MAGIC).and_then(<[u8]>::split_first_chunk);
        let (version, body) = after_magic.ok_or(ResumeError::Damaged)?;
        match u16::from_le_bytes(*version) {
            newer if newer > FORMAT_VERSION => Err(ResumeError::NewerFormat(newer)),
            _ if !Sha256::digest(checked).starts_with(digest) => Err(ResumeError::Damaged),
            _ => Self::from_bytes(body).map_err(|_| ResumeError::Damaged),
        }
    }
}

impl From<Wishes> for SavedWishes {
    fn from(wishes: Wishes) -> Self {
        Self {
            seats: wishes.seats,
            bots: wishes.bots,
            seed: wishes.seed.unwrap_or_default(),
            config: wishes.config.unwrap_or_default(),
            last_tick: wishes.last_tick,
            pause_ms: wishes.pause_ms,
            repeats_setup: wishes.repeats_setup,
            has_lobby: wishes.has_lobby,
            bots_fill: wishes.bots_fill,
            bots_stand_in: wishes.bots_stand_in,
            spectator_delay_ms: wishes.spectator_delay_ms,
            is_stream_only: wishes.is_stream_only,
        }
    }
}

/// It names every field, so that a new wish does not compile until it is given a place.
impl From<SavedWishes> for Wishes {
    fn from(saved: SavedWishes) -> Self {
        Self {
            seats: saved.seats,
            bots: saved.bots,
            seed: Some(saved.seed),
            config: Some(saved.config),
            last_tick: saved.last_tick,
            pause_ms: saved.pause_ms,
            repeats_setup: saved.repeats_setup,
            has_lobby: saved.has_lobby,
            bots_fill: saved.bots_fill,
            bots_stand_in: saved.bots_stand_in,
            spectator_delay_ms: saved.spectator_delay_ms,
            is_stream_only: saved.is_stream_only,
            // These are a client's own.
            mode: Default::default(),
            loadouts: Vec::new(),
            stop_at: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::samples::{ROOM_REPLAY, sample};

    #[test]
    fn the_sample_has_these_values_and_is_written_the_same() {
        let replay = retick::replay::Replay::from_bytes(sample(ROOM_REPLAY)).unwrap();
        let ada = SavedOwner {
            name: "ada".to_owned(),
            key: [1; 32],
            player: 1,
            is_awaited: true,
            arrival: 4,
            loadout: Vec::new(),
            is_ready: false,
            first_tick: Some(Tick(6)),
        };
        let expected = Saved {
            match_id: 0x0102_0304_0506_0708,
            epoch: 9,
            origin: (Tick(0), replay.crc(Tick(0)).unwrap()),
            wishes: SavedWishes {
                seats: 3,
                bots: 1,
                seed: 77,
                config: (40_u64, [0_u64; 2], false).to_bytes(),
                last_tick: Some(Tick(600)),
                pause_ms: 1500,
                repeats_setup: false,
                has_lobby: true,
                bots_fill: false,
                bots_stand_in: true,
                spectator_delay_ms: 250,
                is_stream_only: false,
            },
            creator: Some(("zoë".to_owned(), [2; 32])),
            owners: vec![None, Some(ada)],
            result: Some((1, Tick(40), "seat 1".to_owned())),
        };
        assert_eq!(expected.to_file(), sample("room-v1.saved"));
        assert_eq!(Saved::from_file(&sample("room-v1.saved")), Ok(expected));
    }
}
