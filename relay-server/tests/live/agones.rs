//! `--agones`, against a stand-in for the sidecar.

use retick::Tick;
use retick_protocol::RoomRequest;
use retick_transport::Connector;

use crate::client::{Client, over_udp};
use crate::process::{Process, command};
use crate::sidecar::{GameServer, Sidecar};

fn beside(sidecar: &Sidecar, arguments: &[&str]) -> Process {
    Process::start(|command, _| {
        command.env("AGONES_SDK_HTTP_PORT", sidecar.port.to_string());
        command.args(["--agones", "--max-rooms", "5"]).args(arguments);
    })
}

fn label<'a>(server: &'a GameServer, key: &str) -> &'a str {
    server.labels.get(&format!("agones.dev/sdk-{key}")).map_or("", String::as_str)
}

#[test]
fn it_waits_for_the_sidecar_and_publishes_what_a_back_end_needs_before_it_is_ready() {
    let sidecar = Sidecar::start(false, Some((0, 1000)));
    let relay = beside(&sidecar, &[]);
    relay.await_log("waiting for the sidecar");
    sidecar.server().is_up = true;
    sidecar.await_that(|server| {
        let is_described = server.annotations.len() == 2 && label(server, "accepting") == "true";
        assert!(server.state != "Ready" || is_described, "{server:?}");
        server.state == "Ready" && server.health_pings >= 2
    });
    relay.await_log("friends join with: retick-client --server 203.0.113.7:7777");
    let fingerprint = over_udp(relay.address).connect().wait().unwrap().relay_fingerprint();
    let server = sidecar.server();
    assert_eq!(server.annotations["agones.dev/sdk-fingerprint"], fingerprint.to_string());
    assert_eq!(server.annotations["agones.dev/sdk-address"], "203.0.113.7:7777");
    assert_eq!((server.counter, &server.rejected), (Some((0, 5)), &vec![]));
    assert_eq!(server.calls, ["/ready"]);
}

#[test]
fn a_relay_is_allocated_while_it_has_a_room_and_ready_again_afterwards() {
    let sidecar = Sidecar::start(true, Some((0, 5)));
    let relay = beside(&sidecar, &["--agones-reservation", "0"]);
    sidecar.await_that(|server| server.state == "Ready");
    let room = RoomRequest::default().last_tick(Tick(30));
    let ann = Client::join(&over_udp(relay.address), "ann", room.clone());
    sidecar.await_that(|server| server.state == "Allocated" && server.counter == Some((1, 5)));
    Client::join(&over_udp(relay.address), "bob", room).finished();
    ann.finished();
    sidecar.await_that(|server| server.state == "Ready" && server.counter == Some((0, 5)));
    assert_eq!(sidecar.server().calls, ["/ready", "/allocate", "/ready"]);
    assert_eq!(sidecar.server().rejected, [""; 0]);
}

#[test]
fn an_allocation_keeps_its_place_until_its_player_comes_and_is_counted_once() {
    let sidecar = Sidecar::start(true, Some((0, 5)));
    let relay = beside(&sidecar, &["--agones-reservation=1h", "--public-addr=relay.example"]);
    sidecar.await_that(|server| server.state == "Ready");
    let pings = {
        let mut server = sidecar.server();
        server.allocate();
        server.counter = Some((1, 5));
        server.health_pings
    };
    sidecar.await_that(|server| server.health_pings > pings + 2);
    assert_eq!(sidecar.server().counter, Some((1, 5)));
    let _ann = Client::join(&over_udp(relay.address), "ann", RoomRequest::default());
    sidecar.await_that(|server| label(server, "rooms") == "1");
    let server = sidecar.server();
    assert_eq!((server.state, server.counter), ("Allocated", Some((1, 5))));
    assert_eq!(server.annotations["agones.dev/sdk-address"], "relay.example:7777");
}

#[test]
fn a_fleet_with_no_counter_gets_one_warning_and_the_rest_works() {
    let sidecar = Sidecar::start(true, None);
    let relay = beside(&sidecar, &[]);
    let _ann = Client::join(&over_udp(relay.address), "ann", RoomRequest::default());
    sidecar.await_that(|server| server.state == "Allocated" && label(server, "rooms") == "1");
    sidecar.await_that(|server| server.rejected.len() > 2);
    relay.await_log("counter `rooms`");
    assert_eq!(relay.log().matches("counter `rooms`").count(), 1, "{}", relay.log());
}

#[cfg(unix)]
#[test]
fn a_draining_relay_takes_no_allocation_stays_healthy_and_reports_its_shutdown_last() {
    let sidecar = Sidecar::start(true, Some((0, 5)));
    let mut relay = beside(&sidecar, &["--grace-period", "1h"]);
    let room = RoomRequest::default().bots(1).last_tick(Tick(1_000_000));
    let _ann = Client::join(&over_udp(relay.address), "ann", room);
    sidecar.await_that(|server| server.state == "Allocated");
    relay.signal("TERM");
    sidecar.await_that(|server| label(server, "accepting") == "false");
    let pings = sidecar.server().health_pings;
    sidecar.await_that(|server| server.health_pings > pings);
    assert_eq!(sidecar.server().state, "Allocated");
    assert_eq!(relay.stop("TERM"), Some(0));
    assert_eq!(sidecar.server().state, "Shutdown");
    assert_eq!(sidecar.server().rejected, [""; 0]);
}

#[test]
fn without_a_port_it_exits_with_2() {
    let folder = tempfile::tempdir().unwrap();
    for port in [None, Some("http")] {
        let mut command = command(folder.path());
        command.envs(port.map(|port| ("AGONES_SDK_HTTP_PORT", port)));
        let output = command.arg("--agones").output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8(output.stderr).unwrap().contains("AGONES_SDK_HTTP_PORT"));
    }
}
