//! Rounds, bots, the end of a match, and one match after another.

use std::cell::RefCell;
use std::rc::Rc;

use super::*;

fn results(rig: &Rig<Race>, id: ClientId) -> Vec<(u32, u64)> {
    let seen = rig[id].events().iter().filter_map(|event| match *event {
        ClientEvent::RoundEnded { round, tick, outcome } => Some((round, tick, outcome)),
        _ => None,
    });
    let logged = rig.room_events().iter().filter_map(|event| match *event {
        RoomEvent::RoundEnded { round, tick, outcome } => Some((round, tick, outcome)),
        _ => None,
    });
    assert_eq!(Vec::from_iter(seen.clone()), Vec::from_iter(logged));
    seen.map(|(round, tick, _)| (round, tick.0)).collect()
}

#[test]
fn a_new_round_follows_each_outcome_at_once_or_after_the_pause() {
    for (pause_ms, ends) in [(0, &[100, 200, 300, 400][..]), (1000, &[100, 259, 418])] {
        let rules = Rules { round_ticks: 100, ..Rules::default() };
        let (mut rig, room) =
            (race(1), room(2, 450).config::<Race>(&rules).round_pause(ms(pause_ms)));
        let ids = ["a", "b"].map(|name| join(&mut rig, player(name, &room), bad_link()));
        finish(&mut rig, &ids, 450);
        assert_eq!(results(&rig, ids[0]), Vec::from_iter((1..).zip(ends.iter().copied())));
    }
}

#[test]
fn the_relay_plays_the_bots() {
    let mut rig = race(2);
    let id = join(&mut rig, player("host", &room(4, 300).bots(3)), link(0));
    let moves = watch_seat(&mut rig, 3, 100);
    assert!(moves.iter().all(Option::is_some) && moves.windows(2).any(|pair| pair[0] != pair[1]));
    finish(&mut rig, &[id], 300);
    assert_undisturbed(&rig, &[id]);
}

#[test]
fn the_match_waits_for_its_seats_and_a_player_who_leaves_early_frees_one() {
    let (mut rig, room) = (race(3), room(3, 100));
    let [a, gone] = ["a", "gone"].map(|name| join(&mut rig, player(name, &room), link(40)));
    rig.run_for(ms(30_000));
    assert_eq!(
        (closed(&rig), rig[a].predictor().status()),
        (0, &Status::Waiting { present: 2, seats: 3 })
    );
    rig.break_link(gone);
    let [b, c] = ["b", "c"].map(|name| join(&mut rig, player(name, &room), link(300)));
    finish(&mut rig, &[a, b, c], 100);
    assert_undisturbed(&rig, &[a, b, c]);
    assert_eq!(rig[a].events().iter().filter(|event| **event == ClientEvent::Started).count(), 1);
}

#[test]
fn a_client_stops_at_its_own_tick_while_the_match_goes_on() {
    let (mut rig, room) = (race(4), room(2, 400));
    let stays = join(&mut rig, player("stays", &room).stop_at(Tick(9000)), link(150));
    let stops = join(&mut rig, player("stops", &room).stop_at(Tick(200)), link(150));
    finish(&mut rig, &[stops], 200);
    let too_late = join(&mut rig, player("late", &room).spectate(true).stop_at(Tick(100)), link(0));
    assert_closed(&mut rig, too_late, CloseKind::TickPassed, "was to stop at 100");
    finish(&mut rig, &[stays], 400);
    assert!(departures(&rig).contains(&("stops", CloseKind::Left)));
    assert_eq!(rig.room().unwrap().stats().late_inputs, 0);
}

#[test]
fn a_client_that_slept_through_its_stop_still_checks_it() {
    let (mut rig, room) = (race(5), room(2, 900));
    let sleeps = join(&mut rig, player("sleeps", &room).stop_at(Tick(150)), link(40));
    join(&mut rig, player("other", &room), link(40));
    run_to(&mut rig, 100);
    let wakes = rig.now() + ms(8000);
    rig[sleeps].sleep_until(wakes);
    finish(&mut rig, &[sleeps], 150);
}

#[test]
fn an_ended_match_admits_nobody_and_closes_after_a_while() {
    let mut rig = race(6);
    let [done, stuck] = fill(&mut rig, 100, link(40));
    edit_downlink(&mut rig, stuck, |datagram| {
        datagram.ticks.crcs.retain(|&(tick, _)| tick < Tick(100));
        true
    });
    finish(&mut rig, &[done], 100);
    let ended = RoomEvent::Ended { tick: Tick(100), crc: stats(&rig, done).crc };
    assert!(rig.room_events().contains(&ended));
    let late = join(&mut rig, player("late", &room(2, 100)), link(0));
    assert_closed(&mut rig, late, CloseKind::MatchEnded, "its last tick was 100");
    assert_closed(&mut rig, stuck, CloseKind::MatchEnded, "its last tick was 100");
    assert!(rig.room().unwrap().is_abandoned(rig.now()));
}

/// A match whose CRCs depend on nothing but the room's seed and the players' inputs.
fn start_scripted(rig: &mut Rig<Race>) -> [ClientId; 2] {
    let room = room(3, 300).bots(1).seed(77);
    [("a", 1), ("b", 2)].map(|(name, seed)| {
        let id = join(rig, player(name, &room), link(60));
        rig[id].set_inputs(casual(seed));
        id
    })
}

#[test]
fn a_second_match_equals_a_fresh_one_and_ignores_late_packets_of_the_first() {
    let crcs =
        |rig: &Rig<Race>| Vec::from_iter((0..=300).map(|tick| rig.relay_crc(Tick(tick)).unwrap()));
    let mut fresh = race(7);
    let ids = start_scripted(&mut fresh);
    finish(&mut fresh, &ids, 300);

    let mut rig = race(8);
    let first = fill::<3>(&mut rig, 300, link(60));
    let packets = Rc::new(RefCell::new(Vec::new()));
    let recorded = packets.clone();
    rig[first[0]].set_tap(move |direction, transmit| {
        if matches!(transmit, Transmit::Datagram(_)) {
            recorded.borrow_mut().push((direction, transmit.clone()));
        }
        vec![transmit]
    });
    finish(&mut rig, &first, 300);
    rig.run_for(ms(100));

    let second = start_scripted(&mut rig);
    assert_ne!(rig[first[0]].predictor().match_id(), rig[second[0]].predictor().match_id());
    assert!(packets.borrow().len() > 600);
    for (direction, packet) in packets.take() {
        rig.inject(second[0], direction, packet);
        rig.run_for(ms(5));
    }
    finish(&mut rig, &second, 300);
    assert_eq!(crcs(&rig), crcs(&fresh));
}

#[test]
fn a_new_epoch_resets_the_timeline_and_counts_no_desync() {
    let mut rig = race(9);
    let ids = fill::<2>(&mut rig, 400, link(60));
    run_to(&mut rig, 200);
    let earlier = rig.room().unwrap().match_id();
    rig.set_room_options(RoomOptions::new([2; 16]).next_epoch_of(earlier).start_tick(Tick(150)));
    ids.into_iter().for_each(|id| rig.break_link(id));
    ids.into_iter().for_each(|id| rig.reconnect(id));
    finish_healed(&mut rig, &ids, 400);
    for id in ids {
        assert_eq!(snapshots(&rig, id), [SnapshotCause::Joined, SnapshotCause::Resumed]);
        assert_eq!(
            (stats(&rig, id).desyncs, rig[id].predictor().match_id().unwrap().epoch),
            (0, 1)
        );
    }
}

#[test]
fn one_seed_gives_one_match() {
    let play = |seed| {
        let mut rig = race(seed);
        let ids = fill::<2>(&mut rig, 200, bad_link());
        finish(&mut rig, &ids, 200);
        (rig.now(), stats(&rig, ids[0]), rig[ids[1]].traffic(Direction::Down))
    };
    assert_eq!(play(1), play(1));
    assert_ne!(play(1), play(2));
}

#[test]
fn entities_of_the_last_match_are_reported_as_touched_on_entering_a_smaller_one() {
    let mut rig = race(10);
    let creator = join(&mut rig, player("creator", &room(5, 50).bots(2)), link(0));
    let id = join(&mut rig, player("moves", &room(1, 50)), link(0));
    assert!(!rig.room().unwrap().has_started());
    [creator, id].into_iter().for_each(|id| rig.break_link(id));
    rig[id].predictor_mut().drain_touched(&mut Default::default());
    join(&mut rig, player("next", &room(2, 50)), link(0));

    rig.reconnect(id);
    await_answer(&mut rig, id);
    let mut touched = retick::ecs::Touched::default();
    rig[id].predictor_mut().drain_touched(&mut touched);
    assert_eq!(rig[id].predictor().simulation().unwrap().seats(), 2);
    assert!(touched.reloaded() && touched.indices().eq(0..5));
    assert_eq!(snapshots(&rig, id), [SnapshotCause::Joined; 2]);
}
