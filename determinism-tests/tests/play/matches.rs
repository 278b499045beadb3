use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::bench::Bench;

fn keys(object: &Value) -> BTreeSet<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

fn number(summary: &Value, key: &str) -> u64 {
    summary[key].as_u64().unwrap()
}

#[test]
fn two_clients_with_no_names_get_a_seat_each_and_end_on_one_crc() {
    let bench = Bench::new();
    let first = bench.play("--ticks 120 --json").once_it_logs("1 of 2 are here");
    let second = bench.play("--ticks 120");
    let (summary, text) = (first.exits(0).json(), second.exits(0).out);

    let expected = "seat mode first_tick last_tick crc checked_ticks desyncs rollbacks max_rollback \
                    late_inputs stalled_ticks rtt_ms reports transport";
    assert_eq!(keys(&summary), expected.split_whitespace().collect());
    let fixed = json!({"seat": 0, "mode": "lockstep", "first_tick": 0, "last_tick": 120,
                       "checked_ticks": 120, "desyncs": 0, "reports": [], "transport": "quic"});
    fixed.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&summary[key], value));
    let crc = summary["crc"].as_str().unwrap();
    assert!(crc.len() == 8 && text.contains(crc), "{crc} {text}");
    assert!(text.starts_with("seat           1\n"), "{text}");
}

#[test]
fn a_bad_network_has_real_rollbacks_and_no_desync() {
    let bench = Bench::new();
    let flags = "--players 3 --ticks 360 --rtt 150 --jitter 20 --loss 5 --json";
    let summaries = [(); 3].map(|()| bench.play(flags)).map(|client| client.exits(0).json());
    for summary in &summaries {
        assert_eq!((number(summary, "checked_ticks"), number(summary, "desyncs")), (360, 0));
        assert!(
            number(summary, "rollbacks") > 10 && number(summary, "max_rollback") > 2,
            "{summary}"
        );
        assert!(summary["rtt_ms"].as_f64().unwrap() > 120.0, "{summary}");
        assert_eq!(summary["crc"], summaries[0]["crc"]);
    }
}

#[test]
fn a_planted_fault_is_caught_at_its_tick_and_healed_and_the_other_client_is_clean() {
    let bench = Bench::new();
    let pairs = [(1, 1), (2, 77), (3, 100)].map(|(seed, tick)| {
        let flags = format!("--room r{seed} --ticks 200 --rtt 80 --loss 2 --json");
        (tick, bench.play(&format!("{flags} --plant {tick} --seed {seed}")), bench.play(&flags))
    });
    for (tick, planted, honest) in pairs {
        let planted = planted.exits(1).saying(&format!("planted at tick {tick}: system "));
        let (planted, honest) = (planted.json(), honest.exits(0).json());
        assert_eq!((number(&planted, "desyncs"), number(&honest, "desyncs")), (1, 0));
        let [report] = &planted["reports"].as_array().unwrap()[..] else { panic!("{planted}") };
        let expected = "tick entity component field relay client system file";
        assert_eq!(keys(report), expected.split(' ').collect());
        assert_eq!(report["tick"], tick);
        assert_ne!(report["relay"], report["client"]);
        assert_eq!(planted["crc"], honest["crc"]);
    }
}

#[test]
fn a_late_player_and_a_late_spectator_end_on_the_same_crc() {
    let bench = Bench::new();
    let (stays, goes) = (bench.play("--ticks 480 --json"), bench.play("--ticks 30 --json"));
    let gone = goes.exits(0).json();
    let (player, spectator) =
        (bench.play("--ticks 480 --json"), bench.play("--ticks 480 --spectate --json"));
    let [stays, player, spectator] =
        [stays, player, spectator].map(|client| client.exits(0).json());
    assert_eq!((&player["seat"], &spectator["seat"]), (&gone["seat"], &Value::Null));
    for late in [player, spectator] {
        let first = number(&late, "first_tick");
        assert!(first >= 30 && number(&late, "checked_ticks") == 480 - first, "{late}");
        assert_eq!(late["crc"], stays["crc"]);
    }
}

#[test]
fn a_killed_client_gets_its_seat_back() {
    let bench = Bench::new();
    let other = bench.play("--ticks 480 --json").once_it_logs("joined in seat 0");
    let killed = bench.play("--name ada --ticks 480 --json");
    bench.wait_for_tick(30);
    drop(killed);
    let back = bench.play("--name ada --ticks 480 --json").exits(0).json();
    let other = other.exits(0).json();
    assert!(back["seat"] == 1 && number(&back, "first_tick") >= 30, "{back}");
    assert_eq!((&back["crc"], number(&other, "checked_ticks")), (&other["crc"], 480));
}

#[test]
fn a_displaced_client_is_told_why_and_does_not_come_back() {
    let bench = Bench::new();
    let older = bench.play("--name ada --ticks 60 --json").once_it_logs("joined in seat 0");
    let newer = bench.play("--name ada --ticks 60 --json");
    older.exits(3).saying("displaced");
    let other = bench.play("--ticks 60 --json");
    assert_eq!(newer.exits(0).json()["crc"], other.exits(0).json()["crc"]);
}

#[test]
fn a_relay_that_stops_ends_its_clients_with_their_figures() {
    let mut bench = Bench::new();
    let clients = [(); 2].map(|()| bench.play("--ticks 100000 --json"));
    bench.wait_for_tick(30);
    bench.relay = None;
    for client in clients {
        assert!(number(&client.exits(3).saying("shutting down").json(), "checked_ticks") > 0);
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_client_frees_its_seat() {
    let bench = Bench::new();
    let _stays = bench.play("--ticks 100000");
    let goes = bench.play("--ticks 100000 --json").once_it_logs("the match is running");
    goes.interrupt();
    let seat = goes.exits(130).json()["seat"].clone();
    bench.play("--ticks 100000").once_it_logs(&format!("joined in seat {seat}"));
}
