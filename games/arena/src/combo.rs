//! The light combo. Pressing again cuts a step's recovery short with the next step.

use retick::prelude::*;

use crate::intent::Intent;
use crate::{Action, Button, Data, Fighter, MovePhase, Slot};

impl Action {
    /// Whether a special or an ultimate can start: when free, or after a light attack that hit.
    pub(crate) fn can_follow_up(&self, now: Tick, data: &Data) -> bool {
        let connected = self.performance().is_some_and(|it| it.has_connected());
        self.is_free() || (connected && self.next_combo_step(now, data).is_some())
    }

    fn next_combo_step(&self, now: Tick, data: &Data) -> Option<u8> {
        let Slot::Light(step) = self.performance()?.slot else { return None };
        step.checked_add(1).filter(|_| self.move_phase(now, data) == Some(MovePhase::Recovery))
    }
}

system! {
    pub(crate) Combo {
        query! {
            fn advance(
                now: Tick,
                fighter: View<Fighter>,
                intent: &mut ViewMut<Intent>,
                action: &mut ViewMut<Action>,
                data: Res<Data>,
            ) {
                let step =
                    if action.is_free() { Some(0) } else { action.next_combo_step(now, &data) };
                if intent.pressed(Button::Light)
                    && let Some(step) = step
                    && let Some(character) = data.get(fighter.loadout.character)
                    && let Some(&id) = character.light.get(usize::from(step))
                {
                    intent.consume(Button::Light);
                    action.perform(id, Slot::Light(step), now);
                }
            }
        }
    }
}
