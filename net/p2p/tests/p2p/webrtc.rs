//! What goes wrong before WebRTC starts. No server here admits a peer, because matchbox would then
//! bind every interface; `scripts/test-p2p` does that, in network namespaces.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use async_tungstenite::tungstenite::protocol::CloseFrame;
use async_tungstenite::tungstenite::{Message, accept};
use retick_p2p::Network;
use retick_p2p::webrtc::{WebRtcNetwork, WebRtcOptions};

const PATIENCE: Duration = Duration::from_secs(60);

fn room(url: &str, room: &str) -> Result<String, String> {
    let options = WebRtcOptions::new(url).and_then(|it| it.room(&room.parse().unwrap()));
    options.map(|options| options.to_string()).map_err(|error| error.to_string())
}

#[test]
fn a_url_is_completed_with_a_scheme_a_port_and_a_room() {
    for (url, name, whole) in [
        ("example.com", "default", "ws://example.com:40000/default"),
        (" example.com:7/red ", "default", "ws://example.com:7/red"),
        ("::1", "red", "ws://[::1]:40000/red"),
        ("[::1]/red", "red", "ws://[::1]:40000/red"),
        ("wss://example.com", "café #1/2", "wss://example.com/caf%C3%A9%20%231%2F2"),
        ("wss://example.com/signal/?key=secret", "red", "wss://example.com/signal/red"),
    ] {
        assert_eq!(room(url, name).as_deref(), Ok(whole));
    }
}

#[test]
fn a_bad_url_is_refused_with_its_cause() {
    for (url, name, cause) in [
        ("", "red", "is no URL"),
        ("https://example.com/red", "red", "must begin with ws:// or wss://"),
        ("ws://example.com:70000", "red", "invalid port"),
        ("ws://example.com:0", "red", "port 0"),
        ("ws://ann:secret@example.com", "red", "cannot hold a login"),
        ("https://ann:secret@example.com?secret", "red", "must begin with ws://"),
        ("ws://ann:secret@example.com:x?to=a@secret", "red", "invalid port"),
        ("ws://example.com/red", "blue", "give only one"),
        ("ws://example.com", "..", "cannot name the room"),
    ] {
        let error = room(url, name).unwrap_err();
        assert!(error.contains(cause) && !error.contains("secret"), "{error}");
    }
}

#[test]
fn stun_and_turn_servers_are_none_by_default_and_are_checked() {
    let plain = || WebRtcOptions::new("example.com").unwrap();
    assert!(format!("{:?}", plain()).contains("stun: [], turn: []"));
    let options = plain().stun("a.example").unwrap().stun("stun:[::1]:80").unwrap();
    let options = options.turn("turn:b.example:7?transport=udp", "ann", "secret").unwrap();
    let shown = format!("{options:?}");
    let servers = r#"stun: ["stun:a.example:3478", "stun:[::1]:80"], turn: ["turn:b.example:7"]"#;
    assert!(shown.contains(servers) && !shown.contains("secret"), "{shown}");

    for server in
        ["", "stun://a.example", "turn:a.example", "a.example:0", "a b", "stuns:a.example"]
    {
        assert!(plain().stun(server).is_err(), "{server}");
    }
    for (server, password, cause) in [
        ("a.example", "", "needs a user and a password"),
        ("turns:a.example", "secret", "only UDP"),
        ("a.example?transport=tcp", "secret", "only UDP"),
        ("ann:secret@a.example", "secret", "host or host:port"),
    ] {
        let error = plain().turn(server, "ann", password).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("secret"), "{error}");
    }
}

fn connect(listener: &TcpListener) -> WebRtcNetwork {
    let url = format!("{}/red", listener.local_addr().unwrap());
    WebRtcNetwork::connect(WebRtcOptions::new(&url).unwrap())
}

fn failure(mut network: WebRtcNetwork) -> String {
    let start = Instant::now();
    loop {
        if let Err(error) = network.poll(start.elapsed()) {
            assert_eq!(network.poll(start.elapsed()), Err(error.clone()));
            return error.to_string();
        }
        assert!(network.peers().is_empty() && start.elapsed() < PATIENCE);
        thread::sleep(Duration::from_millis(5));
    }
}

/// The error of a peer whose server does `serve`, and then keeps the connection open.
fn failure_with(serve: impl FnOnce(&TcpStream)) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let network = connect(&listener);
    let (stream, _) = listener.accept().unwrap();
    serve(&stream);
    let error = failure(network);
    assert!(error.contains(&format!("ws://{}/red", listener.local_addr().unwrap())), "{error}");
    error
}

#[test]
fn a_server_that_hangs_up_is_an_error() {
    let error = failure_with(|stream| stream.shutdown(std::net::Shutdown::Both).unwrap());
    assert!(error.contains("signalling server"), "{error}");
}

#[test]
fn a_server_that_never_gives_an_id_is_an_error() {
    let error = failure_with(|stream| drop(accept(stream).unwrap()));
    assert!(error.ends_with("gave no answer within 8 s"), "{error}");
}

#[test]
fn a_refusal_is_quoted_as_plain_text() {
    for (answer, expected) in [
        (
            "HTTP/1.1 503 No\r\n\r\nthe room\x1B is full\n",
            "refused: the room is full (HTTP 503 Service Unavailable)",
        ),
        ("HTTP/1.1 404 No\r\n\r\n<html>", "refused: (HTTP 404 Not Found)"),
        ("SSH-2.0-hello\r\n\r\n", "is no matchbox signalling server"),
    ] {
        let error = failure_with(|mut stream| {
            assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
            stream.write_all(answer.as_bytes()).unwrap();
        });
        assert!(error.contains(expected), "{error}");
    }
    let goodbye = CloseFrame { code: 1008.into(), reason: "not today".into() };
    for (message, expected) in [
        (Message::Close(Some(goodbye)), "refused: not today"),
        (Message::text("welcome to the chat"), "is no matchbox signalling server"),
    ] {
        let error = failure_with(|stream| accept(stream).unwrap().send(message).unwrap());
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn dropping_it_closes_the_connection() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let network = connect(&listener);
    let (stream, _) = listener.accept().unwrap();
    drop(accept(&stream).unwrap());
    drop(network);
    // Well before the time-out would close it.
    stream.set_read_timeout(Some(Duration::from_secs(2))).unwrap();
    let end = (&stream).read(&mut [0]).map_err(|error| error.kind());
    assert!(matches!(end, Ok(0) | Err(std::io::ErrorKind::ConnectionReset)), "{end:?}");
}
