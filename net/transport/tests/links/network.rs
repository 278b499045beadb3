//! QUIC links on a bad network.

use std::thread;
use std::time::{Duration, Instant};

use retick_transport::quic::{Conditions, QuicConnector, RelayKey, Trust};
use retick_transport::{CloseCode, Closed, Connector, Limits, Link, Received};

use crate::cable::Cable;
use crate::common::{PATIENCE, accept, end_of, listen, next, next_message, over_quic, pattern};

fn link_under(conditions: Conditions) -> (Box<dyn Link>, Box<dyn Link>) {
    let mut listener = listen("127.0.0.1:0", &RelayKey::ephemeral());
    let connector = QuicConnector::new(listener.local_address().into(), Trust::AnyKey);
    (connector.with_conditions(conditions).connect().wait().unwrap(), accept(&mut listener))
}

#[test]
fn added_delay_lies_below_quic_and_is_split_between_the_directions() {
    let (mut client, mut relay) = link_under(Conditions::new(100.0, 0.0, 0.0).unwrap());
    let one_way = |from: &mut dyn Link, to: &mut dyn Link| {
        let start = Instant::now();
        from.send_datagram(b"ping").unwrap();
        next(to).unwrap();
        start.elapsed()
    };
    assert!(one_way(&mut *client, &mut *relay) >= Duration::from_millis(50));
    assert!(one_way(&mut *relay, &mut *client) >= Duration::from_millis(50));
    assert!(relay.stats().rtt >= Duration::from_millis(100), "{:?}", relay.stats());
}

#[test]
fn added_loss_takes_datagrams_both_ways_but_no_message() {
    let (mut client, mut relay) = link_under(Conditions::new(0.0, 0.0, 20.0).unwrap());
    let arrivals = |from: &mut dyn Link, to: &mut dyn Link| {
        let mut arrived = 0;
        for round in 0..100 {
            // Too large to share a packet with another datagram.
            from.send_datagram(&pattern(700)).unwrap();
            from.send_message(vec![round]).unwrap();
            while next(to).unwrap() != Received::Message(vec![round]) {
                arrived += 1;
            }
        }
        assert!(from.stats().lost_packets > 0);
        arrived
    };
    let counts = [arrivals(&mut *client, &mut *relay), arrivals(&mut *relay, &mut *client)];
    assert!(counts.iter().all(|count| (60..95).contains(count)), "{counts:?}");
}

#[test]
fn a_snapshot_and_then_a_close_cross_a_slow_lossy_jittery_link() {
    let (mut client, mut relay) = link_under(Conditions::new(150.0, 20.0, 5.0).unwrap());
    relay.send_message(pattern(600_000)).unwrap();
    assert!(next_message(&mut *client) == pattern(600_000));
    client.close(CloseCode(1), "goodbye");
    assert_eq!(end_of(&mut *relay).text(), Some("goodbye"));
}

#[test]
fn datagrams_over_the_rate_limit_are_dropped_and_counted() {
    let limits = Limits::relay().with_datagram_bytes_per_second(1024);
    let (_client, mut relay) = over_quic(limits).link();
    (0..100).for_each(|_| relay.send_datagram(&pattern(1000)).unwrap());
    assert!((90..100).contains(&relay.stats().throttled_datagrams), "{:?}", relay.stats());
}

fn link_by_cable(limits: Limits) -> (Box<dyn Link>, Cable, Box<dyn Link>) {
    let mut listener = listen("127.0.0.1:0", &RelayKey::ephemeral());
    let cable = Cable::to(listener.local_address());
    let connector = QuicConnector::new(cable.address.into(), Trust::AnyKey).with_limits(limits);
    (connector.connect().wait().unwrap(), cable, accept(&mut listener))
}

#[test]
fn a_quiet_link_lives_and_a_cut_one_times_out_at_both_ends() {
    let idle_timeout = Duration::from_secs(2);
    let (mut client, cable, mut relay) =
        link_by_cable(Limits::client().with_idle_timeout(idle_timeout));
    thread::sleep(idle_timeout * 3 / 2);
    assert_eq!((client.receive(), relay.receive()), (Ok(None), Ok(None)));
    cable.cut();
    assert_eq!([end_of(&mut *client), end_of(&mut *relay)], [Closed::TimedOut, Closed::TimedOut]);
}

#[test]
fn a_match_survives_a_five_second_outage_and_gets_no_stale_datagrams() {
    let (mut client, cable, mut relay) = link_by_cable(Limits::client());
    client.send_message(Vec::new()).unwrap();
    next_message(&mut *relay);
    let relay_address = cable.cut();
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(5) {
        client.send_datagram(&[0; 100]).unwrap();
        relay.send_datagram(&[0; 100]).unwrap();
        thread::sleep(Duration::from_millis(16));
    }
    cable.lead_to(relay_address);
    client.send_datagram(b"fresh").unwrap();
    relay.send_datagram(b"fresh").unwrap();
    for link in [&mut client, &mut relay] {
        let fresh = Received::Datagram(b"fresh".to_vec());
        let stale = (0..).take_while(|_| next(&mut **link).unwrap() != fresh).count();
        assert!(stale < 20, "{stale}");
    }
}

#[test]
fn a_client_changes_its_port_and_then_its_address_with_traffic_flowing() {
    let (mut client, cable, mut relay) = link_by_cable(Limits::client());
    let (mut addresses, mut sent) = (Vec::new(), 0u32);
    for ip in ["127.0.0.1", "127.0.0.1", "127.0.0.2", "127.0.0.3"] {
        // A burst is under way in each direction when the old address goes dead.
        for link in [&mut client, &mut relay] {
            link.send_message(pattern(50_000)).unwrap();
        }
        let Ok(address) = cable.send_from(ip) else {
            return eprintln!("skipped the rest: this machine has no {ip}");
        };
        assert!(next_message(&mut *relay) == pattern(50_000));
        assert!(next_message(&mut *client) == pattern(50_000));
        let mut crossed = [0, 0];
        while crossed.iter().any(|&count| count < 10) {
            sent += 1;
            assert!(sent < 2000, "datagrams stopped crossing: {crossed:?}");
            for (link, crossed) in [&mut client, &mut relay].into_iter().zip(&mut crossed) {
                link.send_datagram(&sent.to_le_bytes()).unwrap();
                *crossed += std::iter::from_fn(|| link.receive().unwrap()).count();
            }
            thread::sleep(Duration::from_millis(16));
        }
        assert_eq!(relay.peer_address(), address.into());
        assert!(!addresses.contains(&address));
        addresses.push(address);
    }
}

#[test]
fn a_peer_that_answers_but_never_reads_is_dropped_with_the_reason() {
    let limits = Limits::relay().with_idle_timeout(Duration::from_secs(2));
    let (mut client, mut relay) = over_quic(limits).link();
    // Far under the backlog limit, and more than the client's end takes in unread.
    (0..20).for_each(|_| relay.send_message(pattern(100_000)).unwrap());
    assert_eq!(end_of(&mut *relay).code(), Some(CloseCode::NOT_READING));
    assert!(relay.wait_finished(PATIENCE));
    assert_eq!(relay.stats().backlog_bytes, 0);
    assert!(client.stats().received_bytes < 1_500_000, "{:?}", client.stats());
    assert_eq!(end_of(&mut *client).code(), Some(CloseCode::NOT_READING));
}
