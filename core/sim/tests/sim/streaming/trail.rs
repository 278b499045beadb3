//! Past hitboxes, and the delay with which a client saw them.

use super::*;

/// Holds ten times its tick, from tick 100 to `now`.
fn trail_to(now: u64) -> Trail<i32, 8> {
    let mut trail = Trail::new(Tick(100), 1000);
    (101..=now).for_each(|tick| trail.record(Tick(tick), 10 * tick as i32));
    trail
}

fn seen(trail: &Trail<i32, 8>, now: u64, delay: ViewDelay) -> Fixed {
    let (earlier, later, fraction) = trail.at(Tick(now), delay);
    Fixed::from(earlier) + Fixed::from(later - earlier) * fraction
}

#[test]
fn a_trail_gives_the_value_of_any_moment_that_it_holds() {
    for now in 107..130 {
        let trail = trail_to(now);
        for halves in 0..=14 {
            let expected = Fixed::from(10 * now as i32 - 5 * i32::from(halves));
            assert_eq!(seen(&trail, now, ViewDelay::from_sixteenths(8 * halves)), expected);
        }
    }
}

#[test]
fn a_trail_is_clamped_to_what_it_holds() {
    let longest = ViewDelay::from_sixteenths(u16::MAX);
    assert_eq!(seen(&trail_to(120), 120, longest), Fixed::from(1130));
    assert_eq!(seen(&trail_to(102), 102, longest), Fixed::from(1000));
    assert_eq!(seen(&trail_to(102), 110, ViewDelay::from_ticks(1)), Fixed::from(1020));
    assert_eq!(seen(&Trail::new(Tick(0), 7), 0, longest), Fixed::from(7));
}

#[test]
fn a_thing_that_stands_still_need_not_be_recorded() {
    let mut trail = trail_to(102);
    trail.record(Tick(106), 2000);
    let values = [0, 1, 4, 5].map(|ticks| seen(&trail, 106, ViewDelay::from_ticks(ticks)));
    assert_eq!(values, [2000, 1020, 1020, 1010].map(Fixed::from));
    trail.record(Tick(1 << 40), 3000);
    assert_eq!(seen(&trail, 1 << 40, ViewDelay::from_ticks(7)), Fixed::from(2000));
}

#[test]
fn a_trail_survives_a_snapshot() {
    let trail = Trail::<i32, 8>::from_bytes(&trail_to(120).to_bytes()).unwrap();
    assert_eq!(seen(&trail, 120, ViewDelay::from_ticks(3)), Fixed::from(1170));
}

#[test]
fn a_view_delay_is_the_time_from_the_drawn_moment_to_the_input() {
    let between = |drawn, fraction, input| ViewDelay::between(Tick(drawn), fraction, Tick(input));
    assert_eq!(between(90, 0.25, 100).sixteenths(), 156);
    assert_eq!(between(90, 0.0, 100), ViewDelay::from_ticks(10));
    assert_eq!(between(100, 0.5, 100), ViewDelay::ZERO);
    assert_eq!(between(0, 0.0, 1 << 40).sixteenths(), u16::MAX);
    assert!(between(90, f32::NAN, 100) <= ViewDelay::from_ticks(10));
}
