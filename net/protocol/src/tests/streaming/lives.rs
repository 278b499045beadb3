//! A streamed client in each kind of room, from joining to the end.

use retick::replay::RecorderOptions;

use super::super::desyncs::edit_relay_messages;
use super::super::joust::{BOT_PAD, JOUST, Joust};
use super::*;
use crate::wire::RelayMessage;

#[test]
fn streamed_and_simulating_players_share_a_room_to_its_last_tick() {
    for (seed, conditions) in (0..).zip([link(0), link(80), bad_link()]) {
        let mut rig = open_race(seed);
        let [viewer, simulator] = mixed_pair(&mut rig, &room(2, 300), conditions);
        let modes = ["viewer", "simulator"].map(|name| peer(&rig, name).mode);
        assert_eq!(modes, [Mode::Stream, Mode::Lockstep]);
        finish_viewing(&mut rig, &[viewer], 300);
        finish(&mut rig, &[simulator], 300);
        let stats = stats(&rig, viewer);
        assert_eq!((stats.snapshots, stats.agreed.map(|it| it.tick)), (1, Some(Tick(300))));
        let least = if seed == 2 { 220 } else { 300 };
        assert!((least..=300).contains(&stats.checked_ticks), "{stats:?}");
    }
}

#[test]
fn a_simulating_client_is_sent_the_same_whether_or_not_the_game_can_be_streamed() {
    let [plain, streamable] = [RACE, OPEN_RACE].map(|game| {
        let mut rig = Rig::new(game, 1).unwrap();
        let ids = fill::<2>(&mut rig, 100, bad_link());
        finish(&mut rig, &ids, 100);
        (rig[ids[0]].traffic(Direction::Down), rig.room().unwrap().stats())
    });
    assert_eq!(plain, streamable);
    assert_eq!(streamable.1.streamed_bytes, 0);
}

#[test]
fn a_game_without_rules_for_it_is_not_streamed() {
    let (mut rig, room) = (race(1), room(2, 100));
    let refused = |rig: &mut Rig<Race>, options| {
        let id = rig.add(options, link(20));
        assert_closed(rig, id, CloseKind::NotStreamable, "race has no streaming rules");
    };
    refused(&mut rig, player("creator", &room).stream(true));
    refused(&mut rig, player("creator", &room.clone().stream_only(true)));
    assert!(rig.room().is_none());
    join(&mut rig, player("creator", &room), link(20));
    refused(&mut rig, player("joiner", &room).stream(true));
}

#[test]
fn late_joiners_local_players_and_spectators_are_streamed_and_come_back() {
    let (mut rig, room) = (open_race(2), room(4, 400).fill_with_bots(true));
    let first = join(&mut rig, player("first", &room), link(40));
    run_to(&mut rig, 100);
    let pair = join(&mut rig, player("pair", &room).local_players(2).stream(true), bad_link());
    let fan = join(&mut rig, player("fan", &room).spectate(true).stream(true), bad_link());
    rig[pair].set_inputs(|_, seat| Pad { x: seat.number() as i8, ..Pad::default() });
    run_to(&mut rig, 200);
    rig.break_link(pair);
    run_to(&mut rig, 230);
    // The fan displaces its older connection.
    [pair, fan].into_iter().for_each(|id| rig.reconnect(id));
    run_to(&mut rig, 330);
    for seat in [1, 2] {
        assert_eq!(watch_seat(&mut rig, seat, 330 + seat as u64)[0].unwrap().x, seat as i8);
    }
    finish_viewing(&mut rig, &[pair, fan], 400);
    finish(&mut rig, &[first], 400);
    for id in [pair, fan] {
        assert_eq!(snapshots(&rig, id), [SnapshotCause::Joined, SnapshotCause::Reconnected]);
    }
    assert_eq!(stats(&rig, fan).steps, 0);
}

#[test]
fn a_delayed_spectators_view_is_of_the_delayed_world() {
    let rules = Rules { round_ticks: 150, ..Rules::default() };
    let room = room(2, 400).config::<Race>(&rules).spectator_delay(ms(2000));
    let mut rig = open_race(3);
    let [viewer, simulator] = mixed_pair(&mut rig, &room, link(40));
    let fan = join(&mut rig, player("fan", &room).spectate(true).stream(true), link(40));
    rig.run_until(PATIENCE, |rig| {
        assert!(head(rig, fan) <= closed(rig).saturating_sub(120));
        closed(rig) == 400
    })
    .unwrap();
    assert!(head(&rig, fan) > 270);
    finish_viewing(&mut rig, &[viewer, fan], 400);
    assert_eq!(outcomes(&rig, fan), outcomes(&rig, simulator));
    assert_eq!((outcomes(&rig, fan).len(), stats(&rig, fan).checked_ticks), (2, 400));
}

#[test]
fn an_outcome_that_lasts_one_tick_is_announced_though_datagrams_are_lost() {
    let room = room(2, 400).config::<Race>(&Rules { round_ticks: 25, ..Rules::default() });
    let mut rig = open_race(4);
    let [viewer, simulator] = mixed_pair(&mut rig, &room, bad_link().loss_percent(30.0));
    finish_viewing(&mut rig, &[viewer], 400);
    finish(&mut rig, &[simulator], 400);
    assert_eq!(outcomes(&rig, viewer), outcomes(&rig, simulator));
    assert_eq!(outcomes(&rig, viewer).len(), 16);
}

#[test]
fn an_outcome_that_the_relay_does_not_have_is_not_announced() {
    let room = room(2, 100).config::<Race>(&Rules { round_ticks: 40, ..Rules::default() });
    let mut rig = open_race(5);
    let [viewer, _] = mixed_pair(&mut rig, &room, link(40));
    edit_relay_messages(&mut rig, viewer, |mut message| {
        if let RelayMessage::RoundEnded(result) = &mut message
            && result.round == 1
        {
            result.text = "someone out of sight".to_owned();
        }
        vec![message]
    });
    finish_viewing(&mut rig, &[viewer], 100);
    assert_eq!(Vec::from_iter(outcomes(&rig, viewer).iter().map(|it| it.0)), [2]);
}

#[test]
fn a_lobby_leads_to_rounds_in_which_a_bot_stands_in_for_a_frozen_player() {
    let room = room(2, 500).lobby(true).stand_in_bots(true).config::<Joust>(&100);
    let mut rig = Rig::new(JOUST, 6).unwrap();
    let [viewer, simulator] = mixed_pair(&mut rig, &room, link(40));
    rig[viewer].set_inputs(|_, _| Pad::default());
    // A long wait costs nothing of the budget.
    rig.run_for(Duration::from_secs(120));
    [viewer, simulator].into_iter().for_each(|id| rig[id].predictor_mut().set_ready(true));
    run_to(&mut rig, 150);
    assert!(stats(&rig, viewer).checked_ticks > 140);
    let late = join(&mut rig, player("late", &room).spectate(true).stream(true), link(40));
    let played = |rig: &Rig<Joust>| rig.room().unwrap().simulation().inputs().seats()[0];
    let wakes = rig.now() + ms(2000);
    rig[viewer].sleep_until(wakes);
    run_to(&mut rig, 250);
    assert_eq!(played(&rig), Some(BOT_PAD));
    run_to(&mut rig, 330);
    assert_eq!(played(&rig), Some(Pad::default()));
    [viewer, simulator].into_iter().for_each(|id| rig[id].predictor_mut().set_ready(true));
    finish_viewing(&mut rig, &[viewer, late], 500);
    assert_eq!(outcomes(&rig, viewer), outcomes(&rig, simulator));
    assert_eq!([viewer, late].map(|id| outcomes(&rig, id).len()), [2, 2]);
}

#[test]
fn a_client_stops_on_its_very_tick_even_if_it_was_away_then() {
    for (seed, is_away) in (0..6).zip([false, true].into_iter().cycle()) {
        let (mut rig, room) = (open_race(seed), room(2, 1000).bots(1));
        let options = player("viewer", &room).stream(true).stop_at(Tick(100));
        let id = join(&mut rig, options, bad_link().loss_percent(30.0));
        run_to(&mut rig, 90);
        if is_away {
            rig.break_link(id);
        }
        run_to(&mut rig, 100);
        let expected = expected_view(&rig, id);
        if is_away {
            run_to(&mut rig, 120);
            rig[id].set_conditions(link(40));
            rig.reconnect(id);
        }
        finish_with(&mut rig, id, 100, &expected);
    }
}

#[test]
fn a_drained_room_ends_its_views_on_its_last_tick() {
    let rules = Rules { round_ticks: 60, ..Rules::default() };
    let room = RoomRequest::default().config::<Race>(&rules).round_pause(ms(5000));
    let mut rig = open_race(7);
    let [viewer, simulator] = mixed_pair(&mut rig, &room, bad_link());
    run_to(&mut rig, 99);
    let only_messages = |_, it| Vec::from_iter(matches!(it, Transmit::Message(_)).then_some(it));
    rig[viewer].set_tap(only_messages);
    run_to(&mut rig, 100);
    rig.drain_room();
    rig.run_for(ms(200));
    rig[viewer].set_tap(|_, transmit| vec![transmit]);
    finish_viewing(&mut rig, &[viewer], 100);
    finish(&mut rig, &[simulator], 100);
}

#[test]
fn a_resumed_match_streams_on_with_no_desync() {
    let mut rig = open_race(8);
    rig.record(RecorderOptions::default());
    let ids @ [viewer, simulator] = mixed_pair(&mut rig, &room(2, 400), link(40));
    run_to(&mut rig, 212);
    let confirmed = stats(&rig, viewer).last_tick;
    assert!(restart(&mut rig, &ids).unwrap() < confirmed);
    finish_viewing(&mut rig, &[viewer], 400);
    finish_healed(&mut rig, &[simulator], 400);
    assert_eq!(snapshots(&rig, viewer), [SnapshotCause::Joined, SnapshotCause::Resumed]);
    assert_eq!(stats(&rig, viewer).checked_ticks, 400);
}

#[test]
fn the_roster_lists_a_streamed_member_without_the_worlds_crc() {
    let (mut rig, room) = (open_race(9), room(2, 60));
    let [viewer, simulator] = [player("viewer", &room).stream(true), player("simulator", &room)]
        .map(|options| join(&mut rig, options.roster("here"), link(40)));
    finish_viewing(&mut rig, &[viewer], 60);
    finish(&mut rig, &[simulator], 60);
    let members = &rig[simulator].predictor().roster().unwrap().members;
    let lines = members.iter().map(|it| (it.mode, it.finished.unwrap().crc, it.relay_crc));
    let (view_crc, world_crc) = (stats(&rig, viewer).crc, stats(&rig, simulator).crc);
    let expected = [(Mode::Stream, view_crc, None), (Mode::Lockstep, world_crc, Some(world_crc))];
    assert_eq!(Vec::from_iter(lines), expected);
}
