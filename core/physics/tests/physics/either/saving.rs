//! What snapshots, checksums and diffs make of the solver.

use super::*;

/// Every shape and every joint, in mid-fall, beside a sleeper, a sensor and a fault.
fn junkyard() -> World {
    let mut world = void();
    for (ground, depth) in grounds().into_iter().zip([0.0, 0.02, 0.04]) {
        place(&mut world, Vector::Y * -depth, Collider::new(ground));
    }
    let sleeper = loose(&mut world, at(-5.0, 0.5, 3.0), cube());
    place(&mut world, at(0.0, 1.0, 0.0), cube().with_sensor(true));
    holding(&mut world, Collider::new(Shape::ball(-1.0)));
    settle(&mut world);
    for (row, shape) in solids().into_iter().cycle().take(6).enumerate() {
        let y = 0.7 + 1.2 * row as f32;
        let left = loose(&mut world, at(0.1 * y, y, 0.05 * y), Collider::new(shape));
        let right = loose(&mut world, at(0.1 * y + 1.5, y, 0.05 * y), cube());
        holding(&mut world, ties(left, right)[row]);
        world.set(left, &Force::linear(Vector::X * 0.1));
        world.set(right, &Impulse::angular(about_z(0.1)));
    }
    run(&mut world, 50);
    assert!(is_asleep(&world, sleeper) && physics(&world).contacts().len() > 6);
    world
}

#[test]
fn the_sample_opens_and_has_the_future_that_it_always_had() {
    let path = format!("{}/../../format-samples/{SAMPLE}", env!("CARGO_MANIFEST_DIR"));
    let sample = std::fs::read(path).unwrap();
    for mut world in [loaded(&sample), junkyard()] {
        let now = world.checksum();
        run(&mut world, SECOND);
        assert_eq!([now, world.checksum()], SAMPLE_CRCS);
    }
}

#[test]
fn the_schema_names_the_solver_so_that_another_is_refused() {
    let schema = format!("{:?}", void().schema());
    assert!(schema.contains("physics.Engine") && schema.contains("Rapier0_36_1"), "{schema}");
}

#[test]
fn a_damaged_solver_is_refused() {
    let bytes = physics(&junkyard()).to_bytes();
    assert_eq!(Physics::from_bytes(&bytes).unwrap().to_bytes(), bytes);
    for place in (40..bytes.len()).step_by(97) {
        let mut damaged = bytes.clone();
        damaged[place] ^= 0x10;
        let error = Physics::from_bytes(&damaged).unwrap_err().to_string();
        assert!(error.contains("physics solver"), "{error}");
        assert!(Physics::from_bytes(&bytes[..place]).is_err());
    }
}

#[test]
fn a_diff_names_the_body_first_and_the_solver_last() {
    let [ours, theirs] = [1.0, 1.001].map(|speed| {
        let mut world = weightless();
        loose(&mut world, Vector::Y * 3.0, cube());
        let thing = loose(&mut world, Vector::ZERO, cube());
        world.set(thing, &Velocity::linear(Vector::X * speed));
        world.run();
        world
    });
    let lines = ours.diff(&theirs).iter().map(ToString::to_string).collect::<Vec<_>>();
    let names = lines.iter().map(|line| line.split(':').next().unwrap()).collect::<Vec<_>>();
    let body = ["entity 1v0, physics.Pose.position.x", "entity 1v0, physics.Velocity.linear.x"];
    assert_eq!(names, [body[0], body[1], "physics.World.solver"]);
}

/// Such as the impulses from which the next step starts, which no component shows.
#[test]
fn the_checksum_covers_what_only_the_solver_knows() {
    let mut world = junkyard();
    let mut amnesiac = loaded(&world.snapshot().unwrap());
    amnesiac.set_resource(Physics::new(SECOND));
    assert_ne!(world.checksum(), amnesiac.checksum());
    let differences = world.diff(&amnesiac);
    assert!(differences.iter().all(|it| it.type_name == "physics.World"), "{differences:?}");

    // And it matters.
    world.run();
    amnesiac.run();
    assert!(world.diff(&amnesiac).iter().any(|it| it.type_name == "physics.Pose"));
}
