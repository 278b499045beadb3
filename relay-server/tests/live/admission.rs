//! Tokens and secrets, with the real program.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use retick::ecs::State;
use retick_arena::Arena;
use retick_connection::{
    ClientOptions, Connection, ConnectionThread, Password, PlayerKey, RoomRequest, Status, Token,
};
use retick_transport::quic::{QuicConnector, Trust};

use crate::client::PATIENCE;
use crate::process::{Process, command, eventually};

const PASSWORD: &str = "correct horse";
const WRONG_PASSWORD: &str = "battery staple";

fn mint(folder: &Path, name: &str) -> Token {
    let output = command(folder).args(["token", "--room", "cup", "--name", name]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(text.lines().count(), 1);
    text.parse().unwrap()
}

fn player(name: &str) -> ClientOptions {
    ClientOptions::new(name.parse().unwrap()).room(RoomRequest::new("cup".parse().unwrap()))
}

/// Returns once the player has been admitted or refused.
fn join(relay: &Process, key: u8, options: ClientOptions) -> ConnectionThread<Arena> {
    let connector = QuicConnector::new(relay.address.into(), Trust::AnyKey);
    let (game, key) = (Arc::new(Arena::default()), PlayerKey::from_secret([key; 32]));
    let connection = Connection::new(game, connector, key, options).unwrap();
    let thread = connection.with_bot(0).with_reconnect_window(PATIENCE).spawn().unwrap();
    assert!(eventually(|| !matches!(thread.status(), Status::Connecting)));
    thread
}

#[track_caller]
fn refused(thread: &ConnectionThread<Arena>, words: &str) {
    let status = thread.status();
    assert!(status.is_over() && status.to_string().contains(words), "{status}");
}

#[track_caller]
fn plays_on(thread: &ConnectionThread<Arena>) {
    let goal = thread.stats().last_tick + 90;
    let has_played = || thread.stats().last_tick >= goal;
    assert!(eventually(|| has_played() || thread.status().is_over()));
    assert!(has_played() && thread.stats().desyncs == 0, "{}", thread.status());
}

fn restarted(relay: &mut Process) -> Process {
    relay.kill();
    Process::start(|command, _| {
        command.env("RETICK_DATA_DIR", relay.folder.path().join("data"));
        command.env("RETICK_BIND", relay.address.to_string());
    })
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// As it is, as hex, and as `Debug` prints bytes.
fn holds(bytes: &[u8], secret: &[u8]) -> bool {
    let hex: String = secret.iter().map(|byte| format!("{byte:02x}")).collect();
    let listed = format!("{secret:?}");
    [secret, hex.as_bytes(), listed.trim_matches(['[', ']']).as_bytes()]
        .iter()
        .any(|form| bytes.windows(form.len()).any(|window| window == *form))
}

#[test]
fn a_token_from_before_the_first_start_works_and_a_later_one_names_the_public_address() {
    let mut early = None;
    let relay = Process::start(|command, folder| {
        early = Some(mint(folder, "ada"));
        command.args(["--require-token", "--public-addr", "localhost:7"]);
    });
    let early = early.unwrap();
    assert_eq!(early.claims().address, None);
    refused(&join(&relay, 2, player("ada")), "needs one");
    assert!(join(&relay, 1, player("ada").token(early)).lock().seat().is_some());
    relay.await_log("localhost:7");
    let address = || mint(relay.folder.path(), "bob").claims().address.clone();
    assert!(eventually(|| address().as_deref() == Some("localhost:7")));
}

#[test]
fn a_lifetime_out_of_range_is_a_usage_error() {
    let folder = tempfile::tempdir().unwrap();
    for seconds in ["-1", "1h", "2592001"] {
        let mut command = command(folder.path());
        let output = command.args(["token", "--name=a", "--room=b", "--expires", seconds]).output();
        let output = output.unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
        assert!(String::from_utf8_lossy(&output.stderr).contains("from 0 to 2592000"));
    }
}

#[test]
fn kills_in_the_lobby_and_in_the_match_shut_out_no_player_and_let_in_no_stranger() {
    let mut first = Process::with(&[]);
    let (token, password) = (mint(first.folder.path(), "ada"), Password::new(PASSWORD));
    let ada = join(&first, 1, player("ada").token(token.clone()).password(password.clone()));
    let data_dir = first.folder.path().join("data");

    let mut second = restarted(&mut first);
    second.await_log("ada");
    let bob = join(&second, 2, player("bob").password(password));
    plays_on(&bob);

    second.kill();
    let third = restarted(&mut first);
    [&ada, &bob].into_iter().for_each(plays_on);
    refused(&join(&third, 3, player("ada").token(token)), "already used");
    refused(&join(&third, 3, player("eve").spectate(true)), "needs one");
    assert_eq!(fs::read_dir(data_dir.join("replays")).unwrap().count(), 1);
}

#[test]
fn no_secret_reaches_the_log_a_replay_or_a_file_that_others_can_read() {
    let mut relay = Process::start(|command, _| _ = command.env("RUST_LOG", "trace"));
    let token = mint(relay.folder.path(), "bob");
    let with = |name, password| player(name).password(Password::new(password));
    let ada = join(&relay, 1, with("ada", PASSWORD));
    let _bob = join(&relay, 2, player("bob").token(token.clone()));
    refused(&join(&relay, 3, with("eve", WRONG_PASSWORD)), "wrong one");
    refused(&join(&relay, 3, player("bob").token(token.clone())), "already used");
    plays_on(&ada);
    relay.await_log("wrong one");
    relay.kill();

    let key_file = |name| fs::read_to_string(relay.folder.path().join("data").join(name)).unwrap();
    let (token_key, relay_key) = (key_file("token.key"), key_file("relay.key"));
    let claims = token.claims();
    let proof = |text| Password::new(text).proof(claims.fingerprint, &claims.room).to_bytes();
    let kept = [
        proof(PASSWORD),
        claims.id.to_vec(),
        PlayerKey::from_secret([1; 32]).public().to_bytes().to_vec(),
        token_key.split_whitespace().nth(3).unwrap().into(),
        relay_key.lines().find(|line| line.len() == 64 && !line.contains(' ')).unwrap().into(),
    ];
    let signature = &token.expose()[token.expose().len() - 40..];
    let never_kept = [PASSWORD, WRONG_PASSWORD, signature].map(Vec::from);

    let files: Vec<_> = (files_under(relay.folder.path()).into_iter())
        .map(|path| (fs::read(&path).unwrap(), path))
        .collect();
    let is_shared = |path: &Path| path.extension().is_some_and(|it| it == "replay" || it == "txt");
    assert!(files.iter().filter(|(_, path)| is_shared(path)).count() >= 2);
    for secret in never_kept.into_iter().chain([proof(WRONG_PASSWORD)]) {
        assert_eq!(files.iter().find(|(bytes, _)| holds(bytes, &secret)).map(|it| &it.1), None);
    }
    for (index, secret) in kept.iter().enumerate() {
        let holders: Vec<_> = files.iter().filter(|(bytes, _)| holds(bytes, secret)).collect();
        // That each is found where it belongs shows that the search works.
        assert!(!holders.is_empty(), "secret {index} is nowhere");
        for (_, path) in holders {
            assert!(!is_shared(path), "secret {index} is in {path:?}");
            #[cfg(unix)]
            {
                use std::os::unix::fs::PermissionsExt;
                assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
            }
        }
    }
}
