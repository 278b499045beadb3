use std::time::Duration;

use retick::{Seat, Tick};
use retick_bridge::ConnectionState::{Ended, Failed, Idle, Playing};
use retick_bridge::{ConfirmedTick, LocalDriver, Timeline};

use crate::hops::{Hops, JUMP, RUN};
use crate::player::{Player, TICK, offline};

#[test]
fn local_players_bots_and_empty_seats_each_play_their_own() {
    let mut app =
        Player::of(offline(4, 0).with_local_players(2).with_bots(1).with_loadouts([3, 4]));
    assert_eq!(app.each(|it| it.hat), [3, 4, 0, 99]);
    app.submit(0, RUN);
    app.submit(1, JUMP);
    app.submit(2, JUMP);
    app.frame(TICK * 5);
    assert_eq!(app.each(|it| (it.x, it.jumps)), [(5, 0), (0, 1), (0, 0), (5, 0)]);
    assert_eq!(app.status().seats, [Seat::new(0), Seat::new(1)]);
    let timeline = app.world().resource::<Timeline>();
    assert!(timeline.is_local(Seat::new(1)) && !timeline.is_local(Seat::new(2)));
}

#[test]
fn too_many_players_are_one_error() {
    let mut app = Player::of(offline(2, 0).with_local_players(3));
    app.frame(TICK);
    assert_eq!(app.log().states, [Failed]);
    let [error] = &app.log().errors[..] else { panic!("{:?}", app.log().errors) };
    assert_eq!(error.to_string(), "3 local players do not fit in a match of 2 seats");
}

#[test]
fn a_press_during_a_pause_counts_once_afterwards() {
    let mut app = Player::of(offline(1, 0));
    app.driver::<LocalDriver<Hops>>().set_paused(true);
    for pad in [JUMP, RUN, RUN] {
        app.submit(0, pad);
        app.frame(TICK * 3);
    }
    assert_eq!((app.tick(), app.status().text.as_str()), (Tick(0), "paused"));
    app.driver::<LocalDriver<Hops>>().set_paused(false);
    app.frame(TICK * 3);
    assert_eq!(app.each(|it| (it.x, it.jumps)), [(3, 1)]);
}

#[test]
fn the_next_round_follows_the_pause_with_the_new_choices() {
    let mut app = Player::of(offline(2, 1).with_round_pause(TICK * 5));
    app.lobby().set_loadout(8);
    app.lobby().set_config(2);
    app.submit(0, JUMP);
    app.frame(TICK * 5);
    assert_eq!(app.log().rounds, [(1, Seat::new(0))]);
    assert_eq!(app.each(|it| (it.hat, it.jumps)), [(0, 1), (99, 0)]);
    app.frame(TICK);
    assert_eq!(app.each(|it| (it.hat, it.jumps)), [(8, 0), (99, 0)]);
    for rounds in [1, 2] {
        app.submit(0, JUMP);
        app.frame(TICK);
        assert_eq!(app.log().rounds.len(), rounds);
    }
}

#[test]
fn an_endless_pause_waits_for_start_now() {
    let mut app = Player::of(offline(1, 1).with_round_pause(Duration::MAX));
    app.lobby().start_now();
    app.submit(0, JUMP);
    app.frame(TICK * 16);
    assert_eq!(app.jumps(), [1]);
    app.lobby().start_now();
    app.frame(TICK);
    assert_eq!(app.jumps(), [0]);
}

#[test]
fn each_confirmed_tick_is_published_once_with_its_crc_and_inputs() {
    let mut app = Player::of(offline(2, 0));
    app.frame(TICK * 2);
    app.frame(TICK / 2);
    app.submit(0, JUMP);
    app.frame(TICK * 3);
    let simulation = app.driver::<LocalDriver<Hops>>().simulation();
    let expected: Vec<_> = (1..=5)
        .map(|tick| (tick, simulation.checksum_at(Tick(tick)).unwrap(), tick == 3))
        .collect();
    let seen = app.log().confirmed.iter();
    let seen: Vec<_> = seen.map(|(it, jumpers)| (it.tick.0, it.crc, jumpers.len() == 1)).collect();
    assert_eq!(seen, expected);
    assert_eq!((app.confirmed().tick, app.confirmed().crc), (Tick(5), expected[4].1));
    assert_eq!((app.stats().last_tick, app.stats().crc), (Tick(5), expected[4].1));
}

#[test]
fn the_state_follows_sessions_as_they_come_and_go() {
    let mut app = Player::of(offline(1, 0));
    app.enter(offline(3, 0));
    app.session().leave();
    app.frame(TICK * 3);
    assert_eq!((app.tick(), app.jumps().len()), (Tick(0), 3));
    app.quit();
    assert_eq!(app.log().states, [Playing, Idle, Playing, Ended, Idle]);
    assert!(app.jumps().is_empty() && !app.world().contains_resource::<ConfirmedTick>());
}
