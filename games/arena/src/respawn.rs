//! Coming onto the stage, at first and after a knockout.

use retick::prelude::*;

use crate::{Action, Activity, Away, Body, Config, Data, Event, Fighter, Health, Stamina};

/// On a fighter who waits to enter.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Respawn {
    /// The earliest tick. It also waits for its seat to be occupied.
    pub at: Tick,
}

/// On a fighter who cannot be hit or grabbed: after entering, and early in a dash.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invulnerable {
    /// The first tick without protection.
    pub until: Tick,
}

system! {
    pub(crate) WearOff {
        query! {
            fn wear_off(
                entity: Entity,
                now: Tick,
                invulnerable: View<Invulnerable>,
                commands: &mut Commands,
            ) {
                if now >= invulnerable.until {
                    commands.remove::<Invulnerable>(entity);
                }
            }
        }
    }

    pub(crate) Enter {
        query! {
            fn enter(
                entity: Entity,
                now: Tick,
                fighter: View<Fighter>,
                respawn: View<Respawn>,
                health: &mut ViewMut<Health>,
                stamina: &mut ViewMut<Stamina>,
                config: Res<Config>,
                data: Res<Data>,
                commands: &mut Commands,
                events: &mut Emit<Event>,
            ) None=[Away] {
                if now >= respawn.at
                    && let Some(body) = entrance(&fighter, &config, &data)
                {
                    // One who only sat out comes back as hurt as it left.
                    if health.points == 0 {
                        health.points = health.max;
                    }
                    stamina.points = stamina.max;
                    let until = now + data.rules.round.invulnerable_ticks.into();
                    commands.remove::<Respawn>(entity);
                    commands.insert(entity, body);
                    commands.insert(entity, Action::new(Activity::Free, now));
                    commands.insert(entity, Invulnerable { until });
                    events.emit(Event::Entered(fighter.seat));
                }
            }
        }
    }
}

/// At the seat's spawn point, facing the stage's middle.
fn entrance(fighter: &Fighter, config: &Config, data: &Data) -> Option<Body> {
    let character = data.get(fighter.loadout.character)?;
    let position =
        *data.get(config.stage)?.spawn_points.iter().cycle().nth(fighter.seat.index())?;
    Some(Body {
        position,
        velocity: Vec3::ZERO,
        heading: (-position.xz()).angle(),
        grounded: true,
        radius: character.radius,
        height: character.height,
        air_jumps: 0,
    })
}
