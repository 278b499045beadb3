//! Leaving, coming back and coming late.

use retick::prelude::*;
use retick_arena::*;

use crate::bout::*;

fn without_b(bout: &mut Bout, ticks: u16) {
    let seats: Vec<_> = Seat::all(3).map(|seat| (seat != B).then(idle)).collect();
    (0..ticks).for_each(|_| bout.step(&seats));
}

fn trio() -> Plan {
    Plan::duel("bee", "bee").fighter("bee", at(0.0, 2.5))
}

#[test]
fn an_absent_players_fighter_can_be_hit_and_is_there_on_return() {
    let mut bout = Plan::duel("bee", "bee").start();
    bout.step(&[Some(down(Button::Light)), None]);
    let grace_ticks = bout.data.rules.round.grace_ticks;
    without_b(&mut bout, grace_ticks - 1);
    assert!(bout.find::<Away>(B).is_some() && bout.damage(B) > 0);
    bout.tap(B, Button::Jump);
    assert_eq!(bout.find::<Away>(B), None);
    assert_eq!((count!(bout, Event::Jumped(B)), count!(bout, Event::Entered(_))), (1, 0));
}

#[test]
fn staying_away_forfeits_a_duel() {
    let mut bout = Plan::duel("bee", "bee").start();
    let grace_ticks = bout.data.rules.round.grace_ticks;
    without_b(&mut bout, grace_ticks);
    assert!(bout.phase().is_play());
    without_b(&mut bout, 1);
    assert_eq!(bout.phase().outcome().unwrap().winner, Some(A));
}

#[test]
fn a_benched_fighter_comes_back_as_hurt_as_it_left() {
    let mut bout = trio().start();
    bout.tap(A, Button::Light);
    let grace_ticks = bout.data.rules.round.grace_ticks;
    without_b(&mut bout, grace_ticks + 100);
    assert!(bout.phase().is_play() && bout.find::<Body>(B).is_none());
    assert_eq!(until!(bout, [], Event::Entered(B)), 1);
    assert_eq!((bout.damage(B), bout.get::<Stocks>(B).left), (hit_of(&bout.jab(A)).damage, 3));
}

#[test]
fn the_first_to_arrive_waits_for_an_opponent() {
    let mut bout = Plan::duel("bee", "penguin").set_up();
    without_b(&mut bout, 1000);
    assert!(bout.phase().is_play() && bout.find::<Fighter>(B).is_none());
    assert_eq!(until!(bout, [], Event::Entered(B)), 1);
    assert_eq!(bout.character(B).id, "penguin");
}

#[test]
fn a_latecomer_has_no_more_stocks_than_the_weakest() {
    let mut bout = trio().floor(3.0).set_up();
    (0..120).for_each(|_| bout.step(&[Some(run(-1, 0)), None, Some(idle())]));
    bout.wait(1);
    assert_eq!([A, B, C].map(|seat| bout.get::<Stocks>(seat).left), [2, 2, 3]);
}

/// B sits out from the start, and then A runs off the stage until it has `stocks` left.
fn with_b_benched_and_a_down_to(stocks: u8) -> Bout {
    let mut bout = trio().floor(3.0).start();
    let grace_ticks = bout.data.rules.round.grace_ticks;
    without_b(&mut bout, grace_ticks + 1);
    for _ in 0..1000 {
        if bout.get::<Stocks>(A).left > stocks {
            bout.step(&[Some(run(-1, 0)), None, Some(idle())]);
        }
    }
    bout
}

#[test]
fn sitting_out_keeps_no_stocks() {
    let mut bout = with_b_benched_and_a_down_to(1);
    bout.wait(1);
    assert_eq!([A, B, C].map(|seat| bout.get::<Stocks>(seat).left), [1, 1, 3]);
}

#[test]
fn one_who_quits_is_placed_below_one_who_goes_out_later() {
    let bout = with_b_benched_and_a_down_to(0);
    let standings = bout.phase().outcome().unwrap().standings.iter();
    let places = Vec::from_iter(standings.map(|it| (it.seat, it.place, it.stocks)));
    assert_eq!(places, [(C, 1, 3), (A, 2, 0), (B, 3, 3)]);
}
