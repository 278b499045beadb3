use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::{Signer, SigningKey};

use super::*;
use crate::limits::MAX_NAME_BYTES;
use crate::{CloseKind, CloseReason, Name, NameError, PROTOCOL_VERSION, wire};

/// Minted by the Python in `docs/admission.md`, which shares no code with this crate.
const VECTOR: &str = include_str!("../../../../format-samples/token-v1.txt").trim_ascii();
const VECTOR_KEY: &str = "8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c";

fn name(text: &str) -> Name {
    Name::new(text).unwrap()
}

fn signer() -> TokenSigner {
    TokenSigner::from_secret([1; 32])
}

fn claims() -> Claims {
    Claims::new([2; 16], name("ada"), name("final"), [3; 32], 1_800_000_000)
}

#[test]
fn a_token_is_the_pinned_text() {
    let claims = claims().with_address("relay.example.com:40000");
    assert_eq!(signer().mint(&claims).unwrap().expose(), VECTOR);
    let token: Token = format!(" {VECTOR}\r\n").parse().unwrap();
    assert_eq!((token.claims(), token.expose()), (&claims, VECTOR));
    assert_eq!(Ok(token.signer()), VECTOR_KEY.parse());
    assert_eq!(signer().verifier().to_string(), VECTOR_KEY);
}

#[test]
fn the_longest_claims_fit_and_a_longer_or_unprintable_address_is_an_error() {
    let longest = name(&"é".repeat(MAX_NAME_BYTES / 2));
    let most = Claims::new([9; 16], longest.clone(), longest, [9; 32], u64::MAX)
        .with_address("a".repeat(MAX_TOKEN_ADDRESS_BYTES));
    assert_eq!(signer().mint(&most).unwrap().claims(), &most);
    assert_eq!(signer().mint(&claims()).unwrap().claims().address, None);
    for address in ["a".repeat(MAX_TOKEN_ADDRESS_BYTES + 1), "a\x1b[2J".to_owned()] {
        assert_eq!(signer().mint(&claims().with_address(address)), Err(TokenError::BadAddress));
    }
}

#[test]
fn any_cut_or_changed_character_is_noticed() {
    for index in "rt1.".len()..VECTOR.len() {
        let mut changed = VECTOR.to_owned();
        changed.replace_range(index..=index, if &VECTOR[index..=index] == "A" { "B" } else { "A" });
        assert_eq!(changed.parse::<Token>(), Err(TokenError::Damaged), "{index}");
        assert_eq!(VECTOR[..index].parse::<Token>(), Err(TokenError::Damaged), "{index}");
    }
    assert_eq!(VECTOR.replace("rt1.", "rt2.").parse::<Token>(), Err(TokenError::OtherFormat(2)));
    for text in ["", "hunter2", "rt.", "rtx.AAAA", &VECTOR[1..]] {
        assert_eq!(text.parse::<Token>(), Err(TokenError::NotAToken));
    }
}

#[test]
fn a_back_end_that_signs_the_wrong_bytes_is_told_so() {
    let signed = |texts: &[u8]| {
        let key = SigningKey::from_bytes(&[1; 32]);
        let mut bytes = [&key.verifying_key().to_bytes()[..], &[0; 56], texts].concat();
        bytes.extend(key.sign(&[b"retick token 1\0", &bytes[..]].concat()).to_bytes());
        format!("rt1.{}", URL_SAFE_NO_PAD.encode(bytes)).parse::<Token>().err()
    };
    assert_eq!(signed(b"\x01\0a\x01\0b\0\0"), None);
    assert_eq!(signed(b"\x01\0a\x01\0b\0\0extra"), Some(TokenError::BadLayout));
    assert_eq!(signed(b"\0\x01a\0\x01b\0\0"), Some(TokenError::BadLayout));
    assert_eq!(signed(b"\0\0\x01\0b\0\0"), Some(TokenError::BadName(NameError::Blank)));
}

#[test]
fn a_key_that_anyone_could_sign_for_is_no_token_key() {
    let identity_point = format!("01{}", "0".repeat(62));
    for text in [&identity_point, &VECTOR_KEY[1..], &VECTOR_KEY.replace('8', "g")] {
        assert!(text.parse::<TokenVerifier>().is_err(), "{text}");
    }
}

#[test]
fn a_proof_holds_for_one_password_room_and_relay() {
    let proof = |text, relay, room| Password::new(text).proof([relay; 32], &name(room));
    assert_eq!(proof("bc", 1, "a"), proof("bc", 1, "a"));
    for other in
        [proof("bd", 1, "a"), proof("bc", 2, "a"), proof("bc", 1, "b"), proof("c", 1, "ab")]
    {
        assert_ne!(other, proof("bc", 1, "a"));
    }
}

#[test]
fn no_secret_is_in_debug_output() {
    let (password, token) = (Password::new("hunter2"), signer().mint(&claims()).unwrap());
    let proof = password.proof([0; 32], &name("a"));
    let options = crate::ClientOptions::new(name("ada")).password(password).token(token);
    let text = format!("{options:?}");
    assert!(!text.contains("hunter2") && !text.contains("rt1."), "{text}");
    assert_eq!(format!("{proof:?}"), "PasswordProof(..)");
    assert_eq!(format!("{:?}", signer()), format!("TokenSigner({VECTOR_KEY})"));
}

fn info(rooms: impl IntoIterator<Item = RoomSummary>) -> RelayInfo {
    RelayInfo {
        game: "race".to_owned(),
        rules_version: 3,
        needs_password: false,
        needs_token: false,
        is_draining: false,
        rooms: rooms.into_iter().collect(),
        unlisted_rooms: 0,
    }
}

/// The greeting takes 30 ms, and the answer 20.
fn answer(message: &[u8]) -> Result<(RelayInfo, Duration), CloseReason> {
    let (mut enquirer, _) = Enquirer::new(Duration::ZERO);
    let greeting = wire::greeting(PROTOCOL_VERSION, &[0; 32]);
    enquirer.handle_message(Duration::from_millis(30), &greeting)?;
    match enquirer.handle_message(Duration::from_millis(50), message)? {
        EnquiryStep::Done { info, rtt } => Ok((info, rtt)),
        step => panic!("{step:?}"),
    }
}

#[test]
fn a_long_list_is_cut_to_fit_and_keeps_the_rooms_that_can_be_joined() {
    let full = RoomSummary::empty(&name(&"x".repeat(MAX_NAME_BYTES)), RoomPhase::Playing, 4);
    let open = RoomSummary { free_seats: 1, ..full.clone() };
    let rooms = std::iter::repeat_n(full, MAX_LISTED_ROOMS + 6).chain([open.clone()]);
    let (heard, rtt) = answer(&info(rooms).to_message()).unwrap();
    assert_eq!((heard.rooms.len(), heard.unlisted_rooms), (MAX_LISTED_ROOMS, 7));
    assert_eq!((&heard.rooms[0], rtt), (&open, Duration::from_millis(20)));
}

#[test]
fn what_a_relay_says_is_made_safe_to_print_and_is_capped() {
    let room = RoomSummary::empty(&name("a"), RoomPhase::Lobby, 2);
    let mut said = info([RoomSummary { name: "a\x1b[2J\nb".to_owned(), ..room }]);
    said.game = "g".repeat(1000);
    let (heard, _) = answer(&wire::enquiry(&said)).unwrap();
    assert_eq!((heard.game.len(), &*heard.rooms[0].name), (MAX_NAME_BYTES, "a [2J b"));
    said.game = "g".repeat(100_000);
    assert_eq!(answer(&wire::enquiry(&said)).unwrap_err().kind(), CloseKind::Malformed);
}

#[test]
fn an_enquiry_fails_on_silence_a_refusal_or_another_version() {
    let (mut enquirer, _) = Enquirer::new(Duration::ZERO);
    assert_eq!(enquirer.poll(enquirer.deadline() / 2), Ok(()));
    assert_eq!(enquirer.poll(enquirer.deadline()).unwrap_err().kind(), CloseKind::NoAnswer);
    let newer = enquirer.handle_message(Duration::ZERO, &wire::greeting(PROTOCOL_VERSION + 1, &[]));
    assert_eq!(newer.unwrap_err().kind(), CloseKind::OtherVersion);
    let full = CloseReason::new(CloseKind::RelayFull);
    assert_eq!(answer(&full.to_message()), Err(full));
}
