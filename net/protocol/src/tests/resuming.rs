//! A relay that is killed in mid-match, and started again.

use retick::replay::{RecorderOptions, Replay};

use super::*;
use crate::rig::NotResumed;

const LAST_TICK: u64 = 600;

fn recorded(seed: u64) -> Rig<Race> {
    let mut rig = race(seed);
    rig.record(RecorderOptions::default().keyframe_interval(100));
    rig
}

fn written(rig: &Rig<Race>) -> u64 {
    Replay::from_bytes(rig.replay()).unwrap().last_tick().0
}

/// Runs past `tick`, to a moment at which `id` has confirmed ticks that are not on the disk.
fn run_past_the_disk(rig: &mut Rig<Race>, id: ClientId, tick: u64) {
    run_to(rig, tick);
    while stats(rig, id).last_tick.0 < written(rig) + 3 {
        run_to(rig, closed(rig) + 1);
    }
}

/// Returns the tick that it resumes from.
#[track_caller]
fn restart(rig: &mut Rig<Race>, returning: &[ClientId]) -> u64 {
    rig.run_for(ms(700));
    let tick = rig.restart_relay().unwrap();
    let have_noticed = |rig: &Rig<Race>| {
        returning.iter().all(|&id| matches!(rig[id].predictor().status(), Status::Closed(_)))
    };
    rig.run_until(PATIENCE, have_noticed).unwrap();
    returning.iter().for_each(|&id| rig.reconnect(id));
    tick.0
}

/// No desync, one CRC, and one whole replay that ends on it.
#[track_caller]
fn finish_resumed(rig: &mut Rig<Race>, ids: &[ClientId]) {
    finish_healed(rig, ids, LAST_TICK);
    assert!(ids.iter().all(|&id| stats(rig, id).desyncs == 0));
    assert!(!rig.room_events().iter().any(|event| matches!(event, RoomEvent::Desync { .. })));
    let whole = Replay::from_bytes(rig.replay()).unwrap().verify(&Arc::new(RACE), |_| {}).unwrap();
    assert!(!whole.truncated && whole.first_mismatch.is_none(), "{whole:?}");
    assert_eq!((whole.ticks, whole.crc), (LAST_TICK, stats(rig, ids[0]).crc));
}

#[test]
fn confirmed_ticks_are_lost_and_run_again_differently_with_no_desync() {
    for (seed, conditions) in [link(40), bad_link()].into_iter().enumerate() {
        let mut rig = recorded(seed as u64);
        let ids = fill::<3>(&mut rig, LAST_TICK, conditions);
        run_past_the_disk(&mut rig, ids[0], 250);
        let (confirmed, seats) = (stats(&rig, ids[0]), ids.map(|id| stats(&rig, id).seat));
        rig.kill_relay();
        assert!(restart(&mut rig, &[ids[2], ids[1], ids[0]]) < confirmed.last_tick.0);
        finish_resumed(&mut rig, &ids);
        assert_ne!(rig.relay_crc(confirmed.last_tick), Some(confirmed.crc));
        assert_eq!(ids.map(|id| stats(&rig, id).seat), seats);
        assert_eq!(snapshots(&rig, ids[0]), [SnapshotCause::Joined, SnapshotCause::Resumed]);
    }
}

#[test]
fn at_any_tick_and_with_a_torn_chunk_a_kill_loses_a_second_at_most() {
    let losses = (60..130).map(|tick| {
        let mut rig = recorded(tick);
        let ids = fill::<2>(&mut rig, LAST_TICK, link(20));
        run_to(&mut rig, tick);
        assert!(rig.kill_relay_in_a_write(7 * tick as usize));
        let lost = tick - restart(&mut rig, &ids);
        if tick % 10 == 0 {
            finish_resumed(&mut rig, &ids);
        }
        lost
    });
    let worst = losses.max().unwrap();
    assert!((30..=60).contains(&worst), "{worst} ticks");
}

#[test]
fn it_can_be_killed_again_before_anyone_is_back_or_before_its_next_chunk() {
    let mut rig = recorded(1);
    let ids = fill::<2>(&mut rig, LAST_TICK, link(20));
    run_past_the_disk(&mut rig, ids[0], 150);
    rig.kill_relay();
    let first = restart(&mut rig, &[]);
    rig.kill_relay();
    assert_eq!(restart(&mut rig, &ids), first);
    run_past_the_disk(&mut rig, ids[0], first + 8);
    rig.kill_relay();
    assert_eq!(restart(&mut rig, &ids), first);
    finish_resumed(&mut rig, &ids);
    assert_eq!(snapshots(&rig, ids[0])[1..], [SnapshotCause::Resumed; 2]);
}

#[test]
fn a_match_that_has_only_just_started_is_resumed_from_its_header() {
    let mut rig = recorded(2);
    let ids = fill::<2>(&mut rig, LAST_TICK, link(20));
    run_to(&mut rig, 2);
    rig.kill_relay();
    assert_eq!(restart(&mut rig, &ids), 0);
    finish_resumed(&mut rig, &ids);
}

#[test]
fn the_match_goes_on_without_a_player_who_never_returns_and_nobody_takes_its_name() {
    let mut rig = recorded(3);
    let [stays, goes] = fill(&mut rig, LAST_TICK, link(20));
    run_to(&mut rig, 100);
    rig.kill_relay();
    rig.crash(goes);
    restart(&mut rig, &[stays]);
    run_to(&mut rig, 200);
    assert_eq!(watch_seat(&mut rig, 1, 202), [None, None]);

    let key = Rig::<Race>::key_of(&Name::new("mallory").unwrap());
    let options = player("p1", &room(2, LAST_TICK));
    let impostor =
        rig.add_predictor(Predictor::new(Arc::new(RACE), key, options).unwrap(), link(0));
    assert_closed(&mut rig, impostor, CloseKind::NameTaken, "");
    finish_resumed(&mut rig, &[stays]);
}

#[test]
fn a_spectator_that_is_back_before_the_players_and_the_relays_bots_carry_on() {
    let (mut rig, room) = (recorded(4), room(3, LAST_TICK).bots(1));
    let [ann, bob] = ["ann", "bob"].map(|name| join(&mut rig, player(name, &room), link(20)));
    let eve = join(&mut rig, player("eve", &room).spectate(true), link(20));
    run_past_the_disk(&mut rig, eve, 200);
    rig.kill_relay();
    restart(&mut rig, &[eve]);
    rig.run_for(ms(2000));
    [ann, bob].into_iter().for_each(|id| rig.reconnect(id));
    run_to(&mut rig, 300);
    assert!(rig.room().unwrap().simulation().inputs().seats().iter().all(Option::is_some));
    finish_resumed(&mut rig, &[ann, bob, eve]);
    assert_eq!(snapshots(&rig, eve), [SnapshotCause::Joined, SnapshotCause::Resumed]);
}

#[test]
fn a_match_that_ended_was_closed_never_started_or_was_not_recorded_is_not_resumed() {
    type Case = fn(&mut Rig<Race>);
    let cases: [(Rig<Race>, Case); 4] = [
        (recorded(5), |rig| run_to(rig, 100)),
        (recorded(5), |rig| {
            run_to(rig, 50);
            rig.close_room();
        }),
        (recorded(5), |_| {}),
        (race(5), |rig| run_to(rig, 50)),
    ];
    for (number, (mut rig, case)) in cases.into_iter().enumerate() {
        let room = room(2, 100).bots(u8::from(number != 2));
        join(&mut rig, player("ann", &room), link(20));
        case(&mut rig);
        rig.kill_relay();
        assert!(matches!(rig.restart_relay(), Err(NotResumed::NothingSaved)), "case {number}");
    }
}
