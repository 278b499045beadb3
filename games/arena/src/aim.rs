//! Which way a fighter faces. It turns to the aim or the stick, and at once when a move begins.

use retick::prelude::*;

use crate::game::STEP;
use crate::hitbox::nearness;
use crate::intent::Intent;
use crate::{Action, Activity, AimRules, Body, Data};

system! {
    pub(crate) Turn {
        query! {
            fn turn(
                entity: Entity,
                now: Tick,
                intent: View<Intent>,
                action: View<Action>,
                bodies: &mut LookupMut<Body>,
                data: Res<Data>,
            ) {
                let Some(body) = bodies.get(entity) else { return };
                let rules = &data.rules.aim;
                let wanted = || intent.heading().unwrap_or(body.heading);
                let heading = match action.activity {
                    Activity::Performing(_) | Activity::Throwing { .. } if action.since == now => {
                        let rivals = bodies.iter().filter(|(other, _)| *other != entity);
                        let rivals = rivals.map(|(_, rival)| rival.position);
                        intent
                            .aim
                            .unwrap_or_else(|| assisted(wanted(), body.position, rivals, rules))
                    }
                    Activity::Free
                    | Activity::Guarding { .. }
                    | Activity::Charging
                    | Activity::Holding { .. } => towards(body.heading, wanted(), rules),
                    _ => return,
                };
                if heading != body.heading
                    && let Some(body) = bodies.get_mut(entity)
                {
                    body.heading = heading;
                }
            }
        }
    }
}

fn towards(heading: Fixed, wanted: Fixed, rules: &AimRules) -> Fixed {
    let limit = rules.turn_speed.to_radians() * STEP;
    (heading + (wanted - heading).wrap_angle().clamp(-limit, limit)).wrap_angle()
}

/// Keys give only eight directions, so a move finds the nearest rival who is roughly in front.
fn assisted(
    heading: Fixed,
    here: Vec3,
    rivals: impl Iterator<Item = Vec3>,
    rules: &AimRules,
) -> Fixed {
    let bearing = |rival: Vec3| (rival - here).xz().angle();
    rivals
        .filter(|rival| (*rival - here).is_within(rules.assist_range))
        .filter(|rival| {
            (bearing(*rival) - heading).wrap_angle().abs() <= rules.assist_angle.to_radians()
        })
        .min_by_key(|rival| nearness(here, *rival))
        .map_or(heading, bearing)
}
