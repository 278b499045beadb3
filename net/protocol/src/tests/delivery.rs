//! Loss, outages, large inputs and counters that wrap.

use std::cell::RefCell;
use std::rc::Rc;

use super::games::{Book, Page};
use super::*;
use crate::limits::{MAX_DATAGRAM_BYTES, MAX_START_TICK};

#[test]
fn matches_converge_under_seeded_loss_duplication_reordering_and_outages() {
    let mut faults = [0; 3];
    for seed in 0..40 {
        let (mut rig, mut rng) = (race(seed), Rng::new(seed));
        let mut draw = |bound| u64::from(rng.below(bound));
        let room = room(3, 900);
        let clients = ["a", "b", "c"].map(|name| {
            let link = link(draw(300)).jitter_ms(draw(60)).loss_percent(draw(20) as f64);
            let link = link.duplication_percent(10.0).reordering_percent(10.0);
            let options = player(name, &room).prediction_limit(draw(40) as u32);
            (join(&mut rig, options, link), link)
        });
        run_to(&mut rig, 50);
        for (id, link) in clients {
            rig[id].set_conditions_one_way(
                [Direction::Up, Direction::Down][draw(2) as usize],
                cut_link(),
            );
            rig.run_for(ms(draw(5000)));
            rig[id].set_conditions(link);
        }
        finish_healed(&mut rig, &clients.map(|(id, _)| id), 900);
        for (id, _) in clients {
            assert_eq!(stats(&rig, id).desyncs, 0, "seed {seed}");
            let traffic = rig[id].traffic(Direction::Down);
            let counts = [traffic.lost, traffic.duplicated, traffic.held_back];
            faults = std::array::from_fn(|index| faults[index] + counts[index]);
        }
    }
    assert!(faults.iter().all(|&count| count > 1000), "{faults:?}");
}

#[test]
fn the_backlog_of_an_outage_comes_on_the_ordered_channel_and_is_checked() {
    let mut rig = race(1);
    let [id, other] = fill(&mut rig, 600, link(40));
    run_to(&mut rig, 100);
    let messages = rig[id].traffic(Direction::Down).messages;
    rig[id].set_conditions(cut_link());
    rig.run_for(ms(3000));
    rig[id].set_conditions(link(40));
    run_to(&mut rig, 400);
    let late = stats(&rig, id).late_inputs;
    finish(&mut rig, &[id, other], 600);
    assert!(rig[id].traffic(Direction::Down).messages >= messages + 2);
    assert!((170..200).contains(&late) && stats(&rig, id).late_inputs == late, "{late}");
    assert_undisturbed(&rig, &[other]);
}

#[test]
fn inputs_longer_than_a_datagram_go_on_the_ordered_channel() {
    let mut rig = Rig::new(Book, 2).unwrap();
    let ids = ["a", "b"].map(|name| join(&mut rig, player(name, &room(2, 120)), link(60)));
    for (seed, id) in (0..).zip(ids) {
        let mut rng = Rng::new(seed);
        rig[id].set_inputs(move |_, _| {
            let length = [0, 5, 300, 2900][rng.below(4) as usize];
            Page { text: (0..length).map(|_| rng.next_u32() as u8).collect(), ..Page::default() }
        });
        rig[id].set_tap(|_, transmit| {
            assert!(
                !matches!(&transmit, Transmit::Datagram(bytes) if bytes.len() > MAX_DATAGRAM_BYTES)
            );
            vec![transmit]
        });
    }
    finish(&mut rig, &ids, 120);
    assert_undisturbed(&rig, &ids);
    assert!(rig[ids[0]].traffic(Direction::Up).messages > 20);
    assert!(rig[ids[0]].traffic(Direction::Down).messages > 20);
}

#[test]
fn a_crc_is_sent_once_and_again_only_if_lost() {
    let mut rig = race(3);
    let [id, other] = fill(&mut rig, 600, link(100).jitter_ms(30));
    let sent = Rc::new(RefCell::new([0; 601]));
    let counts = sent.clone();
    edit_downlink(&mut rig, id, move |datagram| {
        datagram.ticks.crcs.retain(|&(tick, _)| {
            let count = &mut counts.borrow_mut()[tick.0 as usize];
            *count += 1;
            tick.0 % 50 != 0 || *count > 1
        });
        true
    });
    finish(&mut rig, &[id, other], 600);
    for tick in 1..=600 {
        assert_eq!(sent.borrow()[tick], 1 + usize::from(tick % 50 == 0), "tick {tick}");
    }
}

#[test]
fn acknowledgements_work_when_counters_start_100_below_their_limit() {
    // Ticks travel as 16 bits. Sequence numbers start 100 below their limit in every match.
    for limit in [1 << 16, 1 << 32, MAX_START_TICK.0] {
        let mut rig = race(4);
        rig.set_room_options(RoomOptions::new([1; 16]).start_tick(Tick(limit - 100)));
        let ids = fill::<2>(&mut rig, limit + 300, bad_link());
        let repeated = Rc::new(RefCell::new(Vec::new()));
        let seen = repeated.clone();
        edit_downlink(&mut rig, ids[0], move |datagram| {
            seen.borrow_mut().push((datagram.sequence, datagram.ticks.frames.len()));
            true
        });
        finish(&mut rig, &ids, limit + 300);
        assert!(repeated.borrow().windows(2).any(|pair| pair[1].0 < pair[0].0), "it wrapped");
        assert!(
            repeated.borrow().iter().all(|&(_, frames)| frames < 20),
            "ticks were acknowledged"
        );
        let stats = stats(&rig, ids[0]);
        assert!(
            stats.checked_ticks == 400 && stats.late_inputs < 8 && stats.rollbacks > 200,
            "{stats:?}"
        );
    }
}

#[test]
fn the_round_trip_stays_right_when_the_time_stamp_wraps() {
    let mut rig = race(5);
    let ids = fill::<2>(&mut rig, 4200, link(100));
    run_to(&mut rig, 10);
    let is_wrong = |rig: &Rig<Race>| !(98..=102).contains(&stats(rig, ids[0]).rtt.as_millis());
    assert!(rig.run_until(ms(67_000), is_wrong).is_err());
    finish(&mut rig, &ids, 4200);
    assert_undisturbed(&rig, &ids);
}
