//! A port as a browser meets it: offering `h3` alone, and naming an origin.

mod certificates;
mod sessions;

use std::sync::Arc;

use quinn::{ClientConfig, Connection, Endpoint};

use super::ALPN;
use crate::quic::tls::{self, KeyVerifier};
use crate::quic::{Certificates, PortSettings, QuicListener};
use crate::{Limits, Origins};

const LOOPBACK: &str = "127.0.0.1:0";

fn listen(certificates: &Certificates, origins: Origins, settings: PortSettings) -> QuicListener {
    let (address, limits) = (LOOPBACK.parse().unwrap(), Limits::relay());
    QuicListener::bind_with_web_transport(&address, certificates, origins, limits, settings)
        .unwrap()
}

fn any_key() -> Arc<KeyVerifier> {
    KeyVerifier::new(None, Arc::default())
}

async fn connect(listener: &QuicListener, config: ClientConfig) -> Connection {
    let endpoint = Endpoint::client(LOOPBACK.parse().unwrap()).unwrap();
    let connecting = endpoint.connect_with(config, listener.local_address(), tls::SERVER_NAME);
    connecting.unwrap().await.unwrap()
}

async fn connect_as_browser(listener: &QuicListener) -> Connection {
    let tls = tls::for_quic_client(tls::client_config(any_key(), &[ALPN]));
    connect(listener, ClientConfig::new(Arc::new(tls))).await
}
