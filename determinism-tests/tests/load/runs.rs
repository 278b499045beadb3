//! Nothing here asserts a speed, which a busy machine would not keep.

use std::net::UdpSocket;

use retick_protocol::admission::Password;
use retick_relay::{RelayLimits, RelayOptions};
use serde_json::Value;

use crate::bench::{Bench, arena};

#[track_caller]
fn number(json: &Value, pointer: &str) -> f64 {
    json.pointer(pointer).and_then(Value::as_f64).unwrap_or_else(|| panic!("{pointer} in {json}"))
}

#[test]
fn two_runs_at_once_keep_to_their_own_rooms_and_check_their_ticks() {
    let bench = Bench::new();
    let runs = ["", "--predict"].map(|mode| {
        bench.load(&format!("--rooms 2 --players 3 --seconds 2 --rtt 80 --json {mode}"))
    });
    for json in runs.map(|run| run.exits(0).json()) {
        let get = |pointer| number(&json, pointer);
        assert_eq!(["/rooms", "/clients", "/desyncs", "/disconnects"].map(get), [2., 6., 0., 0.]);
        assert!(get("/checked_ticks") > 0.0 && get("/checked_ticks") <= get("/ticks"), "{json}");
        assert!(get("/inputs_sent") > get("/ticks") && get("/replaced_percent") < 50.0, "{json}");
        assert!(get("/confirmation_ms/p50") >= 80.0, "no input beats the round trip: {json}");
        assert_eq!(json["confirmation_ms_by_minute"][0], json["confirmation_ms"]);
        assert_eq!(json["ip"], "IPv4");
        for way in ["sent", "received"] {
            let get = |key| number(&json[way], key);
            let headers = get("/bytes_per_second") - get("/udp_payload_bytes_per_second");
            assert!(get("/datagram_bytes") > 0.0, "{json}");
            assert!((headers / get("/packets_per_second") - 28.0).abs() < 1.0, "{json}");
        }
    }
}

#[test]
fn predicting_clients_act_before_confirmation_and_are_corrected_about_others() {
    let bench = Bench::new();
    let json = bench.load("--rooms 1 --seconds 6 --rtt 150 --predict --json").exits(0).json();
    let get = |pointer| number(&json, pointer);
    assert!((1.0..get("/confirmation_ms/p50")).contains(&get("/prediction_ms/p50")), "{json}");
    let own = get("/own_correction_thousandths/samples");
    assert!(get("/remote_correction_thousandths/samples") > own, "{json}");
}

#[test]
fn a_planted_desync_is_found_in_every_room() {
    let bench = Bench::new();
    let ending = bench.load("--rooms 2 --seconds 4 --plant 20 --json").exits(1);
    assert_eq!(ending.saying("desync at tick 20").json()["desyncs"], 2);
}

#[test]
fn a_link_too_slow_for_the_prediction_limit_shows_as_stalls() {
    let bench = Bench::new();
    let json = bench.load("--rooms 1 --players 3 --seconds 4 --rtt 1100 --json").exits(0).json();
    assert!(number(&json, "/stalled_ticks") > 0.0, "{json}");
    assert!(number(&json, "/confirmation_ms/p50") >= 1100.0, "{json}");
}

#[test]
fn one_room_too_many_is_refused_with_the_relays_reason() {
    let mut limits = RelayLimits::default();
    limits.rooms = 2;
    let bench = Bench::with(arena(), RelayOptions::in_memory().limits(limits));
    let ending = bench.load("--rooms 3 --players 2 --connect-rate 4 --json").exits(3);
    let error = ending.saying("the relay is full").json()["error"].to_string();
    assert!(error.contains(" of 3: ") && error.contains("of 6 clients"), "{error}");
}

#[test]
fn a_relay_with_a_password_takes_only_a_run_that_has_it() {
    let options = RelayOptions::in_memory().password(Password::new("sesame"));
    let bench = Bench::with(arena(), options);
    bench.load("--rooms 1 --players 2").exits(3).saying("password");
    let ending = bench.load("--rooms 1 --players 2 --seconds 1 --password sesame").exits(0);
    assert!(ending.out.contains("1 of 2 players") && ending.out.contains("kB/s"), "{}", ending.out);
}

#[test]
fn garbage_costs_its_senders_their_links_and_the_players_nothing() {
    let bench = Bench::new();
    let json = bench.load("--rooms 2 --players 2 --seconds 8 --garbage 9 --json").exits(0).json();
    let kinds = json["garbage"].as_array().unwrap();
    assert_eq!(kinds.len(), 9, "{json}");
    for line in kinds {
        let expected: &[&str] = match line["kind"].as_str().unwrap() {
            "random UDP packets" => &["ignored", "answered with fewer bytes"],
            kind if kind.contains("datagram before") => &["ignored"],
            kind if kind.contains("oversized message") => &["over the limit"],
            _ => &["closed: malformed"],
        };
        let answers = line["answers"].to_string();
        assert!(expected.iter().any(|text| answers.contains(text)), "{line}");
    }
}

#[test]
fn a_relay_that_stops_ends_the_run_with_its_figures_and_the_reason() {
    let mut bench = Bench::new();
    let run = bench.load("--rooms 1 --seconds 3600 --json").once_playing();
    bench.relay = None;
    let json = run.exits(3).saying("stopped after").json();
    assert_eq!(json["disconnects"], 4);
    assert!(json["disconnect_reasons"].to_string().contains("shutting down"), "{json}");
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_the_figures_so_far() {
    let bench = Bench::new();
    let run = bench.load("--rooms 1 --seconds 3600 --garbage 1 --json").once_playing();
    run.interrupt();
    assert!(number(&run.exits(130).json(), "/ticks") > 0.0);
}

#[test]
fn with_no_relay_it_names_the_likely_causes() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let bench = Bench::at(silent.local_addr().unwrap());
    bench.load("--rooms 100 --transport quic").exits(3).saying("Likely causes");
}

#[test]
fn bad_flags_name_the_cause_and_exit_2() {
    let bench = Bench::new();
    for (flags, cause) in [
        ("", "--rooms"),
        ("--rooms 0", "--rooms"),
        ("--rooms 1 --seconds 0", "--seconds"),
        ("--rooms 1 --players 9", "2 to 8"),
        ("--rooms 1 --garbage 65", "--garbage"),
        ("--rooms 1 --connect-rate 0", "--connect-rate"),
        ("--rooms 1 --seconds 1 --plant 61", "would never run"),
        ("--rooms 1 --name ada", "many players"),
        (&format!("--rooms 1 --room {}", "x".repeat(60)), "no space for a number"),
    ] {
        bench.load(flags).exits(2).saying(cause);
    }
}

#[test]
fn inputs_that_a_lossy_link_made_late_are_counted() {
    let bench = Bench::new();
    let json = bench.load("--rooms 1 --seconds 6 --rtt 20 --loss 15 --json").exits(0).json();
    assert!(number(&json, "/inputs_replaced") > 0.0, "{json}");
}
