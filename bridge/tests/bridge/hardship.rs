//! Input and events through a relay, when frames or the network are not as they should be.

use std::fs;
use std::path::Path;

use retick::{Input, Seat};
use retick_bridge::ConnectionState::{Playing, Reconnecting};
use retick_bridge::{ClientStats, InputDelay, Relay, RelayDriver, RelayOptions};

use crate::hops::{BEAT_TICKS, Hops, JUMP, Pad, RUN, Sound};
use crate::network::{Cable, Home, against_a_bot, loopback, on_loopback, relay};
use crate::player::{Player, wait_for};

/// More than the longest input delay in these tests.
const SETTLING_TICKS: u64 = 25;

fn hosting() -> Player {
    let mut app = Player::of(RelayDriver::host(Hops, on_loopback(), against_a_bot()));
    app.reach(Playing);
    app.settle(SETTLING_TICKS);
    app
}

fn live_stats(app: &mut Player) -> ClientStats {
    app.driver::<RelayDriver<Hops>>().connection().unwrap().stats()
}

/// Lets the match go on with no frame.
fn freeze(app: &mut Player, ticks: u64) {
    let goal = live_stats(app).last_tick + ticks;
    wait_for("the match to go on", || live_stats(app).last_tick >= goal);
}

/// `press` must give one jump. A busy machine can make it late, which is counted, and tried again.
fn assert_one_jump(app: &mut Player, mut press: impl FnMut(&mut Player)) {
    for _ in 0..10 {
        let (jumps, late) = (app.jumps()[0], app.stats().late_inputs);
        press(app);
        app.settle(SETTLING_TICKS);
        match app.jumps()[0] - jumps {
            0 => assert!(app.stats().late_inputs > late, "a press was lost, and not counted"),
            more => return assert_eq!(more, 1),
        }
    }
    panic!("no press reached the relay in time");
}

fn tap(app: &mut Player) {
    for pad in [JUMP, Pad::neutral()] {
        app.submit(0, pad);
        app.update();
    }
}

#[test]
fn a_tap_between_ticks_and_a_press_in_a_long_frame_are_one_jump_each() {
    let mut app = hosting();
    assert_one_jump(&mut app, tap);
    assert_one_jump(&mut app, |app| {
        app.submit(0, JUMP);
        app.update();
        freeze(app, 4);
    });
    let jumpers: Vec<_> = app.log().confirmed.iter().flat_map(|(_, seats)| seats.clone()).collect();
    assert_eq!(jumpers, [Seat::new(0); 2]);
}

#[test]
fn a_press_counts_once_while_the_input_delay_changes() {
    let mut app = hosting();
    for delay in [8, 0] {
        assert_one_jump(&mut app, |app| {
            let connection = app.driver::<RelayDriver<Hops>>().connection().unwrap();
            connection.lock().set_input_delay(InputDelay::Fixed(delay));
            tap(app);
        });
    }
}

#[test]
fn with_no_frames_the_match_goes_on_buttons_are_released_and_no_event_is_lost() {
    let mut app = hosting();
    app.submit(0, RUN);
    app.update();
    let (first, _) = app.log().confirmed[0];
    // The history is 160 ticks long.
    freeze(&mut app, 250);
    let connection = app.driver::<RelayDriver<Hops>>().connection().unwrap().lock();
    assert_eq!(connection.simulation().unwrap().inputs().seats()[0], Some(Pad::neutral()));
    drop(connection);
    app.update();
    let ran = app.each(|it| it.x)[0];
    assert!((1..200).contains(&ran), "it ran for {ran} ticks");

    let ticks: Vec<_> = app.log().confirmed.iter().map(|(it, _)| it.tick.0).collect();
    assert_eq!(ticks, (first.tick.0..=app.confirmed().tick.0).collect::<Vec<_>>());
    let beats = (1..=app.tick().0 / BEAT_TICKS).map(|beat| Sound::Beat(beat * BEAT_TICKS));
    let heard = &app.log().sounds;
    assert!(heard.len() >= 25 && beats.collect::<Vec<_>>().ends_with(heard), "{heard:?}");
    app.until("the held button to count again", |it| it.each(|it| it.x)[0] > ran + 20);
}

#[test]
fn a_press_that_misses_its_tick_is_counted_and_not_replayed() {
    let (home, (_relay, address)) = (Home::new(), relay());
    let cable = Cable::to(address);
    let mut app = Player::of(home.join(cable.address, against_a_bot()));
    app.reach(Playing);
    app.settle(SETTLING_TICKS);
    let late = app.stats().late_inputs;
    cable.pull();
    tap(&mut app);
    app.until("the prediction limit", |it| it.stats().stalled_ticks > 10);
    cable.plug_into(address);
    app.settle(SETTLING_TICKS);
    assert!(app.stats().late_inputs > late);
    assert_eq!(app.jumps()[0], 0);
    assert!(app.log().rewinds.iter().any(|rewind| rewind.depth() > 10));
}

#[test]
fn a_press_while_reconnecting_counts_once() {
    let (home, (_relay, address)) = (Home::new(), relay());
    let cable = Cable::to(address);
    let mut app = Player::of(home.join(cable.address, against_a_bot()));
    app.reach(Playing);
    assert_one_jump(&mut app, |app| {
        cable.pull();
        app.reach(Reconnecting);
        tap(app);
        cable.plug_into(address);
        app.reach(Playing);
    });
    assert!(app.log().errors.is_empty() && app.log().resets.is_empty());
}

/// What a kill would leave of a relay's data folder. A file may be renamed meanwhile.
fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().flatten() {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy_folder(&from, &to) } else { _ = fs::copy(from, to) }
    }
}

#[test]
fn a_restarted_relay_resets_the_timeline() {
    let (home, before, after) = (Home::new(), Home::new(), Home::new());
    let start = |folder: &Home| {
        let options = RelayOptions::new().bind(loopback()).data_dir(folder.data_dir().path());
        Relay::start(Hops, options.resume(true).threads(1)).unwrap()
    };
    let relay = start(&before);
    let cable = Cable::to(relay.local_address().unwrap());
    let mut app = Player::of(home.join(cable.address, against_a_bot()));
    app.reach(Playing);
    app.settle(100);
    copy_folder(before.data_dir().path(), after.data_dir().path());
    app.settle(SETTLING_TICKS);
    let lost = app.confirmed().tick;
    cable.pull();
    app.reach(Reconnecting);
    let restarted = start(&after);
    cable.plug_into(restarted.local_address().unwrap());
    app.reach(Playing);
    app.until("the lost ticks to run again", |it| it.confirmed().tick > lost);
    assert!(matches!(app.log().resets[..], [tick] if tick < lost));
    assert_eq!(app.log().confirmed.iter().filter(|(it, _)| it.tick == lost).count(), 2);
    assert_eq!((app.stats().desyncs, app.jumps().len()), (0, 2));
}
