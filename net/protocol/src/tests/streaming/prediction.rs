//! Running ahead of the view.

use super::*;
use crate::limits::{CATCH_UP_TICKS, DEFAULT_PREDICTION_TICKS, MAX_APPLIED_PER_POLL_UPDATES};

fn forwards(_: &Simulation<Race>, _: Seat) -> Pad {
    Pad { x: 1, ..Pad::default() }
}

#[test]
fn a_client_predicts_its_own_runner_alone_and_rightly() {
    let mut rig = open_race(1);
    let [viewer, simulator] = mixed_pair(&mut rig, &room(2, 300), link(150));
    rig[simulator].set_inputs(forwards);
    run_to(&mut rig, 100);
    let predictor = rig[viewer].predictor();
    let (simulation, confirmed) =
        (predictor.simulation().unwrap(), predictor.confirmed_tick().unwrap());
    let (tick, own) = (simulation.tick().0, distance(simulation, 0));
    assert!(confirmed.0 < 100 && tick > 100, "{confirmed} and {tick}");
    assert_eq!(distance(simulation, 1), Some(confirmed.0 as i64));
    run_to(&mut rig, tick);
    assert_eq!(distance(rig.room().unwrap().simulation(), 0), own);
    finish_viewing(&mut rig, &[viewer], 300);
    assert_undisturbed(&rig, &[viewer]);
    assert_eq!(stats(&rig, viewer).rollbacks, 0);
}

#[test]
fn a_replaced_input_is_counted_as_late_and_as_a_rollback() {
    let mut rig = open_race(2);
    let [viewer, _] = mixed_pair(&mut rig, &room(2, 300), link(80));
    run_to(&mut rig, 100);
    rig[viewer].set_conditions_one_way(Direction::Up, link(80).loss_percent(100.0));
    run_to(&mut rig, 110);
    rig[viewer].set_conditions(link(80));
    run_to(&mut rig, 200);
    let ClientStats { late_inputs, rollbacks, .. } = stats(&rig, viewer);
    assert_eq!(late_inputs, peer(&rig, "viewer").late_inputs);
    assert!(
        (8..=11).contains(&late_inputs) && (1..=late_inputs).contains(&rollbacks),
        "{late_inputs}, {rollbacks}"
    );
    let rewinds =
        rig[viewer].events().iter().filter(|it| matches!(it, ClientEvent::Rewound { .. }));
    assert_eq!(rewinds.count() as u64, rollbacks);
    finish_viewing(&mut rig, &[viewer], 300);
}

#[test]
fn without_updates_it_stalls_at_the_limit_and_goes_on_once_they_are_back() {
    let mut rig = open_race(3);
    let [viewer, _] = mixed_pair(&mut rig, &room(2, 700), link(40));
    run_to(&mut rig, 100);
    rig[viewer].set_conditions_one_way(Direction::Down, cut_link());
    run_to(&mut rig, 160);
    let confirmed = rig[viewer].predictor().confirmed_tick().unwrap().0;
    assert_eq!(head(&rig, viewer), confirmed + u64::from(DEFAULT_PREDICTION_TICKS));
    assert!(stats(&rig, viewer).stalled_ticks > 20);
    assert_eq!(peer(&rig, "viewer").late_inputs, 0);
    run_to(&mut rig, 500);
    rig[viewer].set_conditions(link(40));
    run_to(&mut rig, 600);
    assert!(head(&rig, viewer) >= 600);
    finish_viewing(&mut rig, &[viewer], 700);
    assert_eq!(stats(&rig, viewer).snapshots, 1);
}

#[test]
fn a_poll_does_bounded_work_and_never_ends_before_the_tick_it_began_at() {
    let mut rig = open_race(4);
    let [viewer, _] = mixed_pair(&mut rig, &room(2, 500), bad_link());
    run_to(&mut rig, 100);
    let wakes = rig.now() + ms(3000);
    rig[viewer].sleep_until(wakes);
    let (mut before, mut most_applied) = ((stats(&rig, viewer), head(&rig, viewer)), 0);
    rig.run_until(PATIENCE, |rig| {
        let now = (stats(rig, viewer), head(rig, viewer));
        let (earlier, earlier_head) = std::mem::replace(&mut before, now);
        assert!(
            now.0.steps - earlier.steps <= u64::from(DEFAULT_PREDICTION_TICKS + CATCH_UP_TICKS)
        );
        assert!(now.1 >= earlier_head);
        most_applied = most_applied.max(now.0.checked_ticks - earlier.checked_ticks);
        closed(rig) == 500
    })
    .unwrap();
    assert_eq!(most_applied, MAX_APPLIED_PER_POLL_UPDATES as u64);
    finish_viewing(&mut rig, &[viewer], 500);
}

#[test]
fn tick_and_fraction_move_evenly_for_a_player_and_a_spectator() {
    let (mut rig, room, jittery) = (open_race(5), room(2, 400), link(80).jitter_ms(10));
    let [viewer, _] = mixed_pair(&mut rig, &room, jittery);
    let fan = join(&mut rig, player("fan", &room).spectate(true).stream(true), jittery);
    run_to(&mut rig, 200);
    let moments = |rig: &Rig<Race>| {
        let fraction = |id: ClientId| rig[id].predictor().tick_fraction(rig[id].clock(rig.now()));
        [viewer, fan].map(|id| head(rig, id) as f32 + fraction(id))
    };
    for _ in 0..200 {
        let before = moments(&rig);
        rig.run_for(ms(5));
        for (before, after) in before.into_iter().zip(moments(&rig)) {
            assert!((0.2..0.4).contains(&(after - before)), "from {before} to {after}");
        }
    }
}
