//! Grabbing, holding and throwing.

use retick::prelude::*;
use retick_arena::*;

use crate::bout::*;

fn holding(plan: Plan) -> Bout {
    let mut bout = plan.start();
    bout.tap(A, Button::Grab);
    until!(bout, [idle(), down(Button::Guard)], Event::Grabbed { attacker: A, target: B });
    bout
}

#[test]
fn a_grab_goes_through_a_guard_and_ends_in_a_throw() {
    for character in ["bee", "penguin"] {
        let mut bout = holding(Plan::duel(character, "bee"));
        assert_eq!((bout.activity(B), bout.damage(B)), (Activity::Held { by: A }, 0));
        let struggling = run(1, 0).with(Button::Jump).with(Button::Guard);
        let ticks = until!(bout, [idle(), struggling], Event::Hit { cause: Cause::Throw, .. });
        assert_eq!(ticks, bout.data.rules.grab.hold_ticks);
        assert_eq!(bout.damage(B), hit_of(&bout.move_of(bout.character(A).grab)).damage);
        assert_eq!(count!(bout, Event::Jumped(B)), 0);
    }
}

#[test]
fn a_second_press_throws_at_once_the_way_of_the_stick() {
    let mut bout = holding(Plan::duel("bee", "bee"));
    let place = bout.body(A).position;
    bout.play(1, &[run(-1, 0).with(Button::Grab)]);
    assert_eq!(count!(bout, Event::Hit { cause: Cause::Throw, .. }), 1);
    bout.settle();
    assert!(bout.body(B).position.x < place.x - Fixed::from_int(3));
    assert_near(bout.body(A).position.x, place.x);
}

#[test]
fn a_grab_out_of_reach_takes_nobody() {
    let mut bout = Plan::apart("bee", "bee", 4.0).start();
    let grab = bout.move_of(bout.character(A).grab);
    bout.tap(A, Button::Grab);
    let ticks = bout.until(&[], |bout| bout.is_free(A));
    assert_eq!(ticks, grab.startup_ticks + grab.active_ticks + grab.recovery_ticks);
    assert_eq!(count!(bout, Event::Grabbed { .. }), 0);
}

#[test]
fn a_strike_beats_a_grab_in_the_same_tick() {
    let mut bout = Plan::duel("bee", "bee").start();
    let grab = bout.move_of(bout.character(A).grab);
    bout.tap(A, Button::Grab);
    bout.wait(grab.startup_ticks - bout.jab(B).startup_ticks - 1);
    bout.tap(B, Button::Light);
    bout.settle();
    assert_eq!(count!(bout, Event::Hit { target: A, .. }), 1);
    assert_eq!(count!(bout, Event::Grabbed { .. }), 0);
}

#[test]
fn a_hit_on_the_holder_frees_its_victim() {
    let mut bout = holding(Plan::duel("bee", "bee").fighter("bee", at(-2.1, 0.0)));
    bout.tap(C, Button::Light);
    until!(bout, [], Event::Hit { target: A, .. });
    assert!(bout.is_free(B));
    bout.settle();
    assert_eq!(bout.damage(B), 0);
}
