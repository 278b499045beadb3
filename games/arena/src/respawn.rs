//! Coming onto the stage, at first and after losing a stock.

use retick::prelude::*;

use crate::{Away, Body, Event, Fighter, Health, Tuning, phase};

/// On a fighter who waits to enter.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Respawn {
    /// The earliest tick. It also waits for its seat to be occupied.
    pub at: Tick,
}

/// On a fighter who has just entered and cannot be hit.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invulnerable {
    /// The last tick of protection.
    pub until: Tick,
}

system! {
    pub(crate) Enter Parent=phase::Respawn {
        query! {
            fn wear_off(
                entity: Entity,
                now: Tick,
                shield: View<Invulnerable>,
                commands: &mut Commands,
            ) {
                if now >= shield.until {
                    commands.remove::<Invulnerable>(entity);
                }
            }
        }
        query! {
            fn enter(
                entity: Entity,
                now: Tick,
                fighter: View<Fighter>,
                respawn: View<Respawn>,
                health: &mut ViewMut<Health>,
                round: Res<Round>,
                tuning: Res<Tuning>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) None=[Away] {
                if now < respawn.at {
                    return;
                }
                // One who only sat out comes back as hurt as it left.
                if health.points == 0 {
                    health.points = tuning.fighter.health;
                }
                commands.remove::<Respawn>(entity);
                commands.insert(entity, entrance(fighter.seat, &round, &tuning));
                let until = now + tuning.round.invulnerable_ticks.into();
                commands.insert(entity, Invulnerable { until });
                events.emit(Event::Entered(fighter.seat));
            }
        }
    }
}

/// Seats are spread evenly around a circle, from seat 0 at negative X, and face its middle.
fn entrance(seat: Seat, round: &Round, tuning: &Tuning) -> Body {
    let heading =
        (Fixed::TAU * Fixed::ratio(seat.number().into(), round.seats.into())).wrap_angle();
    let position = (-Vec2::from_angle(heading) * tuning.stage.entry_radius).at_height(Fixed::ZERO);
    Body { position, velocity: Vec3::ZERO, heading, grounded: true }
}
