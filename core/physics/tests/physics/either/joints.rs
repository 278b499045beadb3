use super::*;

/// A ball 2 to the right of a fixed peg, and the entity that ties them.
fn hung(mut world: World, tie: impl Fn(Entity, Entity) -> Joint) -> (World, Entity, Entity) {
    let peg = holding(&mut world, Body::fixed());
    let damped = Body::dynamic().with_linear_damping(3.0);
    let weight = body(&mut world, damped, Vector::X * 2.0, cube());
    let joint = holding(&mut world, tie(peg, weight));
    (world, weight, joint)
}

fn on_arm(joint: Joint) -> Joint {
    joint.with_anchors(Vector::ZERO, Vector::X * -2.0)
}

#[test]
fn each_joint_leaves_a_weight_where_it_should() {
    type Tie = fn(Entity, Entity) -> Joint;
    let cases: [(Tie, Vector); 7] = [
        (|a, b| on_arm(Joint::fixed(a, b)), at(2.0, 0.0, 0.0)),
        (|a, b| on_arm(Joint::revolute(a, b)), at(0.0, -2.0, 0.0)),
        (|a, b| on_arm(Joint::revolute(a, b)).with_limits(-0.5, 0.0), at(1.755, -0.959, 0.0)),
        (|a, b| on_arm(Joint::spherical(a, b)), at(0.0, -2.0, 0.0)),
        (
            |a, b| on_arm(Joint::prismatic(a, b)).with_axis(Vector::Y).with_limits(-3.0, 0.0),
            at(2.0, -3.0, 0.0),
        ),
        (|a, b| Joint::rope(a, b, 2.5), at(0.0, -2.5, 0.0)),
        (|a, b| Joint::spring(a, b, 2.0, 9.81, 1.0), at(0.0, -3.0, 0.0)),
    ];
    for (tie, expected) in cases {
        let (mut world, weight, _) = hung(void(), tie);
        run(&mut world, 8 * SECOND);
        assert_at(position(&world, weight), expected, 0.1);
    }
}

#[test]
fn a_motor_can_be_steered_while_it_runs() {
    let wheel =
        |peg, wheel| Joint::revolute(peg, wheel).with_anchors(Vector::X * 2.0, Vector::ZERO);
    let (mut world, wheel, axle) = hung(weightless(), wheel);
    settle(&mut world);
    for speed in [2.0, -3.0] {
        world.get_mut::<Joint>(axle).unwrap().motor = Some(Motor::velocity(speed, 20.0));
        run(&mut world, SECOND);
        assert_near(z_of(velocity(&world, wheel).angular), speed, 0.01);
    }
}

#[test]
fn a_weld_keeps_its_rest_angle() {
    let turned = Rotation::new(about_z(0.7));
    let (mut world, weight, _) = hung(void(), |a, b| Joint::fixed(a, b).with_rest(turned));
    run(&mut world, 2 * SECOND);
    assert_near(z_of(world.get::<Pose>(weight).unwrap().rotation.angle()), 0.7, 0.01);
}

#[test]
fn removing_a_joint_drops_what_slept_on_it() {
    let (mut world, weight, joint) = hung(void(), |a, b| on_arm(Joint::fixed(a, b)));
    settle(&mut world);
    world.destroy(joint);
    run(&mut world, SECOND);
    assert!(position(&world, weight).y < -1.0);
}
