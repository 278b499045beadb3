//! Reaching a relay by address.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use quinn::{ClientConfig, ConnectionError, TransportErrorCode};
use tokio::sync::oneshot;

use super::attempt::Attempt;
use super::io_thread::IoThread;
use super::tls::KeyVerifier;
use super::{Conditions, Trust, tuning};
use crate::connector::{CONNECT_TIMEOUT, MAX_CONNECT_TIMEOUT};
use crate::{Address, ConnectError, Connecting, Connector, Limits};

/// Connects to one address over QUIC. An attempt succeeds or fails within 5 seconds.
///
/// A name is looked up anew for each attempt. Its addresses are tried a moment apart, and the first
/// to answer is used. A relay that comes up during an attempt is reached within about 300 ms.
#[derive(Clone, Debug)]
pub struct QuicConnector {
    pub(super) address: Address,
    pub(super) trust: Trust,
    pub(super) limits: Limits,
    pub(super) conditions: Conditions,
    attempts: Arc<AtomicU64>,
    #[cfg(feature = "webtransport")]
    pub(super) in_session: bool,
}

impl QuicConnector {
    /// A connector with [`Limits::client`] and no added delay or loss.
    pub fn new(address: Address, trust: Trust) -> Self {
        let (limits, conditions) = (Limits::client(), Conditions::default());
        Self {
            address,
            trust,
            limits,
            conditions,
            attempts: Arc::default(),
            #[cfg(feature = "webtransport")]
            in_session: false,
        }
    }

    /// Uses these limits in place of [`Limits::client`].
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Worsens this client's links, from the first packet of the handshake.
    #[must_use]
    pub fn with_conditions(self, conditions: Conditions) -> Self {
        Self { conditions, ..self }
    }

    #[cfg(feature = "webtransport")]
    pub(super) fn in_session(self) -> Self {
        Self { in_session: true, ..self }
    }

    pub(super) fn config(&self, verifier: Arc<KeyVerifier>) -> ClientConfig {
        #[cfg(feature = "webtransport")]
        if self.in_session {
            return super::web::client_config(verifier, &self.limits);
        }
        tuning::client(verifier, &self.limits)
    }

    pub(super) fn handshake_error(&self, error: &ConnectionError) -> ConnectError {
        let address = self.address.clone();
        match error {
            ConnectionError::TimedOut | ConnectionError::Reset => {
                ConnectError::NoAnswer { address }
            }
            ConnectionError::ConnectionClosed(close) if is_refusal(close.error_code) => {
                ConnectError::Refused
            }
            #[cfg(feature = "webtransport")]
            ConnectionError::ConnectionClosed(close)
                if self.in_session && close.error_code == no_common_protocol() =>
            {
                let cause = format!("the relay at {address} does not offer it");
                ConnectError::Unavailable { transport: crate::Transport::WebTransport, cause }
            }
            error => self.misspoke(error),
        }
    }

    #[cfg(feature = "webtransport")]
    pub(super) fn session_error(
        &self,
        connection: &quinn::Connection,
        cause: impl ToString,
    ) -> ConnectError {
        match connection.close_reason() {
            // The relay stopped, or gave this handshake's place to another.
            Some(ConnectionError::ApplicationClosed(_)) => ConnectError::Refused,
            Some(error) => self.handshake_error(&error),
            None => self.misspoke(cause),
        }
    }

    fn misspoke(&self, cause: impl ToString) -> ConnectError {
        let cause = cause.to_string().replace(char::is_control, " ");
        ConnectError::Handshake { address: self.address.clone(), cause }
    }

    pub(super) fn io_error(&self, cause: io::Error) -> ConnectError {
        ConnectError::Io { address: self.address.clone(), cause }
    }
}

impl Connector for QuicConnector {
    fn connect(&self) -> Connecting {
        self.connect_within(CONNECT_TIMEOUT)
    }

    fn connect_within(&self, timeout: Duration) -> Connecting {
        let timeout = timeout.min(MAX_CONNECT_TIMEOUT);
        let thread = match IoThread::for_clients() {
            Ok(thread) => thread,
            Err(cause) => return Connecting::new(std::future::ready(Err(self.io_error(cause)))),
        };
        let number = self.attempts.fetch_add(1, Ordering::Relaxed);
        let attempt = Attempt { connector: self.clone(), number, timeout };
        let (report, outcome) = oneshot::channel();
        thread.runtime.clone().spawn(async move {
            attempt.run(report, &thread).await;
        });
        Connecting::new(async move { outcome.await.expect("an attempt reports its outcome") })
    }
}

#[cfg(feature = "webtransport")]
fn no_common_protocol() -> TransportErrorCode {
    TransportErrorCode::crypto(rustls::AlertDescription::NoApplicationProtocol.into())
}

/// A relay that shuts down in mid-handshake shows as an application error.
fn is_refusal(code: TransportErrorCode) -> bool {
    [TransportErrorCode::CONNECTION_REFUSED, TransportErrorCode::APPLICATION_ERROR].contains(&code)
}
