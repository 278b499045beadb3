use super::*;

/// A sensor, a ball and a cube along X, at 2, 5 and 8.
fn range() -> (World, [Entity; 3]) {
    let mut world = weightless();
    let sensor = place(&mut world, Vector::X * 2.0, cube().with_sensor(true));
    let near = loose(&mut world, Vector::X * 5.0, ball());
    let second_layer = Layers { member: 0b10, ..Layers::default() };
    let far = place(&mut world, Vector::X * 8.0, cube().with_layers(second_layer));
    world.run();
    (world, [sensor, near, far])
}

#[test]
fn a_ray_finds_the_first_collider_that_its_filter_admits() {
    let (world, [sensor, near, far]) = range();
    let cast =
        |reach, filter| physics(&world).cast_ray(Vector::ZERO, Vector::X * 3.0, reach, filter);
    let hit = cast(f32::INFINITY, Filter::new()).unwrap();
    assert_eq!((hit.collider, hit.body), (near, Some(near)));
    assert_near(hit.distance, 4.5, 0.001);
    assert_at(hit.point, Vector::X * 4.5, 0.001);
    assert_at(hit.normal, -Vector::X, 0.001);
    assert_eq!(cast(4.4, Filter::new()), None);

    let is_far = |entity| entity == far;
    let all = Filter::new();
    let filters = [all.sensors(true), all.except(near), all.layers(0b10), all.only(&is_far)];
    let found = filters.map(|filter| cast(20.0, filter).unwrap().collider);
    assert_eq!(found, [sensor, far, far, far]);
}

#[test]
fn shapes_and_points_find_colliders() {
    let (world, [sensor, near, far]) = range();
    let (physics, all, probe) = (physics(&world), Filter::new(), Shape::ball(1.0));
    let hit = physics.cast_shape(&probe, Pose::at(Vector::X * 12.0), -Vector::X, 9.0, all).unwrap();
    assert_eq!((hit.collider, hit.body), (far, None));
    assert_near(hit.distance, 2.5, 0.01);
    // The search is iterative, and finds the point on a flat face less exactly than the distance.
    assert_at(hit.point, Vector::X * 8.5, 0.02);
    assert_at(hit.normal, Vector::X, 0.01);

    let nearest = physics.nearest(at(5.0, 2.0, 0.0), 2.0, all).unwrap();
    assert_eq!(nearest.collider, near);
    assert_at(nearest.point, at(5.0, 0.5, 0.0), 0.001);
    assert_eq!(physics.nearest(at(5.0, 2.0, 0.0), 1.0, all), None);
    assert_eq!(physics.containing(Vector::X * 2.0, all.sensors(true)), [sensor]);
    assert_eq!(physics.overlapping(&Shape::ball(1.2), Pose::at(Vector::X * 6.5), all), [near, far]);
}

#[test]
fn a_query_sees_the_last_step_also_after_a_rewind_or_a_load() {
    let (mut world, [_, near, _]) = range();
    let holder = |world: &World, y| physics(world).containing(at(5.0, y, 0.0), Filter::new());
    world.set(near, &Velocity::linear(Vector::Y * 120.0));
    world.run();
    assert_eq!((holder(&world, 0.0), holder(&world, 2.0)), (vec![], vec![near]));
    assert_eq!(holder(&loaded(&world.snapshot().unwrap()), 2.0), [near]);
    world.rollback(Tick(1)).unwrap();
    assert_eq!((holder(&world, 0.0), holder(&world, 2.0)), (vec![near], vec![]));
}

#[test]
fn a_bad_argument_finds_nothing() {
    let (world, _) = range();
    let (physics, all, nan) = (physics(&world), Filter::new(), Vector::splat(f32::NAN));
    let (zero, x) = (Vector::ZERO, Vector::X);
    let rays =
        [(nan, x, 9.0), (zero, nan, 9.0), (zero, zero, 9.0), (zero, x, f32::NAN), (zero, x, -1.0)];
    for (from, direction, reach) in rays {
        assert_eq!(physics.cast_ray(from, direction, reach, all), None);
        assert_eq!(
            physics.cast_shape(&Shape::ball(1.0), Pose::at(from), direction, reach, all),
            None
        );
    }
    assert_eq!(physics.nearest(nan, 9.0, all), None);
    assert_eq!(physics.containing(nan, all), []);
    assert_eq!(physics.overlapping(&Shape::ball(f32::INFINITY), Pose::default(), all), []);
}
