//! Each named limit.

use std::time::Duration;

use retick::{Input, Tick};
use retick_protocol::limits::IDLE_INTERVAL;
use retick_protocol::{CloseKind, Transmit};
use retick_transport::CloseCode;

use super::bench::{Bench, client, room};
use crate::RelayLimits;
use crate::limits::{
    MAX_HANDSHAKE_PER_PASS_MESSAGES, MAX_LINK_PER_PASS_READS, MAX_LOGGED_TROUBLES,
    MAX_PENDING_HANDSHAKES,
};

#[test]
fn at_the_room_limit_only_new_rooms_are_refused_until_one_empties() {
    let mut bench = Bench::limited(|limits| limits.rooms = 2);
    bench.admits("ann", room("red"));
    bench.admits("ann", room("blue"));
    let reason = bench.refuses(client("bob").room(room("green")), "max_rooms");
    assert_eq!(reason.text(), "the relay is full: all of its 2 rooms are in use");
    bench.admits("bob", room("blue"));
    bench.players[0].predictor.leave();
    bench.admits("bob", room("green"));
}

#[test]
fn an_address_creates_only_so_many_rooms_and_may_still_join_others() {
    let mut bench = Bench::limited(|limits| limits.rooms_per_address = 1);
    bench.faults.come_from("192.0.2.1");
    bench.admits("ann", room("red"));
    bench.refuses(client("bob").room(room("blue")), "max_rooms_per_address");
    bench.faults.come_from("192.0.2.2");
    bench.admits("cat", room("blue"));
    bench.faults.come_from("192.0.2.1");
    bench.admits("bob", room("blue"));
    bench.run_for(Duration::from_secs(10));
    bench.players[0].predictor.leave();
    bench.admits("dan", room("green"));
}

#[test]
fn an_address_that_keeps_creating_and_leaving_rooms_must_wait() {
    let mut bench = Bench::limited(|limits| limits.rooms_per_address = 2);
    let create_and_leave = |bench: &mut Bench| {
        let ann = bench.admits("ann", room("red"));
        bench.players[ann].predictor.leave();
        bench.run_until(|bench| bench.relay().rooms == 0);
    };
    bench.faults.come_from("192.0.2.1");
    (0..2).for_each(|_| create_and_leave(&mut bench));
    for _ in 0..2 {
        let reason = bench.refuses(client("ann").room(room("red")), "max_new_rooms_per_minute");
        assert!(reason.text().ends_with("try again in 10 s"), "{reason}");
        bench.run_for(Duration::from_secs(10));
        create_and_leave(&mut bench);
    }
    bench.faults.come_from("192.0.2.2");
    create_and_leave(&mut bench);
}

#[test]
fn the_networks_of_one_ipv6_site_share_wider_limits() {
    type Set = fn(&mut RelayLimits);
    let cases: [(Set, bool, &str); 3] = [
        (|limits| limits.connections_per_address = 1, false, "max_connections_per_address"),
        (|limits| limits.rooms_per_address = 1, false, "max_rooms_per_address"),
        (|limits| limits.rooms_per_address = 1, true, "max_new_rooms_per_minute"),
    ];
    for (set, leaves, label) in cases {
        let mut bench = Bench::limited(set);
        for network in 0..crate::limits::SITE_SHARES {
            bench.faults.come_from(&format!("2001:db8:1:{network}00::1"));
            let ann = bench.admits("ann", room(&network.to_string()));
            if leaves {
                bench.players[ann].predictor.leave();
            }
        }
        bench.faults.come_from("2001:db8:1:ffff::1");
        assert!(bench.refuses(client("bob").room(room("red")), label).text().contains("/48"));
        bench.faults.come_from("2001:db8:2::1");
        bench.admits("bob", room("red"));
    }
}

#[test]
fn a_room_takes_only_so_many_spectators() {
    let mut bench = Bench::limited(|limits| limits.spectators = 1);
    bench.admits("ann", room("red"));
    bench.join_as(client("bob").room(room("red")).spectate(true));
    let reason = bench.refuses(client("cat").room(room("red")).spectate(true), "max_spectators");
    assert_eq!((reason.kind(), bench.metric("spectators")), (CloseKind::RoomFull, 1.0));
}

#[test]
fn a_message_over_the_limit_closes_its_sender() {
    let mut bench = Bench::limited(|limits| limits.message_bytes = 4096);
    let ann = bench.admits("ann", room("red"));
    bench.players[ann].link.send_message(vec![0; 4097]).unwrap();
    assert!(bench.close_of(ann).text().ends_with("4097 bytes is over the limit of 4096"));
    assert_eq!(bench.metric(r#"disconnects_total{reason="max_message_bytes"}"#), 1.0);
}

/// One that the player has made, and that the relay can be sent again and again.
fn a_datagram_of(bench: &mut Bench, player: usize) -> Vec<u8> {
    bench.now += IDLE_INTERVAL;
    let predictor = &mut bench.players[player].predictor;
    predictor.poll(bench.now, |_, _| Input::neutral());
    let datagram =
        |transmit| if let Transmit::Datagram(bytes) = transmit { Some(bytes) } else { None };
    std::iter::from_fn(|| predictor.poll_transmit()).find_map(datagram).unwrap()
}

#[test]
fn a_client_past_the_input_rate_is_closed_and_an_honest_one_is_not() {
    let mut bench = Bench::limited(|limits| limits.inputs_per_second = 120);
    let ann = bench.admits("ann", room("red").bots(1).last_tick(Tick(600)));
    let bob = bench.admits("bob", room("blue").bots(1));
    let datagram = a_datagram_of(&mut bench, bob);
    // This is under the default limit.
    while bench.players[bob].link.send_datagram(&datagram).is_ok() {
        bench.run_for(Duration::from_millis(2));
        assert!(bench.now < Duration::from_secs(20));
    }
    assert_eq!(bench.close_of(bob).kind(), CloseKind::TooFast);
    assert_eq!(bench.metric(r#"disconnects_total{reason="too_fast"}"#), 1.0);
    bench.assert_undisturbed(&[ann]);
}

#[test]
fn a_client_that_keeps_asking_for_snapshots_is_closed() {
    let mut bench = Bench::limited(|limits| limits.snapshots_per_minute = 2);
    let ann = bench.admits("ann", room("red").bots(1));
    bench.skewed = Some(ann);
    assert_eq!(bench.close_of(ann).kind(), CloseKind::TooFast);
    assert!(bench.metric("desyncs_total") >= 2.0 && bench.metric("snapshots_total") <= 4.0);
}

/// Joins a match, and then reads nothing, while the ticks that it never acknowledges pile up.
fn stop_reading(bench: &mut Bench, name: &str) -> Box<dyn retick_transport::Link> {
    let player = bench.admits(name, room("red"));
    bench.players.remove(player).link
}

#[test]
fn a_client_that_stops_reading_is_dropped_at_its_own_limit_or_at_the_total() {
    let own: fn(&mut RelayLimits) = |limits| limits.backlog_bytes = 150;
    let total: fn(&mut RelayLimits) = |limits| limits.total_backlog_bytes = 150;
    for (set, label) in [(own, "max_backlog_bytes"), (total, "max_total_backlog_bytes")] {
        let mut bench = Bench::limited(set);
        let ann = bench.admits("ann", room("red").last_tick(Tick(900)));
        let mut link = stop_reading(&mut bench, "bob");
        bench.run_until(|_| link.is_finished());
        let closed = std::iter::repeat_with(|| link.receive()).find_map(Result::err).unwrap();
        assert!(closed.text().unwrap().contains("read"), "{closed}");
        assert_ne!(closed.code(), Some(CloseCode::DROPPED));
        bench.assert_undisturbed(&[ann]);
        assert_eq!(bench.metric(&format!("disconnects_total{{reason=\"{label}\"}}")), 1.0);
        bench.run_until(|bench| bench.relay().rooms == 0);
        assert_eq!(bench.metric("backlog_bytes"), 0.0);
    }
}

#[test]
fn a_flood_of_garbage_is_counted_in_full_and_logged_in_part() {
    let mut bench = Bench::new();
    let garbage = |bench: &mut Bench| {
        let mut link = bench.bare_link();
        link.send_message(b"hello?".to_vec()).unwrap();
        bench.run_until(|_| link.is_finished());
    };
    (0..MAX_LOGGED_TROUBLES + 400).for_each(|_| garbage(&mut bench));
    assert_eq!(bench.log().lines().count(), MAX_LOGGED_TROUBLES as usize);
    assert_eq!(bench.metric(r#"refusals_total{reason="malformed"}"#), 500.0);
    bench.admits("ann", room("red"));
    bench.assert_logged(&["connected", "ann"]);
    bench.run_for(Duration::from_secs(2));
    garbage(&mut bench);
    bench.assert_logged(&["too fast to be logged", "topic=Refusals count=400"]);
}

#[test]
fn a_limit_under_which_nobody_could_play_is_named() {
    let problem = |set: fn(&mut RelayLimits)| {
        let mut limits = RelayLimits::default();
        set(&mut limits);
        limits.check(60).map_err(|error| error.to_string())
    };
    assert_eq!(problem(|limits| limits.spectators = 0), Ok(()));
    let text = problem(|limits| limits.inputs_per_second = 60).unwrap_err();
    assert_eq!(text, "`max_inputs_per_second` is out of range: it is 60, and must be at least 120");
    assert!(problem(|limits| limits.rooms = 0).unwrap_err().contains("`max_rooms`"));
    assert!(problem(|limits| limits.idle_limit = Duration::MAX).unwrap_err().contains("at most"));
}

#[test]
fn silent_links_at_the_handshake_limit_make_way_for_a_player() {
    let mut bench = Bench::new();
    let mut silent: Vec<_> = (0..MAX_PENDING_HANDSHAKES).map(|_| bench.bare_link()).collect();
    let ann = bench.join("ann", room("red").bots(1).last_tick(Tick(30)));
    bench.assert_undisturbed(&[ann]);
    assert!(silent[0].receive().unwrap_err().text().unwrap().starts_with("the relay is full"));
    assert!(silent[1..].iter().all(|link| !link.is_finished()));
}

#[test]
fn a_burst_of_handshakes_is_spread_over_passes_and_none_is_forgotten() {
    let mut bench = Bench::new();
    let mut links: Vec<_> = (0..30).map(|_| bench.bare_link()).collect();
    links.iter_mut().for_each(|link| link.send_message(b"hello?".to_vec()).unwrap());
    let answered = || links.iter().filter(|link| link.is_finished()).count();
    bench.pass();
    assert_eq!(answered(), MAX_HANDSHAKE_PER_PASS_MESSAGES);
    bench.run_for(Duration::from_millis(10));
    assert_eq!(answered(), links.len());
}

#[test]
fn one_pass_reads_only_so_much_from_a_link_and_asks_for_another() {
    let mut bench = Bench::new();
    let ann = bench.join("ann", room("red").bots(1));
    let stranger = bench.bare_link();
    bench.pass();
    let repeated = a_datagram_of(&mut bench, ann);
    let mut links = [bench.players.remove(ann).link, stranger];
    bench.pass();
    let before = [0, 1].map(|link| bench.faults.reads(link));
    for link in &mut links {
        (0..MAX_LINK_PER_PASS_READS + 5).for_each(|_| link.send_datagram(&repeated).unwrap());
    }
    // Only a message wakes the reception, and is read first.
    links[1].send_message(greeting()).unwrap();
    bench.now += IDLE_INTERVAL;
    bench.pass();
    assert_eq!(bench.faults.reads(1) - before[1], MAX_LINK_PER_PASS_READS);
    bench.pass();
    let reads = [0, 1].map(|link| bench.faults.reads(link) - before[link]);
    assert_eq!(reads, [MAX_LINK_PER_PASS_READS + 5, MAX_LINK_PER_PASS_READS + 6]);
}

fn greeting() -> Vec<u8> {
    [&b"\x01retick"[..], &retick_protocol::PROTOCOL_VERSION.to_le_bytes()].concat()
}
