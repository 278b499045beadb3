//! The roster as it travels.

use retick::desync::Report;
use retick::ecs::State;
use retick::{Build, Seat, Tick};

use crate::Mode;

#[derive(State, Clone, Debug)]
pub(crate) struct RosterUpdate {
    /// Only in the first update of an admission, which has every line.
    pub(crate) head: Option<RosterHead>,
    /// The lines that changed, each with its place in the list, in order.
    pub(crate) lines: Vec<(u16, RosterLine)>,
}

#[derive(State, Clone, Debug)]
pub(crate) struct RosterHead {
    pub(crate) relay: WireMachine,
    pub(crate) seats: u8,
}

#[derive(State, Clone, Debug)]
pub(crate) struct WireMachine {
    pub(crate) label: String,
    pub(crate) build: Build,
}

#[derive(State, Clone, Debug, Default)]
pub(crate) struct RosterLine {
    pub(crate) name: String,
    pub(crate) machine: Option<WireMachine>,
    pub(crate) seat: Option<Seat>,
    pub(crate) mode: Mode,
    pub(crate) present: bool,
    pub(crate) left_after_start: bool,
    pub(crate) finished: Option<(Tick, u32)>,
    pub(crate) relay_crc: Option<u32>,
    pub(crate) checked_ticks: u64,
    pub(crate) desyncs: u64,
    pub(crate) report: Option<Report>,
}
