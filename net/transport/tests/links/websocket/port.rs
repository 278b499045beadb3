//! What the port allows to strangers.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use retick_transport::quic::{BindError, PortSettings};
use retick_transport::websocket::{Request, Response, WebSocketListener};
use retick_transport::{CloseCode, Limits, Listener, Origins};

use super::{dial, listen, page, settings};
use crate::common::{PATIENCE, accept, wait_until};

fn status(listener: &WebSocketListener, request: &str) -> (String, TcpStream) {
    let (mut stream, mut line) = (dial(listener), [0; 12]);
    stream.write_all(request.as_bytes()).unwrap();
    stream.read_exact(&mut line).unwrap();
    (String::from_utf8_lossy(&line[9..]).into_owned(), stream)
}

#[test]
fn only_allowed_origins_and_the_relays_own_page_get_a_socket() {
    let origins = Origins::only(["https://game.test"]).unwrap();
    let listener = listen(Limits::relay(), settings().with_origins(origins));
    let own = format!("http://{}", listener.local_address());
    for origin in ["https://game.test", &own] {
        assert!(page(&listener, &[("origin", origin)]).is_ok(), "{origin}");
    }
    for origin in ["https://other.test", "http://127.0.0.1", "null", "file://"] {
        assert_eq!(page(&listener, &[("origin", origin)]).err(), Some(403), "{origin}");
    }
    assert_eq!(listener.counters().read().refused_handshakes, 4);
}

#[test]
fn a_forwarded_address_counts_only_behind_a_proxy() {
    for (is_behind_proxy, ip) in [(true, "192.0.2.3"), (false, "127.0.0.1")] {
        let mut listener = listen(Limits::relay(), settings().with_proxy(is_behind_proxy));
        let headers = ["192.0.2.1", "192.0.2.2, 192.0.2.3"].map(|it| ("x-forwarded-for", it));
        let _page = page(&listener, &headers).unwrap();
        assert_eq!(accept(&mut listener).peer_address().ip(), ip.parse().ok());
    }
}

#[test]
fn silent_connections_are_bounded_and_time_out() {
    let by_address =
        PortSettings::default().with_handshakes_per_address(2).with_loopback_limited(true);
    let ports = [by_address, PortSettings::default().with_handshakes(2)];
    let listeners = ports.map(|port| listen(Limits::relay(), settings().with_port(port)));
    let silent = listeners.each_ref().map(|listener| [(); 3].map(|()| dial(listener)));
    for (listener, silent) in listeners.iter().zip(silent) {
        for mut stream in silent {
            assert_eq!(stream.read(&mut [0]).unwrap(), 0);
        }
        wait_until(|| listener.counters().read().failed_handshakes == 2);
        assert_eq!(listener.counters().read().refused_handshakes, 1);
        page(listener, &[]).unwrap();
    }
}

#[test]
fn downloads_are_bounded_for_each_address_and_end_with_the_listener() {
    let endless = |_: &Request| Response::new(200).download(u64::MAX, io::repeat(0));
    let port = PortSettings::default().with_handshakes_per_address(256);
    let mut listener =
        listen(Limits::relay(), settings().with_port(port).with_proxy(true).with_site(endless));
    let get = |ip| status(&listener, &format!("GET / HTTP/1.1\r\nX-Forwarded-For: {ip}\r\n\r\n"));
    let held: Vec<_> = (0..64).map(|_| get("192.0.2.1")).collect();
    assert!(held.iter().all(|(status, _)| status == "200"));
    assert_eq!([get("192.0.2.1").0, get("192.0.2.2").0], ["503", "200"]);
    page(&listener, &[("x-forwarded-for", "192.0.2.1")]).unwrap();

    let address = listener.local_address().into();
    let error = WebSocketListener::bind(&address, Limits::relay(), settings()).unwrap_err();
    assert!(matches!(error, BindError::TcpPortInUse { .. }), "{error}");
    listener.close(CloseCode(0), "");
    assert!(listener.wait_finished(PATIENCE));
    WebSocketListener::bind(&address, Limits::relay(), settings()).unwrap();
}

#[test]
fn a_page_of_more_files_than_its_address_has_handshakes_is_slowed_and_not_refused() {
    let port = PortSettings::default().with_handshakes_per_address(32).with_loopback_limited(true);
    let file = |_: &Request| Response::new(200).download(1, io::repeat(0));
    let listener = listen(Limits::relay(), settings().with_port(port).with_site(file));
    for _ in 0..40 {
        assert_eq!(status(&listener, "GET / HTTP/1.1\r\n\r\n").0, "200");
    }
}

#[test]
fn a_bad_request_is_told_so() {
    let listener = listen(Limits::relay(), settings());
    let huge = format!("GET / HTTP/1.1\r\nCookie: {}\r\n\r\n", "a".repeat(20_000));
    for (request, expected) in [
        ("hello?\r\n\r\n", "400"),
        ("GET /retick/socket HTTP/1.1\r\n\r\n", "400"),
        ("GET / HTTP/1.0\r\n\r\n", "404"),
        ("PUT / HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi", "405"),
        (&huge, "431"),
    ] {
        assert_eq!(status(&listener, request).0, expected);
    }
}
