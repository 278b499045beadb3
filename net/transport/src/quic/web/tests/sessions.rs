//! Who gets a session, and what a stranger can make the port hold.

use std::time::Duration;

use quinn::{RecvStream, SendStream};
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use web_transport_proto::http::header::ORIGIN;
use web_transport_proto::{ConnectRequest, ConnectResponse};

use super::*;
use crate::quic::web::{Session, client};
use crate::quic::{QuicConnector, RelayKey, Trust, tuning};
use crate::suite::{PATIENCE, accept, end_of, next, next_message};
use crate::{CloseCode, ConnectError, Connector, Link, Listener, Received};

const STREAM_HEAD: [u8; 3] = [0x40, 0x54, 0];

fn listen_with(origins: Origins, settings: PortSettings) -> QuicListener {
    listen(&Certificates::ephemeral(&RelayKey::ephemeral()), origins, settings)
}

fn request(path: &str, origin: &str) -> ConnectRequest {
    let url: url::Url = format!("https://relay.test:40000{path}").parse().unwrap();
    ConnectRequest::new(url).with_header(ORIGIN, origin.parse().unwrap())
}

/// A session in which the test writes every byte.
struct Bare {
    connection: Connection,
    request: (SendStream, RecvStream),
    relay: Box<dyn Link>,
    _listener: QuicListener,
}

impl Bare {
    async fn open() -> Self {
        let mut listener = listen_with(Origins::any(), PortSettings::default());
        let connection = connect_as_browser(&listener).await;
        let (mut send, mut receive) = connection.open_bi().await.unwrap();
        request("/retick", "https://game.test").write(&mut send).await.unwrap();
        ConnectResponse::read(&mut receive).await.unwrap();
        let relay = accept(&mut listener);
        Self { connection, request: (send, receive), relay, _listener: listener }
    }

    async fn stream(&self, bytes: &[u8]) -> SendStream {
        let mut stream = self.connection.open_uni().await.unwrap();
        stream.write_all(&[&STREAM_HEAD, bytes].concat()).await.unwrap();
        stream
    }
}

#[tokio::test]
async fn a_session_is_for_allowed_origins_at_one_path() {
    let origins = Origins::only(["https://game.test"]).unwrap().with_own_page_port(8080);
    let mut listener = listen_with(origins, PortSettings::default());
    for (path, origin, refusal) in [
        ("/retick", "https://other.test", Some("403")),
        ("/retick", "null", Some("403")),
        ("/", "https://game.test", Some("404")),
        ("/retick", &"a".repeat(8000), Some("400")),
        ("/retick", "https://game.test", None),
        ("/retick", "http://relay.test:8080", None),
    ] {
        let connection = connect_as_browser(&listener).await;
        let outcome = client::request(&connection, &request(path, origin)).await;
        if let Some(status) = refusal {
            let error = outcome.err().unwrap().to_string();
            assert!(error.contains(status), "{error}");
            assert!(listener.accept().is_none());
        } else {
            assert_eq!(outcome.unwrap().1, accept(&mut listener).relay_fingerprint());
        }
    }
}

#[tokio::test]
async fn a_client_that_asks_for_nothing_holds_a_handshakes_place_until_it_runs_out() {
    let mut listener = listen_with(Origins::any(), PortSettings::default().with_handshakes(1));
    let silent = connect_as_browser(&listener).await;
    // The relay's settings show that it has finished TLS.
    let _settings = silent.accept_uni().await.unwrap();
    let other = QuicConnector::new(listener.local_address().into(), Trust::AnyKey).connect();
    let outcome = spawn_blocking(|| other.wait()).await.unwrap();
    assert!(matches!(outcome, Err(ConnectError::Refused)), "{outcome:?}");
    timeout(PATIENCE, silent.closed()).await.unwrap();
    assert!(listener.accept().is_none());
}

#[tokio::test]
async fn a_plain_quic_client_is_granted_one_stream_and_a_browser_a_few() {
    let listener = listen_with(Origins::any(), PortSettings::default());
    let plain = connect(&listener, tuning::client(any_key(), &Limits::client())).await;
    for (connection, granted) in [(plain, (1, 0)), (connect_as_browser(&listener).await, (6, 1))] {
        let (mut one_way, mut two_way) = (Vec::new(), Vec::new());
        while let Ok(stream) = timeout(Duration::ZERO, connection.open_uni()).await {
            one_way.push(stream.unwrap());
        }
        while let Ok(streams) = timeout(Duration::ZERO, connection.open_bi()).await {
            two_way.push(streams.unwrap());
        }
        assert_eq!((one_way.len(), two_way.len()), granted);
    }
}

#[tokio::test]
async fn a_plain_quic_client_with_no_mark_still_gets_a_link_on_the_relays_key() {
    let mut listener = listen_with(Origins::any(), PortSettings::default());
    let verifier = any_key();
    let _connection = connect(&listener, ClientConfig::new(tls::client(verifier.clone()))).await;
    let relay = spawn_blocking(move || accept(&mut listener)).await.unwrap();
    assert_eq!(relay.transport(), crate::Transport::Quic);
    assert_eq!(Some(relay.relay_fingerprint()), verifier.proven());
}

#[tokio::test]
async fn a_native_client_refuses_an_opening_that_names_another_key() {
    let listener = listen_with(Origins::any(), PortSettings::default());
    let connection = connect_as_browser(&listener).await;
    let outcome: Result<Session, _> = client::open(&connection, [7; 32].into()).await;
    assert!(outcome.err().unwrap().to_string().contains("claims the key"));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn further_streams_and_other_sessions_datagrams_are_refused_and_the_link_goes_on() {
    let mut bare = Bare::open().await;
    let mut first = bare.stream(&[1, 0, 0, 0, 7]).await;
    assert_eq!(next_message(&mut *bare.relay), [7]);
    for _ in 0..20 {
        let further = bare.stream(&[1, 0, 0, 0, 8]).await;
        assert!(timeout(PATIENCE, further.stopped()).await.unwrap().unwrap().is_some());
    }
    for datagram in [&[][..], &[1, 8], &[0, 9]] {
        bare.connection.send_datagram(datagram.to_vec().into()).unwrap();
    }
    assert_eq!(next(&mut *bare.relay), Ok(Received::Datagram(vec![9])));
    first.write_all(&[1, 0, 0, 0, 10]).await.unwrap();
    assert_eq!(next(&mut *bare.relay), Ok(Received::Message(vec![10])));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_capsule_that_never_ends_ends_the_session() {
    let mut bare = Bare::open().await;
    // A frame of data, with a close that is too short to hold its code.
    let frames = [0, 3, 0x68, 0x43, 0].repeat(4000);
    let _ = bare.request.0.write_all(&frames).await;
    assert_eq!(end_of(&mut *bare.relay).code(), Some(CloseCode::DROPPED));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_broken_stream_is_a_fault_unless_the_sessions_close_explains_it() {
    for (close, code) in
        [(&[][..], CloseCode::MALFORMED), (&[0, 7, 0x68, 0x43, 4, 0, 0, 0, 5], CloseCode(5))]
    {
        let mut bare = Bare::open().await;
        let mut stream = bare.stream(&[9, 0]).await;
        stream.finish().unwrap();
        stream.stopped().await.unwrap();
        bare.request.0.write_all(close).await.unwrap();
        assert_eq!(end_of(&mut *bare.relay).code(), Some(code));
    }
}
