use retick_hunt::Hunt;
use retick_relay::RelayOptions;
use serde_json::Value;

use crate::bench::{Bench, arena};

const UNASKED: &str = "streamed without asking";

#[track_caller]
fn assert_ends(summary: &Value, mode: &str, last_tick: u64) {
    assert!(summary["mode"] == mode && summary["last_tick"] == last_tick, "{summary}");
    // An update that is lost or overtaken is never checked.
    assert!(summary["checked_ticks"].as_u64().unwrap() > last_tick / 4, "{summary}");
}

#[test]
fn a_streamed_client_plays_beside_a_simulating_one_on_a_bad_network() {
    let bench = Bench::new();
    let flags = "--ticks 420 --rtt 150 --jitter 20 --loss 5 --json";
    let play = |mode| bench.play(&format!("{flags} {mode}"));
    let watchers = ["--stream --spectate"; 2].map(play);
    let [streamed, simulating] = ["--stream", ""].map(play);
    let (streamed, watchers) = (streamed.exits(0), watchers.map(|it| it.exits(0).json()));
    assert!(!streamed.err.contains(UNASKED), "{}", streamed.err);
    assert_ends(&streamed.json(), "stream", 420);
    assert_ends(&watchers[0], "stream", 420);
    assert_ends(&simulating.exits(0).json(), "lockstep", 420);
    // They lost different updates, and end on one view.
    assert_eq!(watchers[0]["crc"], watchers[1]["crc"]);
}

#[test]
fn a_client_that_keeps_desyncing_is_moved_to_streaming_and_plays_to_the_end() {
    let bench = Bench::new();
    let flags = "--ticks 540 --rtt 40 --json";
    let broken = bench.play(&format!("{flags} --plant 20 --plant-every 20"));
    let honest = bench.play(flags);
    let broken = broken.exits(1).saying("moved to streaming at tick");
    assert!(!broken.err.contains(UNASKED), "{}", broken.err);
    assert_ends(&broken.json(), "stream", 540);
    assert_eq!(broken.json()["desyncs"], 3);
    assert_ends(&honest.exits(0).json(), "lockstep", 540);
    assert!(bench.relay.unwrap().metrics().contains("\nretick_moved_to_stream_total 1\n"));
}

#[test]
fn a_creator_makes_a_room_stream_only_for_all_who_join() {
    let bench = Bench::new();
    let creator = bench.play("--stream-only --ticks 60").once_it_logs("joined in seat 0");
    assert_eq!(bench.ask("rooms --json").exits(0).json()["rooms"][0]["stream_only"], true);
    let other = bench.play("--ticks 60 --plant 30 --json").exits(0);
    assert_ends(&other.saying(UNASKED).saying("could cause no desync").json(), "stream", 60);
    assert!(creator.exits(0).out.contains("\nmode           stream\n"));
}

#[test]
fn hunters_are_streamed_unasked_to_the_end_of_their_match() {
    let bench = Bench::with(Hunt, RelayOptions::in_memory());
    let flags = "--game hunt --players 4 --bots 2 --ticks 180 --rtt 80 --loss 2 --json";
    for hunter in [(); 2].map(|()| bench.play(flags)) {
        assert_ends(&hunter.exits(0).saying(UNASKED).json(), "stream", 180);
    }
}

#[test]
fn what_needs_a_simulating_client_says_so() {
    let bench = Bench::with(arena(), RelayOptions::in_memory().stream_only(true));
    bench.across("--machines 1").exits(2).saying("\"default\" is stream-only");
    bench.across("--machines 2 --stream").exits(2).saying("leave out --stream");
    bench.play("--stream --plant 5").exits(2).saying("needs a client that simulates");
    bench.play("--stream --peer 127.0.0.1:0").exits(2).saying("only a relay can stream");
    bench.load("--rooms 1").exits(2).saying("add --stream");
}

#[test]
fn load_streams_all_its_clients() {
    let bench = Bench::new();
    let runs = ["--stream", "--stream-only"]
        .map(|mode| bench.load(&format!("--rooms 1 --players 3 --seconds 1 --json {mode}")));
    for json in runs.map(|run| run.exits(0).json()) {
        assert!(json["streamed"] == 3 && json["checked_ticks"].as_u64() > Some(0), "{json}");
    }
}
