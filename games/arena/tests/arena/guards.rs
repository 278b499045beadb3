//! Guarding, stamina and the guard break.

use retick::prelude::*;
use retick_arena::*;

use crate::bout::*;

fn guard() -> Controls {
    down(Button::Guard)
}

#[test]
fn a_guard_turns_damage_into_lost_stamina() {
    let mut bout = Plan::duel("penguin", "bee").start();
    let (rules, hit) = (bout.data.rules.guard.clone(), hit_of(&bout.jab(A)));
    bout.tap(A, Button::Light);
    let ticks =
        until!(bout, [idle(), guard()], Event::Blocked { attacker: Some(A), target: B, .. });
    let cost =
        Fixed::from(hit.damage) * rules.cost_per_damage + rules.drain * i32::from(ticks) / 60;
    assert_near(bout.get::<Stamina>(B).points, bout.character(B).stamina - cost);
    assert_eq!(bout.damage(B), 0);
    assert_near(bout.body(B).velocity.x, hit.knockback * rules.leak / bout.character(B).weight);

    let stuck = (Fixed::from(hit.stun_ticks) * rules.leak).round();
    assert_eq!(Fixed::from(bout.until(&[], |bout| bout.is_free(B)) - 1), stuck);
}

#[test]
fn stamina_drains_under_a_guard_and_comes_back_after() {
    let mut bout = Plan::apart("bee", "bee", 9.0).start();
    let (rules, full) = (bout.data.rules.guard.clone(), bout.character(A).stamina);
    let place = bout.body(A).position;
    bout.play(120, &[run(1, 0).with(Button::Guard)]);
    assert_near(bout.get::<Stamina>(A).points, full - rules.drain * 2);
    assert_eq!(bout.body(A).position, place);
    bout.wait(15);
    assert_near(bout.get::<Stamina>(A).points, full - rules.drain * 2 + rules.recovery / 4);
    bout.wait(600);
    assert_eq!(bout.get::<Stamina>(A).points, full);
}

#[test]
fn a_guard_held_too_long_breaks_and_leaves_its_fighter_helpless() {
    let mut bout = Plan::apart("bee", "bee", 9.0).start();
    until!(bout, [guard()], Event::GuardBroken(A));
    assert_eq!(bout.get::<Stamina>(A).points, Fixed::ZERO);
    let ticks = until!(bout, [down(Button::Jump)], Event::Jumped(A));
    assert_eq!(ticks, bout.data.rules.guard.break_ticks);
}

#[test]
fn a_blow_breaks_a_weak_guard_and_the_next_one_lands() {
    let mut bout = Plan::duel("penguin", "bee").start();
    let cost = Fixed::from(hit_of(&bout.jab(A)).damage) * bout.data.rules.guard.cost_per_damage;
    bout.until(&[idle(), guard()], |bout| bout.get::<Stamina>(B).points < cost);
    let controls = [down(Button::Light), guard()];
    assert_eq!(until!(bout, controls, Event::GuardBroken(B)), bout.jab(A).startup_ticks + 1);
    assert_eq!(bout.damage(B), 0);
    until!(bout, controls, Event::Hit { target: B, .. });
    assert_eq!(count!(bout, Event::Blocked { .. }), 1);
}

#[test]
fn there_is_no_guard_in_the_air() {
    let mut bout = Plan::apart("bee", "bee", 9.0).start();
    bout.play(5, &[guard()]);
    bout.play(1, &[guard().with(Button::Jump)]);
    bout.play(5, &[guard()]);
    assert!(bout.is_free(A) && !bout.body(A).grounded);
}
