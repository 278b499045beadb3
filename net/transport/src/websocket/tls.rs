//! TLS on TCP, with the same certificates and the same check of the key as QUIC has.

use std::sync::Arc;

use tokio_rustls::{TlsAcceptor, TlsConnector};

use crate::quic::Certificates;
use crate::quic::tls::{KeyVerifier, PIN_ALPN, client_config, server_config};

/// The first byte of a TLS handshake, with which no HTTP request starts.
pub(super) const HANDSHAKE_RECORD: u8 = 0x16;
const HTTP_ALPN: &[u8] = b"http/1.1";

/// Choosing `PIN_ALPN` tells a native client that this is a relay, and not just any web server.
pub(super) fn acceptor(certificates: &Certificates) -> TlsAcceptor {
    Arc::new(server_config(certificates.resolver(), &[PIN_ALPN, HTTP_ALPN])).into()
}

pub(super) fn connector(verifier: Arc<KeyVerifier>) -> TlsConnector {
    Arc::new(client_config(verifier, &[HTTP_ALPN, PIN_ALPN])).into()
}
