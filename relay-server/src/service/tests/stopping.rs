//! Draining, and coming back after a kill.

use std::path::Path;
use std::time::Duration;

use retick::Tick;
use retick_connection::DataDir;
use retick_protocol::CloseKind;
use retick_protocol::admission::Password;

use super::bench::{Bench, client, room};
use super::game::{Crash, ON_RELAY, TRAP, Tally, WINNING_COUNT};
use crate::RelayOptions;
use crate::storage::{Storage, Writer};

#[test]
fn a_drain_closes_lobbies_refuses_new_rooms_and_lets_matches_finish() {
    let mut bench = Bench::new();
    let waiting = bench.admits("ann", room("lobby"));
    bench.admits("bob", room("endless").bots(1));
    let bounded = bench.admits("cat", room("bounded").bots(1).last_tick(Tick(250)));
    bench.run_for(Duration::from_secs(1));
    bench.reception.shared.drain();

    assert_eq!(bench.close_of(waiting).kind(), CloseKind::ShuttingDown);
    let reason = bench.refuses(client("dan").room(room("new")), "shutting_down");
    assert_eq!(reason.text(), "the relay is shutting down: it opens no new room");
    assert!(bench.enquire().is_draining && bench.relay().is_draining);
    bench.admits("bob", room("endless"));

    bench.assert_undisturbed(&[bounded]);
    bench.run_until(|bench| bench.relay().rooms == 0);
    bench.assert_logged(&["match ended", "endless", &format!("tick={WINNING_COUNT}")]);
    bench.assert_logged(&["match ended", "bounded", "tick=250"]);
}

fn start_in(folder: &Path, options: RelayOptions) -> (Bench, Writer) {
    let (storage, writer) = Storage::with_limits(DataDir::new(folder), options.limits.for_disk());
    let mut bench = Bench::with(60, options, Some(storage));
    ON_RELAY.set(true);
    bench.reception.resume(&|| Duration::ZERO);
    ON_RELAY.set(false);
    (bench, writer)
}

/// A folder as a relay leaves it that is killed with a match in "red", one that ended and one that
/// panicked.
fn after_a_kill() -> tempfile::TempDir {
    let (live, left) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (mut bench, mut writer) = start_in(live.path(), RelayOptions::new());
    bench.join_as(client("ann").room(room("red").bots(1)).password(Password::new("secret")));
    bench.admits("bob", room("ended").bots(1).last_tick(Tick(30)));
    bench.admits("cat", room("crashed").bots(1).config::<Tally>(&Crash::InMidMatch));
    for _ in 0..20 {
        bench.run_for(Duration::from_millis(100));
        writer.catch_up();
    }
    for folder in live.path().read_dir().unwrap().flatten() {
        let copy = left.path().join(folder.file_name());
        std::fs::create_dir(&copy).unwrap();
        for file in folder.path().read_dir().unwrap().flatten() {
            // Windows does not read a locked file, and a lock holds nothing.
            let bytes = std::fs::read(file.path()).unwrap_or_default();
            std::fs::write(copy.join(file.file_name()), bytes).unwrap();
        }
    }
    left
}

#[test]
fn only_the_running_match_is_resumed_and_it_keeps_its_seat_and_password() {
    let folder = after_a_kill();
    let (mut bench, _writer) = start_in(folder.path(), RelayOptions::new());
    assert_eq!((bench.relay().rooms, bench.metric("matches_resumed_total")), (1, 1.0));
    let ann = || client("ann").room(room("red").join_only());
    bench.refuses(ann(), "wrong_password");
    let ann = bench.join_as(ann().password(Password::new("secret")).stop_at(Tick(200)));
    bench.run_until(|bench| bench.status(ann).is_over());
    let stats = bench.players[ann].predictor.stats();
    assert!(stats.first_tick > Tick(30), "{stats:?}");
    assert_eq!((stats.last_tick, stats.desyncs), (Tick(200), 0));
}

#[test]
fn a_game_that_panics_while_resuming_costs_that_match_only_and_only_once() {
    let folder = after_a_kill();
    TRAP.set(true);
    for panics in [1.0, 0.0] {
        let (mut bench, _writer) = start_in(folder.path(), RelayOptions::new());
        assert_eq!((bench.relay().rooms, bench.metric("panics_total")), (0, panics));
        bench.admits("bob", room("red"));
    }
}

#[test]
fn a_full_folder_or_no_recording_leaves_no_replay_and_the_match_goes_on() {
    let limits = crate::RelayLimits { replay_bytes: 0, ..Default::default() };
    for (options, failures) in
        [(RelayOptions::new().limits(limits), 1.0), (RelayOptions::new().record(false), 0.0)]
    {
        let folder = tempfile::tempdir().unwrap();
        let (mut bench, mut writer) = start_in(folder.path(), options);
        let ann = bench.admits("ann", room("red").bots(1).last_tick(Tick(90)));
        bench.run_for(Duration::from_secs(1));
        writer.catch_up();
        bench.assert_undisturbed(&[ann]);
        assert_eq!(bench.metric("recording_failures_total"), failures);
        assert_eq!(folder.path().join("replays").read_dir().map_or(0, Iterator::count), 0);
    }
}
