//! The relay's part in one inquiry, from the client's claim to the report.

use std::time::Duration;

use retick::desync::{Evidence, Inquiry, Side};
use retick::{Game, Seat, Tick};

use super::archive::Rebuild;
use super::ledger::Ledger;
use crate::{ConnectionId, Name};

pub(super) struct Case<G: Game> {
    pub(super) connection: ConnectionId,
    pub(super) name: Name,
    pub(super) seat: Option<Seat>,
    /// The client's number for the inquiry.
    pub(super) number: u8,
    pub(super) tick: Tick,
    /// What the relay announced for the tick.
    pub(super) crc: u32,
    pub(super) deadline: Duration,
    /// The client's first message, until the relay is ready for it.
    pub(super) first_message: Vec<u8>,
    /// Why the client takes no more part. The relay still goes on to report what it alone knows.
    pub(super) given_up: Option<String>,
    pub(super) stage: Stage<G>,
}

pub(super) enum Stage<G: Game> {
    /// It holds no copy of the world.
    Queued,
    Rebuilding(Box<Rebuild<G>>),
    Captured(Box<Evidence<G>>),
    Open(Box<Inquiry<G>>),
}

impl<G: Game> Case<G> {
    /// Does one costly step towards [`Stage::Open`], and on getting there returns the first message.
    /// An error says why the tick cannot be had.
    pub(super) fn prepare(
        &mut self,
        ledger: &Ledger<G>,
        rebuilt_ticks: &mut u64,
    ) -> Result<Option<Vec<u8>>, &'static str> {
        self.stage = match std::mem::replace(&mut self.stage, Stage::Queued) {
            Stage::Queued => match ledger.evidence(self.tick) {
                Some(evidence) => Stage::Captured(Box::new(evidence)),
                None => Stage::Rebuilding(Box::new(ledger.rebuild(self.tick).ok_or(OUT_OF_REACH)?)),
            },
            Stage::Rebuilding(mut rebuild) => match rebuild.advance(rebuilt_ticks) {
                None => Stage::Rebuilding(rebuild),
                Some((crc, evidence)) if crc == self.crc => Stage::Captured(Box::new(evidence)),
                Some(_) => return Err("its own run from a keyframe differs from its first run"),
            },
            Stage::Captured(evidence) => {
                let (inquiry, message) = Inquiry::open(*evidence, Side::Relay);
                self.stage = Stage::Open(Box::new(inquiry));
                return Ok(Some(message));
            }
            open @ Stage::Open(_) => open,
        };
        Ok(None)
    }
}

pub(super) const OUT_OF_REACH: &str = "it does not have that tick";
