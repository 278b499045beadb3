//! Real applicants at a gate, in virtual time.

mod passwords;
mod samples;
mod tokens;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use retick::Identity;
use retick_protocol::admission::{Claims, Token, TokenSigner};
use retick_protocol::{
    Applicant, ClientOptions, CloseKind, CloseReason, ConnectionId, Handshake, HandshakeStep, Name,
    PlayerKey, Predictor, Room, RoomOptions, RoomRequest, Transmit,
};
use retick_transport::PeerAddress;

use super::{Gate, Policy, RoomLock};
use crate::service::tests::game::Tally;

const GAME: Tally = Tally { tick_rate: 60, on_relay: false };
const FINGERPRINT: [u8; 32] = [7; 32];
const START_SECONDS: u64 = 1_800_000_000;

fn name(text: &str) -> Name {
    Name::new(text).unwrap()
}

fn identity() -> Identity {
    Identity::of(&Arc::new(GAME)).unwrap()
}

fn signer() -> TokenSigner {
    TokenSigner::from_secret([1; 32])
}

/// For ada in the default room, for a minute.
fn claims(id: u8) -> Claims {
    Claims::new([id; 16], name("ada"), Name::default_room(), FINGERPRINT, START_SECONDS + 60)
}

fn token(id: u8) -> Token {
    signer().mint(&claims(id)).unwrap()
}

fn ada() -> ClientOptions {
    ClientOptions::new(name("ada"))
}

fn join_only(options: ClientOptions) -> ClientOptions {
    options.room(RoomRequest::default().join_only())
}

fn predictor(key: u8, options: ClientOptions) -> Predictor<Tally> {
    Predictor::new(Arc::new(GAME), PlayerKey::from_secret([key; 32]), options).unwrap()
}

fn shake_hands(client: &mut Predictor<Tally>) -> Applicant {
    let mut handshake = Handshake::new(Duration::ZERO, Arc::new(identity()), FINGERPRINT, [0; 32]);
    client.handle_connected(Duration::ZERO, FINGERPRINT);
    loop {
        let Some(Transmit::Message(message)) = client.poll_transmit() else { panic!("no message") };
        match handshake.handle_message(&message).unwrap() {
            HandshakeStep::Reply(reply) => client.handle_message(Duration::ZERO, &reply),
            HandshakeStep::Done(applicant) => return applicant,
            step => panic!("{step:?}"),
        }
    }
}

fn applicant(key: u8, options: ClientOptions) -> Applicant {
    shake_hands(&mut predictor(key, options))
}

/// A client that was in a lobby, and is reconnecting.
fn returning(key: u8, options: ClientOptions) -> Applicant {
    let mut client = predictor(key, options);
    let first = shake_hands(&mut client);
    let mut room = Room::new(Arc::new(GAME), &first, RoomOptions::new([0; 16])).unwrap();
    room.join(Duration::ZERO, ConnectionId(1), first).unwrap();
    while let Some((_, Transmit::Message(message))) = room.poll_transmit() {
        client.handle_message(Duration::ZERO, &message);
    }
    shake_hands(&mut client)
}

struct Bench {
    gate: Gate,
    now: SystemTime,
    from: PeerAddress,
}

impl Bench {
    fn new(mut policy: Policy) -> Self {
        policy.token_keys.push(signer().verifier());
        let now = UNIX_EPOCH + Duration::from_secs(START_SECONDS);
        Self { gate: Gate::new(policy, FINGERPRINT.into()), now, from: address("192.0.2.1:1") }
    }

    fn create(&self, creator: &Applicant) -> Result<RoomLock, CloseReason> {
        let mut lock = self.gate.open(self.now, self.from, creator)?;
        self.enter(&mut lock, creator).map(|()| lock)
    }

    /// Also checks that the room hears of nobody who is refused.
    fn enter(&self, lock: &mut RoomLock, applicant: &Applicant) -> Result<(), CloseReason> {
        let mut has_joined = false;
        let outcome = self.gate.admit(self.now, self.from, applicant, lock, || {
            has_joined = true;
            Ok(())
        });
        assert_eq!(has_joined, outcome.is_ok());
        outcome
    }
}

/// Only ever a key in the gate's table: these tests open no socket.
fn address(text: &str) -> PeerAddress {
    text.parse::<SocketAddr>().unwrap().into()
}

#[track_caller]
fn refused<T>(outcome: Result<T, CloseReason>, kind: CloseKind, words: &str) {
    let Err(reason) = outcome else { panic!("admitted") };
    assert_eq!(reason.kind(), kind, "{reason}");
    assert!(reason.text().contains(words) && !reason.text().ends_with("..."), "{reason}");
}
