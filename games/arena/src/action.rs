//! The one thing that a fighter is doing. Each mechanic starts its own activity from
//! [`Activity::Free`]; those that simply run out end here.

use retick::prelude::*;

use crate::{Data, PartId, Performance};

/// What a fighter on the stage is doing. Its pose follows from this and its [`Body`](crate::Body).
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Action {
    /// What it is.
    pub activity: Activity,
    /// The tick in which it began.
    pub since: Tick,
}

/// The things that a fighter can be doing. Every `until` is the first tick after.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// Standing, running, jumping or falling, and ready for anything.
    Free,
    /// Dashing the way that it faces.
    Dashing {
        /// The end.
        until: Tick,
    },
    /// Guarding.
    Guarding {
        /// A blocked hit keeps the guard up until then.
        until: Tick,
    },
    /// Charging the heavy attack.
    Charging,
    /// In a move.
    Performing(Performance),
    /// Holding another fighter.
    Holding {
        /// Whom.
        victim: Seat,
        /// The grab that caught it.
        grab: PartId,
    },
    /// In another fighter's grip.
    Held {
        /// Whose.
        by: Seat,
    },
    /// Following through after throwing a fighter or an item.
    Throwing {
        /// The end.
        until: Tick,
    },
    /// Using an item.
    Using {
        /// The end.
        until: Tick,
    },
    /// Reeling from a hit.
    Stunned {
        /// The end.
        until: Tick,
    },
    /// Helpless after a guard break.
    Dazed {
        /// The end.
        until: Tick,
    },
}

impl Action {
    pub(crate) fn new(activity: Activity, now: Tick) -> Self {
        Self { activity, since: now }
    }

    /// The ticks since it began: 0 in its first.
    pub fn age(&self, now: Tick) -> u64 {
        now.saturating_since(self.since)
    }

    /// The move that the fighter is in.
    pub fn performance(&self) -> Option<&Performance> {
        match &self.activity {
            Activity::Performing(performance) => Some(performance),
            _ => None,
        }
    }

    /// Whether the fighter can start something.
    pub fn is_free(&self) -> bool {
        self.activity == Activity::Free
    }

    /// Whether the fighter is guarding.
    pub fn is_guarding(&self) -> bool {
        matches!(self.activity, Activity::Guarding { .. })
    }

    /// Whether the fighter is free, or could drop its guard at once to jump, dash or grab.
    pub(crate) fn can_react(&self, now: Tick) -> bool {
        self.is_free() || matches!(self.activity, Activity::Guarding { until } if now >= until)
    }

    pub(crate) fn start(&mut self, activity: Activity, now: Tick) {
        *self = Self::new(activity, now);
    }

    fn has_run_out(&self, now: Tick, data: &Data) -> bool {
        match self.activity {
            Activity::Dashing { until }
            | Activity::Throwing { until }
            | Activity::Using { until }
            | Activity::Stunned { until }
            | Activity::Dazed { until } => now >= until,
            Activity::Performing(_) => self.move_phase(now, data).is_none(),
            _ => false,
        }
    }
}

system! {
    pub(crate) Finish {
        query! {
            fn finish(now: Tick, action: &mut ViewMut<Action>, data: Res<Data>) {
                if action.has_run_out(now, &data) {
                    action.start(Activity::Free, now);
                }
            }
        }
    }
}
