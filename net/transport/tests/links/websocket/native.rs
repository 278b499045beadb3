//! The native connector's trust.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Instant;

use retick_transport::quic::{Certificates, Conditions, PinStore, RelayKey, Trust};
use retick_transport::websocket::{WebSettings, WebSocketConnector};
use retick_transport::{Address, ConnectError, Connector, Limits, Listener, Received};

use super::{listen, page, settings};
use crate::common::{accept, next};

fn connector(address: SocketAddr, trust: Trust) -> WebSocketConnector {
    WebSocketConnector::new(address.into(), trust)
}

#[test]
fn the_pin_is_that_of_the_relays_address_whatever_the_web_port() {
    let folder = tempfile::tempdir().unwrap();
    let (pins, address) = (PinStore::new(folder.path()), "127.0.0.1:0".parse::<Address>().unwrap());
    let connect = |port| {
        let connector = WebSocketConnector::new(address.clone(), Trust::FirstUse(pins.clone()));
        connector.with_port(port).connect().wait()
    };
    let [first, mut second] = [(); 2].map(|()| listen(Limits::relay(), settings()));
    let link = connect(first.local_address().port()).unwrap();
    assert_eq!(pins.get(&address).unwrap(), Some(link.relay_fingerprint()));
    let error = connect(second.local_address().port()).unwrap_err();
    assert!(matches!(error, ConnectError::KeyChanged { .. }), "{error}");
    assert!(second.accept().is_none());
}

#[test]
fn with_a_real_certificate_plain_http_is_redirected_and_the_pin_still_holds() {
    let (folder, key) = (tempfile::tempdir().unwrap(), RelayKey::ephemeral());
    let made = rcgen::generate_simple_self_signed(["relay.test".to_owned()]).unwrap();
    let path = folder.path().join("both.pem");
    std::fs::write(&path, made.cert.pem() + &made.signing_key.serialize_pem()).unwrap();
    let settings = WebSettings::new(Certificates::from_files(&key, &path, &path).unwrap());
    let listener = listen(Limits::relay(), settings.clone());
    connector(listener.local_address(), Trust::Only(key.fingerprint())).connect().wait().unwrap();

    assert_eq!(page(&listener, &[]).err(), Some(307));
    let (mut stream, mut answer) = (super::dial(&listener), String::new());
    stream.write_all(b"GET /?room=red HTTP/1.1\r\nHost: relay.test:7\r\n\r\n").unwrap();
    stream.read_to_string(&mut answer).unwrap();
    assert!(answer.contains("location: https://relay.test:7/?room=red\r\n"), "{answer}");
    page(&listen(Limits::relay(), settings.with_proxy(true)), &[]).unwrap();
}

#[test]
fn a_server_without_tls_is_not_spoken_to_in_plaintext() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let connecting = connector(server.local_addr().unwrap(), Trust::AnyKey).connect();
    let ((mut stream, _), mut heard) = (server.accept().unwrap(), Vec::new());
    stream.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").unwrap();
    let error = connecting.wait().unwrap_err();
    assert!(matches!(error, ConnectError::Unreachable { .. }), "{error}");
    let _ = stream.read_to_end(&mut heard);
    assert!(heard.starts_with(&[0x16, 3]) && !heard.windows(4).any(|word| word == b"GET "));
    server.set_nonblocking(true).unwrap();
    assert!(server.accept().is_err(), "it came back");
}

#[test]
fn another_web_server_is_no_changed_key_gets_no_pin_and_is_told_nothing() {
    let made = rcgen::generate_simple_self_signed(["other.test".to_owned()]).unwrap();
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    #[allow(deprecated, reason = "it is the provider that the crate uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key.into());
    let (config, folder) = (Arc::new(config.unwrap()), tempfile::tempdir().unwrap());
    let (server, pins) = (TcpListener::bind("127.0.0.1:0").unwrap(), PinStore::new(folder.path()));
    let address = server.local_addr().unwrap();
    for trust in [Trust::Only([7; 32].into()), Trust::FirstUse(pins.clone())] {
        let (connecting, mut heard) = (connector(address, trust).connect(), Vec::new());
        let session = rustls::ServerConnection::new(config.clone()).unwrap();
        let _ =
            rustls::StreamOwned::new(session, server.accept().unwrap().0).read_to_end(&mut heard);
        let error = connecting.wait().unwrap_err();
        assert!(
            error.is_transient() && error.to_string().contains("not a Retick relay"),
            "{error}"
        );
        assert_eq!((heard, pins.get(&address.into()).unwrap()), (Vec::new(), None));
    }
}

#[test]
fn a_worse_network_delays_datagrams_and_loses_none() {
    let mut listener = listen(Limits::relay(), settings());
    let conditions = Conditions::new(40.0, 0.0, 20.0).unwrap();
    let connector = connector(listener.local_address(), Trust::AnyKey).with_conditions(conditions);
    let (mut client, mut relay) = (connector.connect().wait().unwrap(), accept(&mut listener));
    for number in 0..10 {
        let start = Instant::now();
        client.send_datagram(&[number]).unwrap();
        assert_eq!(next(&mut *relay), Ok(Received::Datagram(vec![number])));
        relay.send_datagram(&[number]).unwrap();
        assert_eq!(next(&mut *client), Ok(Received::Datagram(vec![number])));
        assert!(start.elapsed().as_millis() >= 40);
    }
}
