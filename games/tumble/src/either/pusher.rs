//! The players: coming and going, running, jumping and kicking.

use retick::prelude::*;

use super::at;
use super::level::START_X;
use super::physics::{
    Body, Collider, Combine, Filter, Force, Impulse, Layers, Locks, Physics, Pose, Shape, Vector,
    Velocity,
};
use crate::{Controls, Part};

pub(super) const RADIUS: f32 = 0.4;
const HALF_SPINE: f32 = 0.35;
const MASS: f32 = 3.0;
const RUN_SPEED: f32 = 5.5;
/// How quickly a pusher takes up the speed that it wants, per second.
const GRIP: f32 = 6.0;
const JUMP_SPEED: f32 = 7.0;
const KICK_REACH: f32 = 1.0;
const KICK_IMPULSE: f32 = 9.0;
const KICK_PAUSE_TICKS: u8 = 30;

/// Pushers pass through each other.
const LAYERS: Layers = Layers { member: 0b10, meets: !0b10 };
/// Everything solid but the pushers.
pub(super) const SOLID: Filter<'static> = Filter::new().layers(LAYERS.meets);

#[derive(Component, Clone)]
pub(super) struct Pusher {
    seat: Seat,
    facing: Vector,
    kick_pause: u8,
}

fn enter(seat: Seat, tick: Tick, commands: &mut Commands<'_>) {
    let place = f32::from(seat.number());
    let collider = Collider::new(Shape::capsule(HALF_SPINE, RADIUS))
        .with_density(0.0)
        .with_friction(0.0)
        .with_friction_combine(Combine::Min)
        .with_layers(LAYERS);
    let entity = commands.spawn();
    commands.insert(entity, SpawnKey::new(&seat, tick));
    commands.insert(entity, Part::Pusher(seat));
    commands.insert(entity, Pusher { seat, facing: Vector::X, kick_pause: 0 });
    commands.insert(entity, Body::dynamic().with_extra_mass(MASS).with_locks(Locks::ROTATION));
    commands.insert(entity, collider);
    commands.insert(entity, Pose::at(at(START_X + place * 0.5, 1.2, place - 1.5)));
    commands.insert(entity, Force::ZERO);
}

system! {
    pub(super) Attend {
        query! {
            fn leave(entity: Entity, pusher: View<Pusher>, inputs: Res<Inputs<Controls>>, commands: &mut Commands) {
                if !inputs.is_occupied(pusher.seat) {
                    commands.destroy(entity);
                }
            }
            fn join(tick: Tick, pushers: Lookup<Pusher>, inputs: Res<Inputs<Controls>>, commands: &mut Commands) {
                for (seat, _) in inputs.occupied() {
                    if pushers.iter().all(|(_, pusher)| pusher.seat != seat) {
                        enter(seat, tick, commands);
                    }
                }
            }
        }
    }

    pub(super) Steer {
        query! {
            fn run(pusher: &mut ViewMut<Pusher>, velocity: View<Velocity>, force: &mut ViewMut<Force>, inputs: Res<Inputs<Controls>>) {
                let [along, across] = inputs.get(pusher.seat).stick();
                let wish = at(along, 0.0, across).clamp_length(1.0);
                pusher.facing = wish.normalized().unwrap_or(pusher.facing);
                let mut shortfall = wish * RUN_SPEED - velocity.linear;
                shortfall.y = 0.0;
                force.linear = shortfall * (GRIP * MASS);
            }
            fn jump(pusher: View<Pusher>, pose: View<Pose>, velocity: &mut ViewMut<Velocity>, inputs: Res<Inputs<Controls>>, physics: Res<Physics>) {
                let to_the_ground = HALF_SPINE + RADIUS + 0.15;
                if inputs.get(pusher.seat).jump && physics.cast_ray(pose.position, -Vector::Y, to_the_ground, SOLID).is_some() {
                    velocity.linear.y = JUMP_SPEED;
                }
            }
            fn kick(pusher: &mut ViewMut<Pusher>, pose: View<Pose>, impulses: &mut LookupMut<Impulse>, inputs: Res<Inputs<Controls>>, physics: Res<Physics>) {
                if pusher.kick_pause > 0 {
                    pusher.kick_pause -= 1;
                } else if inputs.get(pusher.seat).kick
                    && let Some(hit) = physics.cast_ray(pose.position, pusher.facing, RADIUS + KICK_REACH, SOLID)
                    && let Some(body) = hit.body
                    && let Some((impulse, centre)) = impulses.get_mut(body).zip(physics.centre_of_mass(body))
                {
                    // A light thing flies no faster than one of a pusher's mass.
                    let share = physics.mass(body).map_or(1.0, |mass| (mass / MASS * 2.0).clamp(0.0, 1.0));
                    impulse.add_at((pusher.facing + Vector::Y * 0.3) * (KICK_IMPULSE * share), hit.point - centre);
                    pusher.kick_pause = KICK_PAUSE_TICKS;
                }
            }
        }
    }
}
