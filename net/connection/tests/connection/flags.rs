use std::sync::Arc;

use clap::Parser;
use retick_connection::cli::{Args, Exit};
use retick_connection::{Claims, Fingerprint, TokenSigner};
use retick_relay::{Relay, RelayOptions};

use crate::bench::{Clicker, relay};

#[derive(Parser)]
struct Program {
    #[command(flatten)]
    args: Args,
}

fn parse(line: &str) -> Result<Args, String> {
    let program = Program::try_parse_from(["client"].into_iter().chain(line.split(' ')));
    program.map(|program| program.args).map_err(|error| error.to_string())
}

fn token(address: &str) -> String {
    let claims = Claims::new([1; 16], "ada".parse().unwrap(), "cup".parse().unwrap(), [3; 32], 9);
    let token = TokenSigner::from_secret([1; 32]).mint(&claims.with_address(address));
    token.unwrap().expose().to_owned()
}

#[test]
fn a_token_is_all_that_a_client_needs_and_only_the_server_can_be_overridden() {
    let token = token("localhost:7");
    let args = parse(&format!("--token {token} --password hunter2")).unwrap();
    assert!(!format!("{args:?}").contains("hunter2") && !format!("{args:?}").contains(&token));
    assert_eq!((args.name.unwrap().as_str(), args.room.as_str()), ("ada", "cup"));
    assert_eq!(args.fingerprint, Some(Fingerprint::from([3; 32])));
    assert_eq!(args.server.unwrap().to_string(), "localhost:7");
    let args = parse(&format!("--token {token} --name ada --room cup --server localhost:8"));
    assert_eq!(args.unwrap().server.unwrap().port(), 8);
}

#[test]
fn a_bad_or_contradicted_token_is_explained_and_never_quoted() {
    let (good, other_key) = (token("localhost"), "04".repeat(32));
    for (flags, cause) in [
        (format!("{good} --name bob"), "--name is \"bob\", but the token is for \"ada\""),
        (format!("{good} --room default"), "but the token is for \"cup\""),
        (format!("{good} --fingerprint {other_key}"), "Leave out --fingerprint"),
        (good[..good.len() - 4].to_owned(), "cut short"),
        (token(""), "add --server"),
        (token("udp://localhost"), "looks like a URL"),
    ] {
        let error = parse(&format!("--token {flags}")).unwrap_err();
        assert!(error.contains(cause) && !error.contains(&good[..20]), "{error}");
    }
}

#[test]
fn a_stream_of_a_game_that_has_none_is_bad_usage() {
    let relay = relay();
    for flag in ["--stream", "--stream-only"] {
        let args = parse(flag).unwrap();
        let made = args.connection(Arc::new(Clicker), relay.connector(), |options| options);
        let error = made.unwrap_err();
        let text = error.to_string();
        assert!(text.starts_with("clicker cannot be streamed") && text.ends_with(flag), "{text}");
        assert_eq!(Exit::from(&error), Exit::Usage);
    }
    let refused = Relay::start(Clicker, RelayOptions::in_memory().stream_only(true));
    assert!(refused.unwrap_err().to_string().contains("clicker cannot be streamed"));
}

#[test]
fn empty_values_count_as_unset() {
    let args = parse("--token= --password= --fingerprint=").unwrap();
    assert_eq!((args.token, args.password, args.fingerprint), (None, None, None));
}
