//! The lane, from the start to the goal.

use retick::prelude::*;

use super::physics::{
    Body, Collider, Impulse, Joint, Motor, Pose, Rotation, Shape, Vector, Velocity,
};
use super::{HAS_DEPTH, about_z, at, terrain};
use crate::{Config, Part};

const HALF_LENGTH: f32 = 14.0;
const HALF_WIDTH: f32 = 3.0;
const FENCE_HEIGHT: f32 = 12.0;
/// The ground at every other metre. It is flat under the stack, and falls away towards the goal.
const PROFILE: [f32; 15] =
    [1.2, 0.3, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.15, 0.0, -0.1, -0.4, -0.6];

pub(super) const START_X: f32 = -9.5;
const BALL_X: f32 = -6.0;
pub(super) const BALL_RADIUS: f32 = 0.9;
const STACK_X: f32 = -2.0;
const CRATE_SIZE: f32 = 0.8;
const GATE_X: f32 = 8.5;
pub(super) const GOAL_X: f32 = 12.5;

pub(super) fn lay_out(world: &mut World, setup: &Setup<Config>) {
    let mut rng = Rng::new(setup.seed);
    enclose(world);
    stack(world, setup.config, &mut rng);
    hang_machines(world);

    let ball = Collider::new(Shape::ball(BALL_RADIUS)).with_density(2.0).with_restitution(0.3);
    let across = rng.fraction().to_f32() - 0.5;
    let ball = loose(world, Part::Ball, at(BALL_X, BALL_RADIUS, across), ball);
    world.set(ball, &Body::dynamic().with_angular_damping(0.3).with_ccd(true));

    let corners = [(-0.4, 0.0, 0.3), (0.4, 0.0, 0.2), (0.0, 0.0, -0.4), (0.1, 0.35, 0.0)];
    let rock = Collider::new(Shape::hull(corners.map(|(x, y, z)| at(x, y, z))));
    loose(world, Part::Rock, at(-11.0, 0.5, 1.5), rock.with_friction(1.0));
}

fn place(world: &mut World, part: Part, position: Vector, collider: Collider) -> Entity {
    let entity = world.spawn();
    world.set(entity, &part);
    world.set(entity, &Pose::at(position));
    world.set(entity, &collider);
    entity
}

fn loose(world: &mut World, part: Part, position: Vector, collider: Collider) -> Entity {
    let entity = place(world, part, position, collider);
    world.set(entity, &Body::dynamic());
    world.set(entity, &Impulse::ZERO);
    entity
}

fn tie(world: &mut World, joint: Joint) {
    let entity = world.spawn();
    world.set(entity, &joint);
}

fn block(x: f32, y: f32, z: f32) -> Collider {
    Collider::new(Shape::cuboid(at(x, y, z)))
}

fn enclose(world: &mut World) {
    let ground = terrain(&PROFILE, at(2.0 * HALF_LENGTH, 1.0, 2.0 * HALF_WIDTH));
    place(world, Part::Ground, Vector::ZERO, Collider::new(ground).with_friction(0.8));
    let lid = block(HALF_LENGTH, 1.0, HALF_WIDTH);
    place(world, Part::Fence, at(0.0, FENCE_HEIGHT, 0.0), lid);
    for side in [-1.0, 1.0] {
        let end = block(1.0, FENCE_HEIGHT, HALF_WIDTH);
        place(world, Part::Fence, at(side * (HALF_LENGTH + 1.0), 0.0, 0.0), end);
        if HAS_DEPTH {
            let flank = block(HALF_LENGTH, FENCE_HEIGHT, 1.0).with_friction(0.0);
            place(world, Part::Fence, at(0.0, 0.0, side * (HALF_WIDTH + 1.0)), flank);
        }
    }
    let goal = block(1.0, 2.0, HALF_WIDTH).with_sensor(true);
    place(world, Part::Goal, at(GOAL_X + 0.5, 1.3, 0.0), goal);
}

/// The top two crates of each pile are strapped together.
fn stack(world: &mut World, config: Config, rng: &mut Rng) {
    const PITCH: f32 = CRATE_SIZE + 0.1;
    let half = CRATE_SIZE / 2.0;
    let lanes: &[f32] = if HAS_DEPTH { &[-0.5, 0.5] } else { &[0.0] };
    for (column, lane) in (0..config.columns).flat_map(|x| lanes.iter().map(move |z| (x, z))) {
        let x = STACK_X + f32::from(column) * PITCH + rng.fraction().to_f32() * 0.05;
        let pile: Vec<Entity> = (0..config.rows)
            .map(|row| {
                let position = at(x, half + f32::from(row) * CRATE_SIZE, lane * PITCH);
                loose(world, Part::Crate, position, block(half, half, half).with_density(0.5))
            })
            .collect();
        if let [.., lower, upper] = pile[..] {
            tie(
                world,
                Joint::fixed(lower, upper).with_anchors(Vector::Y * half, Vector::Y * -half),
            );
        }
    }
}

fn hang_machines(world: &mut World) {
    let mut beam = |position| {
        let beam = place(world, Part::Machine, position, block(0.15, 0.15, HALF_WIDTH));
        world.set(beam, &Body::fixed());
        beam
    };
    let (lintel, gallows) = (beam(at(GATE_X, 3.6, 0.0)), beam(at(5.0, 6.0, 0.0)));

    // A gate that a spring pulls shut, with a bar along its foot.
    let gate = block(0.08, 1.4, HALF_WIDTH - 0.8).with_density(0.4);
    let gate = loose(world, Part::Machine, at(GATE_X, 2.2, 0.0), gate);
    let bar = block(0.16, 0.12, HALF_WIDTH - 0.8).with_density(0.4).attached_to(gate);
    let foot = Vector::Y * -1.4;
    place(world, Part::Machine, at(GATE_X, 2.2, 0.0) + foot, bar.with_offset(Pose::at(foot)));
    let hinge = Joint::revolute(lintel, gate).with_anchors(Vector::ZERO, Vector::Y * 1.4);
    tie(world, hinge.with_limits(-1.5, 1.5).with_motor(Motor::position(0.0, 2.0, 3.0)));

    // A weight on a rope.
    let weight = Collider::new(Shape::ball(0.4)).with_density(3.0);
    let weight = loose(world, Part::Machine, at(5.0, 2.4, 0.0), weight);
    world.set(weight, &Body::dynamic().with_linear_damping(0.3).with_angular_damping(1.0));
    tie(world, Joint::rope(gallows, weight, 3.6));

    // A mill over the start, which turns whatever hits it.
    let mill = place(world, Part::Machine, at(-9.0, 6.0, 0.0), block(1.4, 0.1, 1.0));
    world.set(mill, &Pose::at(at(-9.0, 6.0, 0.0)).with_rotation(Rotation::new(about_z(0.5))));
    world.set(mill, &Body::kinematic());
    world.set(mill, &Velocity::angular(about_z(-1.0)));
}
