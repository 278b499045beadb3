//! Stopping on a signal.

use retick::Tick;
use retick_protocol::{CloseKind, RoomRequest};

use crate::client::{Client, over_udp};
use crate::http::{code, monitor_of};
use crate::process::Process;

/// Longer than any test waits.
const LONG_GRACE: [&str; 2] = ["--grace-period", "1h"];

fn playing(relay: &Process, last_tick: Tick) -> Client {
    let room = RoomRequest::default().bots(1).last_tick(last_tick);
    let client = Client::join(&over_udp(relay.address), "ann", room);
    relay.await_log("match started");
    client
}

#[test]
fn with_no_match_running_it_stops_at_once() {
    for signal in ["INT", "TERM"] {
        let mut relay = Process::with(&LONG_GRACE);
        let waiting = Client::join(&over_udp(relay.address), "ann", RoomRequest::default());
        assert_eq!(relay.stop(signal), Some(0));
        assert_eq!(waiting.closed().kind(), CloseKind::ShuttingDown);
        assert!(relay.log().trim_end().ends_with("stopped"), "{}", relay.log());
    }
}

#[test]
fn a_running_match_is_played_to_its_end() {
    let mut relay = Process::with(&LONG_GRACE);
    let client = playing(&relay, Tick(300));
    assert_eq!(relay.stop("TERM"), Some(0));
    assert_eq!(client.finished().last_tick, Tick(300));
    assert!(relay.log().contains("replay saved"), "{}", relay.log());
}

#[test]
fn a_draining_relay_is_healthy_but_not_ready_opens_no_room_and_stops_on_a_second_signal() {
    let mut relay = Process::with(&[LONG_GRACE, ["--metrics", "127.0.0.1:0"]].concat());
    let client = playing(&relay, Tick(1_000_000));
    relay.signal("INT");
    relay.await_log("1 running match may go on for 1h. Ctrl-C again stops now");
    let codes = ["/healthz", "/readyz", "/ready"].map(|path| code(monitor_of(&relay), path));
    assert_eq!(codes, [200, 503, 503]);
    let room = RoomRequest::new("late".parse().unwrap());
    let late = Client::join(&over_udp(relay.address), "bob", room).closed();
    assert_eq!(late.kind(), CloseKind::ShuttingDown);
    assert_eq!(relay.stop("INT"), Some(0));
    assert_eq!(client.closed().kind(), CloseKind::ShuttingDown);
}

#[test]
fn a_match_that_outlasts_the_grace_period_is_told() {
    let mut relay = Process::with(&["--grace-period", "500ms"]);
    let client = playing(&relay, Tick(1_000_000));
    assert_eq!(relay.stop("TERM"), Some(0));
    assert_eq!(client.closed().kind(), CloseKind::ShuttingDown);
    assert!(relay.log().contains("the grace period is over"), "{}", relay.log());
}
