//! Coming, going and coming back.

use super::*;
use crate::PlayerKey;
use crate::limits::{SEAT_RESERVATION, SILENCE_TIMEOUT};

#[test]
fn everyone_agrees_on_the_tick_at_which_a_silent_player_left() {
    let mut rig = race(1);
    let [near, far, silent] = fill(&mut rig, 900, link(20));
    rig[far].set_conditions(link(200));
    run_to(&mut rig, 100);
    rig[far].set_conditions_one_way(Direction::Down, cut_link());
    run_to(&mut rig, 110);
    rig.kill(silent);
    run_to(&mut rig, 120);
    let confirmed = |id| rig[id].predictor().confirmed_tick().unwrap().0;
    assert!(confirmed(far) < 110 && confirmed(near) > 115, "they saw different amounts");
    rig[far].set_conditions(link(200));

    let seat = watch_seat(&mut rig, 2, 780);
    let departure = Tick(121 + seat.iter().position(Option::is_none).unwrap() as u64);
    assert!(departure.0.abs_diff(110 + SILENCE_TIMEOUT.as_secs() * 60) <= 3, "{departure}");
    for id in [near, far] {
        let mut past = Simulation::builder(Arc::new(RACE))
            .build(retick::Setup::new(3, 0, Rules::default()))
            .unwrap();
        let is_seated = [departure.previous(), departure].map(|tick| {
            past.load_snapshot(
                &rig[id].predictor().simulation().unwrap().snapshot_at(tick).unwrap(),
            )
            .unwrap();
            past.inputs().seats()[2].is_some()
        });
        assert_eq!(is_seated, [true, false]);
    }
    assert_eq!(departures(&rig), [("p2", CloseKind::TimedOut)]);
    finish(&mut rig, &[near, far], 900);
}

#[test]
fn a_restarted_client_has_its_seat_back_before_or_after_the_time_out() {
    for (away, departure) in [(ms(1000), CloseKind::Displaced), (ms(12_000), CloseKind::TimedOut)] {
        let mut rig = race(2);
        let [first, killed, last] = fill(&mut rig, 1200, link(80));
        run_to(&mut rig, 100);
        rig.kill(killed);
        rig.run_for(away);
        let again = join(&mut rig, player("p1", &room(3, 1200)), link(80));
        rig[again].set_inputs(|_, _| Pad { fire: true, ..Pad::default() });
        assert_eq!(rig[again].predictor().seat(), Some(Seat::new(1)));
        assert_eq!(departures(&rig), [("p1", departure)]);
        assert!(matches!(
            rig.room_events().last(),
            Some(RoomEvent::Connected { returning: true, .. })
        ));

        rig.run_for(ms(500));
        assert!(watch_seat(&mut rig, 1, 1200).iter().all(|pad| pad.unwrap().fire));
        finish(&mut rig, &[first, again, last], 1200);
        assert_undisturbed(&rig, &[first, last]);
    }
}

#[test]
fn a_displaced_connection_is_told_why() {
    let mut rig = race(3);
    let [older, other] = fill(&mut rig, 300, link(40));
    run_to(&mut rig, 100);
    let newer = join(&mut rig, player("p0", &room(2, 300)), link(40));
    assert_closed(&mut rig, older, CloseKind::Displaced, "same name and key");
    assert!(watch_seat(&mut rig, 0, 300).iter().all(Option::is_some), "the game sees no gap");
    finish(&mut rig, &[newer, other], 300);
}

#[test]
fn one_failed_socket_goes_unnoticed_by_the_others_and_its_client_can_reconnect() {
    let mut rig = race(4);
    let [first, failed, last] = fill(&mut rig, 600, link(80));
    run_to(&mut rig, 100);
    rig.break_link(failed);
    assert_eq!(watch_seat(&mut rig, 1, 200), [None; 100]);
    rig.reconnect(failed);
    finish(&mut rig, &[first, last], 600);
    assert_undisturbed(&rig, &[first, last]);
    finish_healed(&mut rig, &[failed], 600);
    assert_eq!(snapshots(&rig, failed), [SnapshotCause::Joined, SnapshotCause::Reconnected]);
    assert_eq!((stats(&rig, failed).seat, stats(&rig, failed).desyncs), (Some(Seat::new(1)), 0));
}

#[test]
fn a_full_room_refuses_a_player_and_the_match_goes_on() {
    let mut rig = race(5);
    let ids = fill::<2>(&mut rig, 200, link(40));
    let extra = join(&mut rig, player("extra", &room(2, 200)), link(40));
    assert_closed(
        &mut rig,
        extra,
        CloseKind::RoomFull,
        "all 2 player seats of \"default\" are taken",
    );
    finish(&mut rig, &ids, 200);
    assert_undisturbed(&rig, &ids);
}

#[test]
fn a_name_cannot_be_used_with_another_key() {
    let mut rig = race(6);
    let ids = fill::<2>(&mut rig, 200, link(40));
    let namesake = Predictor::new(
        Arc::new(RACE),
        PlayerKey::from_secret([9; 32]),
        player("p0", &room(2, 200)),
    );
    let namesake = rig.add_predictor(namesake.unwrap(), link(40));
    assert_closed(&mut rig, namesake, CloseKind::NameTaken, "\"p0\"");
    finish(&mut rig, &ids, 200);
}

#[test]
fn a_seat_is_kept_for_a_while_after_a_failure_but_not_after_leaving() {
    let mut rig = race(7);
    let [stays, fails, leaves] = fill(&mut rig, 4200, link(20));
    let room = room(3, 4200);
    run_to(&mut rig, 50);
    rig.break_link(fails);
    rig[leaves].predictor_mut().leave();
    rig.run_for(ms(100));
    let first = join(&mut rig, player("first", &room), link(20));
    let early = join(&mut rig, player("early", &room), link(20));
    assert_closed(&mut rig, early, CloseKind::RoomFull, "1 kept for a player who may come back");
    rig.run_for(SEAT_RESERVATION);
    let second = join(&mut rig, player("second", &room), link(20));
    assert_eq!([first, second].map(|id| stats(&rig, id).seat.unwrap().number()), [2, 1]);
    finish(&mut rig, &[stays, first, second], 4200);
    assert_undisturbed(&rig, &[stays, first, second]);
}

#[test]
fn spectators_check_every_tick_without_a_seat_or_a_rewind() {
    let (mut rig, room) = (race(8), room(2, 900));
    rig.set_room_options(RoomOptions::new([1; 16]).max_spectators(2));
    let creator = join(&mut rig, player("creator", &room).spectate(true), bad_link());
    let [a, b] = fill(&mut rig, 900, link(60));
    run_to(&mut rig, 300);
    let late = join(&mut rig, player("late", &room).spectate(true), link(60));
    let extra = join(&mut rig, player("extra", &room).spectate(true), link(60));
    assert_closed(&mut rig, extra, CloseKind::RoomFull, "2 spectators");
    finish(&mut rig, &[creator, a, b, late], 900);
    for id in [creator, late] {
        let stats = stats(&rig, id);
        assert!(
            stats.seat.is_none() && stats.rollbacks == 0 && stats.stalled_ticks < 15,
            "{stats:?}"
        );
    }
    assert!(stats(&rig, late).first_tick > Tick(300));
}

#[test]
fn a_spectator_who_is_first_back_after_an_outage_finds_the_same_match() {
    let mut rig = race(0);
    let [ada, bob] = fill(&mut rig, 300, link(40));
    let fan = join(&mut rig, player("fan", &room(2, 300)).spectate(true), link(40));
    run_to(&mut rig, 100);
    let match_id = rig[fan].predictor().match_id();
    for id in [fan, ada, bob] {
        rig.break_link(id);
    }
    for id in [fan, ada, bob] {
        rig.reconnect(id);
        await_answer(&mut rig, id);
        assert_eq!(rig[id].predictor().match_id(), match_id, "{id:?}");
    }
    finish_healed(&mut rig, &[ada, bob, fan], 300);
}
