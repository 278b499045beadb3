//! Each named limit.

use std::time::Duration;

use retick::{Input, Tick};
use retick_protocol::limits::IDLE_INTERVAL;
use retick_protocol::{CloseKind, Status, Transmit};

use super::bench::{Bench, room};
use crate::limits::{
    MAX_HANDSHAKE_PER_PASS_MESSAGES, MAX_LINK_PER_PASS_READS, MAX_PENDING_HANDSHAKES, MAX_ROOMS,
};

#[test]
fn at_the_room_limit_only_new_rooms_are_refused_until_one_empties() {
    let mut bench = Bench::new();
    for number in 0..MAX_ROOMS {
        bench.join("ann", room(&number.to_string()));
    }
    let refused = bench.join("bob", room("one too many"));
    assert_eq!(bench.close_of(refused).kind(), CloseKind::RelayFull);
    let guest = bench.join("bob", room("7"));
    assert!(!bench.status(guest).is_over());

    bench.players[0].predictor.leave();
    let next = bench.join("bob", room("one too many"));
    assert!(matches!(bench.status(next), Status::Waiting { .. }), "{:?}", bench.status(next));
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
    let mut player = bench.players.remove(ann);
    bench.now += IDLE_INTERVAL;
    player.predictor.poll(bench.now, |_, _| Input::neutral());
    let Some(Transmit::Datagram(repeated)) = player.predictor.poll_transmit() else {
        panic!("an idle client still sends datagrams");
    };
    let mut links = [player.link, stranger];
    let before = [0, 1].map(|link| bench.faults.reads(link));
    for link in &mut links {
        (0..MAX_LINK_PER_PASS_READS + 5).for_each(|_| link.send_datagram(&repeated).unwrap());
    }
    for expected in [MAX_LINK_PER_PASS_READS, MAX_LINK_PER_PASS_READS + 5] {
        assert!(bench.parker.park_timeout(Duration::ZERO));
        bench.pass();
        assert_eq!([0, 1].map(|link| bench.faults.reads(link) - before[link]), [expected; 2]);
    }
}
