//! The frames, as a page sees them.

use std::net::TcpStream;
use std::time::Duration;

use retick_transport::{CloseCode, Closed, Limits, Link, Received};
use tokio_tungstenite::tungstenite::{Message, WebSocket};

use super::{listen, page, settings};
use crate::common::{accept, end_of, next, pattern, wait_until};

/// A page that has read the opening, and the relay's end.
fn link(limits: Limits) -> (WebSocket<TcpStream>, Box<dyn Link>) {
    let mut listener = listen(limits, settings());
    let (mut page, relay) = (page(&listener, &[]).unwrap(), accept(&mut listener));
    let opening = [&[4][..], relay.relay_fingerprint().as_bytes()].concat();
    assert_eq!(page.read().unwrap(), Message::binary(opening));
    (page, relay)
}

/// Skips pings and keep-alives.
fn frame(page: &mut WebSocket<TcpStream>) -> Vec<u8> {
    loop {
        match page.read().unwrap() {
            Message::Binary(frame) if *frame != [5] => return frame.into(),
            _ => {}
        }
    }
}

#[test]
fn the_frames_are_as_documented() {
    let (mut page, mut relay) = link(Limits::relay());
    for frame in [&b"\x05"[..], b"\x01he", b"\x00between", b"\x02llo"] {
        page.send(Message::binary(frame)).unwrap();
    }
    let both = [next(&mut *relay).unwrap(), next(&mut *relay).unwrap()];
    assert!(both.contains(&Received::Message(b"hello".into())), "{both:?}");
    assert!(both.contains(&Received::Datagram(b"between".into())), "{both:?}");

    let message = pattern(16_385);
    relay.send_datagram(b"hi").unwrap();
    relay.send_message(message.clone()).unwrap();
    relay.close(CloseCode(0x0102), "bye");
    assert_eq!(frame(&mut page), b"\x00hi");
    assert!(frame(&mut page) == [&[1], &message[..16_384]].concat());
    assert_eq!(frame(&mut page), [2, message[16_384]]);
    assert_eq!(frame(&mut page), b"\x03\x02\x01\x00\x00bye");
}

#[test]
fn a_bad_frame_closes_the_link_with_the_reason() {
    let long = |kind, length| Message::binary([vec![kind], vec![0; length]].concat());
    let malformed =
        [long(9, 0), long(0, 1101), long(3, 3), long(3, 1005), long(4, 32), long(2, 16_385)];
    let malformed = malformed.into_iter().chain([Message::text("hi"), Message::binary(Vec::new())]);
    let cases = malformed.map(|bad| (bad, CloseCode::MALFORMED));
    for (bad, code) in cases.chain([(long(1, 101), CloseCode::MESSAGE_TOO_LARGE)]) {
        let (mut page, mut relay) = link(Limits::relay().with_incoming_message_bytes(100));
        page.send(bad).unwrap();
        assert_eq!(end_of(&mut *relay).code(), Some(code));
        assert_eq!(frame(&mut page)[..5], [&[3][..], &code.0.to_le_bytes()].concat());
    }
}

#[test]
fn answering_pings_keeps_a_page_alive_and_silence_does_not() {
    let (mut page, mut relay) = link(Limits::relay().with_idle_timeout(Duration::from_secs(1)));
    // Four to a time-out.
    for _ in 0..6 {
        while page.read().unwrap() != Message::binary(vec![5]) {}
    }
    assert_eq!(relay.receive(), Ok(None));
    assert!(!relay.stats().rtt.is_zero());
    assert_eq!(end_of(&mut *relay), Closed::TimedOut);
}

#[test]
fn a_page_that_goes_away_without_a_farewell_ends_the_link() {
    let (mut page, mut relay) = link(Limits::relay());
    page.close(None).unwrap();
    assert_eq!(end_of(&mut *relay).code(), Some(CloseCode::DROPPED));
    let (page, mut relay) = link(Limits::relay());
    drop(page);
    assert!(matches!(end_of(&mut *relay), Closed::Failed(_)));
}

#[test]
fn a_backed_up_socket_drops_old_datagrams_and_keeps_the_newest() {
    let limits = Limits::relay().with_datagram_bytes_per_second(usize::MAX);
    let (mut page, mut relay) = link(limits.with_idle_timeout(Duration::from_secs(60)));
    // One at a time, so that only the socket can be the cause of a loss.
    let mut sent = 0;
    wait_until(|| {
        relay.send_datagram(&[0; 1100]).unwrap();
        sent += 1;
        relay.stats().lost_packets > 200
    });
    relay.send_datagram(b"newest").unwrap();
    let stale =
        std::iter::repeat_with(|| frame(&mut page)).take_while(|it| it != b"\0newest").count();
    // Most of these are in the page's own receive buffer.
    assert!(stale < 500 && stale + 200 < sent, "{stale} of {sent}");
}

#[test]
fn datagrams_pass_a_long_message() {
    let (mut page, mut relay) = link(Limits::relay().with_message_bytes_per_second(100_000));
    relay.send_message(pattern(1 << 20)).unwrap();
    assert_eq!(frame(&mut page)[0], 1);
    relay.send_datagram(b"first").unwrap();
    let overtaker = std::iter::repeat_with(|| frame(&mut page)).find(|frame| frame[0] != 1);
    assert_eq!(overtaker.unwrap(), b"\0first");
}
