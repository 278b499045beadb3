//! Running the program.

use retick::Tick;
use retick_protocol::{CloseKind, RoomRequest};
use retick_transport::Connector;

use crate::client::{Client, PATIENCE, over_udp};
use crate::process::{Process, command, refusal};

#[test]
fn it_hosts_a_match_through_a_port_clash_a_full_room_and_a_malformed_message() {
    let relay = Process::start(|_, _| ());
    let connector = over_udp(relay.address);
    let room = RoomRequest::default().last_tick(Tick(300));
    let players = ["ann", "bob"].map(|name| Client::join(&connector, name, room.clone()));

    assert_eq!(Client::join(&connector, "cat", room).closed().kind(), CloseKind::RoomFull);
    let mut stranger = connector.connect().wait().unwrap();
    stranger.send_message(b"hello?".to_vec()).unwrap();
    assert!(stranger.wait_finished(PATIENCE));
    assert!(stranger.receive().unwrap_err().text().unwrap().starts_with("malformed message"));
    let clash = refusal(command(relay.folder.path()).args(["--bind", &relay.address.to_string()]));
    assert!(clash.contains(&format!("port {} is already in use", relay.address.port())), "{clash}");

    let [ann, bob] = players.map(Client::finished);
    assert_eq!(ann.crc, bob.crc);
    relay.await_log(&format!("key fingerprint: {}", stranger.relay_fingerprint()));
    relay.await_log(&format!("retick-client --server {}", relay.address));
    relay.await_log(&format!("tick=300 crc={:08x}", ann.crc));
    relay.await_log("player=\"bob\" ping=");
    assert!(!relay.log().contains('\u{1b}'), "a file gets no colour");
}

#[test]
fn smoke_plays_and_exits_and_rust_log_quietens_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = command(folder.path());
    let output =
        command.arg("--smoke").env_remove("RETICK_BIND").env("RUST_LOG", "warn").output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert_eq!((output.status.code(), str::from_utf8(&output.stderr)), (Some(0), Ok("")));
    assert!(stdout.starts_with("listening on 127.0.0.1:"), "{stdout}");
    assert!(stdout.contains("\nok: 30 ticks checked, CRC "), "{stdout}");
}

#[test]
fn help_and_version_print_and_start_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let version = concat!("retick-relay ", env!("CARGO_PKG_VERSION"));
    for (flag, expected) in [("--help", "RETICK_MAX_PLAYERS"), ("--version", version)] {
        let output = command(folder.path()).arg(flag).output().unwrap();
        assert!(output.status.success());
        assert!(String::from_utf8(output.stdout).unwrap().contains(expected));
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
