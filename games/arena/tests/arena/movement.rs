use retick::prelude::*;
use retick_arena::{Controls, Event, Tuning};

use crate::bout::*;

#[test]
fn a_fighter_runs_faces_that_way_and_stops() {
    let tuning = Tuning::default();
    let mut bout = Bout::duel(&tuning);
    bout.play(20, [run(0, 1), idle()]);
    assert_near(bout.body(LEFT).velocity.z, tuning.fighter.run_speed);
    assert_near(bout.body(LEFT).facing().y, Fixed::ONE);
    assert!(bout.body(LEFT).position.z > Fixed::ONE);
    bout.play(20, [idle(); 2]);
    assert_eq!(bout.body(LEFT).velocity, Vec3::ZERO);
}

#[test]
fn a_stick_forced_into_a_corner_is_no_faster() {
    let tuning = Tuning::default();
    let mut corner = idle();
    (corner.x, corner.z) = (i8::MAX, i8::MIN);
    let mut bout = Bout::duel(&tuning);
    bout.play(20, [corner.sanitize(), idle()]);
    assert_near(bout.body(LEFT).velocity.length(), tuning.fighter.run_speed);
}

#[test]
fn a_jump_starts_only_from_the_ground_and_lands() {
    let mut bout = Bout::duel(&Tuning::default());
    bout.play(20, [idle().jumping(true), idle()]);
    assert_eq!(bout.count(Event::Jumped(LEFT)), 1);
    assert!(bout.body(LEFT).position.y > Fixed::ratio(3, 2));
    bout.play(40, [idle(); 2]);
    assert!(bout.body(LEFT).grounded);
    assert_eq!(bout.body(LEFT).position.y, Fixed::ZERO);
}

#[test]
fn fighters_do_not_pass_through_each_other() {
    let tuning = Tuning::default();
    let mut bout = Bout::duel(&tuning);
    bout.play(70, [run(1, 0), run(-1, 0)]);
    assert_near(bout.body(LEFT).position.x, -tuning.fighter.radius);
    assert_near(bout.body(RIGHT).position.x, tuning.fighter.radius);
}

#[test]
fn a_fighter_below_the_edge_cannot_steer_back_onto_the_stage() {
    let mut tuning = Tuning::default();
    tuning.fighter.drift = Fixed::from_int(500);
    let mut bout = Bout::duel(&tuning);
    while bout.body(LEFT).grounded {
        bout.play(1, [run(-1, 0), idle()]);
    }
    bout.play(20, [run(1, 0), idle()]);
    assert_near(bout.body(LEFT).position.x, -tuning.stage.radius);
    bout.until(Event::RingOut(LEFT), [run(1, 0), idle()]);
}

#[test]
fn presses_survive_latching_and_do_not_repeat() {
    let mut latched = run(1, 0).jumping(true);
    latched.latch(run(0, 1).attacking(true));
    latched.latch(run(-1, 0));
    assert_eq!(latched, run(-1, 0).jumping(true).attacking(true));
    assert_eq!(Controls::repeat(&latched), run(-1, 0));
}
