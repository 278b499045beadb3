//! Running, sliding and falling.

use retick::prelude::*;

use crate::game::STEP;
use crate::intent::Intent;
use crate::loadout::Stats;
use crate::surface::Footing;
use crate::{Action, Activity, Body, Config, Data, Event, Fighter, Surface};

system! {
    pub(crate) Steer {
        query! {
            fn steer(
                fighter: View<Fighter>,
                stats: View<Stats>,
                intent: View<Intent>,
                action: View<Action>,
                body: &mut ViewMut<Body>,
                surfaces: Lookup<Surface>,
                data: Res<Data>,
            ) {
                let footing = Footing::of(fighter.seat, body, surfaces, &data);
                let motion = &data.rules.motion;
                let grip = match action.activity {
                    Activity::Dashing { .. } => {
                        let velocity = body.facing() * (stats.dash_speed * footing.speed);
                        return body.set_ground_velocity(velocity);
                    }
                    _ if !body.grounded => motion.drift,
                    Activity::Stunned { .. } => motion.skid * footing.grip,
                    _ => stats.grip * footing.grip,
                };
                let speed = stats.run_speed * mobility(&action, &data) * footing.speed;
                let velocity = body.velocity.xz().move_towards(intent.stick * speed, grip * STEP);
                if velocity != body.velocity.xz() {
                    body.set_ground_velocity(velocity);
                }
            }
        }
    }

    pub(crate) Travel {
        query! {
            fn travel(
                fighter: View<Fighter>,
                action: View<Action>,
                body: &mut ViewMut<Body>,
                config: Res<Config>,
                data: Res<Data>,
                events: &mut Emit<Event>,
            ) {
                let Some(stage) = data.get(config.stage) else { return };
                let motion = &data.rules.motion;
                let mut next = **body;
                next.velocity.y = match action.activity {
                    Activity::Held { .. } => return,
                    Activity::Dashing { .. } => Fixed::ZERO,
                    _ => body.velocity.y - motion.gravity * STEP,
                };
                let moved = stage.travel(body.position, next.velocity * STEP, body.height, motion);
                (next.position, next.grounded) = (moved.position, moved.grounded);
                if next.grounded {
                    (next.velocity.y, next.air_jumps) = (Fixed::ZERO, 0);
                    if !body.grounded {
                        events.emit(Event::Landed(fighter.seat));
                    }
                }
                if next != **body {
                    **body = next;
                }
            }
        }
    }
}

/// The share of its run speed that a fighter has.
fn mobility(action: &Action, data: &Data) -> Fixed {
    match action.activity {
        Activity::Free => Fixed::ONE,
        Activity::Charging => data.rules.heavy.mobility,
        Activity::Performing(it) => data.get(it.id).map_or(Fixed::ZERO, |it| it.mobility),
        _ => Fixed::ZERO,
    }
}
