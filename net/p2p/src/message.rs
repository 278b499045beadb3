//! What peers tell one another beside ggrs, reliably and in order.

use retick::ecs::State;
use retick::{Identity, Tick};

const MAX_REASON_CHARS: usize = 300;

#[derive(State, Clone, Debug)]
pub(crate) enum Message {
    Hello(Box<Hello>),
    /// The sender has heard from all, and is bound to a match of these peers, by nonce.
    Ready(Vec<u64>),
    /// The CRCs of the sender's next confirmed ticks. The first of all is that of tick 0.
    Crcs(Vec<u32>),
    /// All the players that the sender has given up, with the last inputs that it has of each.
    Gone(Vec<Remains>),
    Inquiry(Vec<u8>),
    /// The sender has given up the receiver.
    Dropped,
    /// The sender needs nothing more and plays no further, for this reason.
    Goodbye(Parting, String),
}

/// What a goodbye means for those who hear it.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub(crate) enum Parting {
    Plain,
    Desync(Tick),
    ForeignDesync(Tick),
    LostContact,
}

#[derive(State, Clone, Debug)]
pub(crate) struct Hello {
    pub(crate) identity: Identity,
    pub(crate) name: String,
    pub(crate) rank: u8,
    pub(crate) seats: u8,
    pub(crate) spectators: u8,
    /// One for each of its players. These and the config stay bytes until the identity is checked.
    pub(crate) loadouts: Vec<Vec<u8>>,
    pub(crate) config: Option<Vec<u8>>,
    pub(crate) seed: Option<u64>,
    pub(crate) round_pause_ticks: Option<u64>,
    pub(crate) input_delay: u32,
    pub(crate) stop_at: Option<Tick>,
}

#[derive(State, Clone, Debug)]
pub(crate) struct Remains {
    /// The peer's place among the members.
    pub(crate) member: u8,
    /// Whether it is known to have stopped, so that it cannot be playing on elsewhere.
    pub(crate) said_goodbye: bool,
    pub(crate) first_frame: u32,
    pub(crate) frames: Vec<Vec<u8>>,
}

/// Another peer's text, as one line that is safe to print.
pub(crate) fn one_line(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_control()).take(MAX_REASON_CHARS).collect()
}
