//! Seats decide nothing: each script here runs again with the seats dealt otherwise.

use retick::prelude::*;
use retick_arena::*;

use crate::bout::*;

/// Everything about a fighter that does not name a seat.
fn state(bout: &Bout, seat: Seat) -> impl PartialEq + std::fmt::Debug + use<> {
    let action =
        bout.find::<Action>(seat).map(|it| (std::mem::discriminant(&it.activity), it.since));
    let standings = bout.phase().outcome().map_or(&[][..], |it| &it.standings);
    (
        (bout.find::<Body>(seat), action, bout.find::<Carrying>(seat).map(|it| it.kind)),
        (bout.get::<Health>(seat), bout.get::<Stamina>(seat), bout.get::<Meter>(seat)),
        (bout.get::<Stocks>(seat), bout.get::<Score>(seat), bout.get::<Cooldown>(seat)),
        standings.iter().find(|it| it.seat == seat).map(|it| it.place),
    )
}

/// Plays `script` until it gives nothing, and compares every tick with the same fight in which the
/// seats are reversed, and one in which they are rotated.
fn in_any_seats(plan: Plan, mut script: impl FnMut(&Bout) -> Option<Vec<Controls>>) -> Bout {
    let count = plan.fighters.len();
    let orders: [Vec<usize>; 2] = [(0..count).rev().collect(), (1..count).chain([0]).collect()];
    let mut twins = orders.map(|order| {
        let fighters = order.iter().map(|player| plan.fighters[*player]).collect();
        (Plan { fighters, ..plan.clone() }.start(), order)
    });
    let mut bout = plan.start();
    while let Some(mut controls) = script(&bout) {
        controls.resize(count, idle());
        bout.play(1, &controls);
        for (twin, order) in &mut twins {
            twin.play(1, &order.iter().map(|player| controls[*player]).collect::<Vec<_>>());
            for (seat, player) in Seat::all(count as u8).zip(order) {
                let original = state(&bout, Seat::new(*player as u8));
                assert_eq!(state(twin, seat), original, "at tick {}", bout.now());
            }
        }
    }
    bout
}

/// One tick of `controls`, and two seconds for what follows.
fn at_once(plan: Plan, controls: &[Controls]) -> Bout {
    let mut ticks = [controls.to_vec()].into_iter().chain(vec![Vec::new(); 120]);
    in_any_seats(plan, |_| ticks.next())
}

/// A and B on either side of C.
fn pincer() -> Plan {
    Plan::apart("bee", "bee", 2.6).fighter("penguin", Vec3::ZERO)
}

#[test]
fn both_blows_of_a_trade_land() {
    let bout = at_once(Plan::duel("bee", "bee"), &[down(Button::Light); 2]);
    assert_eq!([A, B].map(|seat| bout.damage(seat)), [hit_of(&bout.jab(A)).damage; 2]);
    assert_near(bout.body(A).position.x, -bout.body(B).position.x);
}

#[test]
fn a_trade_of_last_lives_is_a_tie() {
    let plan = Plan::duel("bee", "bee").frail().tune(|plan| plan.config.stocks = 1);
    let bout = at_once(plan, &[down(Button::Light); 2]);
    assert_eq!(count!(bout, Event::Decided { winner: None }), 1);
    assert_eq!([A, B].map(|seat| bout.get::<Score>(seat).knockouts), [1, 1]);
}

#[test]
fn two_who_finish_a_third_together_both_score() {
    let bout = at_once(pincer().frail(), &[down(Button::Light); 2]);
    assert_eq!([A, B, C].map(|seat| bout.get::<Score>(seat).points), [1, 1, 0]);
}

#[test]
fn two_who_grab_each_other_both_let_go() {
    let bout = at_once(Plan::duel("bee", "bee"), &[down(Button::Grab); 2]);
    assert_eq!((count!(bout, Event::Clashed(_)), count!(bout, Event::Grabbed { .. })), (2, 0));
    assert!(bout.body(A).position.x < -Fixed::ONE && bout.body(B).position.x > Fixed::ONE);
}

#[test]
fn two_who_grab_a_third_both_miss() {
    let bout = at_once(pincer(), &[down(Button::Grab); 2]);
    assert_eq!((count!(bout, Event::Clashed(A | B)), count!(bout, Event::Grabbed { .. })), (2, 0));
}

#[test]
fn in_a_chain_of_grabs_the_hindmost_holds() {
    let plan = Plan::new().fighter("bee", at(-3.9, 0.0)).fighter("bee", at(-2.6, 0.0));
    let bout = at_once(plan.fighter("bee", at(-1.3, 0.0)), &[down(Button::Grab); 2]);
    assert_eq!(count!(bout, Event::Grabbed { attacker: A, target: B }), 1);
    assert_eq!(count!(bout, Event::Grabbed { .. }), 1);
}

#[test]
fn of_two_hands_on_an_item_the_nearer_gets_it() {
    let plan = Plan::duel("bee", "bee").item("apple", at(0.01, 0.0));
    let bout = at_once(plan, &[down(Button::Use); 2]);
    assert_eq!([A, B].map(|seat| bout.find::<Carrying>(seat).is_some()), [false, true]);
}

#[test]
fn equally_near_hands_both_fumble() {
    let plan = Plan::duel("bee", "bee").item("apple", Vec3::ZERO);
    let bout = at_once(plan, &[down(Button::Use); 2]);
    assert_eq!((count!(bout, Event::Fumbled(_)), count!(bout, Event::PickedUp(..))), (2, 0));
    assert_eq!(bout.all::<Item>().len(), 1);
}

#[test]
fn two_in_the_very_same_place_part_when_one_moves() {
    let plan = Plan::new().fighter("bee", at(1.0, 0.0)).fighter("bee", at(1.0, 0.0));
    let bout = at_once(plan, &[run(0, 1)]);
    assert_near(bout.body(A).position.distance(bout.body(B).position), bout.body(A).radius * 2);
}

#[test]
fn whole_brawls_go_the_same_way_in_any_seats() {
    let (arena, mut hits, mut knockouts) = (Arena::default(), 0, 0);
    for (stage, seats) in arena.data().stages.iter().cycle().zip([2, 3, 5, 8]) {
        let mut rng = Rng::new(seats.into());
        let mut plan = Plan::on(&stage.id);
        plan.data.rules = arena.data().rules.clone();
        plan.config = plan.config.with_items(true).with_seconds(60);
        let places = Seat::all(seats).zip(&stage.spawn_points);
        plan.fighters = places.map(|(seat, at)| (arena.bot_loadout(seat, &mut rng), *at)).collect();
        let bout = in_any_seats(plan, |bout| {
            let bots = Seat::all(seats).map(|seat| bout.simulation.bot_input(seat, &mut rng));
            bout.simulation.outcome().is_none().then(|| bots.collect())
        });
        hits += count!(bout, Event::Hit { .. });
        knockouts += count!(bout, Event::KnockedOut { .. });
    }
    assert!(hits > 200 && knockouts > 10, "{hits} hits, {knockouts} knockouts");
}
