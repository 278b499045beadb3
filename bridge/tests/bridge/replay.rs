use std::time::Duration;

use retick::replay::{PlayError, Recorder, RecorderOptions, Replay};
use retick::{Seat, Setup, Simulation, Tick, TickInputs};
use retick_bridge::{ConnectionState, ReplayDriver, SessionError};

use crate::game::Marbles;
use crate::hops::{Hops, Pad, RUN, Sound};
use crate::player::{Player, TICK};

const WINNING_TICK: u64 = 25;

/// One hopper runs throughout, so its place is the tick. The inputs of `forged` are written wrong.
pub(crate) fn recording(ticks: u64, forged: Option<u64>) -> Vec<u8> {
    let mut simulation = Simulation::new(Hops, Setup::new(1, 0, 1)).unwrap();
    let mut recorder = Recorder::new(&simulation, RecorderOptions::default());
    for tick in 1..=ticks {
        let inputs = TickInputs::new(vec![Some(Pad { jump: tick == WINNING_TICK, ..RUN })]);
        simulation.step(&inputs);
        let written = if forged == Some(tick) { TickInputs::new(vec![None]) } else { inputs };
        recorder.record(&simulation, &written);
    }
    recorder.finish()
}

fn viewing(bytes: &[u8]) -> Player {
    Player::of(ReplayDriver::new(Hops, Replay::from_bytes(bytes).unwrap()))
}

fn remote(app: &mut Player) -> &mut ReplayDriver<Hops> {
    app.driver()
}

fn place(app: &mut Player) -> i32 {
    app.each(|hopper| hopper.x)[0]
}

#[test]
fn a_replay_plays_to_its_end_with_its_events_results_and_crcs() {
    let bytes = recording(30, None);
    let mut app = viewing(&bytes);
    assert_eq!(remote(&mut app).ticks(), Tick(0)..=Tick(30));
    assert_eq!(remote(&mut app).duration(), TICK * 30);
    app.reach(ConnectionState::Ended);
    let jump = Sound::Jump(Seat::new(0));
    assert_eq!(app.log().sounds, [Sound::Beat(10), Sound::Beat(20), jump, Sound::Beat(30)]);
    assert_eq!(app.log().rounds, [(1, Seat::new(0))]);
    assert_eq!(Some(app.confirmed().crc), Replay::from_bytes(bytes).unwrap().crc(Tick(30)));
    assert!(app.status().seats.is_empty());
}

#[test]
fn speed_pause_and_steps_set_the_pace() {
    let mut app = viewing(&recording(500, None));
    for (speed, ticks, expected) in [(0.5, 4, 2), (4.0, 2, 10), (f32::NAN, 1, 14), (-1.0, 9, 14)] {
        remote(&mut app).set_speed(speed);
        app.frame(TICK * ticks);
        assert_eq!(place(&mut app), expected);
    }
    remote(&mut app).set_speed(f32::INFINITY);
    app.frame(Duration::from_secs(60));
    assert_eq!(place(&mut app), 14 + 64, "one frame's work is bounded");
    for (step, expected) in [(2, 80), (0, 80), (-1, 79), (i64::MIN, 0)] {
        remote(&mut app).step(step);
        app.frame(TICK * 5);
        assert_eq!(place(&mut app), expected);
    }
    assert_eq!(app.log().sounds.last(), Some(&Sound::Beat(80)));
    assert_eq!(app.log().resets, [Tick(79), Tick(0)]);
}

#[test]
fn a_seek_is_spread_over_frames_and_plays_no_sounds() {
    let mut app = viewing(&recording(1300, None));
    remote(&mut app).seek(Tick(1195));
    for expected in [0, 0, 1195] {
        app.frame(TICK);
        assert_eq!(place(&mut app), expected);
    }
    assert_eq!(app.log().resets, [Tick(1195)]);
    assert!(app.log().sounds.is_empty() && app.log().rounds.is_empty());
    app.frame(TICK * 5);
    assert_eq!(app.log().sounds, [Sound::Beat(1200)]);

    remote(&mut app).seek(Tick(u64::MAX));
    app.reach(ConnectionState::Ended);
    remote(&mut app).seek(Tick(15));
    app.frame(TICK);
    app.frame(TICK * 5);
    assert_eq!(app.status().state, ConnectionState::Playing);
    assert_eq!(app.log().sounds, [Sound::Beat(1200), Sound::Beat(20)]);
}

#[test]
fn a_mismatch_stops_at_its_tick_and_a_seek_goes_on() {
    let mut app = viewing(&recording(700, Some(12)));
    app.reach(ConnectionState::Failed);
    app.frame(TICK * 5);
    let [error] = &app.log().errors[..] else { panic!("{:?}", app.log().errors) };
    assert!(matches!(error, SessionError::Playback(PlayError::Mismatch(_))));
    assert!(app.status().text.starts_with("tick 12 has CRC"), "{}", app.status().text);
    assert_eq!(app.tick(), Tick(12));
    remote(&mut app).seek(Tick(650));
    app.frame(TICK);
    assert_eq!((place(&mut app), app.status().state), (650, ConnectionState::Playing));
}

#[test]
fn a_bad_file_is_an_error_that_names_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let other = Simulation::new(Marbles, Setup::new(1, 0, 0)).unwrap();
    let other = Recorder::new(&other, RecorderOptions::default()).finish();
    std::fs::write(folder.path().join("other"), other).unwrap();
    std::fs::write(folder.path().join("text"), "a shopping list").unwrap();
    let cases = [("none", "cannot read"), ("text", "not a Retick replay"), ("other", "marbles")];
    for (file, cause) in cases {
        let mut app = Player::of(ReplayDriver::open(Hops, folder.path().join(file)));
        remote(&mut app).seek(Tick(5));
        app.frame(TICK);
        assert_eq!(app.log().states, [ConnectionState::Failed]);
        let [error] = &app.log().errors[..] else { panic!("{:?}", app.log().errors) };
        assert!(error.to_string().contains(cause), "{error}");
    }
}
