use super::*;

#[test]
fn a_body_falls_as_gravity_and_the_time_scale_say() {
    for (time_scale, speed) in [(1.0, 9.81), (0.5, 4.905), (0.0, 0.0)] {
        let mut world = void();
        settings(&mut world).time_scale = time_scale;
        // It is given a pose and a velocity.
        let stone = holding(&mut world, Body::dynamic().with_extra_mass(2.0));
        run(&mut world, SECOND);
        assert_near(velocity(&world, stone).linear.y, -speed, 0.01);
        assert_near(position(&world, stone).y, -speed * time_scale / 2.0, 0.05);
    }
}

#[test]
fn each_solid_comes_to_rest_on_the_floor() {
    for shape in solids() {
        let (mut world, _) = room();
        let upright = Body::dynamic().with_locks(Locks::ROTATION);
        let thing = body(&mut world, upright, Vector::Y * 2.0, Collider::new(shape));
        settle(&mut world);
        assert_at(position(&world, thing), Vector::Y * 0.5, 0.02);
    }
}

#[test]
fn each_ground_holds_a_body_up() {
    for shape in grounds() {
        let mut world = void();
        place(&mut world, Vector::ZERO, Collider::new(shape));
        let thing = loose(&mut world, at(-2.0, 2.0, 0.0), ball());
        run(&mut world, SECOND);
        assert_near(position(&world, thing).y, 0.5, 0.02);
    }
}

#[test]
fn a_force_lasts_and_an_impulse_is_spent() {
    let mut world = weightless();
    let [pushed, struck] =
        [0.0, 5.0].map(|y| loose(&mut world, Vector::Y * y, cube().with_density(2.0)));
    world.set(pushed, &Force::linear(Vector::X * 4.0));
    let mut blow = Impulse::ZERO;
    blow.add_at(Vector::X * 6.0, Vector::Y * -0.1);
    world.set(struck, &blow);
    run(&mut world, SECOND);
    assert_eq!(physics(&world).mass(struck), Some(2.0));
    assert_near(velocity(&world, pushed).linear.x, 2.0, 0.01);
    assert_near(velocity(&world, struck).linear.x, 3.0, 0.01);
    // A cube's inertia is a sixth of its mass.
    assert_near(z_of(velocity(&world, struck).angular), 1.8, 0.01);
    assert_eq!(world.get(struck), Some(&Impulse::ZERO));

    world.remove::<Force>(pushed);
    run(&mut world, SECOND);
    assert_near(velocity(&world, pushed).linear.x, 2.0, 0.01);
}

#[test]
fn writing_a_pose_or_a_velocity_takes_effect_in_the_next_step() {
    let mut world = weightless();
    let thing = loose(&mut world, Vector::ZERO, cube());
    world.run();
    world.set(thing, &Pose::at(Vector::Y * 7.0).with_rotation(Rotation::new(about_z(1.0))));
    world.set(thing, &Velocity::linear(Vector::X * 60.0));
    world.run();
    assert_at(position(&world, thing), at(1.0, 7.0, 0.0), 0.001);
    assert_near(z_of(world.get::<Pose>(thing).unwrap().rotation.angle()), 1.0, 0.001);
}

#[test]
fn locks_hold_against_gravity_and_written_velocities() {
    let mut world = void();
    let wheel = body(&mut world, Body::dynamic().with_locks(Locks::POSITION), Vector::ZERO, cube());
    let upright = Body::dynamic().with_locks(Locks::ROTATION);
    let walker = body(&mut world, upright, Vector::X * 5.0, cube());
    for thing in [wheel, walker] {
        world.set(thing, &Velocity { linear: Vector::X, angular: about_z(1.0) });
        world.set(thing, &Force::angular(about_z(0.1)));
    }
    run(&mut world, SECOND);
    assert_eq!(position(&world, wheel), Vector::ZERO);
    assert_near(z_of(velocity(&world, wheel).angular), 1.6, 0.01);
    assert_near(position(&world, walker).x, 6.0, 0.01);
    assert_eq!(world.get::<Pose>(walker).unwrap().rotation, Rotation::IDENTITY);
}

#[test]
fn kinematic_and_animated_bodies_lift_what_stands_on_them() {
    for kind in [BodyKind::Kinematic, BodyKind::Animated] {
        let mut world = void();
        let lift = body(&mut world, Body::new(kind), Vector::ZERO, cube());
        let load = loose(&mut world, Vector::Y, cube());
        settle(&mut world);
        for tick in 1..=SECOND {
            match kind {
                BodyKind::Kinematic => world.set(lift, &Velocity::linear(Vector::Y)),
                _ => world.set(lift, &Pose::at(Vector::Y * (tick as f32 / SECOND as f32))),
            };
            world.run();
        }
        assert_near(position(&world, lift).y, 1.0, 0.001);
        assert_near(position(&world, load).y, 2.0, 0.02);
    }
}

#[test]
fn a_body_can_change_its_kind() {
    let (mut world, _) = room();
    let thing = body(&mut world, Body::fixed(), Vector::Y * 3.0, cube());
    settle(&mut world);
    assert_eq!(position(&world, thing).y, 3.0);
    world.get_mut::<Body>(thing).unwrap().kind = BodyKind::Dynamic;
    settle(&mut world);
    assert_near(position(&world, thing).y, 0.5, 0.02);
}

#[test]
fn an_attached_collider_adds_its_mass_and_follows_its_body() {
    let mut world = weightless();
    let hub = loose(&mut world, Vector::ZERO, cube());
    let arm = holding(&mut world, cube().attached_to(hub).with_offset(Pose::at(Vector::X * 2.0)));
    world.set(hub, &Velocity::linear(Vector::Y));
    run(&mut world, SECOND);
    assert_eq!(physics(&world).mass(hub), Some(2.0));
    assert_at(physics(&world).centre_of_mass(hub).unwrap(), at(1.0, 1.0, 0.0), 0.001);
    assert_at(position(&world, arm), at(2.0, 1.0, 0.0), 0.001);
    world.destroy(arm);
    world.run();
    assert_eq!(physics(&world).mass(hub), Some(1.0));
}

#[test]
fn friction_stops_a_slide_and_restitution_makes_a_bounce() {
    let (mut world, _) = room();
    let ice = cube().with_friction(0.0).with_friction_combine(Combine::Min);
    let rubber = ball().with_restitution(0.8).with_restitution_combine(Combine::Max);
    let rough = loose(&mut world, at(-5.0, 0.5, 0.0), cube());
    let smooth = loose(&mut world, at(5.0, 0.5, 0.0), ice);
    let bouncy = loose(&mut world, at(0.0, 3.5, 0.0), rubber);
    [rough, smooth].into_iter().for_each(|thing| world.set(thing, &Velocity::linear(Vector::X)));
    run(&mut world, SECOND);
    assert_near(velocity(&world, rough).linear.x, 0.0, 0.01);
    assert_near(velocity(&world, smooth).linear.x, 1.0, 0.01);
    assert!(velocity(&world, bouncy).linear.y > 3.0);
}

#[test]
fn speed_and_spin_are_capped_unless_the_game_allows_more() {
    let after_a_step = |max_speed, fast_rotation| {
        let mut world = weightless();
        settings(&mut world).max_speed = max_speed;
        let wheel = Body::dynamic().with_fast_rotation(fast_rotation);
        let wheel = body(&mut world, wheel, Vector::ZERO, ball());
        world.set(wheel, &Velocity { linear: Vector::X * 900.0, angular: about_z(100.0) });
        world.run();
        velocity(&world, wheel)
    };
    let (capped, free) = (after_a_step(400.0, false), after_a_step(1000.0, true));
    assert_near(capped.linear.x, 400.0, 0.1);
    assert_near(free.linear.x, 900.0, 0.1);
    assert_near(z_of(capped.angular), std::f32::consts::FRAC_PI_4 * 60.0, 0.1);
    assert_near(z_of(free.angular), 100.0, 0.1);
}
