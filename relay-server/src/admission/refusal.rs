//! What the gate tells those whom it turns away. It is logged too, so it holds no secret.

use std::time::Duration;

use retick_protocol::admission::{MAX_TOKEN_LIFETIME, TokenError, TokenVerifier};
use retick_protocol::{CloseKind, CloseReason, Name};
use retick_transport::Fingerprint;

use super::spent::{MAX_SPENT_TOKENS, MAX_TOKEN_ATTEMPTS};

const DAY_SECONDS: u64 = 24 * 60 * 60;

#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    /// With the room, if the password is its own and not the relay's.
    #[error("{} needs one. Give it with --password", owner(.0))]
    NoPassword(Option<Name>),
    #[error("it is the wrong one for {}. Check it with whoever invited you", owner(.0))]
    WrongPassword(Option<Name>),
    #[error(
        "\"{0}\" is open to all, so a password would protect nothing. Leave out --password, or \
         choose another --room"
    )]
    RoomIsOpen(Name),
    #[error(
        "too many wrong passwords have come from this address. Try again in {} s",
        .0.as_millis().div_ceil(1000)
    )]
    Throttled(Duration),
    #[error("this relay needs one. Ask its host for a token, and give it with --token")]
    NoToken,
    #[error("{0}")]
    NotAToken(TokenError),
    #[error(
        "it is for another relay, with the key {named}, and this one has {ours}. Check --server, \
         or ask for a new token"
    )]
    OtherRelay { named: Fingerprint, ours: Fingerprint },
    #[error(
        "it is signed with the key {0}, which this relay does not trust. Ask for a new token, or \
         have the host give the relay that key with --token-key"
    )]
    UnknownSigner(TokenVerifier),
    #[error("it is for the player \"{0}\". Join under that name, or ask for a token of your own")]
    OtherName(Name),
    #[error("it is for the room \"{0}\". Join that room, or ask for a token for this one")]
    OtherRoom(Name),
    #[error(
        "it lasts for more than the {} days that the relay allows. Ask for one that expires \
         sooner, with its time in seconds",
        MAX_TOKEN_LIFETIME.as_secs() / DAY_SECONDS
    )]
    LastsTooLong,
    #[error("it expired {seconds_ago} s ago by the relay's clock. Ask for a new token")]
    Expired { seconds_ago: u64 },
    #[error(
        "it was already used, by a client with another key. To return to a seat, use the same \
         --data-dir as before. Otherwise ask for a new token"
    )]
    SpentByAnother,
    #[error("it was already used, for an earlier match. Ask for a new token")]
    SpentEarlier,
    #[error("it has been tried {MAX_TOKEN_ATTEMPTS} times or more. Ask for a new token")]
    TriedTooOften,
    #[error(
        "it remembers {MAX_SPENT_TOKENS} spent tokens, and takes no more until some expire. Try \
         again later"
    )]
    TooManyTokens,
    #[error(
        "the relay cannot record tokens, as its disk is full or slow. Try again, or tell its host"
    )]
    CannotRecord,
}

fn owner(room: &Option<Name>) -> String {
    room.as_ref().map_or("this relay".to_owned(), |room| format!("the room \"{room}\""))
}

impl From<Refusal> for CloseReason {
    fn from(refusal: Refusal) -> Self {
        let kind = match refusal {
            Refusal::NoPassword(_) | Refusal::WrongPassword(_) => CloseKind::WrongPassword,
            Refusal::RoomIsOpen(_) => CloseKind::RoomExists,
            Refusal::Throttled(_) => CloseKind::TooFast,
            Refusal::TooManyTokens => CloseKind::RelayFull,
            Refusal::CannotRecord => CloseKind::Internal,
            _ => CloseKind::BadToken,
        };
        Self::with_detail(kind, refusal)
    }
}
