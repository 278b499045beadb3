//! The handshake, and what it refuses.

use super::*;
use crate::limits::{ANSWER_TIMEOUT, HANDSHAKE_TIMEOUT};
use crate::{Handshake, HandshakeStep, NameError, PROTOCOL_VERSION, PlayerKey, wire};

#[test]
fn another_build_is_refused_before_tick_0_with_the_difference_named() {
    let (mut rig, room) = (race(1), room(2, 100));
    let first = join(&mut rig, player("first", &room), link(20));
    for (game, text) in [
        (
            Race { build: Build::OneMoreComponent, ..RACE },
            "the type `Shield` is absent on the relay",
        ),
        (Race { tick_rate: 30, ..RACE }, "the tick rate is 60 on the relay and 30 on the client"),
        (
            Race { build: Build::OtherTuning, ..RACE },
            "gravity` is 10 on the relay and 11 on the client",
        ),
    ] {
        let other = join_with(&mut rig, game, player("other", &room), link(20));
        assert_closed(&mut rig, other, CloseKind::OtherGame, text);
        assert!(rig[other].predictor().simulation().is_none());
    }
    assert_eq!(*rig[first].predictor().status(), Status::Waiting { present: 1, seats: 2 });

    let moved = Race { build: Build::MovedComponent, ..RACE };
    let moved = join_with(&mut rig, moved, player("moved", &room), link(20));
    finish(&mut rig, &[first, moved], 100);
}

#[test]
fn another_protocol_version_is_named_before_anything_else_is_read() {
    for (direction, advice) in
        [(Direction::Up, "update the relay"), (Direction::Down, "update the client")]
    {
        let mut rig = race(2);
        let id = rig.add(player("a", &room(2, 100)), link(20));
        let newer = wire::greeting(PROTOCOL_VERSION + 1, b"whatever that version adds");
        rig[id].set_tap(move |way, transmit| match transmit {
            Transmit::Message(bytes) if way == direction && bytes[0] == newer[0] => {
                vec![Transmit::Message(newer.clone())]
            }
            transmit => vec![transmit],
        });
        assert_closed(&mut rig, id, CloseKind::OtherVersion, advice);
    }
}

fn handshake(fingerprint: u8, nonce: u8) -> Handshake {
    let identity = retick::Identity::of(&Arc::new(RACE)).unwrap();
    Handshake::new(ms(0), Arc::new(identity), [fingerprint; 32], [nonce; 32])
}

/// The two messages of a client that talks to the relay with fingerprint 1 and nonce 1.
fn greeting_and_hello() -> [Vec<u8>; 2] {
    let key = PlayerKey::from_secret([3; 32]);
    let mut client = Predictor::new(Arc::new(RACE), key, player("a", &room(2, 1))).unwrap();
    client.handle_connected(ms(0), [1; 32]);
    client.handle_message(ms(0), &wire::greeting(PROTOCOL_VERSION, &[1; 32]));
    std::array::from_fn(|_| match client.poll_transmit() {
        Some(Transmit::Message(bytes)) => bytes,
        other => panic!("{other:?}"),
    })
}

#[test]
fn a_signature_holds_only_for_its_relay_its_challenge_and_its_hello() {
    let [greeting, hello] = greeting_and_hello();
    let answer = |mut relay: Handshake, hello: &[u8]| {
        relay.handle_message(&greeting).unwrap();
        relay.handle_message(hello).map_err(|reason| reason.kind())
    };
    let Ok(HandshakeStep::Done(applicant)) = answer(handshake(1, 1), &hello) else { panic!() };
    assert_eq!(applicant.key(), PlayerKey::from_secret([3; 32]).public());
    assert_eq!(answer(handshake(2, 1), &hello).err(), Some(CloseKind::BadSignature));
    assert_eq!(answer(handshake(1, 2), &hello).err(), Some(CloseKind::BadSignature));
    let mut altered = hello.clone();
    *altered.last_mut().unwrap() ^= 1;
    assert_eq!(answer(handshake(1, 1), &altered).err(), Some(CloseKind::BadSignature));
}

#[test]
fn both_ends_give_up_on_a_silent_handshake() {
    assert!(handshake(1, 1).poll(HANDSHAKE_TIMEOUT - ms(1)).is_ok());
    assert_eq!(handshake(1, 1).poll(HANDSHAKE_TIMEOUT).unwrap_err().kind(), CloseKind::TimedOut);

    let mut rig = race(3);
    let id = rig.add(player("a", &room(2, 100)), cut_link());
    assert_closed(&mut rig, id, CloseKind::NoAnswer, "no greeting");
    assert_eq!(rig.now(), ANSWER_TIMEOUT);
}

#[test]
fn a_client_says_so_when_the_relay_falls_silent() {
    let mut rig = race(4);
    let [id, _] = fill(&mut rig, 5000, link(40));
    run_to(&mut rig, 50);
    rig[id].set_conditions_one_way(Direction::Down, cut_link());
    assert_closed(&mut rig, id, CloseKind::TimedOut, "heard nothing from the relay for 10s");
}

#[test]
fn a_room_that_cannot_exist_is_refused_with_the_cause() {
    for (request, text) in [
        (room(0, 10), "race is for 1 to 64 players, not 0"),
        (room(9, 10), "this relay allows 8 players, not 9"),
        (room(2, 10).bots(2), "2 bots leave none of the 2 seats"),
        (room(2, 10).config::<games::Book>(&()), "its config is unreadable"),
    ] {
        let mut rig = race(5);
        rig.set_room_options(RoomOptions::new([1; 16]).max_seats(8));
        let id = join(&mut rig, player("a", &request), link(0));
        assert_closed(&mut rig, id, CloseKind::BadRequest, text);
    }
}

#[test]
fn names_and_reasons_are_safe_to_log() {
    assert_eq!(Name::new(" "), Err(NameError::Blank));
    assert_eq!(Name::new("a\nb"), Err(NameError::Control('\n')));
    assert_eq!(Name::new(&"é".repeat(33)), Err(NameError::TooLong(66)));
    let reason = CloseReason::from_link(9999, &format!("a\u{1b}[2J{}", "é".repeat(600)));
    assert_eq!(reason.kind(), CloseKind::Unknown);
    assert!(
        reason.text().starts_with("a [2J")
            && reason.text().len() <= crate::limits::MAX_REASON_BYTES
    );
}
