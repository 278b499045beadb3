//! Running, jumping, falling and bumping into each other.

use retick::prelude::*;

use crate::controls::Intent;
use crate::game::{MAX_FIGHTERS, STEP};
use crate::{Attack, Body, Event, Fighter, StageTuning, Stun, Tuning, phase};

system! {
    pub(crate) Steer Parent=phase::Action {
        query! {
            fn run(
                intent: View<Intent>,
                attack: Option<View<Attack>>,
                stun: Option<View<Stun>>,
                body: &mut ViewMut<Body>,
                tuning: Res<Tuning>,
            ) {
                let fighter = &tuning.fighter;
                let mobility = if attack.is_some() { tuning.attack.mobility } else { Fixed::ONE };
                let has_footing = body.grounded && stun.is_none();
                let grip = if has_footing { fighter.grip } else { fighter.drift };
                let wanted = intent.direction * (fighter.run_speed * mobility);
                let along_ground = body.velocity.xz().move_towards(wanted, grip * STEP);
                body.velocity = along_ground.at_height(body.velocity.y);
            }
        }
        query! {
            fn turn(
                intent: View<Intent>,
                body: &mut ViewMut<Body>,
                tuning: Res<Tuning>,
            ) None=[Attack] {
                if intent.direction != Vec2::ZERO {
                    let limit = tuning.fighter.turn_speed * STEP;
                    let turn = (intent.direction.angle() - body.heading).wrap_angle();
                    body.heading = (body.heading + turn.clamp(-limit, limit)).wrap_angle();
                }
            }
        }
        query! {
            fn jump(
                fighter: View<Fighter>,
                intent: View<Intent>,
                body: &mut ViewMut<Body>,
                tuning: Res<Tuning>,
                events: &mut Emit<Event>,
            ) None=[Attack] {
                if intent.jump && body.grounded {
                    body.velocity.y = tuning.fighter.jump_speed;
                    events.emit(Event::Jumped(fighter.seat));
                }
            }
        }
    }

    pub(crate) Travel Parent=phase::Movement {
        query! {
            fn travel(body: &mut ViewMut<Body>, tuning: Res<Tuning>) {
                fly(body, &tuning.stage);
            }
        }
    }

    pub(crate) Separate Parent=phase::Movement {
        query! {
            // Pushes are worked out before any is applied, so that no seat is favoured.
            fn separate(bodies: &mut LookupMut<Body>, tuning: Res<Tuning>) {
                let mut pushes = [None; MAX_FIGHTERS as usize];
                for (slot, (entity, body)) in pushes.iter_mut().zip(bodies.iter()) {
                    let others = bodies.iter().filter(|(other, _)| *other != entity);
                    let total: Vec2 = others
                        .map(|(other, theirs)| push(body, theirs, entity < other, &tuning))
                        .sum();
                    *slot = (total != Vec2::ZERO).then_some((entity, total));
                }
                for (entity, push) in pushes.into_iter().flatten() {
                    if let Some(body) = bodies.get_mut(entity) {
                        body.position += push.at_height(Fixed::ZERO);
                    }
                }
            }
        }
    }
}

fn fly(body: &mut Body, stage: &StageTuning) {
    let was_above = body.position.y >= Fixed::ZERO;
    body.velocity.y -= stage.gravity * STEP;
    body.position += body.velocity * STEP;
    let inside = body.position.y <= Fixed::ZERO && body.position.xz().is_within(stage.radius);
    body.grounded = inside && was_above;
    if body.grounded {
        body.position.y = Fixed::ZERO;
        body.velocity.y = Fixed::ZERO;
    } else if inside {
        // Below the top, the stage is a wall.
        body.position = body.position.xz().with_length(stage.radius).at_height(body.position.y);
    }
}

/// Each of two bodies that overlap gives way by half.
fn push(body: &Body, other: &Body, is_first: bool, tuning: &Tuning) -> Vec2 {
    let apart = body.position - other.position;
    let width = tuning.fighter.radius + tuning.fighter.radius;
    if apart.y.abs() >= tuning.fighter.height || !apart.xz().is_within(width) {
        return Vec2::ZERO;
    }
    let away = apart.xz().try_normalize().unwrap_or(if is_first { Vec2::X } else { -Vec2::X });
    away * ((width - apart.xz().length()) * Fixed::HALF)
}
