//! What differs between a link on plain QUIC and one in a WebTransport session.

use std::time::Duration;

use quinn::{Connection, ConnectionError, RecvStream, SendStream, TransportErrorCode, VarInt};
use tokio::time::timeout;

#[cfg(feature = "webtransport")]
use super::web::Session;
use crate::close::Farewell;
use crate::{CloseCode, Closed, Transport};

/// Codes in QUIC's close are shifted, because quinn closes a connection that is dropped with 0.
const QUIC_CODE_SHIFT: u64 = 1;
/// Past the codes that HTTP/3 defines. It reads all others as "no error".
const WEB_CODE_SHIFT: u64 = 1 << 32;
/// Closing a session breaks its streams, and the reason may come this much later.
const MAX_REASON_DELAY: Duration = Duration::from_secs(1);

pub(super) struct Carrier {
    pub(super) connection: Connection,
    #[cfg(feature = "webtransport")]
    pub(super) session: Option<Session>,
}

impl Carrier {
    pub(super) fn quic(connection: Connection) -> Self {
        Self {
            connection,
            #[cfg(feature = "webtransport")]
            session: None,
        }
    }

    pub(super) fn transport(&self) -> Transport {
        #[cfg(feature = "webtransport")]
        if self.session.is_some() {
            return Transport::WebTransport;
        }
        Transport::Quic
    }

    pub(super) fn is_web(&self) -> bool {
        self.transport() == Transport::WebTransport
    }

    /// What comes before the payload of each datagram.
    pub(super) fn datagram_prefix(&self) -> &'static [u8] {
        // The number of the session, which is always the connection's first.
        if self.is_web() { &[0] } else { &[] }
    }

    /// This end's stream, at its first frame. To be called once.
    pub(super) async fn open_stream(&self) -> Option<SendStream> {
        #[cfg(feature = "webtransport")]
        if let Some(session) = &self.session {
            return session.take_outgoing();
        }
        self.connection.open_uni().await.ok()
    }

    /// The peer's stream, at its first frame. To be called once.
    pub(super) async fn accept_stream(&self) -> Result<RecvStream, ConnectionError> {
        #[cfg(feature = "webtransport")]
        if let Some(session) = &self.session {
            return match session.take_incoming().await {
                Some(stream) => Ok(stream),
                None => Err(self.connection.closed().await),
            };
        }
        self.connection.accept_uni().await
    }

    /// For when a stream has broken: gives the end of the connection, if that is why.
    pub(super) async fn end_behind_broken_stream(&self) -> Option<ConnectionError> {
        if self.is_web() {
            let _ = timeout(MAX_REASON_DELAY, self.connection.closed()).await;
        }
        self.connection.close_reason()
    }

    #[cfg_attr(not(feature = "webtransport"), expect(unused_variables))]
    pub(super) async fn close(&self, farewell: &Farewell, outgoing: Option<&mut SendStream>) {
        #[cfg(feature = "webtransport")]
        if let Some((session, outgoing)) = self.session.as_ref().zip(outgoing) {
            session.close(&self.connection, farewell, outgoing).await;
        }
        let code = VarInt::from_u64(u64::from(farewell.code.0) + self.code_shift());
        self.connection.close(code.expect("33 bits fit"), farewell.text.as_bytes());
    }

    pub(super) fn closed_by(&self, error: ConnectionError) -> Closed {
        #[cfg(feature = "webtransport")]
        if let Some(farewell) = self.session.as_ref().and_then(Session::peers_farewell) {
            return farewell.heard();
        }
        match error {
            ConnectionError::ApplicationClosed(close) => {
                let code = close.error_code.into_inner().checked_sub(self.code_shift());
                let code = code.and_then(|code| code.try_into().ok());
                let text = String::from_utf8_lossy(&close.reason);
                Farewell::new(code.map_or(CloseCode::DROPPED, CloseCode), &text).heard()
            }
            // As a browser closes the connections of a tab that is gone.
            ConnectionError::ConnectionClosed(close)
                if close.error_code == TransportErrorCode::NO_ERROR =>
            {
                Farewell::dropped().heard()
            }
            ConnectionError::TimedOut => Closed::TimedOut,
            ConnectionError::Reset => Closed::Reset,
            error => Closed::Failed(error.to_string()),
        }
    }

    fn code_shift(&self) -> u64 {
        if self.is_web() { WEB_CODE_SHIFT } else { QUIC_CODE_SHIFT }
    }
}
