//! The ultimate, and the meter that pays for it.

use retick::prelude::*;

use crate::blow::Blows;
use crate::intent::Intent;
use crate::loadout::{Stats, scale};
use crate::{Action, Button, Cause, Data, Event, Fighter, Slot};

/// Fills as a fighter deals and takes damage. It outlasts a knockout.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Meter {
    /// What it holds.
    pub points: u16,
    /// What an ultimate costs.
    pub max: u16,
}

impl Meter {
    /// Whether the ultimate can be used.
    pub fn is_full(&self) -> bool {
        self.points >= self.max
    }

    /// From 0 to 1.
    pub fn fraction(&self) -> Fixed {
        Fixed::ratio(self.points.into(), self.max.max(1).into()).min(Fixed::ONE)
    }
}

system! {
    pub(crate) Ultimate {
        query! {
            fn start(
                now: Tick,
                fighter: View<Fighter>,
                intent: &mut ViewMut<Intent>,
                action: &mut ViewMut<Action>,
                meter: &mut ViewMut<Meter>,
                data: Res<Data>,
            ) {
                if intent.pressed(Button::Ultimate)
                    && meter.is_full()
                    && action.can_follow_up(now, &data)
                    && let Some(character) = data.get(fighter.loadout.character)
                {
                    intent.consume(Button::Ultimate);
                    meter.points = 0;
                    action.perform(character.ultimate, Slot::Ultimate, now);
                }
            }
        }
    }

    pub(crate) FillMeter {
        query! {
            fn fill(
                fighter: View<Fighter>,
                stats: View<Stats>,
                meter: &mut ViewMut<Meter>,
                blows: Res<Blows>,
                data: Res<Data>,
                events: &mut Emit<Event>,
            ) {
                let (seat, rules) = (fighter.seat, &data.rules.meter);
                let dealt =
                    blows.dealt_by(seat).filter(|it| it.cause != Cause::Move(Slot::Ultimate));
                let dealt = dealt.map(|blow| Fixed::from(blow.hit.damage) * rules.per_damage_dealt);
                let taken = blows.taken_by(seat);
                let taken = taken.map(|blow| Fixed::from(blow.hit.damage) * rules.per_damage_taken);
                let earned: Fixed = dealt.chain(taken).sum();
                if earned > Fixed::ZERO && !meter.is_full() {
                    let points = scale(1, earned * stats.meter_factor);
                    meter.points = meter.points.saturating_add(points).min(meter.max);
                    if meter.is_full() {
                        events.emit(Event::MeterFilled(seat));
                    }
                }
            }
        }
    }
}
