//! What is particular to the WebSocket.

mod native;
mod port;
mod wire;

use std::net::TcpStream;

use retick_transport::Limits;
use retick_transport::quic::{Certificates, RelayKey, Trust};
use retick_transport::websocket::{
    SOCKET_PATH, WebSettings, WebSocketConnector, WebSocketListener,
};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, Error, HandshakeError, WebSocket};

use crate::common::{PATIENCE, Relay};

retick_transport::link_suite!(contract, crate::websocket::back_end);

fn back_end(limits: Limits) -> Relay {
    let key = RelayKey::ephemeral();
    let listener = listen(limits, WebSettings::new(Certificates::ephemeral(&key)));
    let (address, fingerprint) = (listener.local_address().into(), key.fingerprint());
    Relay::new(listener, WebSocketConnector::new(address, Trust::Only(fingerprint)), fingerprint)
}

fn settings() -> WebSettings {
    WebSettings::new(Certificates::ephemeral(&RelayKey::ephemeral()))
}

fn listen(limits: Limits, settings: WebSettings) -> WebSocketListener {
    WebSocketListener::bind(&"127.0.0.1:0".parse().unwrap(), limits, settings).unwrap()
}

fn dial(listener: &WebSocketListener) -> TcpStream {
    let stream = TcpStream::connect(listener.local_address()).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

/// Opens a socket as a page on plain HTTP does, or gives the status that refused it.
fn page(
    listener: &WebSocketListener,
    headers: &[(&'static str, &str)],
) -> Result<WebSocket<TcpStream>, u16> {
    let url = format!("ws://{}{SOCKET_PATH}", listener.local_address());
    let mut request = url.into_client_request().unwrap();
    for &(name, value) in headers {
        request.headers_mut().append(name, value.parse().unwrap());
    }
    match tungstenite::client(request, dial(listener)) {
        Ok((socket, _)) => Ok(socket),
        Err(HandshakeError::Failure(Error::Http(response))) => Err(response.status().as_u16()),
        Err(error) => panic!("{error}"),
    }
}
