//! Ordered messages. The first byte gives the kind.
//!
//! A greeting and a close have the same form in every version, so that any two releases can tell
//! each other that they differ. The others hold `State` bytes.

use retick::ecs::State;
use retick::{Seat, Tick};

use super::{Choices, LobbyView, Malformed, RosterUpdate, Tag, WireMachine};
use crate::admission::PasswordProof;
use crate::{CloseReason, Mode, RoundResult};

/// The version of the protocol that this build speaks. Both ends must have the same.
pub const PROTOCOL_VERSION: u16 = 1;

const CLOSE: u8 = 0;
const GREETING: u8 = 1;
const ADMISSION: u8 = 2;
const TAGGED: u8 = 3;
const ENQUIRY: u8 = 4;
const MAGIC: &[u8] = b"retick";

pub(crate) enum Envelope<'a> {
    Close(CloseReason),
    /// What follows the version is that version's business. The relay's greeting adds its nonce.
    Greeting {
        version: u16,
        rest: &'a [u8],
    },
    /// A [`SignedHello`] or a [`Welcome`].
    Admission(&'a [u8]),
    /// From a client, in place of a hello. From the relay, a `RelayInfo`.
    Enquiry(&'a [u8]),
    /// A [`ClientMessage`] or a [`RelayMessage`].
    Tagged {
        tag: Tag,
        body: &'a [u8],
    },
}

impl<'a> Envelope<'a> {
    pub(crate) fn open(message: &'a [u8], max_bytes: usize) -> Result<Self, Malformed> {
        if message.len() > max_bytes {
            return Err(Malformed("it is too long"));
        }
        Self::split(message).ok_or(Malformed("it is not of the Retick protocol"))
    }

    fn split(message: &'a [u8]) -> Option<Self> {
        match message.split_first()? {
            (&CLOSE, body) => {
                let (code, text) = body.split_first_chunk()?;
                let text = str::from_utf8(text).ok()?;
                Some(Self::Close(CloseReason::from_link(u32::from_le_bytes(*code), text)))
            }
            (&GREETING, body) => {
                let (version, rest) = body.strip_prefix(MAGIC)?.split_first_chunk()?;
                Some(Self::Greeting { version: u16::from_le_bytes(*version), rest })
            }
            (&ADMISSION, body) => Some(Self::Admission(body)),
            (&ENQUIRY, body) => Some(Self::Enquiry(body)),
            (&TAGGED, body) => {
                let (tag, body) = body.split_first_chunk()?;
                Some(Self::Tagged { tag: Tag::from_le_bytes(*tag), body })
            }
            _ => None,
        }
    }
}

pub(crate) fn close_message(reason: &CloseReason) -> Vec<u8> {
    [&[CLOSE][..], &reason.code().to_le_bytes(), reason.text().as_bytes()].concat()
}

pub(crate) fn greeting(version: u16, rest: &[u8]) -> Vec<u8> {
    [&[GREETING], MAGIC, &version.to_le_bytes(), rest].concat()
}

pub(crate) fn admission(body: &impl State) -> Vec<u8> {
    let mut message = vec![ADMISSION];
    body.encode(&mut message);
    message
}

pub(crate) fn enquiry(body: &impl State) -> Vec<u8> {
    let mut message = vec![ENQUIRY];
    body.encode(&mut message);
    message
}

pub(crate) fn tagged(tag: Tag, body: &impl State) -> Vec<u8> {
    let mut message = [&[TAGGED][..], &tag.to_le_bytes()].concat();
    body.encode(&mut message);
    message
}

pub(crate) fn read<T: State>(body: &[u8]) -> Result<T, Malformed> {
    T::from_bytes(body).map_err(|_| Malformed("its body is unreadable"))
}

#[derive(State, Clone, Debug)]
pub(crate) struct SignedHello {
    pub(crate) key: [u8; 32],
    pub(crate) signature: [u8; 64],
    /// A [`Hello`], which is not read until the signature has been checked.
    pub(crate) hello: Vec<u8>,
}

#[derive(State, Clone, Debug)]
pub(crate) struct Hello {
    pub(crate) identity: Vec<u8>,
    pub(crate) name: String,
    pub(crate) room: String,
    pub(crate) spectates: bool,
    pub(crate) access: Access,
    pub(crate) wishes: Wishes,
}

/// What the relay reads before it lets a client near a room.
#[derive(State, Clone, Default)]
pub(crate) struct Access {
    pub(crate) may_not_create: bool,
    pub(crate) may_not_join: bool,
    /// Whether the client is coming back.
    pub(crate) was_admitted: bool,
    /// The match that it has seen running. It will enter no other.
    pub(crate) played_match: Option<u64>,
    pub(crate) password: Option<PasswordProof>,
    pub(crate) token: Option<String>,
}

impl std::fmt::Debug for Access {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Access(..)")
    }
}

/// What the room is to be like, if this client is the one that creates it, and what the client
/// wants for itself.
#[derive(State, Clone, Debug, Default)]
pub(crate) struct Wishes {
    pub(crate) seats: u8,
    pub(crate) bots: u8,
    pub(crate) seed: Option<u64>,
    pub(crate) config: Option<Vec<u8>>,
    pub(crate) last_tick: Option<Tick>,
    /// How long a round runs on after its outcome.
    pub(crate) pause_ms: u32,
    /// Whether the first tick starts a new round.
    pub(crate) repeats_setup: bool,
    pub(crate) has_lobby: bool,
    pub(crate) bots_fill: bool,
    pub(crate) bots_stand_in: bool,
    pub(crate) spectator_delay_ms: u32,
    pub(crate) is_stream_only: bool,
    /// How the client wants to be served. The room may stream to it all the same.
    pub(crate) mode: Mode,
    /// One for each local player, so also how many seats the client wants.
    pub(crate) loadouts: Vec<Option<Vec<u8>>>,
    /// Where the client stops. If it is coming back, the match may have passed that meanwhile.
    pub(crate) stop_at: Option<Tick>,
}

#[derive(State, Clone, Debug)]
pub(crate) struct Welcome {
    pub(crate) match_id: u64,
    pub(crate) epoch: u32,
    pub(crate) tag: Tag,
    /// The seats that this connection plays, in the order of its local players. A spectator has none.
    pub(crate) seats: Vec<Seat>,
    /// How many seats are filled, if the clock has yet to start.
    pub(crate) waiting: Option<u8>,
    pub(crate) last_tick: Option<Tick>,
    /// What it takes to create the room again, if its match has yet to start.
    pub(crate) wishes: Option<Wishes>,
    pub(crate) mode: Mode,
    /// For a streamed client, the first update of its view.
    pub(crate) snapshot: Vec<u8>,
}

#[derive(State, Clone, Debug)]
pub(crate) enum ClientMessage {
    /// `InputRun`s that are too long for a datagram.
    Inputs(Vec<u8>),
    SnapshotRequest {
        /// Without one, the client is far behind.
        mismatch: Option<Mismatch>,
        /// The tick at which the client will stop.
        not_after: Option<Tick>,
    },
    /// About the mismatch of the latest request, with the client's first message.
    OpenInquiry {
        number: u8,
        first: Vec<u8>,
    },
    Inquiry {
        number: u8,
        turn: Turn,
    },
    /// Asks for the roster.
    Introduce(Box<WireMachine>),
    /// It has checked its last tick, and has no inquiry open.
    Finished {
        tick: Tick,
        crc: u32,
        checked_ticks: u64,
        desyncs: u64,
    },
    Choose(Box<Choices>),
    /// Its view had the wrong CRC, and is to be opened again.
    ViewRequest {
        tick: Tick,
        /// As the update gave it.
        relay_crc: u32,
        client_crc: u32,
    },
}

/// What a client claims to have found.
#[derive(State, Clone, Copy, Debug)]
pub(crate) struct Mismatch {
    pub(crate) tick: Tick,
    /// The client's.
    pub(crate) crc: u32,
    pub(crate) untracked: bool,
}

#[derive(State, Clone, Debug)]
pub(crate) enum Turn {
    /// A message of a `retick::desync::Inquiry`.
    Say(Vec<u8>),
    /// The sender is done with the inquiry, for this reason if it ended early.
    Stop(String),
}

#[derive(State, Clone, Debug)]
pub(crate) enum RelayMessage {
    /// `Ticks` that are too many or too long for a datagram.
    Ticks(Vec<u8>),
    /// It checks itself as it loads. The tick's announced CRC would not do for that, since it
    /// misses writes that bypass change tracking.
    Snapshot(Vec<u8>),
    Inquiry {
        number: u8,
        turn: Turn,
    },
    Roster(Box<RosterUpdate>),
    Lobby(Box<LobbyView>),
    /// The mean cost of the room's latest ticks.
    TickTime {
        nanos: u32,
    },
    /// Answers a request for a view. If it answers one for a snapshot, the client is streamed from
    /// now on.
    View {
        edition: u8,
        first_update: Vec<u8>,
    },
    /// Of the latest edition, and not to be lost.
    Update {
        tick: Tick,
        bytes: Vec<u8>,
    },
    /// A view may lack what decides a round, so a streamed client is told.
    RoundEnded(RoundResult),
}
