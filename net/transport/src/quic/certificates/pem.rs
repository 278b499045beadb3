//! From PEM text to a certificate that can sign.

use std::path::Path;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::ParsedCertificate;
use rustls::sign::CertifiedKey;

use super::CertificateError;
use crate::quic::tls;

/// Each argument is a file's path and its text.
pub(super) fn certify(
    (chain_path, chain): (&Path, &str),
    (key_path, key): (&Path, &str),
) -> Result<Arc<CertifiedKey>, CertificateError> {
    let chain = (CertificateDer::pem_slice_iter(chain.as_bytes()).collect::<Result<Vec<_>, _>>())
        .ok()
        .filter(|chain| chain.first().is_some_and(|own| ParsedCertificate::try_from(own).is_ok()))
        .ok_or_else(|| CertificateError::DamagedChain { path: chain_path.to_owned() })?;
    let key = (PrivateKeyDer::from_pem_slice(key.as_bytes()).ok())
        .and_then(|key| tls::provider().key_provider.load_private_key(key).ok())
        .ok_or_else(|| CertificateError::DamagedKey { path: key_path.to_owned() })?;
    let certified = CertifiedKey::new(chain, key);
    certified.keys_match().map_err(|_| CertificateError::Mismatched {
        chain: chain_path.to_owned(),
        private_key: key_path.to_owned(),
    })?;
    Ok(Arc::new(certified))
}
