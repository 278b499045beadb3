//! The heavy attack, which charges while held and strikes on release.

use retick::prelude::*;

use crate::game::progress;
use crate::intent::Intent;
use crate::{Action, Activity, Button, Data, Event, Fighter, Performance, Slot};

impl Action {
    /// How full the charge is, from 0 to 1, while the fighter is charging.
    pub fn charge(&self, now: Tick, data: &Data) -> Option<Fixed> {
        let full_at = self.since + data.rules.heavy.charge_ticks.into();
        (self.activity == Activity::Charging).then(|| progress(self.since, full_at, now))
    }
}

system! {
    pub(crate) Heavy {
        query! {
            fn charge(
                now: Tick,
                fighter: View<Fighter>,
                intent: &mut ViewMut<Intent>,
                action: &mut ViewMut<Action>,
                data: Res<Data>,
                events: &mut Emit<Event>,
            ) {
                let (held, rules) = (intent.holds(Button::Heavy), &data.rules.heavy);
                let Some(charge) = action.charge(now, &data) else {
                    if (held || intent.pressed(Button::Heavy)) && action.is_free() {
                        intent.consume(Button::Heavy);
                        action.start(Activity::Charging, now);
                        events.emit(Event::Charging(fighter.seat));
                    }
                    return;
                };
                if action.age(now) == u64::from(rules.charge_ticks) {
                    events.emit(Event::Charged(fighter.seat));
                }
                if (!held || action.age(now) >= u64::from(rules.hold_ticks))
                    && let Some(character) = data.get(fighter.loadout.character)
                {
                    let power = Fixed::ONE.lerp(rules.full_power, charge);
                    let blow =
                        Performance { power, ..Performance::new(character.heavy, Slot::Heavy) };
                    action.start(Activity::Performing(blow), now);
                }
            }
        }
    }
}
