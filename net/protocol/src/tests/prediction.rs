//! Guesses, rewinds and the prediction limit.

use std::cell::Cell;
use std::rc::Rc;

use super::*;
use crate::limits::{CATCH_UP_TICKS, DEFAULT_PREDICTION_TICKS};

fn rewinds(rig: &Rig<Race>, id: ClientId) -> Vec<(u64, u64)> {
    let rewinds = rig[id].events().iter().filter_map(|event| match event {
        ClientEvent::Rewound { from, to } => Some((from.0, to.0)),
        _ => None,
    });
    rewinds.collect()
}

#[test]
fn a_client_stalled_at_its_limit_rewinds_once_when_its_oldest_guess_is_wrong() {
    for limit in [8, 2, 1] {
        let (mut rig, room) = (race(1), room(2, 300));
        let options = player("stalls", &room).prediction_limit(limit);
        let stalls = join(&mut rig, options.input_delay(InputDelay::Fixed(0)), link(0));
        let other = join(&mut rig, player("turns", &room), link(0));
        rig[stalls].set_inputs(idle);
        let mut read = 0;
        rig[other].set_inputs(move |_, _| {
            read += 1;
            Pad { x: if read > 100 { 50 } else { 0 }, ..Pad::default() }
        });
        // It hears of tick 100, and then nothing until well after the turn in tick 101.
        edit_downlink(&mut rig, stalls, |datagram| {
            datagram.ticks.early.clear();
            !(101..130).contains(&datagram.ticks.closed.0)
        });

        run_to(&mut rig, 129);
        assert_eq!(head(&rig, stalls), 100 + u64::from(limit));
        assert!(stats(&rig, stalls).stalled_ticks >= 29 - u64::from(limit));
        finish(&mut rig, &[stalls, other], 300);
        assert_eq!(rewinds(&rig, stalls), [(100 + u64::from(limit), 100)]);
        assert_eq!(stats(&rig, stalls).late_inputs, 0, "inputs go on during a stall");
    }
}

#[test]
fn inputs_that_change_every_tick_at_300_ms_raise_no_false_alarm() {
    let (mut rig, room) = (race(2), room(2, 10_000));
    let ids = ["a", "b"].map(|name| {
        let options = player(name, &room).input_delay(InputDelay::Fixed(0));
        join(&mut rig, options, link(300).jitter_ms(10).loss_percent(2.0))
    });
    let (mut before, mut corrected_and_checked_at_once) = (stats(&rig, ids[0]), 0);
    let mut seen_events = 0;
    rig.run_until(PATIENCE, |rig| {
        let (now, events) = (stats(rig, ids[0]), &rig[ids[0]].events()[seen_events..]);
        let is_checked =
            |event: &_| matches!(event, ClientEvent::Rewound { to, .. } if *to < now.last_tick);
        corrected_and_checked_at_once += events.iter().filter(|event| is_checked(event)).count();
        (before, seen_events) = (now, seen_events + events.len());
        rig.is_over()
    })
    .unwrap();
    finish(&mut rig, &ids, 10_000);
    assert!(before.rollbacks > 8000 && before.max_rollback >= 18, "{before:?}");
    assert!(corrected_and_checked_at_once > 10, "{corrected_and_checked_at_once}");
}

#[test]
fn right_guesses_cause_no_rewind() {
    let mut rig = race(3);
    let ids = fill::<3>(&mut rig, 300, link(150));
    rig[ids[0]].set_inputs(casual(1));
    rig[ids[1]].set_inputs(idle);
    rig[ids[2]].set_inputs(idle);
    finish(&mut rig, &ids, 300);
    assert_eq!((stats(&rig, ids[0]).rollbacks, stats(&rig, ids[0]).steps), (0, 300));
    assert!(stats(&rig, ids[1]).rollbacks > 10);
}

#[test]
fn inputs_forwarded_early_shorten_rollbacks() {
    let steps = |forwarded: bool| {
        let mut rig = race(4);
        let ids = fill::<2>(&mut rig, 600, bad_link());
        edit_downlink(&mut rig, ids[0], move |datagram| {
            datagram.ticks.early.retain(|_| forwarded);
            true
        });
        finish(&mut rig, &ids, 600);
        stats(&rig, ids[0]).steps
    };
    assert!(steps(true) + 500 < steps(false));
}

#[test]
fn changing_the_input_delay_keeps_one_input_per_tick_and_rewrites_none() {
    let (mut rig, room) = (race(5), room(2, 500));
    let id = join(&mut rig, player("a", &room).input_delay(InputDelay::Fixed(2)), link(100));
    let other = join(&mut rig, player("b", &room), link(100));
    let read = Rc::new(Cell::new(0_u64));
    let counter = read.clone();
    rig[id].set_inputs(move |_, _| {
        counter.set(counter.get() + 1);
        Pad { aim: counter.get() as u8, ..Pad::default() }
    });
    edit_uplink(&mut rig, id, |datagram| {
        for run in &datagram.runs {
            for (tick, input) in (run.first.0..).zip(&run.inputs) {
                assert_eq!(input[2], tick as u8, "the input for tick {tick} was rewritten");
            }
        }
        true
    });

    let mut taken = Vec::new();
    for (delay, until) in [(2, 150), (5, 300), (1, 450)] {
        rig[id].predictor_mut().set_input_delay(InputDelay::Fixed(delay));
        taken.extend(watch_seat(&mut rig, 0, until));
        assert_eq!(stats(&rig, id).input_delay, delay);
        assert_eq!(read.get() - head(&rig, id), u64::from(delay));
    }
    let aims: Vec<_> = taken.iter().map(|pad| pad.unwrap().aim).collect();
    assert_eq!(aims, Vec::from_iter((1..=450_u32).map(|tick| tick as u8)));
    finish(&mut rig, &[id, other], 500);
    assert_eq!(read.get(), 500);
    assert_undisturbed(&rig, &[id, other]);
}

#[test]
fn a_slow_client_does_capped_work_per_frame_and_recovers_within_two_seconds() {
    let mut rig = race(6);
    let [slow, other] = fill(&mut rig, 2600, link(80));
    let frame = Some(Duration::from_secs(1) / 60);
    rig[slow].set_frame_interval(frame);
    run_to(&mut rig, 200);
    let lead = |rig: &Rig<Race>| head(rig, slow).abs_diff(closed(rig));
    let (usual, usual_lead) = (stats(&rig, slow), lead(&rig));

    rig[slow].set_frame_interval(Some(ms(100)));
    let (mut steps, mut most_steps) = (usual.steps, 0);
    rig.run_until(PATIENCE, |rig| {
        let total = stats(rig, slow).steps;
        most_steps = most_steps.max(total - std::mem::replace(&mut steps, total));
        closed(rig) >= 2000
    })
    .unwrap();
    assert!((6..=u64::from(DEFAULT_PREDICTION_TICKS + CATCH_UP_TICKS)).contains(&most_steps));
    assert!(
        stats(&rig, slow).late_inputs < 60,
        "it learns to send earlier: {:?}",
        stats(&rig, slow)
    );

    rig[slow].set_frame_interval(frame);
    rig.run_for(ms(2000));
    let recovered = stats(&rig, slow);
    assert!(lead(&rig).abs_diff(usual_lead) <= 1, "{} against {usual_lead}", lead(&rig));
    assert!(recovered.input_delay.abs_diff(usual.input_delay) <= 1);
    finish(&mut rig, &[slow, other], 2600);
    assert_eq!(stats(&rig, slow).late_inputs, recovered.late_inputs);
    assert_undisturbed(&rig, &[other]);
}

#[test]
fn a_client_that_was_frozen_for_two_seconds_catches_up_in_bounded_polls() {
    let mut rig = race(7);
    let [frozen, other] = fill(&mut rig, 500, link(40));
    run_to(&mut rig, 100);
    let wakes = rig.now() + ms(2000);
    rig[frozen].sleep_until(wakes);
    let (mut steps, mut most_steps) = (stats(&rig, frozen).steps, 0);
    rig.run_until(PATIENCE, |rig| {
        let total = stats(rig, frozen).steps;
        most_steps = most_steps.max(total - std::mem::replace(&mut steps, total));
        rig.now() > wakes
    })
    .unwrap();
    assert_eq!(most_steps, u64::from(DEFAULT_PREDICTION_TICKS + CATCH_UP_TICKS));
    assert!(head(&rig, frozen) >= closed(&rig));
    finish(&mut rig, &[frozen, other], 500);
}

#[test]
fn a_client_that_is_far_behind_takes_a_snapshot() {
    let mut rig = race(8);
    let [frozen, other] = fill(&mut rig, 800, link(40));
    run_to(&mut rig, 100);
    let wakes = rig.now() + ms(7000);
    rig[frozen].sleep_until(wakes);
    finish_healed(&mut rig, &[frozen], 800);
    assert_eq!(snapshots(&rig, frozen), [SnapshotCause::Joined, SnapshotCause::FellBehind]);
    let stats = stats(&rig, frozen);
    assert!(stats.desyncs == 0 && stats.checked_ticks < 400, "{stats:?}");
    finish(&mut rig, &[other], 800);
    assert_undisturbed(&rig, &[other]);
}
