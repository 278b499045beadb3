//! The parts of moves that hit at close range. Each hits a fighter once.

use retick::prelude::*;

use crate::blow::{Attack, Blows, Push};
use crate::hitbox::Targets;
use crate::{Action, Activity, Body, Cause, Data, Effect, Fighter, Invulnerable, Seats};

system! {
    pub(crate) Strikes {
        query! {
            fn strike(
                now: Tick,
                fighter: View<Fighter>,
                body: View<Body>,
                action: &mut ViewMut<Action>,
                fighters: Lookup<Fighter>,
                bodies: Lookup<Body>,
                invulnerable: Lookup<Invulnerable>,
                blows: &mut ResMut<Blows>,
                data: Res<Data>,
            ) {
                let Some(&(mut performance)) = action.performance() else { return };
                let targets = Targets { fighters, bodies, invulnerable };
                for part in action.live_parts(now, &data) {
                    let Effect::Strike(strike) = part.effect else { continue };
                    let struck = &mut performance.struck[part.id.index()];
                    let spared = struck.and(Seats::only(fighter.seat));
                    let fresh = targets.within(strike.hitbox.of(&body)).without(spared);
                    if !fresh.is_empty() {
                        *struck = struck.and(fresh);
                        blows.deal(
                            fresh,
                            Attack {
                                attacker: Some(fighter.seat),
                                cause: Cause::Move(performance.slot),
                                hit: strike.hit.times(performance.power),
                                push: Push::From(body.position.xz()),
                            },
                        );
                        action.activity = Activity::Performing(performance);
                    }
                }
            }
        }
    }
}
