use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use retick_connection::{Claims, DataDir, Password};
use retick_relay::{Relay, RelayOptions};

use crate::bench::{Bench, Client, arena};

fn bench(adjust: impl FnOnce(RelayOptions) -> RelayOptions) -> Bench {
    let (folder, loopback) =
        (tempfile::tempdir().unwrap(), SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
    let options = RelayOptions::new().bind(loopback).data_dir(folder.path().join("relay"));
    let relay = Relay::start(arena(), adjust(options)).unwrap();
    Bench { address: relay.local_address().unwrap(), relay: Some(relay), folder }
}

/// For the room `cup` and for an hour, unless altered.
fn token(bench: &Bench, name: &str, alter: impl FnOnce(&mut Claims)) -> String {
    static NEXT_ID: AtomicU8 = AtomicU8::new(0);
    let id = [NEXT_ID.fetch_add(1, Ordering::Relaxed); 16];
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    let fingerprint = *bench.relay.as_ref().unwrap().fingerprint().as_bytes();
    let (name, room) = (name.parse().unwrap(), "cup".parse().unwrap());
    let mut claims =
        Claims::new(id, name, room, fingerprint, now + 3600).with_address(bench.address);
    alter(&mut claims);
    let signer = DataDir::new(bench.folder.path().join("relay")).token_signer().unwrap();
    signer.mint(&claims).unwrap().expose().to_owned()
}

/// A client with a data folder of that name, and so with a key of its own.
fn on(bench: &Bench, machine: &str, flags: &str, variables: &[(&str, &str)]) -> Client {
    Client::start(&bench.folder.path().join(machine), flags, variables)
}

#[test]
fn a_rooms_password_keeps_out_players_and_spectators_who_lack_it() {
    let bench = Bench::new();
    let creator = bench.play("--password hunter2 --ticks 60 --json").once_it_logs("joined");
    bench.play("").exits(3).saying("needs one").saying("--password");
    bench.play("--spectate").exits(3).saying("needs one");
    let wrong = bench.play("--password hunter3 --json").exits(3).saying("wrong one");
    assert!(!format!("{}{}", wrong.out, wrong.err).contains("hunter"));

    let variables = [("RETICK_PASSWORD", "hunter2"), ("RETICK_TOKEN", ""), ("RUST_LOG", "trace")];
    let flags = format!("--server {} --ticks 60 --json", bench.address);
    let friend = on(&bench, "friend", &flags, &variables).exits(0);
    assert_eq!(friend.json()["crc"], creator.exits(0).json()["crc"]);
    assert!(!friend.err.contains("hunter2"));
}

#[test]
fn a_relays_password_is_needed_for_any_room() {
    let bench = bench(|options| options.password(Password::new("house")));
    bench.play("--room a").exits(3).saying("this relay needs one");
    bench.play("--room b --password mine").exits(3).saying("wrong one for this relay");
    bench.play("--room c --password house --bots 1 --ticks 10").exits(0);
}

#[test]
fn a_token_alone_gets_its_holder_in_and_back_but_works_for_nobody_else_and_only_once() {
    let bench = bench(|options| options.require_token(true));
    let [ada, bob] = ["ada", "bob"].map(|name| token(&bench, name, |_| {}));
    bench.play("--room cup --name ada").exits(3).saying("needs one").saying("--token");

    let with_adas = format!("--token {ada} --ticks 60 --json");
    let first = on(&bench, "ada", &with_adas, &[]).once_it_logs("joined");
    on(&bench, "eve", &with_adas, &[]).exits(3).saying("already used");
    let second = on(&bench, "ada", &with_adas, &[]).once_it_logs("joined");
    first.exits(3).saying("displaced");
    // A second token for the name does not take the seat either.
    let twin = format!("--token {}", token(&bench, "ada", |_| {}));
    on(&bench, "eve", &twin, &[]).exits(3).saying("the name is taken");

    let variables = [("RETICK_TOKEN", &*bob), ("RUST_LOG", "trace")];
    let other = on(&bench, "bob", "--ticks 60 --json", &variables).exits(0);
    assert_eq!(second.exits(0).json()["crc"], other.json()["crc"]);
    assert!(!other.err.contains(&bob[bob.len() - 40..]));
    on(&bench, "eve", &format!("--token {bob}"), &[]).exits(3).saying("already used");
}

#[test]
fn a_token_that_has_expired_or_is_for_another_room_or_relay_is_refused() {
    let (bench, other) = (Bench::new(), Bench::new());
    let expired = token(&bench, "ada", |claims| claims.expires_at -= 7200);
    bench.play(&format!("--token {expired}")).exits(3).saying("expired");
    let good = token(&bench, "ada", |_| {});
    bench.play(&format!("--token {good} --room final")).exits(2).saying("the token is for \"cup\"");
    bench.play(&format!("--token {good} --name eve")).exits(2).saying("the token is for \"ada\"");
    other.play(&format!("--token {good}")).exits(3).saying("not the expected");
    let fingerprint = *other.relay.as_ref().unwrap().fingerprint().as_bytes();
    let foreign = token(&bench, "ada", |claims| claims.fingerprint = fingerprint);
    other.play(&format!("--token {foreign}")).exits(3).saying("does not trust");
    bench.play(&format!("--token {good} --bots 1 --ticks 10")).exits(0);
}

#[test]
fn help_shows_no_secret_and_an_empty_token_names_no_server() {
    let folder = tempfile::tempdir().unwrap();
    let secrets = [("RETICK_PASSWORD", "hunter2"), ("RETICK_TOKEN", "rt1.hunter2")];
    let help = Client::start(folder.path(), "--help", &secrets).exits(0).out;
    assert!(help.contains("RETICK_PASSWORD") && !help.contains("hunter2"), "{help}");
    Client::start(folder.path(), "", &[("RETICK_TOKEN", "")]).exits(2).saying("--server");
}
