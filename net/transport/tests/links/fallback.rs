//! Moving from one connector to the next.

use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::time::Duration;

use retick_transport::{ConnectError, Connecting, Connector, Fallback, Limits, Transport};

use crate::common::{Relay, in_memory};

type Log = Arc<Mutex<Vec<&'static str>>>;

/// Fails with its error while it is down.
#[derive(Debug)]
struct Scripted {
    name: &'static str,
    error: fn() -> ConnectError,
    is_down: Arc<AtomicBool>,
    relay: Mutex<Relay>,
    log: Log,
}

impl Connector for Scripted {
    fn connect(&self) -> Connecting {
        self.log.lock().unwrap().push(self.name);
        if self.is_down.load(Ordering::SeqCst) {
            return Connecting::new(std::future::ready(Err((self.error)())));
        }
        self.relay.lock().unwrap().connector.connect()
    }
}

/// Both start down.
fn pair(errors: [fn() -> ConnectError; 2]) -> (Fallback, [Arc<AtomicBool>; 2], Log) {
    let (down, log) = ([(); 2].map(|()| Arc::new(AtomicBool::new(true))), Log::default());
    let scripted = |name, index: usize| Scripted {
        name,
        error: errors[index],
        is_down: down[index].clone(),
        relay: in_memory(Limits::relay()).into(),
        log: log.clone(),
    };
    let fallback = Fallback::new(Transport::Quic, scripted("udp", 0))
        .or(Transport::WebSocket, scripted("tcp", 1));
    (fallback, down, log)
}

fn no_answer() -> ConnectError {
    ConnectError::NoAnswer { address: "relay.test".parse().unwrap() }
}

fn unavailable() -> ConnectError {
    ConnectError::Unavailable { transport: Transport::WebSocket, cause: "it is off".into() }
}

#[test]
fn what_last_worked_is_tried_first_and_the_rest_after_it() {
    let (fallback, down, log) = pair([no_answer, unavailable]);
    for (now_down, tried) in [
        ([true, false], &["udp", "tcp"][..]),
        ([false, false], &["tcp"]),
        ([false, true], &["tcp", "udp"]),
        ([false, false], &["udp"]),
    ] {
        down.iter().zip(now_down).for_each(|(down, now)| down.store(now, Ordering::SeqCst));
        fallback.clone().connect().wait().unwrap();
        assert_eq!(std::mem::take(&mut *log.lock().unwrap()), tried);
    }
}

#[test]
fn the_error_names_each_attempt_and_is_transient_if_one_is() {
    let error = pair([no_answer, unavailable]).0.connect().wait().unwrap_err();
    for part in ["Over quic: no answer from relay.test", "Over websocket: ", "it is off"] {
        assert!(error.to_string().contains(part), "{error}");
    }
    assert!(error.is_transient());
    assert!(!pair([unavailable, unavailable]).0.connect().wait().unwrap_err().is_transient());
}

#[test]
fn a_refusal_is_final() {
    let (fallback, _, log) = pair([|| ConnectError::Refused, no_answer]);
    assert!(matches!(fallback.connect().wait(), Err(ConnectError::Refused)));
    assert_eq!(*log.lock().unwrap(), ["udp"]);
}

/// Gives no outcome until it is told to give up, and notes how long it was allowed.
#[derive(Clone, Debug, Default)]
struct Silent {
    gives_up: Arc<AtomicBool>,
    allowed: Arc<Mutex<Option<Duration>>>,
}

impl Connector for Silent {
    fn connect(&self) -> Connecting {
        unreachable!("a fallback sets a time limit")
    }

    fn connect_within(&self, timeout: Duration) -> Connecting {
        *self.allowed.lock().unwrap() = Some(timeout);
        let gives_up = self.gives_up.clone();
        Connecting::new(poll_fn(move |_| match gives_up.load(Ordering::SeqCst) {
            true => Poll::Ready(Err(no_answer())),
            false => Poll::Pending,
        }))
    }
}

#[test]
fn a_silent_connector_is_joined_by_the_next_after_its_head_start() {
    let (second, _, log) = pair([no_answer, unavailable]);
    let (working, down, _) = pair([no_answer, unavailable]);
    down[0].store(false, Ordering::SeqCst);
    let late = Silent::default();
    let fallback = Fallback::new(Transport::Quic, Silent::default())
        .or(Transport::Other, second)
        .or(Transport::WebTransport, late.clone())
        .or(Transport::Memory, working);
    fallback.connect_within(Duration::from_millis(200)).wait().unwrap();
    assert_eq!(*log.lock().unwrap(), ["udp", "tcp"]);
    assert!(late.allowed.lock().unwrap().unwrap() <= Duration::from_millis(150));
}

#[test]
fn a_later_refusal_waits_for_the_connector_before_it() {
    let (silent, (refusing, _, log)) =
        (Silent::default(), pair([|| ConnectError::Refused, no_answer]));
    let fallback = Fallback::new(Transport::Quic, silent.clone()).or(Transport::Other, refusing);
    let mut attempt = fallback.connect_within(Duration::ZERO);
    assert!(attempt.poll(Waker::noop()).is_pending());
    assert_eq!(*log.lock().unwrap(), ["udp"]);
    silent.gives_up.store(true, Ordering::SeqCst);
    assert!(matches!(attempt.wait(), Err(ConnectError::Refused)));
}
