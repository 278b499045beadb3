//! The clock of the confirmed view.
//!
//! Confirmed ticks arrive unevenly. The clock runs on real time, and leans towards the pace of the
//! tick that was latest in the last few seconds, so that it seldom needs one that is not there.
//! On a streamed client, a tick is there once the budget has let all its changes through.

use retick::Tick;

use super::MotionSettings;
use super::moment::{Moment, ticks_between};

/// A late tick is remembered for between one and two of these.
const MEMORY_SECONDS: f32 = 1.5;
/// A longer wait is an outage, which no delay should try to cover.
const MAX_JITTER_SECONDS: f32 = 0.3;
/// Further behind than this, the view jumps.
const MAX_CATCH_UP_SECONDS: f32 = 1.5;
/// The time constants of an error. Being early is the more urgent, since it means guessing.
const SLOWING_SECONDS: f32 = 0.5;
const HURRYING_SECONDS: f32 = 1.0;
/// The most by which a view runs slower or faster than the match.
pub(super) const MAX_STRETCH: f32 = 0.5;

/// Where the match stands in one frame.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// The predicted picture.
    pub(super) picture: Moment,
    pub(super) confirmed: Tick,
    /// Every change up to this tick has arrived.
    pub(super) complete: Tick,
    pub(super) is_streamed: bool,
    pub(super) oldest: Tick,
    pub(super) tick_rate: f32,
    pub(super) elapsed_seconds: f32,
}

impl Pace {
    /// Whether the picture is confirmed itself. A streamed one's ticks still arrive unevenly.
    fn is_certain(self) -> bool {
        self.confirmed == self.picture.tick && !self.is_streamed
    }
}

pub(super) struct ViewClock {
    now: Moment,
    last: Pace,
    /// How many ticks more are complete now than at the pace of the latest one: of this span of
    /// memory, and of the one before.
    reserves: [f32; 2],
    span_seconds: f32,
    /// Counts down from the last frame in which anything was predicted.
    predicting_seconds: f32,
}

impl ViewClock {
    pub(super) fn new(pace: Pace, settings: &MotionSettings) -> Self {
        let mut clock = Self {
            now: pace.picture,
            last: pace,
            reserves: [0.0; 2],
            span_seconds: 0.0,
            predicting_seconds: 0.0,
        };
        if !pace.is_certain() {
            clock.now = clock.target(settings).at_least(Moment::end_of(pace.oldest));
        }
        clock
    }

    pub(super) fn now(&self) -> Moment {
        self.now
    }

    pub(super) fn confirmed(&self) -> Tick {
        self.last.confirmed
    }

    pub(super) fn advance(&mut self, pace: Pace, settings: &MotionSettings) {
        let (seconds, rate) = (pace.elapsed_seconds, pace.tick_rate);
        let step = seconds * rate;
        let picture_step = pace.picture.since(self.last.picture).max(0.0);
        self.observe(pace);

        let next = if self.predicting_seconds > 0.0 {
            let (steady, target) = (self.now.plus(step), self.target(settings));
            let error = target.since(steady);
            let patience = if error < 0.0 { SLOWING_SECONDS } else { HURRYING_SECONDS };
            let eased = error * (1.0 - (-seconds / patience).exp());
            if error > MAX_CATCH_UP_SECONDS * rate {
                target
            } else {
                steady.plus(eased.clamp(-MAX_STRETCH * step, MAX_STRETCH * step))
            }
        } else {
            // Offline and in a replay the picture is confirmed itself, and may pause or hurry.
            self.now.plus(picture_step + MAX_STRETCH * step)
        };
        let furthest =
            Moment::end_of(pace.confirmed).plus(settings.max_extrapolation.as_secs_f32() * rate);
        self.now = next.at_most(furthest).at_least(Moment::end_of(pace.oldest));
        self.now = self.now.at_most(pace.picture);
    }

    fn observe(&mut self, pace: Pace) {
        let arrived = ticks_between(self.last.complete, pace.complete) as f32;
        let gain = arrived - pace.elapsed_seconds * pace.tick_rate;
        self.reserves = self.reserves.map(|reserve| (reserve + gain).max(0.0));
        self.span_seconds += pace.elapsed_seconds;
        if self.span_seconds >= MEMORY_SECONDS {
            (self.reserves, self.span_seconds) = ([0.0, self.reserves[0]], 0.0);
        }
        self.predicting_seconds = if pace.is_certain() {
            (self.predicting_seconds - pace.elapsed_seconds).max(0.0)
        } else {
            MEMORY_SECONDS
        };
        self.last = pace;
    }

    fn target(&self, settings: &MotionSettings) -> Moment {
        let rate = self.last.tick_rate;
        let owed = ticks_between(self.last.complete, self.last.confirmed) as f32;
        let jitter = (owed + self.reserves[0].max(self.reserves[1])).min(MAX_JITTER_SECONDS * rate);
        Moment::end_of(self.last.confirmed).plus(-jitter - settings.view_delay.as_secs_f32() * rate)
    }
}
