use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use retick::{Seat, Tick};
use retick_p2p::{GgrsSession, Network, Participant, PeerEvent, Player, Status, UdpNetwork};

use crate::game::{Race, Stride};
use crate::table::{Table, bot, ms};

#[test]
fn three_peers_and_a_spectator_play_rounds_to_one_crc_on_a_rough_network() {
    let mut table = Table::rough(1);
    let options = |place| bot(place, 3, 500).spectators(1);
    table.add(options(0).config(300).round_pause(ms(50)).input_delay(0));
    table.add(options(1).input_delay(5).prediction_limit(8));
    table.add(options(2));
    table.add(options(3).spectate(true));
    table.run();

    let end = table.common_end(&[0, 1, 2, 3]);
    assert_eq!(end.tick, Tick(500));
    let rounds = |place: usize| {
        let ends = table.places[place].events.iter().filter_map(|event| match event {
            PeerEvent::RoundEnded { round, tick, outcome, .. } => Some((*round, *tick, *outcome)),
            _ => None,
        });
        ends.collect::<Vec<_>>()
    };
    assert!(rounds(0).len() >= 3, "{:?}", rounds(0));
    for (place, it) in table.places.iter().enumerate() {
        assert_eq!(rounds(place), rounds(0));
        assert_eq!(it.peer.stats().agreed, Some(end));
        assert_eq!(it.peer.stats().rollbacks > 0, place < 3);
    }
    let next_round = table.places[3].tape.replay().inputs::<Race>(rounds(0)[0].1 + 12).unwrap();
    assert_eq!(next_round.new_round().map(|setup| setup.config), Some(300));
}

#[test]
fn two_peers_play_over_udp_and_ignore_a_stranger() {
    let loopback = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
    let mut networks = [(); 2].map(|()| UdpNetwork::bind(loopback).unwrap());
    let addresses = networks.each_ref().map(UdpNetwork::local_address);
    networks[0].add_peer(addresses[1]).unwrap();
    networks[1].add_peer(addresses[0]).unwrap();
    UdpSocket::bind(loopback).unwrap().send_to(b"hello?", addresses[0]).unwrap();
    let mut table = Table::default();
    for (place, network) in networks.into_iter().enumerate() {
        table.add_on(network, Race::default(), bot(place, 2, 200));
    }
    table.run();
    assert_eq!(table.common_end(&[0, 1]).tick, Tick(200));
    assert_eq!(table.places[0].peer.stats().dropped_packets, 1);
}

#[test]
fn an_ipv6_socket_talks_to_an_ipv4_peer() {
    let mut four = UdpNetwork::bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
    let refusal = four.add_peer((Ipv6Addr::LOCALHOST, 1).into()).unwrap_err();
    assert!(refusal.to_string().contains("cannot be reached from 127.0.0.1"), "{refusal}");
    let taken = UdpNetwork::bind(four.local_address()).err().unwrap();
    assert!(taken.to_string().starts_with("cannot listen at 127.0.0.1"), "{taken}");
    if UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)).is_err() {
        return eprintln!("the rest is skipped: this machine has no IPv6");
    }
    // Only a dual-stack socket can have this address, and it is still loopback.
    let mut six = UdpNetwork::bind((Ipv4Addr::LOCALHOST.to_ipv6_mapped(), 0).into()).unwrap();
    let to_four = six.add_peer(four.local_address()).unwrap();
    let to_six = four.add_peer(six.local_address()).unwrap();
    six.send(to_four, b"from six");
    four.send(to_six, b"from four");
    let (mut at_four, mut at_six) = (None, None);
    Table::default().run_until(|_| {
        at_four = at_four.take().or_else(|| four.receive());
        at_six = at_six.take().or_else(|| six.receive());
        at_four.is_some() && at_six.is_some()
    });
    assert_eq!(at_four, Some((to_six, b"from six".to_vec())));
    assert_eq!(at_six, Some((to_four, b"from four".to_vec())));
}

#[test]
fn a_tap_during_a_stall_is_played_once_in_its_own_seat() {
    let mut table = Table::default();
    table.add(bot(0, 3, 150).local_players([Player::person(0), Player::person(0)]));
    table.add(bot(1, 3, 150));
    table.places[0].peer.submit_for(1, Stride { length: 0, leap: Some(3) });
    table.run_to_tick(20);
    table.places[1].is_frozen = true;
    table.run_until(|table| table.places[0].peer.stats().stalled_ticks > 5);
    table.places[0].peer.submit_for(1, Stride { length: 0, leap: Some(1) });
    table.places[0].peer.submit_for(1, Stride { length: 6, leap: None });
    table.run_for(ms(50));
    table.places[1].is_frozen = false;
    table.run();

    table.common_end(&[0, 1]);
    let replay = table.places[1].tape.replay();
    let strides = |seat: usize| {
        let at = |tick| replay.inputs::<Race>(Tick(tick)).unwrap().seats()[seat].clone().unwrap();
        (1..=150).map(at).collect::<Vec<Stride>>()
    };
    assert!(strides(0).iter().all(|stride| *stride == Stride::default()));
    assert_eq!(strides(1).iter().filter_map(|stride| stride.leap).collect::<Vec<_>>(), [1]);
    assert_eq!(strides(1)[149], Stride { length: 2, leap: None });
}

#[test]
fn a_peer_that_is_ahead_waits_for_the_other() {
    let mut table = Table::default();
    (0..2).for_each(|place| table.add(bot(place, 2, 10_000).prediction_limit(40)));
    let lead = |table: &Table| {
        let [ada, bob] = [0, 1].map(|it| table.places[it].peer.simulation().unwrap().tick());
        ada.0.abs_diff(bob.0)
    };
    table.run_to_tick(20);
    table.places[1].is_frozen = true;
    table.run_until(|table| lead(table) >= 36);
    table.places[1].is_frozen = false;
    table.run_until(|table| lead(table) <= 3);
    assert_eq!(*table.places[0].peer.status(), Status::Playing);
}

#[test]
fn a_spectator_catches_up_after_more_ticks_than_ggrs_can_queue() {
    let mut table = Table::default();
    table.add(bot(0, 1, 300).spectators(1));
    table.add(bot(1, 1, 9999).spectate(true));
    table.run_until(|table| table.places[1].peer.confirmed_tick() > Tick(10));
    table.places[1].is_frozen = true;
    table.run_to_tick(table.places[1].peer.confirmed_tick().0 + 90);
    table.places[1].is_frozen = false;
    table.run();
    assert_eq!(table.common_end(&[0, 1]).tick, Tick(300));
    assert_eq!(table.places[0].peer.stats().seat, Some(Seat::new(0)));
}

/// Bevy's resources must be.
const _: fn() = || {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Participant<Race>, GgrsSession<Race>)>();
};
