//! What every back end promises.

use std::time::{Duration, Instant};

use super::{PATIENCE, Relay, end_of, next, next_message, pattern};
use crate::{
    CloseCode, Closed, ConnectError, Limits, MAX_CLOSE_TEXT_BYTES, MAX_DATAGRAM_BYTES, Parker,
    Received, SendError,
};

pub(super) type BackEnd<'a> = &'a dyn Fn(Limits) -> Relay;

pub(super) fn messages_arrive_whole_and_in_order_both_ways(back_end: BackEnd<'_>) {
    let (mut client, mut relay) = back_end(Limits::relay()).link();
    let lengths = [0, 1, 1500, 0, 70_000, 3];
    for length in lengths {
        client.send_message(pattern(length)).unwrap();
        relay.send_message(pattern(length * 20)).unwrap();
    }
    for length in lengths {
        assert!(next_message(&mut *relay) == pattern(length));
        assert!(next_message(&mut *client) == pattern(length * 20));
    }
    assert_eq!(client.receive(), Ok(None));
}

pub(super) fn datagrams_of_every_allowed_size_arrive_both_ways(back_end: BackEnd<'_>) {
    let (mut client, mut relay) = back_end(Limits::relay()).link();
    for datagram in [0, 1, MAX_DATAGRAM_BYTES].map(pattern) {
        client.send_datagram(&datagram).unwrap();
        assert_eq!(next(&mut *relay), Ok(Received::Datagram(datagram.clone())));
        relay.send_datagram(&datagram).unwrap();
        assert_eq!(next(&mut *client), Ok(Received::Datagram(datagram)));
    }
    assert!(client.stats().sent_bytes > MAX_DATAGRAM_BYTES as u64);
    assert!(relay.stats().received_packets >= 3);
}

pub(super) fn sending_too_much_at_once_is_an_error_and_the_link_goes_on(back_end: BackEnd<'_>) {
    let limits = Limits::relay().with_outgoing_message_bytes(9);
    let (mut client, mut relay) = back_end(limits).link();
    let (size, limit) = (MAX_DATAGRAM_BYTES + 1, MAX_DATAGRAM_BYTES);
    assert_eq!(relay.send_datagram(&pattern(size)), Err(SendError::TooLarge { size, limit }));
    let (size, limit) = (10, 9);
    assert_eq!(relay.send_message(pattern(size)), Err(SendError::TooLarge { size, limit }));
    relay.send_message(pattern(9)).unwrap();
    assert_eq!(next(&mut *client), Ok(Received::Message(pattern(9))));
}

pub(super) fn a_message_over_the_receivers_limit_closes_that_link_only(back_end: BackEnd<'_>) {
    let mut server = back_end(Limits::relay().with_incoming_message_bytes(100));
    let (mut client, mut relay) = server.link();
    let (mut other_client, mut other_relay) = server.link();
    client.send_message(pattern(101)).unwrap();
    for closed in [end_of(&mut *relay), end_of(&mut *client)] {
        assert_eq!(closed.code(), Some(CloseCode::MESSAGE_TOO_LARGE));
        assert_eq!(closed.text(), Some("a message of 101 bytes is over the limit of 100"));
    }
    other_client.send_message(pattern(100)).unwrap();
    assert_eq!(next_message(&mut *other_relay), pattern(100));
}

pub(super) fn a_close_arrives_after_earlier_messages_even_if_the_link_is_dropped(
    back_end: BackEnd<'_>,
) {
    let (mut client, mut relay) = back_end(Limits::relay()).link();
    relay.send_message(pattern(20_000)).unwrap();
    relay.close(CloseCode(0), "the room is full");
    relay.close(CloseCode(9), "only the first close counts");
    let said = Closed::Locally { code: CloseCode(0), text: "the room is full".into() };
    assert_eq!(relay.send_datagram(b"late"), Err(SendError::Closed(said)));
    drop(relay);

    assert!(next_message(&mut *client) == pattern(20_000));
    let heard = Closed::ByPeer { code: CloseCode(0), text: "the room is full".into() };
    assert_eq!(next(&mut *client), Err(heard.clone()));
    assert_eq!(client.send_message(Vec::new()), Err(SendError::Closed(heard)));
    assert!(client.wait_finished(PATIENCE));
}

pub(super) fn messages_that_were_unread_at_a_close_can_still_be_read(back_end: BackEnd<'_>) {
    let (mut client, mut relay) = back_end(Limits::relay()).link();
    (0..4).for_each(|extra| relay.send_message(pattern(100_000 + extra)).unwrap());
    relay.close(CloseCode(3), "that was all");
    assert!(relay.wait_finished(PATIENCE));
    (0..4).for_each(|extra| assert!(next_message(&mut *client) == pattern(100_000 + extra)));
    assert_eq!(next(&mut *client).unwrap_err().text(), Some("that was all"));
}

pub(super) fn a_long_close_text_is_cut_between_characters(back_end: BackEnd<'_>) {
    let (mut client, mut relay) = back_end(Limits::relay()).link();
    client.close(CloseCode(1), &"€".repeat(MAX_CLOSE_TEXT_BYTES));
    assert_eq!(end_of(&mut *relay).text(), Some(&*"€".repeat(MAX_CLOSE_TEXT_BYTES / 3)));
}

pub(super) fn dropping_a_link_tells_the_other_end(back_end: BackEnd<'_>) {
    let (client, mut relay) = back_end(Limits::relay()).link();
    drop(client);
    assert_eq!(end_of(&mut *relay).code(), Some(CloseCode::DROPPED));
}

pub(super) fn a_peer_that_does_not_read_is_closed_at_the_backlog_limit(back_end: BackEnd<'_>) {
    let (mut client, mut relay) = back_end(Limits::relay().with_backlog_bytes(100_000)).link();
    let error = (0..1000).find_map(|_| relay.send_message(pattern(10_000)).err()).unwrap();
    assert!(matches!(error, SendError::Closed(Closed::Locally { .. })), "{error}");
    assert!(relay.stats().backlog_bytes < 111_000);
    assert_eq!(end_of(&mut *client).code(), Some(CloseCode::NOT_READING));
}

pub(super) fn a_new_waker_is_woken_for_what_already_waits(back_end: BackEnd<'_>) {
    let (mut client, mut relay) = back_end(Limits::relay()).link();
    let (first, second) = (Parker::new(), Parker::new());
    relay.set_waker(first.waker());
    assert!(!first.park_timeout(Duration::ZERO));
    client.send_message(pattern(1)).unwrap();
    assert!(first.park_timeout(PATIENCE));
    relay.set_waker(second.waker());
    assert!(second.park_timeout(Duration::ZERO));
}

pub(super) fn silenced_datagrams_wake_nobody_and_keep_their_arrival_time(back_end: BackEnd<'_>) {
    let (mut client, mut relay) = back_end(Limits::relay()).link();
    let (parker, start) = (Parker::new(), Instant::now());
    relay.set_waker(parker.waker());
    client.send_datagram(b"first").unwrap();
    assert!(parker.park_timeout(PATIENCE));
    let arrived_by = Instant::now();

    relay.set_wake_on_datagrams(false);
    relay.set_waker(parker.waker());
    client.send_datagram(b"second").unwrap();
    assert!(!parker.park_timeout(Duration::from_millis(200)));
    relay.set_wake_on_datagrams(true);
    assert!(parker.park_timeout(PATIENCE));
    let (first, arrival) = relay.receive_timed().unwrap().unwrap();
    assert_eq!(first, Received::Datagram(b"first".to_vec()));
    assert!((start..=arrived_by).contains(&arrival));

    relay.set_wake_on_datagrams(false);
    client.send_message(pattern(1)).unwrap();
    assert_eq!(next_message(&mut *relay), pattern(1));
    drop(client);
    assert_eq!(end_of(&mut *relay).code(), Some(CloseCode::DROPPED));
}

pub(super) fn both_ends_know_the_relays_key(back_end: BackEnd<'_>) {
    let mut server = back_end(Limits::relay());
    let (client, relay) = server.link();
    assert_eq!(client.relay_fingerprint(), server.fingerprint);
    assert_eq!(relay.relay_fingerprint(), server.fingerprint);
}

pub(super) fn closing_a_listener_closes_its_links_whoever_holds_them(back_end: BackEnd<'_>) {
    let mut server = back_end(Limits::relay());
    let (mut client, mut relay) = server.link();
    server.listener.close(CloseCode(14), "shutting down");
    assert_eq!(end_of(&mut *client).text(), Some("shutting down"));
    assert_eq!(end_of(&mut *relay).code(), Some(CloseCode(14)));
    assert!(server.listener.wait_finished(PATIENCE));
}

pub(super) fn a_dropped_listener_refuses_new_clients_and_leaves_its_links_open(
    back_end: BackEnd<'_>,
) {
    let mut server = back_end(Limits::relay());
    let (mut client, mut relay) = server.link();
    drop(server.listener);
    let error = server.connector.connect().wait().unwrap_err();
    assert!(matches!(error, ConnectError::Refused), "{error}");
    client.send_message(pattern(5)).unwrap();
    assert_eq!(next_message(&mut *relay), pattern(5));
}

pub(super) fn a_close_discards_what_is_unread(back_end: BackEnd<'_>) {
    let (mut client, mut relay) = back_end(Limits::relay()).link();
    let parker = Parker::new();
    relay.set_waker(parker.waker());
    client.send_message(pattern(1)).unwrap();
    assert!(parker.park_timeout(PATIENCE));
    relay.close(CloseCode(2), "enough");
    assert_eq!(relay.receive(), Err(Closed::Locally { code: CloseCode(2), text: "enough".into() }));
}

pub(super) fn both_ends_name_the_same_transport(back_end: BackEnd<'_>) {
    let (client, relay) = back_end(Limits::relay()).link();
    assert_eq!(client.transport(), relay.transport());
}
