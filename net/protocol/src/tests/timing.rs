//! The relay's schedule, and the clients' clocks.

use super::*;

#[test]
fn no_input_is_late_without_latency_and_a_delayed_one_is_replaced_counted_and_corrected() {
    for tick_rate in [15, 60] {
        let mut rig = Rig::new(Race { tick_rate, ..RACE }, 1).unwrap();
        let [id, other] = fill(&mut rig, 5100, link(0));
        rig[id].set_inputs(|_, _| Pad { x: 7, fire: true, ..Pad::default() });
        rig[other].set_inputs(idle);
        run_to(&mut rig, 5000);
        assert_undisturbed(&rig, &[id, other]);
        assert_eq!((rig.room().unwrap().stats().late_inputs, stats(&rig, id).rollbacks), (0, 0));

        edit_uplink(&mut rig, id, |datagram| {
            datagram.runs.retain(|run| run.first != Tick(5010));
            true
        });
        let fired: Vec<_> = watch_seat(&mut rig, 0, 5011).iter().map(|pad| pad.unwrap()).collect();
        assert!(fired.iter().all(|pad| pad.x == 7), "the stick stays held");
        assert_eq!(fired[8..].iter().map(|pad| pad.fire).collect::<Vec<_>>(), [true, false, true]);
        assert_eq!(
            rig.room().unwrap().peers().map(|peer| peer.late_inputs).collect::<Vec<_>>(),
            [1, 0]
        );
        finish(&mut rig, &[id, other], 5100);
        assert_eq!((stats(&rig, id).late_inputs, stats(&rig, id).rollbacks), (1, 1));
    }
}

#[test]
fn four_players_on_a_bad_link_check_every_tick_with_few_late_inputs() {
    const TICKS: u64 = 3600;
    for seed in 0..5 {
        let mut rig = race(seed);
        let ids = fill::<4>(&mut rig, TICKS, bad_link());
        for (index, id) in (0..).zip(ids) {
            rig[id].set_inputs(casual(seed * 4 + index));
        }
        run_to(&mut rig, TICKS - 1);
        for peer in rig.room().unwrap().peers() {
            assert!((135..170).contains(&peer.rtt.as_millis()) && peer.rollbacks > 500, "{peer:?}");
            assert!(
                [peer.loss_up, peer.loss_down].iter().all(|loss| (0.02..0.09).contains(loss)),
                "{peer:?}"
            );
        }
        finish(&mut rig, &ids, TICKS);
        for id in ids {
            let ClientStats {
                late_inputs,
                stalled_ticks,
                rollbacks,
                max_rollback,
                steps,
                input_delay,
                ..
            } = stats(&rig, id);
            let per_second = |direction| rig[id].traffic(direction).bytes * 60 / TICKS;
            let (up, down) = (per_second(Direction::Up), per_second(Direction::Down));
            println!(
                "seed {seed}: late {late_inputs}, stalled {stalled_ticks}, rollbacks {rollbacks} \
                 (deepest {max_rollback}), steps {steps}, delay {input_delay}, \
                 {up} B/s up, {down} B/s down"
            );
            assert!(late_inputs < TICKS / 100 && stalled_ticks == 0 && max_rollback <= 16);
            assert!(up < 2000 && down < 4000);
        }
    }
}

#[test]
fn late_inputs_make_a_client_send_earlier() {
    let mut rig = race(9);
    let ids = fill::<2>(&mut rig, 3600, link(80).jitter_ms(30).reordering_percent(30.0));
    finish(&mut rig, &ids, 3600);
    let late = ids.map(|id| stats(&rig, id).late_inputs);
    assert!(late.iter().all(|late| (1..25).contains(late)), "{late:?}");
}

#[test]
fn clocks_that_drift_are_steered_back() {
    let (mut rig, room) = (race(2), room(2, 3600));
    let ids = [("fast", 20_000), ("slow", -5000)].map(|(name, drift)| {
        let id = rig.add(player(name, &room), link(60));
        rig[id].set_clock_drift(drift);
        id
    });
    run_to(&mut rig, 3500);
    assert!(ids.iter().all(|&id| head(&rig, id).abs_diff(closed(&rig)) <= 5));
    finish(&mut rig, &ids, 3600);
    assert_undisturbed(&rig, &ids);
}

#[test]
fn a_link_that_is_slow_one_way_makes_no_input_late() {
    let mut rig = race(3);
    let ids = fill::<2>(&mut rig, 600, link(0));
    rig[ids[0]].set_conditions_one_way(Direction::Up, link(240));
    rig[ids[1]].set_conditions_one_way(Direction::Down, link(240));
    run_to(&mut rig, 120);
    let late = ids.map(|id| stats(&rig, id).late_inputs);
    finish(&mut rig, &ids, 600);
    assert_eq!(ids.map(|id| stats(&rig, id).late_inputs), late);
}

#[test]
fn input_delay_and_lead_follow_the_round_trip() {
    let mut rig = race(4);
    let [id, other] = fill(&mut rig, 1800, link(10));
    let mut settle = |rtt_ms, until| {
        rig[id].set_conditions(link(rtt_ms));
        run_to(&mut rig, until - 400);
        let late = stats(&rig, id).late_inputs;
        run_to(&mut rig, until);
        assert_eq!(stats(&rig, id).late_inputs, late, "at {rtt_ms} ms");
        stats(&rig, id).input_delay
    };
    assert_eq!([settle(10, 500), settle(260, 1100)], [0, 4]);
    assert!(settle(10, 1700) <= 1);
    assert!(head(&rig, id).abs_diff(closed(&rig)) <= 2);
    finish(&mut rig, &[id, other], 1800);
}

#[test]
fn a_client_that_polls_once_a_frame_has_no_late_input_at_any_phase() {
    for phase_ms in (0..17).step_by(2) {
        let mut rig = race(5);
        let [id, other] = fill(&mut rig, 700, link(30));
        let first_frame = rig.now() + ms(phase_ms);
        rig[id].sleep_until(first_frame);
        rig[id].set_frame_interval(Some(Duration::from_secs(1) / 60));
        run_to(&mut rig, 100);
        let late = stats(&rig, id).late_inputs;
        finish(&mut rig, &[id, other], 700);
        assert!(
            late <= 3 && stats(&rig, id).late_inputs == late,
            "{phase_ms}: {:?}",
            stats(&rig, id)
        );
    }
}

#[test]
fn the_drawn_time_rises_evenly_while_the_clock_is_steered() {
    let mut rig = race(6);
    let [id, _] = fill(&mut rig, 2000, link(150).jitter_ms(20));
    run_to(&mut rig, 60);
    let drawn = |rig: &Rig<Race>| {
        let fraction = rig[id].predictor().tick_fraction(rig[id].clock(rig.now()));
        head(rig, id) as f64 + f64::from(fraction)
    };
    for frame in 0..2000 {
        if frame % 500 == 250 {
            rig[id].predictor_mut().set_input_delay(InputDelay::Fixed(frame / 250 * 3 % 7));
        }
        let before = drawn(&rig);
        rig.run_for(Duration::from_secs(1) / 144);
        let speed = (drawn(&rig) - before) * 144.0 / 60.0;
        assert!((0.78..1.26).contains(&speed), "frame {frame} ran at speed {speed}");
    }
}

#[test]
fn ticks_close_on_time_whatever_the_clients_do() {
    let mut rig = race(7);
    let ids = fill::<2>(&mut rig, 1000, bad_link());
    run_to(&mut rig, 1);
    let first = rig.now();
    rig[ids[0]].set_conditions(cut_link());
    run_to(&mut rig, 301);
    assert_eq!(rig.now() - first, Duration::from_secs(5));
    assert_eq!(rig.room().unwrap().stats().overdue_ticks, 0);
}

#[test]
fn clients_follow_a_relay_that_paused() {
    for pause_ms in [200, 3000] {
        let mut rig = race(8);
        let ids = fill::<2>(&mut rig, 900, link(60));
        run_to(&mut rig, 100);
        rig.pause_relay(ms(pause_ms));
        run_to(&mut rig, 400);
        assert!(rig.room().unwrap().stats().overdue_ticks > 0);
        assert!(ids.iter().all(|&id| head(&rig, id).abs_diff(closed(&rig)) <= 4), "{pause_ms}");
        finish(&mut rig, &ids, 900);
        assert!(ids.iter().all(|&id| stats(&rig, id).late_inputs == 0), "{pause_ms}");
    }
}
