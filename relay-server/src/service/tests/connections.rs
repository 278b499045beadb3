//! The limits on connections.

use retick_protocol::CloseKind;

use super::bench::{Bench, client, room};
use crate::limits::{EXCESS_HANDSHAKE_TIMEOUT, MAX_EXCESS_HANDSHAKES_PER_ADDRESS, REVIEW_INTERVAL};

const PER_ADDRESS: &str = "max_connections_per_address";

fn one_per_address() -> Bench {
    Bench::limited(|limits| limits.connections_per_address = 1)
}

#[test]
fn past_the_total_a_client_is_refused_until_another_leaves() {
    let mut bench = Bench::limited(|limits| limits.connections = 2);
    bench.admits("ann", room("red").seats(4));
    let bob = bench.admits("bob", room("red"));
    for name in ["red", "blue"] {
        let reason = bench.refuses(client("cat").room(room(name)), "max_connections");
        assert_eq!(reason.text(), "the relay is full: all of its 2 connections are in use");
    }
    assert_eq!(bench.enquire().rooms.len(), 1, "a full relay still answers a ping");
    bench.players[bob].predictor.leave();
    bench.admits("cat", room("red"));
    assert_eq!(bench.metric("connections"), 2.0);
}

#[test]
fn an_address_is_an_ipv4_address_in_either_form_or_an_ipv6_network() {
    for [first, same, other] in [
        ["192.0.2.1", "::ffff:192.0.2.1", "::ffff:192.0.2.2"],
        ["2001:db8::1", "2001:db8::ffff:0:0:2", "2001:db8:0:1::1"],
    ] {
        let mut bench = one_per_address();
        bench.faults.come_from(first);
        bench.admits("ann", room("red"));
        bench.faults.come_from(same);
        bench.refuses(client("bob").room(room("red")), PER_ADDRESS);
        bench.faults.come_from(other);
        bench.admits("bob", room("red"));
    }
}

#[test]
fn loopback_is_exempt_unless_told_otherwise() {
    for ip in ["127.0.0.1", "::1", "::ffff:127.0.0.1"] {
        for is_exempt in [true, false] {
            let mut bench = Bench::limited(|limits| {
                (limits.connections_per_address, limits.exempt_loopback) = (1, is_exempt);
            });
            bench.faults.come_from(ip);
            bench.admits("ann", room("red"));
            let bob = bench.join("bob", room("red"));
            assert_eq!(bench.status(bob).is_over(), !is_exempt);
        }
    }
}

#[test]
fn at_both_limits_a_player_displaces_its_own_connection_and_gains_none() {
    let mut bench = Bench::limited(|l| (l.connections, l.connections_per_address) = (1, 1));
    bench.faults.come_from("192.0.2.1");
    let old = bench.admits("ann", room("red").seats(3));
    bench.admits("ann", room("red"));
    assert_eq!(bench.close_of(old).kind(), CloseKind::Displaced);
    bench.refuses(client("bob").room(room("red")), PER_ADDRESS);
    bench.refuses(client("ann").room(room("blue")), PER_ADDRESS);
}

#[test]
fn a_connection_is_counted_where_it_has_moved_to_once_there_is_space() {
    let mut bench = one_per_address();
    bench.faults.come_from("192.0.2.1");
    let ann = bench.admits("ann", room("red").seats(4));
    bench.faults.move_to(ann, "192.0.2.2");
    bench.run_for(2 * REVIEW_INTERVAL);
    let bob = bench.admits("bob", room("red"));
    bench.faults.come_from("192.0.2.2");
    bench.refuses(client("cat").room(room("red")), PER_ADDRESS);

    bench.faults.move_to(bob, "192.0.2.2");
    bench.run_for(2 * REVIEW_INTERVAL);
    assert!(!bench.status(bob).is_over());
    bench.faults.come_from("192.0.2.1");
    bench.refuses(client("cat").room(room("red")), PER_ADDRESS);
}

#[test]
fn silent_links_count_at_once_are_few_past_the_limit_and_make_way_for_a_player() {
    let mut bench = one_per_address();
    bench.faults.come_from("192.0.2.1");
    let links: Vec<_> = (0..30).map(|_| bench.bare_link()).collect();
    let open = || links.iter().filter(|link| !link.is_finished()).count();
    bench.pass();
    assert_eq!(open(), 1 + MAX_EXCESS_HANDSHAKES_PER_ADDRESS);
    bench.run_for(EXCESS_HANDSHAKE_TIMEOUT);
    assert_eq!(open(), 1);
    bench.admits("ann", room("red"));
    assert_eq!(open(), 0);
}
