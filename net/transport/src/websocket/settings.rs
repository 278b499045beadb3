//! How a listener runs its TCP port.

use std::fmt;
use std::sync::Arc;

use super::{Request, Response, Site};
use crate::Origins;
use crate::quic::{Certificates, PortSettings};

const MAX_DOWNLOADS: usize = 256;
const MAX_DOWNLOADS_PER_ADDRESS: usize = 64;

/// What a [`WebSocketListener`](super::WebSocketListener) shows, serves and allows.
///
/// It sends at most 256 [downloads](Response::download) at once, and 64 to one address.
#[derive(Clone)]
#[must_use]
pub struct WebSettings {
    pub(super) certificates: Certificates,
    pub(super) origins: Origins,
    pub(super) port: PortSettings,
    pub(super) is_behind_proxy: bool,
    pub(super) site: Arc<dyn Site>,
}

impl WebSettings {
    /// Allows every origin, and serves only the socket. With certificates from files, plain HTTP is
    /// redirected to HTTPS.
    pub fn new(certificates: Certificates) -> Self {
        let site = Arc::new(|_: &Request| Response::text(404, "not found"));
        let (origins, port) = Default::default();
        Self { certificates, origins, port, is_behind_proxy: false, site }
    }

    /// The pages that may open a socket.
    pub fn with_origins(self, origins: Origins) -> Self {
        Self { origins, ..self }
    }

    /// The threads, and the bounds on handshakes. A handshake lasts until the request is answered.
    pub fn with_port(self, port: PortSettings) -> Self {
        Self { port, ..self }
    }

    /// Whether to take each client's address from `X-Forwarded-For`. Then only the proxy must reach
    /// the port, and it is for the proxy to limit each address's handshakes and to redirect to HTTPS.
    pub fn with_proxy(self, is_behind_proxy: bool) -> Self {
        Self { is_behind_proxy, ..self }
    }

    /// What answers the other requests.
    pub fn with_site(self, site: impl Site) -> Self {
        Self { site: Arc::new(site), ..self }
    }

    pub(super) fn handshakes(&self) -> PortSettings {
        if self.is_behind_proxy {
            self.port.with_handshakes_per_address(usize::MAX)
        } else {
            self.port
        }
    }

    /// Half the rate of handshakes, so that a page of many files is slowed before it is refused.
    pub(super) fn answers(&self) -> PortSettings {
        self.port.with_handshakes_per_address(self.port.handshakes_per_address / 2)
    }

    pub(super) fn downloads(&self) -> PortSettings {
        (self.port.with_handshakes(MAX_DOWNLOADS))
            .with_handshakes_per_address(MAX_DOWNLOADS_PER_ADDRESS)
    }
}

impl fmt::Debug for WebSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WebSettings").field("origins", &self.origins).finish_non_exhaustive()
    }
}
