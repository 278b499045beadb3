use retick::prelude::*;
use retick_arena::{Attack, Body, Controls, Event, Invulnerable, Tuning};

use crate::bout::*;

const HIT: Event = Event::Hit { attacker: LEFT, target: RIGHT };

#[test]
fn a_swing_lands_after_its_startup_and_only_once() {
    let mut tuning = close_quarters();
    // The target stays inside the hitbox.
    (tuning.attack.knockback, tuning.attack.knockback_growth) = (Fixed::ZERO, Fixed::ZERO);
    let mut bout = Bout::duel(&tuning);
    bout.play(1, [punch(), idle()]);
    assert_eq!(bout.until(HIT, [idle(); 2]), tuning.attack.startup_ticks);
    bout.play(60, [idle(); 2]);
    assert_eq!(bout.count(HIT), 1);
    assert_eq!(bout.health(RIGHT), tuning.fighter.health - tuning.attack.damage);
    assert_eq!(bout.health(LEFT), tuning.fighter.health);
}

#[test]
fn the_next_swing_waits_for_the_recovery() {
    let tuning = Tuning::default();
    let attack = &tuning.attack;
    let mut bout = Bout::duel(&tuning);
    bout.play(1, [punch(), idle()]);
    let whole = attack.startup_ticks + attack.active_ticks + attack.recovery_ticks;
    assert_eq!(bout.until(Event::Swung(LEFT), [punch(), idle()]), whole);
}

#[test]
fn a_swing_misses_what_is_far_away_behind_or_overhead() {
    let mut distant = close_quarters();
    distant.stage.entry_radius = Fixed::ratio(11, 10);
    let turn_away = Controls::towards(-Vec2::X * Fixed::ratio(1, 50));
    let cases = [
        (distant, [idle(); 2]),
        (close_quarters(), [turn_away, idle()]),
        (close_quarters(), [idle(), idle().jumping(true)]),
    ];
    for (tuning, prelude) in cases {
        let mut bout = Bout::duel(&tuning);
        bout.play(12, prelude);
        bout.play(1, [punch(), idle()]);
        bout.play(30, [idle(); 2]);
        assert_eq!((bout.count(Event::Swung(LEFT)), bout.count(HIT)), (1, 0), "{prelude:?}");
    }
}

#[test]
fn knockback_goes_the_way_of_the_blow_and_grows_with_damage() {
    let mut bout = Bout::duel(&close_quarters());
    bout.until(HIT, [punch(), idle()]);
    let first = bout.body(RIGHT).velocity;
    assert!(first.x > Fixed::ZERO && first.y > Fixed::ZERO);
    bout.until(HIT, [run(1, 0).attacking(true), run(-1, 0)]);
    assert!(bout.body(RIGHT).velocity.x > first.x);
}

#[test]
fn a_hit_interrupts_an_attack_and_stuns() {
    let tuning = close_quarters();
    let mut bout = Bout::duel(&tuning);
    bout.play(2, [punch(), idle()]);
    bout.until(HIT, [idle(), punch()]);
    assert_eq!(bout.get::<Attack>(RIGHT), None);
    let waited = bout.until(Event::Swung(RIGHT), [idle(), punch()]);
    assert_eq!(waited, tuning.attack.stun_ticks + 1);
    assert_eq!(bout.health(LEFT), tuning.fighter.health);
}

#[test]
fn both_blows_of_a_trade_land_alike() {
    let mut bout = Bout::duel(&close_quarters());
    bout.until(HIT, [punch(); 2]);
    assert_eq!(bout.count(Event::Hit { attacker: RIGHT, target: LEFT }), 1);
    assert_eq!(bout.health(LEFT), bout.health(RIGHT));
    assert_near(bout.body(LEFT).velocity.x, -bout.body(RIGHT).velocity.x);
}

#[test]
fn a_knockout_costs_a_stock_and_the_fighter_returns_protected() {
    let mut tuning = close_quarters();
    tuning.attack.damage = tuning.fighter.health;
    tuning.round.invulnerable_ticks = 50;
    let mut bout = Bout::duel(&tuning);
    bout.until(Event::KnockedOut(RIGHT), [punch(), idle()]);
    assert_eq!((bout.stocks(RIGHT), bout.get::<Body>(RIGHT)), (2, None));

    let waited = bout.until(Event::Entered(RIGHT), [idle(); 2]);
    assert_eq!(waited, tuning.round.respawn_ticks);
    assert_eq!((bout.stocks(RIGHT), bout.health(RIGHT)), (2, tuning.fighter.health));
    assert!(bout.get::<Invulnerable>(RIGHT).is_some());
    let unhurt = bout.until(HIT, [punch(), idle()]);
    assert!((51..80).contains(&unhurt), "hit after {unhurt} ticks");
}

#[test]
fn falling_off_costs_one_stock() {
    let mut bout = Bout::duel(&Tuning::default());
    bout.until(Event::RingOut(LEFT), [run(-1, 0), idle()]);
    bout.until(Event::Entered(LEFT), [idle(); 2]);
    assert_eq!((bout.stocks(LEFT), bout.stocks(RIGHT)), (2, 3));
    assert_eq!(bout.count(Event::KnockedOut(LEFT)), 0);
}
