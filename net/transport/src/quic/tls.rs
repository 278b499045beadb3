//! TLS in which the relay's public key is its whole identity.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use quinn::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use rustls::client::Resumption;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::{ParsedCertificate, ResolvesServerCert};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, DigitallySignedStruct, Error, PeerIncompatible, SignatureScheme};

use crate::Fingerprint;

/// Names the framing in `driver`, and sets it apart from other protocols on the same port.
pub(crate) const ALPN: &[u8] = b"retick/1";
/// Offered beside a web protocol, to ask for the relay's own key. It is chosen only on TCP.
pub(crate) const PIN_ALPN: &[u8] = b"retick/pin";
/// TLS wants a name. It is neither sent nor checked.
pub(crate) const SERVER_NAME: &str = "retick-relay";

const RING_SUITS_QUIC: &str = "ring has TLS 1.3 and QUIC's initial cipher";

/// Always passed explicitly: the process-wide default belongs to the application.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds everywhere")]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

pub(crate) fn fingerprint(certificate: &CertificateDer<'_>) -> Result<Fingerprint, Error> {
    let public_key = ParsedCertificate::try_from(certificate)?.subject_public_key_info();
    let hash = ring::digest::digest(&ring::digest::SHA256, &public_key);
    Ok(<[u8; 32]>::try_from(hash.as_ref()).expect("SHA-256 gives 32 bytes").into())
}

pub(super) fn for_quic_server(config: rustls::ServerConfig) -> QuicServerConfig {
    config.try_into().expect(RING_SUITS_QUIC)
}

pub(super) fn for_quic_client(config: rustls::ClientConfig) -> QuicClientConfig {
    config.try_into().expect(RING_SUITS_QUIC)
}

pub(super) fn server(key: Arc<CertifiedKey>) -> Arc<QuicServerConfig> {
    Arc::new(for_quic_server(server_config(Arc::new(SingleCertAndKey::from(key)), &[ALPN])))
}

pub(super) fn client(verifier: Arc<KeyVerifier>) -> Arc<QuicClientConfig> {
    Arc::new(for_quic_client(client_config(verifier, &[ALPN])))
}

pub(crate) fn server_config(
    resolver: Arc<dyn ResolvesServerCert>,
    protocols: &[&[u8]],
) -> rustls::ServerConfig {
    let mut config = rustls::ServerConfig::builder_with_provider(provider())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .expect(RING_SUITS_QUIC)
        .with_no_client_auth()
        .with_cert_resolver(resolver);
    config.alpn_protocols = protocols.iter().map(|name| name.to_vec()).collect();
    config.send_tls13_tickets = 0;
    config
}

pub(crate) fn client_config(
    verifier: Arc<KeyVerifier>,
    protocols: &[&[u8]],
) -> rustls::ClientConfig {
    let mut config = rustls::ClientConfig::builder_with_provider(provider())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .expect(RING_SUITS_QUIC)
        .dangerous()
        .with_custom_certificate_verifier(verifier)
        .with_no_client_auth();
    config.alpn_protocols = protocols.iter().map(|name| name.to_vec()).collect();
    config.enable_sni = false;
    // A resumed session would skip the verifier.
    config.resumption = Resumption::disabled();
    config
}

/// Checks, for one handshake, that the relay holds the key in its certificate, and that it is the
/// required key if there is one.
#[derive(Debug)]
pub(crate) struct KeyVerifier {
    required: Option<Fingerprint>,
    proven: OnceLock<Fingerprint>,
    /// Shared by rival handshakes with one relay. Only the first to be answered goes on, so that the
    /// relay gets one link.
    answered: Arc<AtomicBool>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl KeyVerifier {
    pub(crate) fn new(required: Option<Fingerprint>, answered: Arc<AtomicBool>) -> Arc<Self> {
        let algorithms = provider().signature_verification_algorithms;
        Arc::new(Self { required, proven: OnceLock::new(), answered, algorithms })
    }

    /// The key that the relay signed the handshake with, whether or not it was the required one.
    pub(crate) fn proven(&self) -> Option<Fingerprint> {
        self.proven.get().copied()
    }
}

impl ServerCertVerifier for KeyVerifier {
    /// Anyone can show a certificate, so everything is decided with the signature.
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let valid = verify_tls13_signature(message, certificate, signature, &self.algorithms)?;
        let proven = fingerprint(certificate)?;
        if self.answered.swap(true, Ordering::SeqCst) {
            return Err(CertificateError::ApplicationVerificationFailure.into());
        }
        self.proven.get_or_init(|| proven);
        if self.required.is_some_and(|required| required != proven) {
            return Err(CertificateError::ApplicationVerificationFailure.into());
        }
        Ok(valid)
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Err(PeerIncompatible::Tls13RequiredForQuic.into())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
