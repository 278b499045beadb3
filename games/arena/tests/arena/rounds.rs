use std::sync::Arc;

use retick::prelude::*;
use retick::{Identity, TickInputs};
use retick_arena::{Arena, Body, Config, Event, Fighter, Outcome, Tuning};

use crate::bout::*;

#[test]
fn the_last_fighter_with_a_stock_wins_after_the_celebration() {
    let tuning = Tuning::default();
    let mut bout = Bout::duel(&tuning);
    bout.until(Event::Decided(Outcome::Winner(RIGHT)), [run(-1, 0), idle()]);
    assert_eq!(bout.count(Event::RingOut(LEFT)), 3);
    bout.play(tuning.round.celebration_ticks - 1, [idle(), run(1, 0)]);
    assert_eq!((bout.count(Event::RingOut(RIGHT)), bout.stocks(RIGHT)), (1, 3));
    assert_eq!(bout.simulation.outcome(), None);
    bout.play(1, [idle(); 2]);
    assert_eq!(bout.simulation.outcome(), Some(Outcome::Winner(RIGHT)));
    assert_eq!(bout.get::<Body>(LEFT), None);
}

#[test]
fn going_out_together_is_a_draw() {
    let mut tuning = close_quarters();
    tuning.attack.damage = tuning.fighter.health;
    let mut bout = Bout::duel(&tuning);
    bout.until(Event::Decided(Outcome::Draw), [punch(); 2]);
    assert_eq!((bout.stocks(LEFT), bout.stocks(RIGHT)), (0, 0));
}

#[test]
fn an_empty_seat_has_no_fighter_and_hands_nobody_a_win() {
    let mut bout = Bout::empty(&Tuning::default(), 2, 1);
    (0..1000).for_each(|_| bout.step(&[Some(idle()), None]));
    assert_eq!(bout.get::<Fighter>(RIGHT), None);
    assert_eq!(bout.events, [Event::Entered(LEFT)]);
    bout.play(1, [idle(); 2]);
    assert!(bout.body(RIGHT).grounded);
}

#[test]
fn a_player_who_stays_away_forfeits() {
    let tuning = Tuning::default();
    let mut bout = Bout::duel(&tuning);
    (0..tuning.round.grace_ticks).for_each(|_| bout.step(&[Some(idle()), None]));
    assert_eq!(bout.events, []);
    assert!(bout.get::<Body>(RIGHT).is_some());
    bout.step(&[Some(idle()), None]);
    assert_eq!(bout.events, [Event::Decided(Outcome::Winner(LEFT))]);
}

#[test]
fn a_player_who_returns_to_an_open_round_carries_on() {
    let tuning = Tuning::default();
    let mut bout = Bout::empty(&tuning, 3, 1);
    bout.until(Event::RingOut(LEFT), [run(-1, 0), idle(), idle()]);
    bout.until(Event::Entered(LEFT), [idle(); 3]);
    (0..=tuning.round.grace_ticks).for_each(|_| bout.step(&[None, Some(idle()), Some(idle())]));
    assert_eq!(bout.get::<Body>(LEFT), None);
    assert_eq!(bout.until(Event::Entered(LEFT), [idle(); 3]), 1);
    assert_eq!(bout.stocks(LEFT), 2);
}

#[test]
fn a_new_round_starts_afresh_with_a_sanitized_config() {
    let mut bout = Bout::duel(&Tuning::default());
    bout.until(Event::Decided(Outcome::Winner(RIGHT)), [run(-1, 0), idle()]);
    let mut config = Config::default();
    config.stocks = 0;
    let inputs = TickInputs::new(vec![Some(idle()); 2]).with_new_round(Setup::new(2, 9, config));
    bout.simulation.step(&inputs);
    bout.play(300, [idle(); 2]);
    assert_eq!((bout.stocks(LEFT), bout.stocks(RIGHT)), (1, 1));
    assert_eq!(bout.simulation.outcome(), None);
}

#[test]
fn other_tuning_is_another_game_and_the_difference_is_named() {
    let mut tuning = Tuning::default();
    tuning.attack.damage += 1;
    let identity = |arena| Identity::of(&Arc::new(arena)).unwrap();
    let difference = identity(Arena::default()).difference(&identity(Arena::with_tuning(tuning)));
    assert!(difference.unwrap().part.contains("attack.damage"));
}
