//! A native client's side of opening a session.

use std::sync::Arc;
use std::time::Duration;

use quinn::{ClientConfig, Connection};
use tokio::io::AsyncReadExt;
use url::Url;
use web_transport_proto::{ConnectRequest, ConnectResponse};

use super::{ALPN, Failure, MAX_HEAD_BYTES, PATH, Session};
use crate::quic::tls::{self, KeyVerifier};
use crate::quic::{Conditions, QuicConnector, Trust, tuning};
use crate::{Address, Connecting, Connector, Fingerprint, Limits};

/// Connects to one address over WebTransport, from outside a browser.
///
/// It is a [`QuicConnector`] in all else: it checks the relay's own key against the same pins,
/// whatever certificate browsers are shown.
#[derive(Clone, Debug)]
pub struct WebTransportConnector(QuicConnector);

impl WebTransportConnector {
    /// A connector with [`Limits::client`] and no added delay or loss. `address` is the relay's
    /// QUIC port.
    pub fn new(address: Address, trust: Trust) -> Self {
        Self(QuicConnector::new(address, trust).in_session())
    }

    /// Uses these limits in place of [`Limits::client`].
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self(self.0.with_limits(limits))
    }

    /// Worsens this client's links, from the first packet of the handshake.
    #[must_use]
    pub fn with_conditions(self, conditions: Conditions) -> Self {
        Self(self.0.with_conditions(conditions))
    }
}

impl Connector for WebTransportConnector {
    fn connect(&self) -> Connecting {
        self.0.connect()
    }

    fn connect_within(&self, timeout: Duration) -> Connecting {
        self.0.connect_within(timeout)
    }
}

pub(in crate::quic) fn client_config(verifier: Arc<KeyVerifier>, limits: &Limits) -> ClientConfig {
    let tls = tls::client_config(verifier, &[ALPN, tls::PIN_ALPN]);
    let mut transport = tuning::transport(limits);
    tuning::allow_session_streams(&mut transport, 0);
    let mut config = ClientConfig::new(Arc::new(tls::for_quic_client(tls)));
    config.transport_config(Arc::new(transport));
    config
}

/// Opens a session with a relay that has `proven` its key.
pub(in crate::quic) async fn open(
    connection: &Connection,
    proven: Fingerprint,
) -> Result<Session, Failure> {
    let url = Url::parse(&format!("https://{}{PATH}", tls::SERVER_NAME))?;
    let (session, claimed) = request(connection, &ConnectRequest::new(url)).await?;
    if claimed != proven {
        return Err(format!("it claims the key {claimed}, but proved {proven}").into());
    }
    Ok(session)
}

/// Gives the session, and the key that the relay says it has.
pub(super) async fn request(
    connection: &Connection,
    request: &ConnectRequest,
) -> Result<(Session, Fingerprint), Failure> {
    let mut session = Session::prepare(connection).await?;
    // A relay's settings are known, so no round trip is spent waiting for them.
    let (mut send, mut receive) = connection.open_bi().await?;
    request.write(&mut send).await?;
    ConnectResponse::read(&mut (&mut receive).take(MAX_HEAD_BYTES)).await?;
    session.begin(connection, (send, receive), &[]).await?;
    let mut claimed = [0; 32];
    session.read_opening(&mut claimed).await?;
    Ok((session, claimed.into()))
}
