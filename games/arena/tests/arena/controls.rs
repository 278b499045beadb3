//! The input: its size, its steps, and what a guess keeps of it.

use retick::prelude::*;
use retick_arena::*;

use crate::bout::*;

#[test]
fn an_input_is_four_bytes() {
    assert_eq!(run(1, 1).aiming(Vec2::X).with(Button::Heavy).to_bytes().len(), 4);
}

#[test]
fn a_trembling_thumb_changes_nothing() {
    let reading = |x, z| Controls::towards(at(x, z).xz()).aiming(at(x * 9.0, z).xz());
    assert_eq!(reading(0.93, 0.06), reading(1.0, -0.07));
    assert_eq!(Controls::towards(at(0.1, -0.1).xz()), idle());
}

#[test]
fn the_stick_and_the_aim_come_back_as_they_were_given() {
    for (x, z) in [(1, 0), (0, 1), (-1, 0), (0, -1)] {
        assert_eq!(run(x, z).stick(), Vec2::from_ints(x, z));
    }
    for degrees in -180..180 {
        let way = Vec2::from_angle(Fixed::from_int(degrees).to_radians());
        let controls = Controls::towards(way).aiming(way);
        assert_near(controls.stick().length(), Fixed::ONE);
        assert!(controls.stick().angle_to(way).abs().to_degrees() < Fixed::from_int(6));
        let aim = Vec2::from_angle(controls.aim().unwrap());
        assert!(aim.angle_to(way).abs().to_degrees() < Fixed::from_int(3));
    }
    assert_eq!(idle().aiming(Vec2::ZERO).aim(), None);
}

#[test]
fn a_guess_keeps_what_is_held_and_no_press() {
    let steering = run(1, 0).aiming(Vec2::Y);
    let everything = Button::ALL.into_iter().fold(steering, Controls::with);
    assert_eq!(Controls::repeat(&everything), steering.with(Button::Guard).with(Button::Heavy));
}

#[test]
fn a_press_between_two_ticks_is_not_lost() {
    let mut controls = down(Button::Jump).with(Button::Guard);
    controls.latch(run(0, 1));
    assert_eq!(controls, run(0, 1).with(Button::Jump));
}

#[test]
fn any_bytes_sanitize_to_an_input_that_a_player_could_give() {
    for byte in 0..=u8::MAX {
        let controls = Controls::from_bytes(&[byte; 4]).unwrap().sanitize();
        let aim = controls.aim().map_or(Vec2::ZERO, Vec2::from_angle);
        let rebuilt = Button::ALL.into_iter().filter(|button| controls.has(*button));
        let rebuilt = rebuilt.fold(Controls::towards(controls.stick()).aiming(aim), Controls::with);
        assert_eq!(controls, rebuilt);
    }
}

#[test]
fn a_press_waits_a_little_for_its_fighter_and_no_longer() {
    let jumps_when_early_by = |extra_ticks| {
        let mut bout = Plan::apart("bee", "bee", 9.0).start();
        let jab = bout.jab(A);
        let length = jab.startup_ticks + jab.active_ticks + jab.recovery_ticks;
        bout.tap(A, Button::Light);
        bout.wait(length - 1 - bout.data.rules.buffer_ticks - extra_ticks);
        bout.tap(A, Button::Jump);
        bout.wait(60);
        count!(bout, Event::Jumped(A))
    };
    assert_eq!([0, 1].map(jumps_when_early_by), [1, 0]);
}
