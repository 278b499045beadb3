//! What both ends give out.

use std::collections::VecDeque;
use std::fmt;

use retick::ecs::State;
use retick::{Game, Round, Simulation, Tick};

use crate::CloseReason;
use crate::limits::MAX_QUEUED_EVENTS;

/// Something to do on a link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Transmit {
    /// Send this unreliably. Drop it if the link is congested.
    Datagram(Vec<u8>),
    /// Send this on the ordered, reliable channel.
    Message(Vec<u8>),
    /// Close the link with this reason's code and text. Nothing more follows for it.
    Close(CloseReason),
}

impl Transmit {
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Datagram(bytes) | Self::Message(bytes) => bytes.len(),
            Self::Close(_) => 0,
        }
    }

    pub(crate) fn farewell(reason: &CloseReason) -> [Self; 2] {
        [Self::Message(reason.to_message()), Self::Close(reason.clone())]
    }
}

/// Tells one match from another, and one run of a match from the same match resumed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MatchId {
    /// Drawn at random when the room is created.
    pub id: u64,
    /// How many times the match has been resumed.
    pub epoch: u32,
}

impl fmt::Display for MatchId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}.{}", self.id, self.epoch)
    }
}

/// How a client learns what happens in the match.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// It is sent everyone's inputs, and simulates the whole world.
    #[default]
    Lockstep,
    /// It is sent its own view of the relay's world, and predicts only what it owns.
    Stream,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Lockstep => "lockstep",
            Self::Stream => "stream",
        })
    }
}

/// The first tick at which a client's world differed from the relay's. For a streamed client, both
/// CRCs are of its view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Desync {
    /// The tick.
    pub tick: Tick,
    /// The relay's CRC of it.
    pub relay_crc: u32,
    /// The client's.
    pub client_crc: u32,
    /// Whether the client's audit found a write that bypassed change tracking. The CRCs may then
    /// be equal.
    pub untracked: bool,
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick: Tick(tick), relay_crc, client_crc, untracked } = self;
        write!(f, "desync at tick {tick}: relay CRC {relay_crc:08x}, client CRC {client_crc:08x}")?;
        if *untracked { f.write_str(", and a write bypassed change tracking") } else { Ok(()) }
    }
}

/// The round that an outcome is reported for.
pub(crate) fn round_number<G: Game>(simulation: &Simulation<G>) -> u32 {
    simulation.world().resource::<Round>().map_or(1, |round| round.number)
}

/// Events that wait to be taken.
pub(crate) struct Events<E>(VecDeque<E>);

impl<E> Events<E> {
    pub(crate) fn new() -> Self {
        Self(VecDeque::new())
    }

    pub(crate) fn push(&mut self, event: E) {
        if self.0.len() == MAX_QUEUED_EVENTS {
            self.0.pop_front();
        }
        self.0.push_back(event);
    }

    pub(crate) fn pop(&mut self) -> Option<E> {
        self.0.pop_front()
    }
}
