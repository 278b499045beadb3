use retick_math::{Fixed, Rng, Vec2, Vec3};

use crate::{any_number, assert_within_steps, extremes};

#[test]
fn products_follow_the_right_hand() {
    let (a, b) = (Vec3::from_ints(1, 2, 3), Vec3::from_ints(4, -5, 6));
    assert_eq!((a.dot(b), a.cross(b)), (12.into(), Vec3::from_ints(27, 6, -13)));
    assert_eq!((Vec2::X.cross(Vec2::Y), Vec2::X.perp()), (Fixed::ONE, Vec2::Y));
    assert_eq!([a, b, -a].into_iter().sum::<Vec3>(), b);
    assert_eq!(a.xz().at_height(a.y), a);
}

#[test]
fn a_result_that_fits_survives_products_that_do_not() {
    let far = Vec2::from_ints(900_000_000, 1_200_000_000);
    assert_eq!(far.length(), 1_500_000_000.into());
    assert_eq!([far.dot(far.perp()), far.cross(far)], [Fixed::ZERO; 2]);
    assert!(!far.is_within(1_499_999_999.into()) && far.is_within(1_500_000_000.into()));
    let corner = Vec3::splat(Fixed::MIN);
    assert_eq!([corner.length(), corner.length_squared()], [Fixed::MAX; 2]);
}

#[test]
fn normalize_is_as_precise_at_every_scale() {
    let mut rng = Rng::new(5);
    let values: Vec<_> = (0..12).map(|_| any_number(&mut rng)).chain(extremes()).collect();
    for (&x, &y) in values.iter().flat_map(|x| values.iter().map(move |y| (x, y))) {
        for vector in values.iter().map(|&z| Vec3::new(x, y, z)).filter(|&v| v != Vec3::ZERO) {
            let floats = vector.to_array().map(Fixed::to_f64);
            let length = floats.iter().map(|part| part * part).sum::<f64>().sqrt();
            for (part, float) in vector.normalize().to_array().into_iter().zip(floats) {
                assert_within_steps(part, float / length, 1.01);
            }
        }
    }
    assert_eq!((Vec3::ZERO.normalize(), Vec2::ZERO.try_normalize()), (Vec3::ZERO, None));
}

#[test]
fn lengths_are_clamped_and_steps_stop_at_the_target() {
    let long = Vec2::from_ints(-6, 8);
    assert_eq!(long.clamp_length(5.into()), Vec2::from_ints(-3, 4));
    assert_eq!([long.clamp_length(11.into()), long.clamp_length(Fixed::MIN)], [long, Vec2::ZERO]);
    assert_eq!(long.move_towards(Vec2::ZERO, 5.into()), long.lerp(Vec2::ZERO, Fixed::HALF));
    assert_eq!(long.move_towards(Vec2::X, 50.into()), Vec2::X);
    assert_eq!(long.reflect(Vec2::Y), Vec2::from_ints(-6, -8));
}

#[test]
fn rotations_turn_counterclockwise() {
    let quarter = Fixed::FRAC_PI_2;
    assert_eq!(Vec2::from_ints(2, 1).rotate(quarter), Vec2::from_ints(-1, 2));
    assert_eq!(Vec3::from_ints(1, 2, 3).rotate(Vec3::Y * 9, quarter), Vec3::from_ints(3, 2, -1));
    assert_eq!(Vec3::X.rotate(Vec3::ZERO, quarter), Vec3::X);
    assert_within_steps(Vec2::from_angle(2.into()).angle(), 2.0, 2.0);
    assert_eq!((Vec2::Y * 100_000).angle_to(Vec2::X * Fixed::DELTA), -quarter);
}
