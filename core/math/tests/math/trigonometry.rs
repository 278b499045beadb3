#![expect(clippy::disallowed_methods, reason = "floats are the reference, with a tolerance")]

use std::f64::consts::{FRAC_PI_2, PI};

use retick_math::{Fixed, Rng};

use crate::{any_number, assert_within_steps, extremes};

#[test]
fn sine_and_cosine_match_floats() {
    let mut rng = Rng::new(3);
    for _ in 0..50_000 {
        // The low bits are cleared where an `f64` could not hold them.
        let angle = Fixed::from_f64(any_number(&mut rng).to_f64());
        let steps = if angle.abs() <= Fixed::from_int(1 << 28) { 1.0 } else { 3.0 };
        assert_within_steps(angle.sin(), angle.to_f64().sin(), steps);
        assert_within_steps(angle.cos(), angle.to_f64().cos(), steps);
    }
}

#[test]
fn right_angles_are_exact() {
    let (zero, one) = (Fixed::ZERO, Fixed::ONE);
    let angles = [zero, Fixed::FRAC_PI_2, Fixed::PI, -Fixed::FRAC_PI_2, Fixed::TAU];
    let expected = [(zero, one), (one, zero), (zero, -one), (-one, zero), (zero, one)];
    assert_eq!(angles.map(Fixed::sin_cos), expected);
    assert_within_steps(Fixed::PI, PI, 0.5);
    assert_within_steps(Fixed::from_int(90).to_radians(), FRAC_PI_2, 1.0);
    assert_eq!(Fixed::PI.to_degrees(), Fixed::from_int(180));
}

#[test]
fn atan2_matches_floats() {
    let mut rng = Rng::new(4);
    let values: Vec<_> = (0..250).map(|_| any_number(&mut rng)).chain(extremes()).collect();
    for y in &values {
        for x in &values {
            assert_within_steps(y.atan2(*x), y.to_f64().atan2(x.to_f64()), 1.0);
        }
    }
}

#[test]
fn tangent_and_the_inverses_match_floats() {
    for x in (-1000..=1000).map(|thousandths| Fixed::ratio(thousandths, 1000)) {
        assert_within_steps(x.asin(), x.to_f64().asin(), 2.0);
        assert_within_steps(x.acos(), x.to_f64().acos(), 2.0);
        assert_within_steps(x.atan(), x.to_f64().atan(), 1.0);
        assert_within_steps(x.tan(), x.to_f64().tan(), 4.0);
    }
    assert_eq!([Fixed::MAX.asin(), Fixed::MIN.acos()], [Fixed::FRAC_PI_2, Fixed::PI]);
}

#[test]
fn a_wrapped_angle_points_the_same_way() {
    for angle in (-200..200).map(|tenths| Fixed::ratio(tenths, 10)) {
        let float = angle.to_f64();
        assert_within_steps(angle.wrap_angle(), float.sin().atan2(float.cos()), 2.0);
    }
}
