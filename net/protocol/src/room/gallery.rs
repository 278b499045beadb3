//! The match as delayed spectators may know it.
//!
//! They are served from a second ledger that runs behind the room's, so nothing that they can ask
//! for is newer than the delay allows.

use std::collections::VecDeque;
use std::time::Duration;

use retick::{Game, Seat, Simulation, Tick};

use super::ledger::Ledger;
use super::schedule::Schedule;
use crate::RoundResult;
use crate::wire::{Format, Frame, Ticks};

pub(super) struct Gallery<G: Game> {
    pub(super) ledger: Ledger<G>,
    delay_ticks: u64,
    /// The ticks between the two ledgers, packed as on the wire.
    waiting: VecDeque<Box<[u8]>>,
    pub(super) has_begun: bool,
    /// The latest that they may know of, and those of the waiting ticks.
    pub(super) result: Option<RoundResult>,
    coming_results: VecDeque<RoundResult>,
}

/// Any tick would do, since a packed frame does not depend on its own.
const PACKED_AS: Tick = Tick(1);

impl<G: Game> Gallery<G> {
    /// Starts from a copy of `simulation`. There is none without a delay.
    pub(super) fn new(simulation: &Simulation<G>, delay_ticks: u64) -> Option<Self> {
        (delay_ticks > 0).then(|| Self {
            ledger: Ledger::copy_of(simulation),
            delay_ticks,
            waiting: VecDeque::new(),
            has_begun: false,
            result: None,
            coming_results: VecDeque::new(),
        })
    }

    fn format(&self) -> Format {
        Format::of::<G>(self.ledger.simulation().seats())
    }

    /// Takes the tick that the room has just closed, and [releases](Self::release) one if it is time.
    pub(super) fn push(&mut self, frame: &Frame) -> bool {
        let ticks = Ticks {
            closed: PACKED_AS,
            frames: vec![frame.clone()],
            early: Vec::new(),
            crcs: Vec::new(),
        };
        self.waiting.push_back(ticks.to_bytes(self.format())[..].into());
        self.waiting.len() as u64 > self.delay_ticks && self.release()
    }

    pub(super) fn note_result(&mut self, result: RoundResult) {
        self.coming_results.push_back(result);
    }

    /// When the next tick is shown, by the room's schedule.
    pub(super) fn next_release(&self, schedule: Schedule) -> Duration {
        schedule.closes(self.ledger.closed().next() + self.delay_ticks)
    }

    pub(super) fn has_caught_up(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Shows one more tick. Says whether a round began or ended in it.
    pub(super) fn release(&mut self) -> bool {
        let Some(packed) = self.waiting.pop_front() else { return false };
        let ticks = Ticks::from_bytes(&packed, self.format(), PACKED_AS);
        let mut has_news = false;
        for frame in ticks.expect("our own frame is readable").frames {
            has_news |= frame.changes.is_some();
            self.ledger.append(frame, 0);
        }
        self.has_begun = true;
        if let Some(result) =
            self.coming_results.pop_front_if(|result| result.tick <= self.ledger.closed())
        {
            (self.result, has_news) = (Some(result), true);
        }
        has_news
    }
}

/// The ledger that the peer in `seat` is served from.
pub(super) fn seen_from<'a, G: Game>(
    seat: Option<Seat>,
    live: &'a Ledger<G>,
    gallery: &'a Option<Gallery<G>>,
) -> &'a Ledger<G> {
    match (seat, gallery) {
        (None, Some(gallery)) => &gallery.ledger,
        _ => live,
    }
}

pub(super) fn seen_from_mut<'a, G: Game>(
    seat: Option<Seat>,
    live: &'a mut Ledger<G>,
    gallery: &'a mut Option<Gallery<G>>,
) -> &'a mut Ledger<G> {
    match (seat, gallery) {
        (None, Some(gallery)) => &mut gallery.ledger,
        _ => live,
    }
}
