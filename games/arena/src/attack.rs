//! The light attack, and what being hit does.

use retick::math::Sphere;
use retick::prelude::*;

use crate::controls::Intent;
use crate::{AttackTuning, Body, Event, Fighter, Health, Invulnerable, Tuning, Verdict, phase};

/// On a fighter from the start of a swing to the end of its recovery.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attack {
    /// The tick of the press.
    pub started: Tick,
    /// A bit for each seat that this swing has hit.
    struck: u8,
}

impl Attack {
    fn is_active(&self, now: Tick, tuning: &AttackTuning) -> bool {
        let from = self.started + tuning.startup_ticks.into();
        (from..from + tuning.active_ticks.into()).contains(&now)
    }

    fn is_over(&self, now: Tick, tuning: &AttackTuning) -> bool {
        let parts = [tuning.startup_ticks, tuning.active_ticks, tuning.recovery_ticks];
        now >= self.started + parts.into_iter().map(u64::from).sum()
    }
}

/// On a fighter who was hit and cannot act.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stun {
    /// The last tick in which its controls are ignored.
    pub until: Tick,
}

system! {
    pub(crate) Recover Parent=phase::Action {
        query! {
            fn from_attack(
                entity: Entity,
                now: Tick,
                attack: View<Attack>,
                tuning: Res<Tuning>,
                commands: &mut Commands,
            ) {
                if attack.is_over(now, &tuning.attack) {
                    commands.remove::<Attack>(entity);
                }
            }
        }
        query! {
            fn from_stun(entity: Entity, now: Tick, stun: View<Stun>, commands: &mut Commands) {
                if now >= stun.until {
                    commands.remove::<Stun>(entity);
                }
            }
        }
    }

    pub(crate) Swing Parent=phase::Action {
        query! {
            fn swing(
                entity: Entity,
                now: Tick,
                fighter: View<Fighter>,
                intent: View<Intent>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) All=[Body] None=[Attack] {
                if intent.attack {
                    commands.insert(entity, Attack { started: now, struck: 0 });
                    events.emit(Event::Swung(fighter.seat));
                }
            }
        }
    }

    pub(crate) Strike Parent=phase::Combat {
        query! {
            // A hit interrupts only when the system returns, so both blows of a trade land.
            fn take_hits(
                entity: Entity,
                now: Tick,
                health: &mut ViewMut<Health>,
                fighters: Lookup<Fighter>,
                bodies: &mut LookupMut<Body>,
                attacks: &mut LookupMut<Attack>,
                tuning: Res<Tuning>,
                verdict: Res<Verdict>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) All=[Body] None=[Invulnerable] {
                let (Some(target), Some(&body), Verdict::Open) =
                    (fighters.get(entity), bodies.get(entity), *verdict)
                else {
                    return;
                };
                let target_bit = 1_u8.unbounded_shl(target.seat.number().into());
                let mut thrust = None;
                for (other, attacker) in fighters.iter().filter(|(other, _)| *other != entity) {
                    let Some((attack, theirs)) = attacks.get(other).zip(bodies.get(other)) else {
                        continue;
                    };
                    let lands = attack.is_active(now, &tuning.attack)
                        && attack.struck & target_bit == 0
                        && hitbox(theirs, &tuning).overlaps_capsule(body.hurtbox(&tuning.fighter));
                    if lands && let Some(attack) = attacks.get_mut(other) {
                        attack.struck |= target_bit;
                        health.points = health.points.saturating_sub(tuning.attack.damage);
                        *thrust.get_or_insert(Vec2::ZERO) += theirs.facing();
                        events.emit(Event::Hit { attacker: attacker.seat, target: target.seat });
                    }
                }
                if let Some(thrust) = thrust && let Some(body) = bodies.get_mut(entity) {
                    let flight = thrust.clamp_length(Fixed::ONE) * knockback(health, &tuning);
                    body.velocity = flight.at_height(tuning.attack.lift);
                    commands.insert(entity, Stun { until: now + tuning.attack.stun_ticks.into() });
                    commands.remove::<Attack>(entity);
                }
            }
        }
    }
}

fn hitbox(attacker: &Body, tuning: &Tuning) -> Sphere {
    let ahead = attacker.facing() * tuning.attack.reach;
    let center = attacker.position + ahead.at_height(tuning.fighter.height * Fixed::HALF);
    Sphere::new(center, tuning.attack.radius)
}

fn knockback(health: &Health, tuning: &Tuning) -> Fixed {
    let lacking = Fixed::ONE - Fixed::from(health.points) / Fixed::from(tuning.fighter.health);
    tuning.attack.knockback + tuning.attack.knockback_growth * lacking
}
