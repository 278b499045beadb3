//! The tests of both dimensions, and the scenes that they share.

mod bodies;
mod chaos;
mod contacts;
mod faults;
mod joints;
mod queries;
mod rest;
mod saving;

use retick::prelude::*;

use super::physics::*;
use super::{SAMPLE, SAMPLE_CRCS, about_z, at, slab, terrain, z_of};

const SECOND: u32 = 60;

/// With gravity, and nothing in it.
fn void() -> World {
    let mut world = World::new();
    register(&mut world);
    world.set_resource(Physics::new(SECOND));
    world
}

fn weightless() -> World {
    let mut world = void();
    settings(&mut world).gravity = Vector::ZERO;
    world
}

/// With a floor, whose top is at a height of 0.
fn room() -> (World, Entity) {
    let mut world = void();
    let floor = Collider::new(Shape::cuboid(at(20.0, 0.5, 20.0)));
    let floor = place(&mut world, at(0.0, -0.5, 0.0), floor);
    (world, floor)
}

/// One unit each way, so its mass is 1.
fn cube() -> Collider {
    Collider::new(Shape::cuboid(Vector::splat(0.5)))
}

fn ball() -> Collider {
    Collider::new(Shape::ball(0.5))
}

fn place(world: &mut World, position: Vector, collider: Collider) -> Entity {
    let entity = holding(world, collider);
    world.set(entity, &Pose::at(position));
    entity
}

fn body(world: &mut World, body: Body, position: Vector, collider: Collider) -> Entity {
    let entity = place(world, position, collider);
    world.set(entity, &body);
    entity
}

fn loose(world: &mut World, position: Vector, collider: Collider) -> Entity {
    body(world, Body::dynamic(), position, collider)
}

fn holding(world: &mut World, component: impl Component) -> Entity {
    let entity = world.spawn();
    world.set(entity, &component);
    entity
}

fn run(world: &mut World, ticks: u32) {
    (0..ticks).for_each(|_| world.run());
}

/// Runs until all is asleep, and the last step's writes have been looked at.
#[track_caller]
fn settle(world: &mut World) {
    run(world, 4 * SECOND);
    assert!(physics(world).is_at_rest());
}

fn physics(world: &World) -> &Physics {
    world.resource().unwrap()
}

fn settings(world: &mut World) -> &mut Physics {
    world.resource_mut().unwrap()
}

fn position(world: &World, entity: Entity) -> Vector {
    world.get::<Pose>(entity).unwrap().position
}

fn velocity(world: &World, entity: Entity) -> Velocity {
    *world.get(entity).unwrap()
}

fn is_asleep(world: &World, entity: Entity) -> bool {
    world.get::<Asleep>(entity).is_some()
}

fn loaded(snapshot: &[u8]) -> World {
    let mut world = void();
    world.load_snapshot(snapshot).unwrap();
    world
}

#[track_caller]
fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not near {expected}");
}

#[track_caller]
fn assert_at(found: Vector, expected: Vector, tolerance: f32) {
    assert!((found - expected).length() <= tolerance, "{found:?} is not near {expected:?}");
}

/// One of each shape that has a mass, about a unit across.
fn solids() -> [Shape; 5] {
    let corners = [(-0.5, -0.5, 0.5), (0.5, -0.5, 0.5), (0.0, -0.5, -0.5), (0.0, 0.4, 0.0)];
    [
        Shape::ball(0.5),
        Shape::cuboid(Vector::splat(0.5)),
        Shape::capsule(0.2, 0.3),
        Shape::cylinder(0.5, 0.5),
        Shape::hull(corners.map(|(x, y, z)| at(x, y, z))),
    ]
}

/// One of each shape for levels. Each is level, at a height of 0, near the X axis.
fn grounds() -> [Shape; 3] {
    let line = Shape::polyline([at(-9.0, 0.0, 0.0), at(1.0, 0.0, 0.0), at(9.0, 0.0, 0.0)]);
    [slab(9.0), terrain(&[2.0, 0.0, 0.0, 0.0, 2.0], at(24.0, 1.0, 18.0)), line]
}

/// One of each kind, for bodies of which the second is 1.5 to the right of the first.
fn ties(first: Entity, second: Entity) -> [Joint; 6] {
    let anchored = |joint: Joint| joint.with_anchors(Vector::X * 1.5, Vector::ZERO);
    [
        anchored(Joint::fixed(first, second)),
        anchored(Joint::revolute(first, second)).with_motor(Motor::velocity(1.0, 5.0)),
        anchored(Joint::prismatic(first, second)).with_limits(-0.5, 0.5),
        anchored(Joint::spherical(first, second)),
        Joint::rope(first, second, 2.0),
        Joint::spring(first, second, 1.5, 20.0, 1.0),
    ]
}
