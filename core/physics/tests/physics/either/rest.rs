//! A world at rest costs nothing, and still notices every kind of edit.

use super::*;

/// A floor, and two cubes that sleep one on the other.
fn sleeping_pile() -> (World, [Entity; 3]) {
    let (mut world, floor) = room();
    let [lower, upper] = [0.5, 1.5].map(|y| loose(&mut world, Vector::Y * y, cube()));
    settle(&mut world);
    assert!(is_asleep(&world, lower) && is_asleep(&world, upper));
    (world, [floor, lower, upper])
}

#[test]
fn a_tick_at_rest_writes_nothing() {
    let (mut world, _) = sleeping_pile();
    let mut touched = retick::ecs::Touched::default();
    world.drain_touched(&mut touched);
    touched.clear();
    run(&mut world, 3);
    world.drain_touched(&mut touched);
    assert_eq!((touched.indices().count(), touched.resources()), (0, false));
}

#[test]
fn writing_the_same_value_again_wakes_nothing() {
    let (mut world, [_, lower, _]) = sleeping_pile();
    let before = world.checksum();
    world.get_mut::<Pose>(lower).unwrap();
    world.set(lower, &cube());
    world.run();
    assert_eq!(world.checksum(), before);
}

#[test]
fn each_disturbance_wakes_the_pile() {
    type Disturbance = fn(&mut World, [Entity; 3]);
    let cases: [(&str, Disturbance); 13] = [
        ("velocity", |world, [_, lower, _]| world.set(lower, &Velocity::linear(Vector::X))),
        ("force", |world, [_, lower, _]| world.set(lower, &Force::linear(Vector::X))),
        ("impulse", |world, [_, lower, _]| world.set(lower, &Impulse::linear(Vector::X))),
        ("teleport", |world, [_, lower, _]| world.set(lower, &Pose::at(at(5.0, 0.5, 0.0)))),
        ("shape", |world, [_, lower, _]| world.set(lower, &Collider::new(Shape::ball(0.2)))),
        ("body", |world, [_, lower, _]| world.set(lower, &Body::dynamic().with_ccd(true))),
        ("no mark", |world, [_, lower, _]| _ = world.remove::<Asleep>(lower)),
        ("no collider", |world, [_, lower, _]| _ = world.remove::<Collider>(lower)),
        ("no support", |world, [_, lower, _]| _ = world.destroy(lower)),
        ("no floor", |world, [floor, ..]| _ = world.destroy(floor)),
        ("lower floor", |world, [floor, ..]| world.set(floor, &Pose::at(Vector::Y * -3.0))),
        ("joint", |world, [_, lower, upper]| _ = holding(world, Joint::rope(lower, upper, 2.0))),
        ("gravity", |world, _| settings(world).gravity = Vector::Y),
    ];
    for (name, disturb) in cases {
        let (mut world, pile) = sleeping_pile();
        disturb(&mut world, pile);
        world.run();
        assert!(!is_asleep(&world, pile[2]) && !physics(&world).is_at_rest(), "{name}");
    }
}

#[test]
fn moving_a_fixed_body_wakes_what_slept_on_it() {
    let mut world = void();
    let shelf = body(&mut world, Body::fixed(), Vector::ZERO, cube());
    let load = loose(&mut world, Vector::Y, cube());
    settle(&mut world);
    world.set(shelf, &Pose::at(Vector::Y * -2.0));
    settle(&mut world);
    assert_near(position(&world, load).y, -1.0, 0.02);
}

#[test]
fn a_body_that_cannot_sleep_does_not() {
    let (mut world, _) = room();
    let thing = body(&mut world, Body::dynamic().with_can_sleep(false), Vector::Y * 0.5, cube());
    run(&mut world, 4 * SECOND);
    assert!(!is_asleep(&world, thing));
}
