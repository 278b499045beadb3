//! Guarding, the stamina that pays for it, and the guard break. A guard stops blows from all sides.

use retick::prelude::*;

use crate::game::STEP;
use crate::intent::Intent;
use crate::{Action, Activity, Body, Button, Data, Event, Fighter};

/// What guarding and dashing cost.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stamina {
    /// What is left.
    pub points: Fixed,
    /// Full stamina.
    pub max: Fixed,
}

impl Stamina {
    /// From 0 to 1.
    pub fn fraction(&self) -> Fixed {
        self.points / self.max
    }

    pub(crate) fn spend(&mut self, points: Fixed) {
        self.points = (self.points - points).max(Fixed::ZERO);
    }
}

system! {
    pub(crate) Guard {
        query! {
            fn raise_or_lower(
                now: Tick,
                intent: View<Intent>,
                body: View<Body>,
                action: &mut ViewMut<Action>,
            ) {
                let wanted = intent.holds(Button::Guard) && body.grounded;
                if wanted && action.is_free() {
                    action.start(Activity::Guarding { until: now }, now);
                } else if !wanted && action.is_guarding() && action.can_react(now) {
                    action.start(Activity::Free, now);
                }
            }
        }
    }

    pub(crate) Tire {
        query! {
            fn drain_or_recover(
                action: View<Action>,
                body: View<Body>,
                stamina: &mut ViewMut<Stamina>,
                data: Res<Data>,
            ) {
                let rules = &data.rules.guard;
                let resting = body.grounded && !matches!(action.activity, Activity::Dashing { .. });
                if action.is_guarding() {
                    stamina.spend(rules.drain * STEP);
                } else if resting && stamina.points < stamina.max {
                    stamina.points =
                        stamina.points.move_towards(stamina.max, rules.recovery * STEP);
                }
            }
        }
        query! {
            fn break_guard(
                now: Tick,
                fighter: View<Fighter>,
                stamina: View<Stamina>,
                action: &mut ViewMut<Action>,
                data: Res<Data>,
                events: &mut Emit<Event>,
            ) {
                if action.is_guarding() && stamina.points <= Fixed::ZERO {
                    let until = now + data.rules.guard.break_ticks.into();
                    action.start(Activity::Dazed { until }, now);
                    events.emit(Event::GuardBroken(fighter.seat));
                }
            }
        }
    }
}
