//! What a hit does.

use retick::prelude::*;

use crate::cover::Noise;
use crate::game::SECOND;
use crate::rifle::Hitbox;
use crate::{Event, Hunter, Scores};

const DOWN_TICKS: u64 = 2 * SECOND;

/// What a hunter can still take.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Health(pub u8);

impl Health {
    /// What a hunter starts with.
    pub const FULL: Self = Self(100);
}

/// A hunter who has fallen. It still sees.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Down {
    /// When the seat gets a new hunter somewhere else.
    pub until: Tick,
}

/// This tick's hits. Like any resource that is not marked, it stays on the relay.
#[derive(Resource, Clone, Default)]
pub(crate) struct Wounds(pub(crate) Vec<Wound>);

#[derive(State, Clone)]
pub(crate) struct Wound {
    pub(crate) victim: Entity,
    pub(crate) by: Seat,
    pub(crate) damage: u8,
}

system! {
    pub(crate) Suffer {
        query! {
            fn suffer(
                entity: Entity,
                hunter: View<Hunter>,
                health: &mut ViewMut<Health>,
                noise: &mut ViewMut<Noise>,
                wounds: Res<Wounds>,
                scores: &mut ResMut<Scores>,
                now: Tick,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) None=[Down] {
                for &Wound { by, damage, .. } in wounds.0.iter().filter(|wound| wound.victim == entity) {
                    health.0 = health.0.saturating_sub(damage);
                    noise.make(now);
                    events.emit(Event::Hurt { hunter: entity, damage });
                    if health.0 == 0 {
                        commands.insert(entity, Down { until: now + DOWN_TICKS });
                        commands.remove::<Hitbox>(entity);
                        scores.credit(by);
                        events.emit(Event::Felled { seat: hunter.seat, by });
                        break;
                    }
                }
            }
        }
        query! {
            fn forget(wounds: &mut ResMut<Wounds>) {
                wounds.0.clear();
            }
        }
    }
}
