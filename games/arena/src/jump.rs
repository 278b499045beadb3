//! Jumping, from the ground and in the air.

use retick::prelude::*;

use crate::intent::Intent;
use crate::{Action, Activity, Body, Button, Data, Event, Fighter};

system! {
    pub(crate) Jump {
        query! {
            fn jump(
                now: Tick,
                fighter: View<Fighter>,
                intent: &mut ViewMut<Intent>,
                action: &mut ViewMut<Action>,
                body: &mut ViewMut<Body>,
                data: Res<Data>,
                events: &mut Emit<Event>,
            ) {
                if intent.pressed(Button::Jump)
                    && action.can_react(now)
                    && let Some(character) = data.get(fighter.loadout.character)
                    && (body.grounded || body.air_jumps < character.air_jumps)
                {
                    intent.consume(Button::Jump);
                    action.start(Activity::Free, now);
                    body.air_jumps = if body.grounded { 0 } else { body.air_jumps + 1 };
                    body.grounded = false;
                    body.velocity.y = character.jump_speed;
                    events.emit(Event::Jumped(fighter.seat));
                }
            }
        }
    }
}
