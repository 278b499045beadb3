//! What a broken client might send.

use retick::Game;
use retick::math::Rng;

use super::LightClient;
use crate::limits::{MAX_CLIENT_MESSAGE_BYTES, MAX_DATAGRAM_BYTES};
use crate::wire::{self, ClientDatagram, Format, Tag};
use crate::{PROTOCOL_VERSION, Transmit};

const MIN_NOISE_BYTES: u32 = 16;
const MAX_NOISE_BYTES: u32 = 900;

/// One way to break the protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Garbage {
    /// Random bytes. Before the handshake, half of these follow a valid greeting.
    MalformedMessage,
    /// One byte more than the protocol allows.
    OversizedMessage,
    /// Random bytes.
    MalformedDatagram,
    /// One byte more than the protocol allows, which a link still carries.
    OversizedDatagram,
}

/// When it is sent.
pub enum Timing<'a, G: Game> {
    /// As the first thing on a new link.
    BeforeHandshake,
    /// On the link of this client, which has been admitted. It then bears the client's tag, since
    /// the relay does not read what bears another.
    AfterHandshake(&'a LightClient<G>),
}

impl Garbage {
    /// Every kind.
    pub const ALL: [Self; 4] = [
        Self::MalformedMessage,
        Self::OversizedMessage,
        Self::MalformedDatagram,
        Self::OversizedDatagram,
    ];

    /// A phrase for people.
    pub fn name(self) -> &'static str {
        match self {
            Self::MalformedMessage => "malformed message",
            Self::OversizedMessage => "oversized message",
            Self::MalformedDatagram => "malformed datagram",
            Self::OversizedDatagram => "oversized datagram",
        }
    }

    /// What to send.
    pub fn make<G: Game>(self, timing: Timing<'_, G>, rng: &mut Rng) -> Vec<Transmit> {
        let tag = match timing {
            Timing::BeforeHandshake => None,
            Timing::AfterHandshake(client) => client.tag(),
        };
        let length = match self {
            Self::OversizedMessage => MAX_CLIENT_MESSAGE_BYTES + 1,
            Self::OversizedDatagram => MAX_DATAGRAM_BYTES + 1,
            _ => (MIN_NOISE_BYTES + rng.below(MAX_NOISE_BYTES - MIN_NOISE_BYTES)) as usize,
        };
        let greets = self == Self::MalformedMessage && rng.below(2) == 0;
        let mut fill = |mut bytes: Vec<u8>| {
            bytes.resize_with(length, || rng.next_u32() as u8);
            bytes
        };
        match (self, tag) {
            (Self::MalformedDatagram | Self::OversizedDatagram, tag) => {
                vec![Transmit::Datagram(fill(tag.map(datagram_head::<G>).unwrap_or_default()))]
            }
            (_, Some(tag)) => vec![Transmit::Message(fill(wire::tagged(tag, &())))],
            (_, None) if greets => vec![
                Transmit::Message(wire::greeting(PROTOCOL_VERSION, &[])),
                Transmit::Message(fill(wire::admission(&()))),
            ],
            (_, None) => vec![Transmit::Message(fill(Vec::new()))],
        }
    }
}

/// The bytes with which a datagram of this tag starts.
fn datagram_head<G: Game>(tag: Tag) -> Vec<u8> {
    let empty = ClientDatagram {
        sequence: 0,
        stamp: 0,
        received: retick::Tick::ZERO,
        missing_crcs: Vec::new(),
        report: None,
        runs: Vec::new(),
    };
    empty.to_bytes(tag, Format::of::<G>(1))[..size_of::<Tag>()].to_vec()
}
