//! The relay's key pair.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use rcgen::{CertificateParams, KeyPair, PKCS_ECDSA_P256_SHA256};
use ring::hmac;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::sign::CertifiedKey;

use super::{files, tls};
use crate::Fingerprint;

/// The key pair that identifies a relay.
///
/// Only the key is kept. Its certificate is made afresh each time, and clients ignore all of that
/// but the key.
#[derive(Clone)]
pub struct RelayKey {
    certified: Arc<CertifiedKey>,
    fingerprint: Fingerprint,
    secrets: hmac::Key,
}

impl RelayKey {
    /// A new key that is saved nowhere. A client that pins it will refuse the relay's next key.
    ///
    /// # Panics
    ///
    /// If the operating system gives no random numbers.
    pub fn ephemeral() -> Self {
        Self::certify(&generate()).expect("a new key can sign its certificate")
    }

    /// Reads the key in the file at `path` (PKCS #8, as PEM), or makes one and saves it there.
    ///
    /// A new file is owner-only on Unix and appears whole or not at all. Relays that start at the
    /// same moment get the same key.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or written, or holds no key. An existing file is never changed.
    pub fn load_or_create(path: impl AsRef<Path>) -> Result<Self, KeyError> {
        let path = path.as_ref();
        let io_error = |cause| KeyError::Io { path: path.to_owned(), cause };
        let pem = match files::read_text(path).map_err(io_error)? {
            Some(pem) => pem,
            None => files::create_or_read(path, &generate().serialize_pem()).map_err(io_error)?,
        };
        #[cfg(unix)]
        warn_if_others_can_read(path);
        (KeyPair::from_pem(&pem).ok().and_then(|pair| Self::certify(&pair).ok()))
            .ok_or_else(|| KeyError::Damaged { path: path.to_owned() })
    }

    /// What clients pin.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    pub(super) fn certified(&self) -> Arc<CertifiedKey> {
        self.certified.clone()
    }

    /// A secret that is the same whenever the key and the purpose are, and betrays no other.
    pub(super) fn derive(&self, purpose: &str) -> hmac::Tag {
        hmac::sign(&self.secrets, purpose.as_bytes())
    }

    fn certify(pair: &KeyPair) -> Result<Self, Box<dyn Error>> {
        let params = CertificateParams::new([tls::SERVER_NAME.to_owned()])?;
        let certificate = params.self_signed(pair)?.der().clone();
        let fingerprint = tls::fingerprint(&certificate)?;
        let private = PrivatePkcs8KeyDer::from(pair.serialize_der()).into();
        let certified = CertifiedKey::from_der(vec![certificate], private, &tls::provider())?;
        let secrets = hmac::Key::new(hmac::HMAC_SHA256, &pair.serialize_der());
        Ok(Self { certified: Arc::new(certified), fingerprint, secrets })
    }
}

impl fmt::Debug for RelayKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RelayKey").field("fingerprint", &self.fingerprint).finish_non_exhaustive()
    }
}

/// P-256 is the one kind of key that browsers also take in a certificate pinned by hash.
pub(super) fn generate() -> KeyPair {
    KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).expect("the system gives random numbers")
}

#[cfg(unix)]
fn warn_if_others_can_read(path: &Path) {
    use std::os::unix::fs::PermissionsExt;
    if path.metadata().is_ok_and(|file| file.permissions().mode() & 0o044 != 0) {
        tracing::warn!("other users can read the relay's key; run `chmod 600 {}`", path.display());
    }
}

/// Why the relay has no key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum KeyError {
    /// The file could not be read or written.
    #[error("cannot use the relay's key file {}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The key's file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The file holds no usable key.
    #[error(
        "the relay's key file {} is damaged: it holds no private key in PKCS #8 PEM form. Restore \
         it from a backup, or move it away to get a new key, which clients that pinned the old one \
         will refuse until they use `--forget-key`",
        path.display()
    )]
    #[non_exhaustive]
    Damaged {
        /// The key's file.
        path: PathBuf,
    },
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::quic::{QuicConnector, QuicListener, Trust};
    use crate::{ConnectError, Connector, Limits};

    #[test]
    fn a_copied_certificate_without_its_private_key_is_refused() {
        let (real, other) = (RelayKey::ephemeral(), RelayKey::ephemeral());
        let copied = CertifiedKey::new(real.certified.cert.clone(), other.certified.key.clone());
        let impostor = RelayKey { certified: Arc::new(copied), ..real.clone() };
        let loopback = "127.0.0.1:0".parse().unwrap();
        let listener = QuicListener::bind(&loopback, &impostor, Limits::relay()).unwrap();
        for trust in [Trust::Only(real.fingerprint), Trust::AnyKey] {
            let connector = QuicConnector::new(listener.local_address().into(), trust);
            let error = connector.connect().wait().unwrap_err();
            assert!(matches!(error, ConnectError::Handshake { .. }), "{error}");
            assert!(error.to_string().contains("BadSignature"), "{error}");
        }
    }

    #[test]
    fn the_fingerprint_is_the_hash_of_the_public_key() {
        use rcgen::PublicKeyData;
        let pair = generate();
        let hash = ring::digest::digest(&ring::digest::SHA256, &pair.subject_public_key_info());
        assert_eq!(RelayKey::certify(&pair).unwrap().fingerprint.as_bytes(), hash.as_ref());
    }
}
