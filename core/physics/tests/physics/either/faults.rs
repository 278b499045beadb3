//! A bad value is named, harms nothing else, and is forgotten once it is put right.

use super::*;

const NAN: f32 = f32::NAN;

fn first_fault(world: &World) -> String {
    physics(world).faults().first().map(ToString::to_string).unwrap_or_default()
}

/// Gives `bad` to one of two falling cubes, and then `good`.
#[track_caller]
fn assert_refused<T: Component>(bad: T, good: T, cause: &str) {
    let (mut world, _) = room();
    let [spoiled, bystander] = [0.0, 5.0].map(|x| loose(&mut world, at(x, 1.0, 0.0), cube()));
    world.run();
    world.set(spoiled, &bad);
    run(&mut world, SECOND);
    let fault = first_fault(&world);
    assert!(fault.starts_with("entity 1v0: ") && fault.contains(cause), "{fault:?}");
    assert_eq!(physics(&world).faults()[0].entity(), Some(spoiled));
    assert_at(position(&world, bystander), at(5.0, 0.5, 0.0), 0.02);

    let mut copy = loaded(&world.snapshot().unwrap());
    for world in [&mut world, &mut copy] {
        world.set(spoiled, &good);
        world.set(spoiled, &Pose::at(Vector::Y));
        world.set(spoiled, &Velocity::ZERO);
        run(world, SECOND);
        assert_eq!(first_fault(world), "");
        assert_near(position(world, spoiled).y, 0.5, 0.02);
    }
    assert_eq!(world.checksum(), copy.checksum());
}

#[test]
fn bad_motion_is_refused() {
    for bad in [NAN, f32::INFINITY, 1e30].map(Vector::splat) {
        assert_refused(Pose::at(bad), Pose::default(), "a position must be from");
        assert_refused(Velocity::linear(bad), Velocity::ZERO, "a Velocity must be from");
        assert_refused(Force::linear(bad), Force::ZERO, "a Force must be from");
        assert_refused(Impulse::linear(bad), Impulse::ZERO, "an Impulse must be from");
    }
    for bad in [Rotation::new(about_z(NAN)), Rotation::from_array(Default::default())] {
        assert_refused(Pose::default().with_rotation(bad), Pose::default(), "a rotation must");
    }
}

#[test]
fn bad_bodies_and_colliders_are_refused() {
    let good = Body::dynamic();
    assert_refused(good.with_linear_damping(-1.0), good, "damping");
    assert_refused(good.with_gravity_scale(NAN), good, "gravity_scale");
    assert_refused(good.with_extra_mass(-1.0), good, "extra_mass");
    assert_refused(cube().with_density(NAN), cube(), "density");
    assert_refused(cube().with_friction(-1.0), cube(), "friction");
    assert_refused(cube().with_restitution(f32::INFINITY), cube(), "restitution");
    assert_refused(cube().attached_to(Entity::new(2, 0)), cube(), "its own has a Body");
}

#[test]
fn bad_shapes_are_refused() {
    let line = [Vector::ZERO, Vector::X, Vector::X * 2.0, Vector::X * 3.0];
    let cases = [
        (Shape::ball(0.0), "each size of a Shape must be from 0.0001 to 100000"),
        (Shape::cuboid(at(1.0, -1.0, 1.0)), "each size"),
        (Shape::capsule(NAN, 1.0), "each size"),
        (Shape::cylinder(1.0, 0.0), "each size"),
        (Shape::hull([]), "hull"),
        (Shape::hull(line), "hull"),
        (Shape::hull([Vector::splat(NAN); 4]), "each point"),
        (Shape::polyline([Vector::X; 3]), "two different points"),
        (Shape::mesh(line, [[0, 1, 4]]), "names a vertex"),
        (Shape::mesh(line, [[0, 1, 2]]), "no triangle with an area"),
        (terrain(&[0.0], Vector::splat(1.0)), "2 columns"),
        (terrain(&[0.0, NAN], Vector::splat(1.0)), "each point and height"),
    ];
    for (shape, cause) in cases {
        assert_refused(Collider::new(shape), cube(), cause);
    }
}

#[test]
fn bad_joints_are_refused() {
    let (own, other, floor) = (Entity::new(1, 0), Entity::new(2, 0), Entity::new(0, 0));
    let (hinge, slack) = (Joint::revolute(own, other), Joint::rope(own, other, 50.0));
    let cases = [
        (Joint::fixed(own, own), "to itself"),
        (Joint::fixed(own, floor), "names 0v0, which is gone or has no valid Body"),
        (Joint::rope(own, other, NAN), "length"),
        (Joint::spring(own, other, 1.0, -1.0, 0.0), "stiffness"),
        (hinge.with_axis(Vector::ZERO), "axis"),
        (hinge.with_limits(1.0, -1.0), "above the upper"),
        (hinge.with_motor(Motor::velocity(NAN, 1.0)), "targets"),
        (slack.with_limits(0.0, 1.0), "can have limits"),
    ];
    for (joint, cause) in cases {
        assert_refused(joint, slack, cause);
    }
}

#[test]
fn what_names_a_dead_entity_does_not_take_up_with_its_successor() {
    let mut world = void();
    let peg = holding(&mut world, Body::fixed());
    let weight = loose(&mut world, Vector::ZERO, cube());
    let joint = holding(&mut world, Joint::fixed(peg, weight));
    let part = holding(&mut world, ball().attached_to(peg));
    settle(&mut world);
    world.destroy(peg);
    assert_eq!(holding(&mut world, Body::fixed()).index(), peg.index());
    run(&mut world, SECOND);
    let holders: Vec<_> = physics(&world).faults().iter().map(Fault::entity).collect();
    assert_eq!(holders, [Some(part), Some(joint)]);
    assert!(position(&world, weight).y < -4.0);
}

#[test]
fn bad_settings_stop_the_world_until_they_are_put_right() {
    type Spoil = fn(&mut Physics);
    let cases: [(Spoil, &str); 5] = [
        (|physics| physics.gravity.x = NAN, "Physics.gravity"),
        (|physics| physics.tick_rate = 0, "Physics.tick_rate"),
        (|physics| physics.time_scale = -1.0, "Physics.time_scale"),
        (|physics| physics.substeps = 0, "Physics.substeps"),
        (|physics| physics.units_per_metre = 0.0, "Physics.units_per_metre"),
    ];
    for (spoil, cause) in cases {
        let mut world = void();
        let stone = loose(&mut world, Vector::ZERO, cube());
        spoil(settings(&mut world));
        run(&mut world, 3);
        assert!(first_fault(&world).starts_with(cause), "{cause}");
        assert_eq!(position(&world, stone), Vector::ZERO);

        let (physics, sound) = (settings(&mut world), Physics::new(SECOND));
        (physics.gravity, physics.tick_rate) = (sound.gravity, sound.tick_rate);
        (physics.time_scale, physics.substeps, physics.units_per_metre) = (1.0, 4, 1.0);
        run(&mut world, 3);
        assert!(first_fault(&world).is_empty() && position(&world, stone).y < 0.0, "{cause}");
    }
}
