//! The relay's side of opening a session.

use std::sync::Arc;

use quinn::crypto::rustls::HandshakeData;
use quinn::{Connection, Incoming, ServerConfig};
use tokio::io::AsyncReadExt;
use web_transport_proto::http::{StatusCode, header};
use web_transport_proto::{ConnectRequest, ConnectResponse};

use super::{ALPN, Failure, MAX_HEAD_BYTES, PATH, Session};
use crate::quic::carrier::Carrier;
use crate::quic::{Certificates, ids, tls, tuning};
use crate::{Fingerprint, Limits, Origins};

pub(in crate::quic) struct Gate {
    config: Arc<ServerConfig>,
    origins: Origins,
    fingerprint: Fingerprint,
}

impl Gate {
    pub(in crate::quic) fn new(
        certificates: &Certificates,
        origins: Origins,
        limits: &Limits,
    ) -> Self {
        let mut transport = tuning::transport(limits);
        tuning::allow_session_streams(&mut transport, 1);
        let mut config = tuning::server(certificates.key(), limits);
        config.transport_config(Arc::new(transport));
        let tls = tls::server_config(certificates.resolver(), &[tls::ALPN, ALPN]);
        config.crypto = Arc::new(tls::for_quic_server(tls));
        Self { config: Arc::new(config), origins, fingerprint: certificates.key().fingerprint() }
    }

    /// Runs a client's whole handshake, whichever protocol it speaks.
    pub(in crate::quic) async fn admit(&self, incoming: Incoming) -> Result<Carrier, Failure> {
        if ids::is_marked_plain(&incoming.orig_dst_cid()) {
            return Ok(Carrier::quic(incoming.await?));
        }
        let connection = incoming.accept_with(self.config.clone())?.await?;
        let data = connection.handshake_data().and_then(|data| data.downcast().ok());
        if data.is_some_and(|data: Box<HandshakeData>| data.protocol.as_deref() == Some(ALPN)) {
            let session = Some(self.answer(&connection).await?);
            return Ok(Carrier { connection, session });
        }
        Ok(Carrier::quic(connection))
    }

    async fn answer(&self, connection: &Connection) -> Result<Session, Failure> {
        let mut session = Session::prepare(connection).await?;
        let (mut send, mut receive) = connection.accept_bi().await?;
        let request = ConnectRequest::read(&mut (&mut receive).take(MAX_HEAD_BYTES)).await;
        let verdict = match request {
            Ok(request) => self.judge(&request),
            Err(error) => Err((StatusCode::BAD_REQUEST, error.to_string())),
        };
        if let Err((status, why)) = verdict {
            ConnectResponse::new(status).write(&mut send).await?;
            send.finish()?;
            let _ = send.stopped().await;
            return Err(why.into());
        }
        ConnectResponse::OK.write(&mut send).await?;
        session.begin(connection, (send, receive), self.fingerprint.as_bytes()).await?;
        Ok(session)
    }

    fn judge(&self, request: &ConnectRequest) -> Result<(), (StatusCode, String)> {
        let origin = request.headers.get(header::ORIGIN);
        let origin = origin.map(|origin| origin.to_str().unwrap_or_default());
        if !self.origins.allows_request(origin, request.url.authority()) {
            let why = format!("the origin {} is not allowed", origin.unwrap_or_default());
            return Err((StatusCode::FORBIDDEN, why));
        }
        if request.url.path() != PATH {
            return Err((StatusCode::NOT_FOUND, format!("sessions are at {PATH} only")));
        }
        Ok(())
    }
}
