//! What is refused before a window opens.

use std::net::UdpSocket;

use crate::program::Client;

#[test]
fn bad_flags_exit_2_and_name_the_cause() {
    let cases = [
        ("--host --server 127.0.0.1:1", "cannot be used with"),
        ("--bind 127.0.0.1:0", "--host"),
        ("--players 9", "2 to 8"),
        ("--players 3 --bots 3", "at most 2"),
        ("--players 3 --bots 1", "add --host"),
        ("--p2p 127.0.0.1:1 --host", "cannot be used with"),
        ("--p2p http://127.0.0.1:1", "ws://"),
        ("--p2p 127.0.0.1:1 --players 9", "2 to 8"),
        ("--p2p 127.0.0.1:1 --password sesame", "no --password"),
        ("--p2p 127.0.0.1:1 --turn 127.0.0.1:1", "--turn-user"),
        ("--p2p 127.0.0.1:1 --stream", "need a relay"),
        ("--replay a.replay --stream-only", "need a relay"),
        ("--spectators 1", "needs --p2p"),
        ("--character walrus", "one of bee, penguin"),
        ("--style lazy", "--style must be one of balanced"),
        ("--equipment hat", "not \"hat\""),
        ("--stage moon", "one of garden"),
        ("--rule sumo", "stock, timed"),
        ("--seconds 1", "5 to 900"),
        ("--assets missing", "missing"),
        ("--replay missing.replay", "cannot play missing.replay"),
        ("--replay stdout", "not a Retick replay"),
        ("--replay a.replay --host", "cannot be used with"),
        ("--screenshot picture.txt", ".png"),
        ("--screenshot missing/picture.png", "no folder missing"),
    ];
    for (args, cause) in cases {
        Client::without_display(args).finish().assert_error(2, cause);
    }
}

#[test]
fn a_mistake_in_the_assets_names_its_file_and_key() {
    let folder = tempfile::tempdir().unwrap();
    let style = "[lazy]\nname = \"Lazy\"\ndescription = \"Slow.\"\nfactors = { sped = 0.5 }\n";
    std::fs::write(folder.path().join("styles.toml"), style).unwrap();
    let flags = format!("--assets {} --style fierce", folder.path().display());
    Client::without_display(&flags).finish().assert_error(2, "styles.toml:4: `lazy.factors.sped`");

    std::fs::write(folder.path().join("styles.toml"), style.replace("sped", "speed")).unwrap();
    Client::without_display(&flags).finish().assert_error(2, "must be one of lazy, not");
}

#[test]
fn hosting_on_a_port_in_use_names_the_port() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let finished = Client::without_display(&format!("--host --bind {address}")).finish();
    finished.assert_error(2, &address.port().to_string());
}

#[test]
#[cfg(target_os = "linux")]
fn no_display_is_a_message_and_not_a_panic() {
    Client::without_display("").finish().assert_error(2, "no display");
}
