//! Grabbing, holding and throwing. A grab goes through a guard.

use retick::prelude::*;

use crate::blow::{Attack, Blows, Push};
use crate::fighter::in_seat;
use crate::hitbox::{Targets, nearness};
use crate::intent::Intent;
use crate::{
    Action, Activity, Body, Button, Cause, Data, Effect, Event, Fighter, Invulnerable,
    MAX_FIGHTERS, PartId, Phase, Seats, Slot,
};

/// How far a victim's feet are lifted.
const LIFT: Fixed = Fixed::ratio(2, 5);

system! {
    pub(crate) Reach {
        query! {
            fn reach(
                now: Tick,
                fighter: View<Fighter>,
                intent: &mut ViewMut<Intent>,
                action: &mut ViewMut<Action>,
                data: Res<Data>,
            ) {
                if intent.pressed(Button::Grab)
                    && action.can_react(now)
                    && let Some(character) = data.get(fighter.loadout.character)
                {
                    intent.consume(Button::Grab);
                    action.perform(character.grab, Slot::Grab, now);
                }
            }
        }
    }

    pub(crate) Hold {
        query! {
            fn throw(
                now: Tick,
                fighter: View<Fighter>,
                body: &mut ViewMut<Body>,
                intent: &mut ViewMut<Intent>,
                action: &mut ViewMut<Action>,
                blows: &mut ResMut<Blows>,
                data: Res<Data>,
            ) {
                let Activity::Holding { victim, grab } = action.activity else { return };
                let rules = &data.rules.grab;
                if !intent.pressed(Button::Grab) && action.age(now) < u64::from(rules.hold_ticks) {
                    return;
                }
                intent.consume(Button::Grab);
                action.start(Activity::Throwing { until: now + rules.throw_ticks.into() }, now);
                body.heading = intent.heading().unwrap_or(body.heading);
                if let Some(Effect::Grab(grab)) = grab.effect(&data) {
                    blows.deal(
                        Seats::only(victim),
                        Attack {
                            attacker: Some(fighter.seat),
                            cause: Cause::Throw,
                            hit: grab.hit,
                            push: Push::Along(body.facing()),
                        },
                    );
                }
            }
        }
        query! {
            // After the throw, so that a victim thrown backwards starts on that side.
            fn carry(
                entity: Entity,
                action: View<Action>,
                fighters: Lookup<Fighter>,
                bodies: &mut LookupMut<Body>,
            ) {
                if let Activity::Held { by } = action.activity
                    && let Some(&holder) = in_seat(fighters, by).and_then(|it| bodies.get(it))
                    && let Some(body) = bodies.get_mut(entity)
                {
                    let offset = holder.facing() * (holder.radius + body.radius);
                    body.position = holder.position + offset.at_height(LIFT);
                    body.heading = (holder.heading + Fixed::PI).wrap_angle();
                    (body.velocity, body.grounded) = (Vec3::ZERO, false);
                }
            }
        }
    }

    pub(crate) Seize {
        query! {
            // A hold lasts while both sides of it do. A hit on either, or a knockout, ends it.
            fn let_go(
                entity: Entity,
                now: Tick,
                fighter: View<Fighter>,
                fighters: Lookup<Fighter>,
                actions: &mut LookupMut<Action>,
            ) {
                let of = |seat| Some(actions.get(in_seat(fighters, seat)?)?.activity);
                let intact = match actions.get(entity).map(|action| action.activity) {
                    Some(Activity::Holding { victim, .. }) => {
                        of(victim) == Some(Activity::Held { by: fighter.seat })
                    }
                    Some(Activity::Held { by }) => {
                        let seat = fighter.seat;
                        matches!(of(by), Some(Activity::Holding { victim, .. }) if victim == seat)
                    }
                    _ => true,
                };
                if !intact && let Some(action) = actions.get_mut(entity) {
                    action.start(Activity::Free, now);
                }
            }
        }
        query! {
            // All attempts are known before any succeeds. One fails if the grabber is being grabbed
            // too, or if another wants the same victim.
            fn seize(
                now: Tick,
                fighters: Lookup<Fighter>,
                invulnerable: Lookup<Invulnerable>,
                bodies: &mut LookupMut<Body>,
                actions: &mut LookupMut<Action>,
                phase: Res<Phase>,
                data: Res<Data>,
                events: &mut Emit<Event>,
            ) {
                if !phase.is_play() {
                    return;
                }
                let targets = Targets { fighters, bodies: bodies.as_lookup(), invulnerable };
                let mut attempts = [None; MAX_FIGHTERS as usize];
                for (slot, (entity, _)) in attempts.iter_mut().zip(actions.iter()) {
                    *slot = attempt(entity, targets, actions.as_lookup(), now, &data);
                }
                let attempts = attempts.iter().flatten();
                let hands_on = |entity| attempts.clone().filter(|it| it.victim.0 == entity).count();
                let succeeds =
                    |it: &Attempt| hands_on(it.grabber.0) == 0 && hands_on(it.victim.0) == 1;

                let rules = &data.rules.grab;
                for failed in attempts.clone().filter(|it| !succeeds(it)) {
                    let (entity, seat) = failed.grabber;
                    if let (Some(action), Some(body)) =
                        (actions.get_mut(entity), bodies.get_mut(entity))
                    {
                        let until = now + rules.clash_ticks.into();
                        action.start(Activity::Stunned { until }, now);
                        body.set_ground_velocity(-body.facing() * rules.clash_speed);
                        events.emit(Event::Clashed(seat));
                    }
                }
                for &Attempt { grabber, victim, grab } in attempts.clone().filter(|it| succeeds(it))
                {
                    if let Some((holder, held)) = actions.pair_mut(grabber.0, victim.0) {
                        holder.start(Activity::Holding { victim: victim.1, grab }, now);
                        held.start(Activity::Held { by: grabber.1 }, now);
                        events.emit(Event::Grabbed { attacker: grabber.1, target: victim.1 });
                    }
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Attempt {
    grabber: (Entity, Seat),
    victim: (Entity, Seat),
    grab: PartId,
}

/// The nearest fighter that a grab of `entity` touches in this tick.
fn attempt(
    entity: Entity,
    targets: Targets<'_>,
    actions: Lookup<'_, Action>,
    now: Tick,
    data: &Data,
) -> Option<Attempt> {
    let can_be_seized = |action: &Action| {
        !matches!(action.activity, Activity::Holding { .. } | Activity::Held { .. })
            && !action.is_armored(now, data)
    };
    actions.get(entity)?.live_parts(now, data).find_map(|part| {
        let Effect::Grab(grab) = part.effect else { return None };
        let (seat, body) = (targets.fighters.get(entity)?.seat, targets.bodies.get(entity)?);
        let (other, other_seat, _) = targets
            .touching(grab.hitbox.of(body))
            .filter(|(other, ..)| {
                *other != entity && actions.get(*other).is_some_and(can_be_seized)
            })
            .min_by_key(|(.., theirs)| nearness(body.position, theirs.position))?;
        Some(Attempt { grabber: (entity, seat), victim: (other, other_seat), grab: part.id })
    })
}
