//! What is counted, and what is logged of it.

use std::time::Duration;

use retick::Tick;

use super::bench::{Bench, client, room};
use crate::limits::{MAX_DETAILED_ROOMS, REPORT_INTERVAL};

#[test]
fn a_match_is_counted_and_the_gauges_return_to_zero() {
    let mut bench = Bench::new();
    let ann = bench.admits("ann", room("hidden").seats(3).bots(1).last_tick(Tick(90)));
    let bob = bench.admits("bob", room("hidden"));
    bench.join_as(client("cat").room(room("hidden")).spectate(true));
    bench.run_for(Duration::from_secs(1));
    let gauges = ["rooms", "matches", "players", "spectators", "connections"];
    assert_eq!(gauges.map(|name| bench.metric(name)), [1.0, 1.0, 2.0, 1.0, 3.0]);
    bench.assert_undisturbed(&[ann, bob]);
    bench.run_until(|bench| bench.relay().rooms == 0);
    assert_eq!(gauges.map(|name| bench.metric(name)), [0.0; 5]);

    let counts =
        ["ticks_total", "tick_duration_seconds_count", "inputs_total", "inputs_replaced_total"];
    assert_eq!(counts.map(|name| bench.metric(name)), [90.0, 90.0, 180.0, 0.0]);
    for name in ["sent_bytes_total", "received_bytes_total", "game_step_seconds_total"] {
        assert!(bench.metric(name) > 0.0, "{name}");
    }
    let text = bench.metrics();
    assert!(text.ends_with("# EOF\n") && !text.contains("hidden"));
    if cfg!(target_os = "linux") {
        assert!(text.contains("\nprocess_cpu_seconds_total "));
        assert!(text.contains("\nprocess_resident_memory_bytes "));
    }
}

#[test]
fn ticks_that_a_stall_made_late_fall_beyond_the_edge_at_one_period() {
    let mut bench = Bench::new();
    bench.admits("ann", room("red").bots(1));
    let late = |bench: &Bench| {
        let in_time = bench.metric(r#"tick_lateness_seconds_bucket{le="0.016666666"}"#);
        bench.metric("ticks_total") - in_time
    };
    bench.run_until(|bench| bench.metric("ticks_total") == 30.0);
    assert_eq!(late(&bench), 0.0);
    bench.threads[0].is_frozen = true;
    bench.run_for(Duration::from_millis(105));
    bench.threads[0].is_frozen = false;
    bench.run_for(Duration::from_millis(100));
    assert_eq!((late(&bench), bench.metric("ticks_overdue_total")), (5.0, 5.0));
}

#[test]
fn many_rooms_share_wake_ups_and_one_line_of_totals() {
    let mut bench = Bench::new();
    for number in 0..3 * MAX_DETAILED_ROOMS {
        bench.admits("ann", room(&number.to_string()).bots(1));
    }
    bench.run_for(Duration::from_secs(1));
    let figures = |bench: &Bench| {
        let passes = bench.threads.iter().map(|thread| thread.passes).sum::<usize>();
        (passes as f64, bench.metric("ticks_total"))
    };
    let before = figures(&bench);
    bench.run_for(REPORT_INTERVAL);
    let (passes, ticks) = (figures(&bench).0 - before.0, figures(&bench).1 - before.1);
    assert!(passes < ticks * 0.6, "{passes} wake-ups for {ticks} ticks");
    assert_eq!(bench.metric("inputs_replaced_total") + bench.metric("ticks_overdue_total"), 0.0);
    bench.assert_logged(&["totals", "rooms=24 matches=24 players=24"]);
    assert!(!bench.log().contains("rate="));
}

#[test]
fn the_manual_lists_every_metric() {
    let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/monitoring.md");
    let manual = std::fs::read_to_string(manual).unwrap();
    for line in Bench::new().metrics().lines().filter_map(|line| line.strip_prefix("# TYPE ")) {
        let (name, kind) = line.split_once(' ').unwrap();
        let suffix = if kind == "counter" { "_total" } else { "" };
        assert!(manual.contains(&format!("`{name}{suffix}`")), "{name}");
    }
}
