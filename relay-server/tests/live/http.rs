//! Metrics, health and readiness.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};

use retick_protocol::RoomRequest;

use crate::client::{Client, PATIENCE, over_udp};
use crate::process::{Process, command, eventually};

pub(crate) fn monitor_of(relay: &Process) -> SocketAddr {
    relay.await_log("/metrics\n");
    let log = relay.log();
    log.split_once("metrics at http://").unwrap().1.split_once('/').unwrap().0.parse().unwrap()
}

/// What came before the connection was closed or reset.
fn answer(mut stream: TcpStream) -> String {
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut text = Vec::new();
    if let Err(error) = stream.read_to_end(&mut text) {
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
    }
    String::from_utf8(text).unwrap()
}

pub(crate) fn exchange(monitor: SocketAddr, request: &str) -> String {
    let mut stream = TcpStream::connect(monitor).unwrap();
    let _ = stream.write_all(request.as_bytes());
    answer(stream)
}

pub(crate) fn get(monitor: SocketAddr, path: &str) -> String {
    exchange(monitor, &format!("GET {path} HTTP/1.1\r\nHost: relay\r\n\r\n"))
}

pub(crate) fn code(monitor: SocketAddr, path: &str) -> u16 {
    get(monitor, path)["HTTP/1.1 ".len()..][..3].parse().unwrap()
}

fn monitored() -> (Process, SocketAddr) {
    let relay = Process::with(&["--metrics", "127.0.0.1:0"]);
    let monitor = monitor_of(&relay);
    (relay, monitor)
}

#[test]
fn it_serves_live_metrics_health_and_readiness() {
    let (mut relay, monitor) = monitored();
    for path in ["/healthz", "/health", "/readyz", "/ready", "/metrics?name=x"] {
        assert_eq!(code(monitor, path), 200, "{path}");
    }
    let idle = get(monitor, "/metrics");
    assert!(idle.contains("content-type: application/openmetrics-text"), "{idle}");
    assert!(idle.contains("\nretick_rooms 0\n") && idle.ends_with("# EOF\n"), "{idle}");
    let _client = Client::join(&over_udp(relay.address), "ann", RoomRequest::default());
    assert!(eventually(|| get(monitor, "/metrics").contains("\nretick_rooms 1\n")));

    let mut health = command(relay.folder.path());
    health.args(["health", "--metrics", &monitor.to_string()]);
    assert_eq!(health.output().unwrap().status.code(), Some(0));
    relay.kill();
    assert_eq!(health.output().unwrap().status.code(), Some(3));
}

#[test]
fn bad_requests_are_refused() {
    let (_relay, monitor) = monitored();
    assert_eq!(code(monitor, "/relay.key"), 404);
    assert!(exchange(monitor, "POST /metrics HTTP/1.1\r\n\r\n").starts_with("HTTP/1.1 405"));
    assert!(exchange(monitor, "hello?\r\n\r\n").starts_with("HTTP/1.1 400"));
    let huge = format!("GET /healthz HTTP/1.1\r\nCookie: {}\r\n\r\n", "a".repeat(64 << 10));
    let refusal = exchange(monitor, &huge);
    assert!(refusal.is_empty() || refusal.starts_with("HTTP/1.1 431"), "{refusal}");
    assert_eq!(code(monitor, "/healthz"), 200);
}

#[test]
fn silent_connections_are_pushed_out_or_time_out_and_lock_no_probe_out() {
    let (_relay, monitor) = monitored();
    let mut silent: Vec<_> = (0..100).map(|_| TcpStream::connect(monitor).unwrap()).collect();
    assert_eq!(code(monitor, "/healthz"), 200);
    let mut oldest = silent.remove(0);
    let _ = oldest.write_all(b"GET /healthz HTTP/1.1\r\n\r\n");
    assert_eq!(answer(oldest), "", "it was pushed out before it spoke");
    assert_eq!(answer(silent.pop().unwrap()), "");
}

#[test]
fn a_metrics_port_in_use_exits_with_2_before_the_relay_starts() {
    let folder = tempfile::tempdir().unwrap();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let output = command(folder.path()).args(["--metrics", &address]).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(2), &[][..]), "{stderr}");
    assert!(stderr.contains(&format!("--metrics on TCP {address}")), "{stderr}");
}
