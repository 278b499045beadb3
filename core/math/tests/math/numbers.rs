use retick_math::{Fixed, Rng};

use crate::{any_number, extremes, number};

const ZERO: Fixed = Fixed::ZERO;
const ONE: Fixed = Fixed::ONE;
const MIN: Fixed = Fixed::MIN;
const MAX: Fixed = Fixed::MAX;

#[test]
fn operators_do_arithmetic() {
    let (a, b) = (Fixed::ratio(15, 2), Fixed::from_int(-2));
    let results = [a + b, a - b, a * b, a / b, a % b, (-a).rem_euclid(b), a * 2, a / 3];
    assert_eq!(results, ["5.5", "9.5", "-15", "-3.75", "1.5", "0.5", "15", "2.5"].map(number));
    assert_eq!(number("6.25").sqrt(), number("2.5"));
}

#[test]
fn overflow_saturates() {
    assert_eq!([MAX + ONE, MAX * 2, MIN * MIN, MIN / -1, -MIN, MIN.abs()], [MAX; 6]);
    assert_eq!([MAX.ceil(), MAX.round(), ONE / Fixed::DELTA, Fixed::from_f32(1e30)], [MAX; 4]);
    assert_eq!(
        [MIN - ONE, MIN * MAX, MAX / -Fixed::HALF, Fixed::from_f64(-f64::INFINITY)],
        [MIN; 4]
    );
}

#[test]
fn undefined_operations_have_defined_results() {
    assert_eq!([Fixed::DELTA / ZERO, -ONE / ZERO, ZERO / ZERO], [MAX, MIN, ZERO]);
    assert_eq!([ONE % ZERO, ONE.rem_euclid(ZERO), MIN % -Fixed::DELTA], [ZERO; 3]);
    assert_eq!([(-ONE).sqrt(), Fixed::from_f32(f32::NAN), ONE.clamp(MAX, ZERO)], [ZERO; 3]);
    assert_eq!(Fixed::ratio(1, 0), MAX);
}

#[test]
fn products_and_quotients_mirror() {
    let mut rng = Rng::new(1);
    for _ in 0..10_000 {
        let (a, b) = (any_number(&mut rng), any_number(&mut rng));
        for (plain, mirrored) in [(a * b, -a * b), (a / b, -a / b)] {
            assert!(plain == -mirrored || mirrored == -plain, "{a} and {b}");
        }
    }
    assert_eq!(-Fixed::DELTA * Fixed::HALF, ZERO);
}

#[test]
fn each_rounding_goes_its_own_way() {
    let x = number("-2.5");
    assert_eq!([x.floor(), x.ceil(), x.round(), x.signum()], [-3, -2, -3, -1].map(Fixed::from_int));
    assert_eq!((x.to_int(), x.to_f32()), (-2, -2.5));
}

#[test]
fn lerp_meets_both_ends_however_far_apart() {
    for start in extremes() {
        for end in extremes() {
            assert_eq!([start.lerp(end, ZERO), start.lerp(end, ONE)], [start, end]);
        }
    }
    assert_eq!(ONE.lerp(3.into(), number("1.5")), 4.into());
    assert_eq!([MIN.lerp(MAX, MAX), MIN.lerp(MAX, MIN), MAX.lerp(MIN, MIN)], [MAX, MIN, MAX]);
}

#[test]
fn move_towards_stops_at_the_target() {
    assert_eq!(ZERO.move_towards(MIN, ONE), -ONE);
    assert_eq!(ZERO.move_towards(Fixed::HALF, ONE), Fixed::HALF);
}

#[test]
fn a_sum_does_not_depend_on_its_order() {
    assert_eq!([MAX, MAX, -MAX].iter().sum::<Fixed>(), MAX);
    assert_eq!([MAX, MAX].into_iter().sum::<Fixed>(), MAX);
}
