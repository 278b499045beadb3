//! The light combo, the heavy attack, and what all moves share.

use retick::prelude::*;
use retick_arena::*;

use crate::bout::*;

#[test]
fn a_move_starts_up_hits_once_and_recovers() {
    for character in ["bee", "penguin"] {
        let mut bout = Plan::duel(character, "penguin").start();
        let jab = bout.jab(A);
        let phase = |bout: &Bout| bout.get::<Action>(A).move_phase(bout.now(), &bout.data);
        bout.tap(A, Button::Light);
        for (expected, ticks, damage) in [
            (MovePhase::Startup, jab.startup_ticks, 0),
            (MovePhase::Active, jab.active_ticks, hit_of(&jab).damage),
            (MovePhase::Recovery, jab.recovery_ticks, hit_of(&jab).damage),
        ] {
            for _ in 0..ticks {
                assert_eq!((phase(&bout), bout.damage(B)), (Some(expected), damage));
                let shapes = hitboxes(bout.simulation.world());
                let is_out = shapes.iter().any(|it| it.kind == HitboxKind::Hit);
                assert_eq!(is_out, expected == MovePhase::Active);
                bout.wait(1);
            }
        }
        assert!(bout.is_free(A));
        assert_eq!(count!(bout, Event::Hit { attacker: Some(A), target: B, .. }), 1);
    }
}

#[test]
fn one_strike_hits_everyone_in_it_once_and_nobody_behind() {
    let plan = Plan::new().fighter("bee", at(-1.2, 0.0));
    let plan = plan.fighter("bee", at(0.0, 0.5)).fighter("bee", at(0.0, -0.5));
    let mut bout = plan.fighter("bee", at(-2.4, 0.0)).start();
    bout.play(1, &[down(Button::Light).aiming(Vec2::X)]);
    bout.settle();
    let damage = hit_of(&bout.jab(A)).damage;
    assert_eq!(Seat::all(4).map(|it| bout.damage(it)).collect::<Vec<_>>(), [0, damage, damage, 0]);
}

#[test]
fn a_hit_stuns_for_its_ticks_whatever_is_pressed() {
    let mut bout = Plan::duel("bee", "bee").start();
    bout.tap(A, Button::Light);
    until!(bout, [], Event::Hit { .. });
    let ticks = until!(bout, [idle(), down(Button::Jump)], Event::Jumped(B));
    assert_eq!(ticks, hit_of(&bout.jab(A)).stun_ticks + 1);
}

#[test]
fn a_hit_interrupts_a_slower_move() {
    let mut bout = Plan::duel("bee", "bee").start();
    bout.tap(A, Button::Light);
    bout.tap(B, Button::Light);
    bout.settle();
    assert_eq!([bout.damage(A), bout.damage(B)], [0, hit_of(&bout.jab(A)).damage]);
}

#[test]
fn knockback_points_away_shrinks_with_weight_and_grows_with_damage() {
    for target in ["bee", "penguin"] {
        let mut bout = Plan::duel("penguin", target).start();
        let hit = hit_of(&bout.move_of(bout.character(A).grab));
        assert!(hit.growth > Fixed::ZERO);
        for _ in 0..2 {
            bout.tap(A, Button::Grab);
            until!(bout, [], Event::Hit { .. });
            let lacking = Fixed::ONE - bout.get::<Health>(B).fraction();
            let speed = (hit.knockback + hit.growth * lacking) / bout.character(B).weight;
            assert_near(bout.body(B).velocity.x, speed);
            assert_eq!(bout.body(B).velocity.y, hit.lift);
            bout.approach(A, B);
        }
    }
}

#[test]
fn a_combo_runs_through_its_steps_with_no_gap_to_guard_in() {
    for character in ["bee", "penguin"] {
        let mut bout = Plan::duel(character, "bee").start();
        let steps = bout.character(A).light;
        assert!(steps.len() > 1);
        until!(bout, [down(Button::Light)], Event::Hit { .. });
        for step in 1..steps.len() as u8 {
            let expected = Cause::Move(Slot::Light(step));
            let controls = [down(Button::Light), down(Button::Guard)];
            until!(bout, controls, Event::Hit { cause, .. } if cause == expected);
        }
        let total = steps.iter().map(|id| hit_of(&bout.move_of(*id)).damage).sum();
        assert_eq!((bout.damage(B), count!(bout, Event::Blocked { .. })), (total, 0));
    }
}

#[test]
fn a_pause_starts_the_combo_over() {
    let mut bout = Plan::apart("bee", "bee", 9.0).start();
    for _ in 0..2 {
        bout.tap(A, Button::Light);
        bout.settle();
    }
    assert_eq!(count!(bout, Event::MoveStarted { slot: Slot::Light(0), .. }), 2);
}

#[test]
fn a_heavy_attack_strikes_on_release_and_harder_for_its_charge() {
    for character in ["bee", "penguin"] {
        let plan = Plan::duel(character, "penguin");
        let rules = plan.data.rules.heavy.clone();
        let full = rules.charge_ticks;
        let blows = [1, full / 2, full, full + 5].map(|held_ticks| {
            let mut bout = plan.clone().start();
            let heavy = bout.move_of(bout.character(A).heavy);
            bout.play(held_ticks, &[down(Button::Heavy)]);
            assert_eq!((bout.activity(A), bout.damage(B)), (Activity::Charging, 0));
            assert_eq!(until!(bout, [], Event::Hit { .. }), heavy.startup_ticks + 1);
            let charge = Fixed::ratio(held_ticks.min(full).into(), full.into());
            let power = Fixed::ONE.lerp(rules.full_power, charge);
            let damage = Fixed::from(hit_of(&heavy).damage) * power;
            assert_eq!(Fixed::from(bout.damage(B)), damage.round());
            assert_eq!(count!(bout, Event::Charged(A)), usize::from(held_ticks >= full));
            bout.body(B).velocity.x
        });
        assert!(blows[0] < blows[1] && blows[1] < blows[2] && blows[2] == blows[3]);
    }
}

#[test]
fn a_charge_slows_its_fighter_and_cannot_be_held_for_ever() {
    let mut bout = Plan::apart("bee", "bee", 9.0).start();
    let (rules, charging) = (bout.data.rules.heavy.clone(), run(0, 1).with(Button::Heavy));
    bout.play(20, &[charging]);
    assert_near(bout.body(A).velocity.z, bout.character(A).run_speed * rules.mobility);
    let ticks = until!(bout, [charging], Event::MoveStarted { slot: Slot::Heavy, .. });
    assert_eq!(20 + ticks, rules.hold_ticks + 1);
}

#[test]
fn a_heavy_attack_tapped_during_a_recovery_follows_it_once() {
    let mut bout = Plan::apart("bee", "bee", 9.0).start();
    let jab = bout.jab(A);
    bout.tap(A, Button::Light);
    bout.wait(jab.startup_ticks + jab.active_ticks + jab.recovery_ticks - 3);
    bout.tap(A, Button::Heavy);
    bout.wait(200);
    assert_eq!(count!(bout, Event::MoveStarted { slot: Slot::Heavy, .. }), 1);
}

#[test]
fn a_hit_spoils_a_charge() {
    let mut bout = Plan::duel("bee", "bee").start();
    bout.play(1, &[down(Button::Heavy), down(Button::Light)]);
    until!(bout, [down(Button::Heavy)], Event::Hit { target: A, .. });
    bout.settle();
    assert_eq!(count!(bout, Event::MoveStarted { seat: A, .. }), 0);
}
