//! Health that appears on the stage.

use retick::prelude::*;

use crate::{Body, Event, Fighter, Health, Tuning, phase};

/// Pickups keep within this share of the stage's radius.
const SPREAD: Fixed = Fixed::ratio(3, 4);

/// Heals the nearest hurt fighter who touches it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pickup {
    /// Where it lies.
    pub position: Vec3,
    /// The tick in which it vanishes.
    pub expires: Tick,
}

system! {
    pub(crate) DropPickups Parent=phase::Items {
        query! {
            fn drop_one(
                now: Tick,
                round: Res<Round>,
                tuning: Res<Tuning>,
                rng: &mut ResMut<Rng>,
                commands: &mut Commands,
            ) {
                let age = now.saturating_since(round.started);
                if age > 0 && age.is_multiple_of(tuning.pickup.interval_ticks.into()) {
                    // The root spreads them evenly over the area.
                    let distance = rng.fraction().sqrt() * tuning.stage.radius * SPREAD;
                    let position = Vec2::from_angle(rng.angle()).at_height(Fixed::ZERO) * distance;
                    let expires = now + tuning.pickup.lifetime_ticks.into();
                    let pickup = commands.spawn();
                    commands.insert(pickup, Pickup { position, expires });
                }
            }
        }
    }

    pub(crate) TakePickups Parent=phase::Items {
        query! {
            fn take(
                entity: Entity,
                now: Tick,
                pickup: View<Pickup>,
                fighters: Lookup<Fighter>,
                bodies: Lookup<Body>,
                healths: &mut LookupMut<Health>,
                tuning: Res<Tuning>,
                rng: &mut ResMut<Rng>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) {
                let full = tuning.fighter.health;
                let is_hurt = |fighter| healths.get(fighter).is_some_and(|it| it.points < full);
                let nearest = bodies
                    .iter()
                    .filter(|(fighter, _)| is_hurt(*fighter))
                    .map(|(fighter, body)| (fighter, body.position.distance(pickup.position)))
                    .filter(|(_, distance)| *distance <= tuning.pickup.reach)
                    // Chance settles a dead heat, not the seat number.
                    .min_by_key(|(_, distance)| (*distance, rng.next_u32()));
                if let Some((taker, _)) = nearest
                    && let Some(health) = healths.get_mut(taker)
                    && let Some(fighter) = fighters.get(taker)
                {
                    health.points = health.points.saturating_add(tuning.pickup.healing).min(full);
                    events.emit(Event::Healed(fighter.seat));
                    commands.destroy(entity);
                } else if now >= pickup.expires {
                    commands.destroy(entity);
                }
            }
        }
    }
}
