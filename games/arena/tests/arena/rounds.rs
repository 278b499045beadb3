//! The course of a round, and who wins it.

use retick::prelude::*;
use retick_arena::*;

use crate::bout::*;

fn with_stocks(plan: Plan, stocks: u8) -> Plan {
    plan.tune(|plan| plan.config.stocks = stocks)
}

fn lasting(plan: Plan, rule: Rule, seconds: u16) -> Plan {
    plan.tune(|plan| plan.config = plan.config.with_rule(rule).with_seconds(seconds))
}

/// A knocks B out with one blow.
fn knock_out(bout: &mut Bout) {
    bout.tap(A, Button::Light);
    until!(bout, [], Event::KnockedOut { seat: B, .. });
}

fn finish(bout: &mut Bout) -> Outcome {
    bout.until(&[], |bout| bout.simulation.outcome().is_some());
    bout.simulation.outcome().unwrap()
}

fn places(outcome: &Outcome) -> Vec<(Seat, u8)> {
    outcome.standings.iter().map(|it| (it.seat, it.place)).collect()
}

#[test]
fn nobody_acts_before_the_countdown_ends() {
    let plan = Plan::duel("bee", "bee").tune(|plan| plan.data.rules.round.countdown_ticks = 180);
    let mut bout = plan.set_up();
    let eager = [run(0, 1).with(Button::Light)];
    bout.play(179, &eager);
    let counts = [3, 2, 1].map(Event::Countdown);
    assert_eq!(
        bout.events,
        [counts[0], Event::Entered(A), Event::Entered(B), counts[1], counts[2]]
    );
    assert_eq!(bout.body(A).position, at(-0.7, 0.0));
    assert_eq!(until!(bout, eager, Event::Started), 1);
    assert_eq!(count!(bout, Event::MoveStarted { .. }), 1);
    assert_eq!(bout.phase().seconds_left(bout.now()), u64::from(Config::default().seconds));
}

#[test]
fn a_knockout_costs_a_stock_and_scores_for_the_attacker() {
    let mut bout = Plan::duel("bee", "bee").frail().start();
    knock_out(&mut bout);
    assert_eq!(count!(bout, Event::KnockedOut { ring_out: false, by, .. } if by.contains(A)), 1);
    assert_eq!([A, B].map(|seat| bout.get::<Stocks>(seat).left), [3, 2]);
    let [a, b] = [A, B].map(|seat| bout.get::<Score>(seat));
    assert_eq!((a.points, a.knockouts, a.damage), (1, 1, hit_of(&bout.jab(A)).damage));
    assert_eq!((b.points, b.falls, bout.find::<Body>(B)), (0, 1, None));
}

#[test]
fn a_fighter_comes_back_whole_and_protected_for_a_while() {
    let plan = Plan::duel("bee", "bee").frail();
    let mut bout = plan.tune(|plan| plan.data.rules.round.invulnerable_ticks = 100).start();
    bout.wait(100);
    knock_out(&mut bout);
    assert_eq!(until!(bout, [], Event::Entered(B)), bout.data.rules.round.respawn_ticks);
    assert_eq!((bout.damage(B), bout.body(B).position), (0, at(0.7, 0.0)));
    let entered = bout.now();
    for button in [Button::Light, Button::Grab] {
        bout.tap(A, button);
        bout.settle();
        assert_eq!((bout.damage(B), count!(bout, Event::Grabbed { .. })), (0, 0));
    }
    bout.until(&[], |bout| bout.find::<Invulnerable>(B).is_none());
    assert_eq!(bout.now(), entered + 100);
    knock_out(&mut bout);
}

#[test]
fn a_fall_of_ones_own_is_a_ring_out_that_costs_a_point() {
    let mut bout = Plan::duel("bee", "bee").floor(3.0).start();
    until!(bout, [run(-1, 0)], Event::KnockedOut { seat: A, ring_out: true, .. });
    assert_eq!([A, B].map(|seat| bout.get::<Score>(seat).points), [-1, 0]);
    assert_eq!(bout.get::<Stocks>(A).left, 2);
}

#[test]
fn a_throw_over_the_edge_scores() {
    let mut bout = Plan::duel("penguin", "bee").floor(2.0).start();
    bout.tap(A, Button::Grab);
    until!(bout, [], Event::KnockedOut { seat: B, ring_out: true, .. });
    assert_eq!([A, B].map(|seat| bout.get::<Score>(seat).points), [1, 0]);
}

#[test]
fn a_blow_on_a_guard_counts_as_the_last_attack() {
    let mut bout = Plan::duel("bee", "bee").floor(3.0).start();
    bout.tap(A, Button::Light);
    until!(bout, [idle(), down(Button::Guard)], Event::Blocked { .. });
    until!(bout, [idle(), run(1, 0)], Event::KnockedOut { seat: B, .. });
    assert_eq!([A, B].map(|seat| bout.get::<Score>(seat).points), [1, 0]);
}

#[test]
fn the_last_attacker_is_credited_for_a_while() {
    let points_after = |pause: fn(&RoundRules) -> u16| {
        let plan = Plan::new().floor(4.0).fighter("bee", at(-1.3, 0.0)).fighter("bee", Vec3::ZERO);
        let mut bout = plan.fighter("bee", at(1.3, 0.0)).start();
        for attacker in [A, C] {
            bout.tap(attacker, Button::Light);
            bout.settle();
        }
        assert_eq!(count!(bout, Event::Hit { target: B, .. }), 2);
        bout.wait(pause(&bout.data.rules.round));
        until!(bout, [idle(), run(0, 1)], Event::KnockedOut { seat: B, .. });
        [A, B, C].map(|seat| bout.get::<Score>(seat).points)
    };
    assert_eq!(points_after(|_| 0), [0, 0, 1]);
    assert_eq!(points_after(|rules| rules.credit_ticks), [0, -1, 0]);
}

#[test]
fn the_last_with_a_stock_wins_and_the_outcome_waits_for_the_results() {
    let mut bout = with_stocks(Plan::duel("bee", "bee").frail(), 2).start();
    knock_out(&mut bout);
    until!(bout, [], Event::Entered(B));
    assert!(bout.phase().is_play());
    knock_out(&mut bout);
    assert_eq!(count!(bout, Event::Decided { winner: Some(A) }), 1);
    let decided = bout.now();
    let outcome = finish(&mut bout);
    assert_eq!(bout.now(), decided + bout.data.rules.round.results_ticks.into());
    assert_eq!((outcome.winner, places(&outcome)), (Some(A), vec![(A, 1), (B, 2)]));
    assert_eq!(bout.find::<Body>(B), None);
}

#[test]
fn those_who_last_longer_place_higher() {
    let plan = Plan::duel("bee", "bee").fighter("bee", at(0.0, 2.0)).floor(3.0);
    let mut bout = with_stocks(plan, 1).start();
    until!(bout, [run(-1, 0)], Event::KnockedOut { .. });
    until!(bout, [idle(), run(1, 0)], Event::KnockedOut { .. });
    assert_eq!(places(&finish(&mut bout)), [(C, 1), (B, 2), (A, 3)]);
}

#[test]
fn under_the_timed_rule_points_win_and_stocks_last() {
    let plan = with_stocks(Plan::duel("bee", "bee").frail(), 1);
    let mut bout = lasting(plan, Rule::Timed, 10).start();
    for _ in 0..2 {
        knock_out(&mut bout);
        until!(bout, [], Event::Entered(B));
    }
    until!(bout, [], Event::Decided { winner: Some(A) });
    assert_eq!(bout.now(), Tick(601));
    assert_eq!(finish(&mut bout).standings[0].score.points, 2);
}

#[test]
fn when_time_runs_out_on_the_stock_rule_the_most_stocks_win() {
    let mut bout = lasting(Plan::duel("bee", "bee").floor(3.0), Rule::Stock, 5).start();
    until!(bout, [run(-1, 0)], Event::KnockedOut { .. });
    assert_eq!(finish(&mut bout).winner, Some(B));
}

#[test]
fn equals_tie_when_time_runs_out() {
    for rule in [Rule::Stock, Rule::Timed] {
        let outcome = finish(&mut lasting(Plan::duel("bee", "penguin"), rule, 5).start());
        assert_eq!((outcome.winner, places(&outcome)), (None, vec![(A, 1), (B, 1)]));
    }
}

#[test]
fn nothing_counts_after_the_verdict() {
    let mut bout = lasting(Plan::duel("bee", "bee").floor(3.0), Rule::Stock, 5).start();
    until!(bout, [], Event::Decided { .. });
    bout.tap(A, Button::Light);
    bout.settle();
    until!(bout, [run(-1, 0)], Event::KnockedOut { .. });
    assert_eq!((bout.damage(B), bout.get::<Stocks>(A).left), (0, 3));
    assert_eq!(finish(&mut bout).winner, None);
}

#[test]
fn a_rematch_starts_afresh_with_the_new_choices() {
    let mut bout = with_stocks(Plan::duel("bee", "bee").frail(), 1).start();
    knock_out(&mut bout);
    finish(&mut bout);
    let stage = bout.data.find("volcano").unwrap();
    let penguin = Loadout::default().with_character(bout.data.find("penguin").unwrap());
    let setup = Setup::new(2, 2, Config::default().with_stage(stage));
    let inputs = bout.simulation.inputs().with_new_round(setup).with_loadout(B, penguin);
    bout.simulation.step(&inputs);
    assert_eq!(bout.simulation.outcome(), None);
    assert_eq!((bout.get::<Score>(A), bout.get::<Stocks>(B).left), (Score::default(), 3));
    assert_eq!(bout.character(B).id, "penguin");
    assert_eq!(bout.all::<Hazard>()[0].stage, stage);
}
