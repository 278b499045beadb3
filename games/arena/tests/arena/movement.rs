//! Running, facing, jumping, dashing and pushing.

use retick::prelude::*;
use retick_arena::*;

use crate::bout::*;

#[test]
fn a_fighter_runs_at_its_speed_in_any_direction_and_stops() {
    for (character, x, z) in [("bee", -1, 0), ("bee", -1, 1), ("penguin", 0, -1)] {
        let mut bout = Plan::apart(character, "bee", 9.0).start();
        bout.play(30, &[run(x, z)]);
        let before = bout.body(A).position;
        bout.play(60, &[run(x, z)]);
        let expected = Vec2::from_ints(x, z).with_length(bout.character(A).run_speed);
        assert_near((bout.body(A).position - before).xz().distance(expected), Fixed::ZERO);
        bout.wait(20);
        assert_eq!(bout.body(A).velocity, Vec3::ZERO);
    }
}

#[test]
fn a_light_tilt_walks() {
    let mut bout = Plan::apart("bee", "bee", 9.0).start();
    bout.play(30, &[Controls::towards(at(0.0, 0.3).xz())]);
    assert_near(bout.body(A).velocity.z, bout.character(A).run_speed / 3);
}

#[test]
fn a_fighter_turns_to_the_stick_over_some_ticks() {
    let mut bout = Plan::apart("bee", "bee", 9.0).start();
    bout.play(1, &[run(0, 1)]);
    assert_near(bout.body(A).heading, bout.data.rules.aim.turn_speed.to_radians() / 60);
    bout.play(30, &[run(0, 1)]);
    bout.wait(30);
    assert_near(bout.body(A).heading, Fixed::FRAC_PI_2);
}

#[test]
fn the_aim_turns_a_fighter_away_from_where_it_runs() {
    let mut bout = Plan::apart("bee", "bee", 9.0).start();
    bout.play(30, &[run(0, 1).aiming(-Vec2::Y)]);
    assert_near(bout.body(A).heading, -Fixed::FRAC_PI_2);
    assert_near(bout.body(A).velocity.z, bout.character(A).run_speed);
}

#[test]
fn a_move_finds_a_rival_in_front_unless_it_is_aimed() {
    let heading_of_jab = |rival, controls: Controls| {
        let mut bout = Plan::new().fighter("bee", at(-1.0, 0.0)).fighter("bee", rival).start();
        bout.play(1, &[controls.with(Button::Light)]);
        bout.body(A).heading.to_degrees()
    };
    assert_near(heading_of_jab(at(0.0, 1.0), idle()), Fixed::from_int(45));
    assert_near(heading_of_jab(at(-2.0, 1.0), idle()), Fixed::ZERO);
    assert_near(heading_of_jab(at(9.0, 10.0), idle()), Fixed::ZERO);
    assert_near(heading_of_jab(at(0.0, 1.0), idle().aiming(-Vec2::Y)), Fixed::from_int(-90));
}

#[test]
fn a_jump_rises_as_gravity_allows_and_lands() {
    let mut bout = Plan::apart("bee", "bee", 9.0).start();
    bout.tap(A, Button::Jump);
    bout.until(&[], |bout| bout.body(A).velocity.y <= Fixed::ZERO);
    let speed = bout.character(A).jump_speed;
    let apex = speed * speed / (bout.data.rules.motion.gravity * 2);
    assert!((bout.body(A).position.y - apex).abs() < speed / 60);
    until!(bout, [], Event::Landed(A));
    assert!(bout.body(A).grounded && bout.body(A).position.y == Fixed::ZERO);
}

#[test]
fn jumps_in_the_air_run_out_and_come_back_on_landing() {
    for character in ["bee", "penguin"] {
        let mut bout = Plan::apart(character, "bee", 9.0).start();
        let jumps = 1 + usize::from(bout.character(A).air_jumps);
        for flights in 1..=2 {
            bout.play(10, &[down(Button::Jump)]);
            assert_eq!(count!(bout, Event::Jumped(A)), flights * jumps);
            bout.settle();
        }
    }
}

#[test]
fn a_dash_goes_along_the_stick_and_costs_stamina() {
    let mut bout = Plan::apart("bee", "bee", 9.0).start();
    let (rules, character) = (bout.data.rules.dash.clone(), bout.character(A));
    bout.play(1, &[run(0, 1).with(Button::Dash)]);
    bout.wait(rules.ticks - 1);
    assert_near(bout.body(A).position.z, character.dash_speed * Fixed::from(rules.ticks) / 60);
    assert_eq!(bout.get::<Stamina>(A).points, character.stamina - rules.stamina);
    assert_near(bout.body(A).velocity.z, character.run_speed);
    bout.wait(1);
    assert!(bout.is_free(A));
}

#[test]
fn a_dash_needs_its_stamina() {
    let plan = Plan::apart("bee", "bee", 9.0);
    let mut bout = plan.tune(|plan| plan.data.rules.guard.recovery = Fixed::ZERO).start();
    bout.play(300, &[run(0, 1).with(Button::Dash)]);
    let affordable = (bout.character(A).stamina / bout.data.rules.dash.stamina).to_int();
    assert_eq!(count!(bout, Event::Dashed(A)), affordable as usize);
}

#[test]
fn a_dash_passes_through_a_blow_and_its_dealer() {
    let mut bout = Plan::duel("bee", "bee").start();
    bout.tap(B, Button::Light);
    bout.wait(bout.jab(B).startup_ticks - 1);
    bout.tap(A, Button::Dash);
    bout.settle();
    assert_eq!(bout.damage(A), 0);
    assert!(bout.body(A).position.x > bout.body(B).position.x);
}

#[test]
fn fighters_push_each_other_apart_and_the_lighter_gives_way_more() {
    let bout = Plan::apart("bee", "penguin", 0.4).start();
    let (bee, penguin) = (bout.body(A), bout.body(B));
    assert_near(penguin.position.x - bee.position.x, bee.radius + penguin.radius);
    assert!(-bee.position.x > penguin.position.x && penguin.position.x > at(0.2, 0.0).x);
}

#[test]
fn a_runner_shoves_another_and_cannot_pass() {
    let mut bout = Plan::duel("bee", "bee").start();
    bout.play(60, &[run(1, 0)]);
    let [a, b] = [A, B].map(|seat| bout.body(seat).position.x);
    assert!(a > Fixed::ONE && b - a > bout.body(A).radius);
}
