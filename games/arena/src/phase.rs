//! The course of a round: countdown, play and results. The relay runs the lobby and the rematch.

use retick::prelude::*;

use crate::{Config, Event, Outcome, TICKS_PER_SECOND};

/// The resource that says how far the round has come. Every `until` is the first tick after.
#[derive(Resource, Clone, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Fighters stand ready and cannot act.
    Countdown {
        /// The start of play.
        until: Tick,
    },
    /// The fight is on.
    Play {
        /// Its first tick.
        since: Tick,
        /// When time runs out.
        until: Tick,
    },
    /// The round is decided, and nobody can be hurt any more.
    Results {
        /// The tick of the decision.
        since: Tick,
        /// When the game reports the outcome, so that players see it before the next round.
        until: Tick,
        /// The result.
        outcome: Outcome,
    },
}

impl Phase {
    /// The ticks that this phase has left.
    pub fn ticks_left(&self, now: Tick) -> u64 {
        let (Self::Countdown { until } | Self::Play { until, .. } | Self::Results { until, .. }) =
            self;
        until.saturating_since(now)
    }

    /// The same in seconds, rounded up, as a clock shows it.
    pub fn seconds_left(&self, now: Tick) -> u64 {
        self.ticks_left(now).div_ceil(TICKS_PER_SECOND.into())
    }

    /// Whether the fight is on.
    pub fn is_play(&self) -> bool {
        matches!(self, Self::Play { .. })
    }

    /// The result, once there is one.
    pub fn outcome(&self) -> Option<&Outcome> {
        match self {
            Self::Results { outcome, .. } => Some(outcome),
            _ => None,
        }
    }
}

system! {
    pub(crate) CountDown {
        query! {
            fn count_down(
                now: Tick,
                phase: &mut ResMut<Phase>,
                round: Res<Round>,
                config: Res<Config>,
                events: &mut Emit<Event>,
            ) {
                let Phase::Countdown { until } = **phase else { return };
                let seconds = phase.seconds_left(now);
                if now >= until {
                    let length = u64::from(config.seconds) * u64::from(TICKS_PER_SECOND);
                    **phase = Phase::Play { since: now, until: now + length };
                    events.emit(Event::Started);
                } else if now == round.started.next()
                    || seconds < phase.seconds_left(now.previous())
                {
                    events.emit(Event::Countdown(seconds.try_into().unwrap_or(u8::MAX)));
                }
            }
        }
    }
}
