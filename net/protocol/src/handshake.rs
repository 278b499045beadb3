//! The relay's side of a new link, up to the point where a room is chosen.

use std::sync::Arc;
use std::time::Duration;

use retick::Identity;
use retick::ecs::State;

use crate::admission::PasswordProof;
use crate::close::one_line;
use crate::key::Challenge;
use crate::limits::{HANDSHAKE_TIMEOUT, MAX_CLIENT_MESSAGE_BYTES, MAX_LOCAL_PLAYERS};
use crate::wire::{self, Access, Envelope, Hello, Malformed, SignedHello, Wishes};
use crate::{CloseKind, CloseReason, Name, PROTOCOL_VERSION, PublicKey};

/// How much of each differing part a refusal quotes.
const MAX_QUOTED_BYTES: usize = 130;

/// Checks a new link's protocol version, key and game.
///
/// Give it the link's ordered messages, and ignore datagrams meanwhile. After any error, close the
/// link with that [`CloseReason`].
pub struct Handshake {
    identity: Arc<Identity>,
    challenge: Challenge,
    deadline: Duration,
    stage: Stage,
}

#[derive(Clone, Copy)]
enum Stage {
    AwaitingGreeting,
    AwaitingHello,
    Over,
}

/// What a [`Handshake`] wants next.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "it is matched at once, and never stored")]
pub enum HandshakeStep {
    /// Send this on the ordered channel, and wait for the next message.
    Reply(Vec<u8>),
    /// The client is who it says it is. Find or create its room, and join it.
    Done(Applicant),
    /// The client only asks about the relay. Send it a [`RelayInfo`](crate::admission::RelayInfo),
    /// and close the link.
    Enquiry,
}

/// A client that has proved its key and runs the right game.
#[derive(Clone, Debug)]
pub struct Applicant {
    pub(crate) name: Name,
    pub(crate) room: Name,
    pub(crate) key: PublicKey,
    pub(crate) spectates: bool,
    pub(crate) access: Access,
    pub(crate) wishes: Wishes,
}

impl Applicant {
    /// The player's name.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The room that it asks for.
    pub fn room(&self) -> &Name {
        &self.room
    }

    /// The key that it proved.
    pub fn key(&self) -> PublicKey {
        self.key
    }

    /// Whether it only wants to watch.
    pub fn spectates(&self) -> bool {
        self.spectates
    }

    /// How many seats it wants: one for each of its local players, and none if it spectates.
    pub fn local_players(&self) -> u8 {
        if self.spectates { 0 } else { self.wishes.loadouts.len() as u8 }
    }

    /// Whether it wants a new room if there is none of that name.
    pub fn may_create(&self) -> bool {
        !self.access.may_not_create
    }

    /// Whether it is content with a room that someone else has created.
    pub fn may_join(&self) -> bool {
        !self.access.may_not_join
    }

    /// Whether it says that it is reconnecting to this room. Nothing proves that.
    pub fn is_returning(&self) -> bool {
        self.access.was_admitted
    }

    /// What it showed for a password.
    pub fn password(&self) -> Option<PasswordProof> {
        self.access.password
    }

    /// Its connect token, which nothing has checked yet.
    pub fn token(&self) -> Option<&str> {
        self.access.token.as_deref()
    }
}

impl Handshake {
    /// For a link that has just opened. `fingerprint` is that of the relay's transport key, as
    /// clients see it. `nonce` must be unpredictable and used for this link alone.
    pub fn new(
        now: Duration,
        identity: Arc<Identity>,
        fingerprint: [u8; 32],
        nonce: [u8; 32],
    ) -> Self {
        Self {
            identity,
            challenge: Challenge { fingerprint, nonce },
            deadline: now + HANDSHAKE_TIMEOUT,
            stage: Stage::AwaitingGreeting,
        }
    }

    /// When [`poll`](Self::poll) gives up.
    pub fn deadline(&self) -> Duration {
        self.deadline
    }

    /// Fails once the client has taken too long.
    pub fn poll(&self, now: Duration) -> Result<(), CloseReason> {
        if now < self.deadline {
            return Ok(());
        }
        let detail = format!("the handshake took more than {HANDSHAKE_TIMEOUT:?}");
        Err(CloseReason::with_detail(CloseKind::TimedOut, detail))
    }

    /// Takes the client's next ordered message.
    pub fn handle_message(&mut self, message: &[u8]) -> Result<HandshakeStep, CloseReason> {
        let stage = std::mem::replace(&mut self.stage, Stage::Over);
        match (stage, Envelope::open(message, MAX_CLIENT_MESSAGE_BYTES)?) {
            (_, Envelope::Close(reason)) => Err(reason),
            (Stage::AwaitingGreeting, Envelope::Greeting { version, .. }) => {
                check_versions(PROTOCOL_VERSION, version)?;
                self.stage = Stage::AwaitingHello;
                Ok(HandshakeStep::Reply(wire::greeting(PROTOCOL_VERSION, &self.challenge.nonce)))
            }
            (Stage::AwaitingHello, Envelope::Admission(body)) => {
                self.check_hello(wire::read(body)?).map(HandshakeStep::Done)
            }
            (Stage::AwaitingHello, Envelope::Enquiry(_)) => Ok(HandshakeStep::Enquiry),
            _ => Err(Malformed("the handshake's messages are out of order").into()),
        }
    }

    fn check_hello(&self, signed: SignedHello) -> Result<Applicant, CloseReason> {
        let key = PublicKey(signed.key);
        if !key.signed(&self.challenge, &signed.hello, &signed.signature) {
            return Err(CloseReason::new(CloseKind::BadSignature));
        }
        let hello: Hello = wire::read(&signed.hello)?;
        let identity = Identity::from_bytes(&hello.identity)
            .map_err(|_| Malformed("the game's identity is unreadable"))?;
        if let Some(difference) = self.identity.difference(&identity) {
            let [part, relay, client] = [difference.part, difference.ours, difference.theirs]
                .map(|text| one_line(&text, MAX_QUOTED_BYTES));
            let detail = format!("{part} is {relay} on the relay and {client} on the client");
            return Err(CloseReason::with_detail(CloseKind::OtherGame, detail));
        }
        let players = hello.wishes.loadouts.len();
        if !hello.spectates && !(1..=MAX_LOCAL_PLAYERS.into()).contains(&players) {
            let detail =
                format!("a client can have 1 to {MAX_LOCAL_PLAYERS} local players, not {players}");
            return Err(CloseReason::with_detail(CloseKind::Malformed, detail));
        }
        let name = |text: &str| {
            Name::new(text).map_err(|error| CloseReason::with_detail(CloseKind::Malformed, error))
        };
        Ok(Applicant {
            name: name(&hello.name)?,
            room: name(&hello.room)?,
            key,
            spectates: hello.spectates,
            access: hello.access,
            wishes: hello.wishes,
        })
    }
}

pub(crate) fn check_versions(relay: u16, client: u16) -> Result<(), CloseReason> {
    if relay == client {
        return Ok(());
    }
    let older = if relay < client { "relay" } else { "client" };
    let detail = format!("{relay} on the relay and {client} on the client; update the {older}");
    Err(CloseReason::with_detail(CloseKind::OtherVersion, detail))
}
