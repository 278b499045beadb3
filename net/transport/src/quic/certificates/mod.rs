//! What the relay shows to browsers in TLS.

mod pem;
mod short_lived;
mod watched;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;
use std::{fmt, io};

use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use self::short_lived::ShortLived;
use self::watched::Watched;
use super::{RelayKey, tls};
use crate::lock;

/// The certificates that a relay shows to browsers. Clones share them.
///
/// A native client is always shown the [`RelayKey`] instead, so its pin outlasts every certificate.
/// Renewing and reloading happen when a certificate or a hash is next needed.
#[derive(Clone)]
pub struct Certificates(Arc<Resolver>);

struct Resolver {
    key: RelayKey,
    state: Mutex<State>,
}

struct State {
    source: Source,
    clock: Box<dyn Fn() -> SystemTime + Send>,
}

enum Source {
    ShortLived(ShortLived),
    Files(Watched),
}

impl Certificates {
    /// Short-lived certificates, which a page accepts by their [`hashes`](Self::hashes).
    ///
    /// Each is shown for 12 days, and the next is always made in advance. They are kept in
    /// `certificates` under `data_dir`, so that a restart changes no hash.
    pub fn self_signed(
        key: &RelayKey,
        data_dir: impl AsRef<Path>,
    ) -> Result<Self, CertificateError> {
        let folder = data_dir.as_ref().join("certificates");
        Ok(Self::new(key, Source::ShortLived(ShortLived::kept_in(folder, SystemTime::now())?)))
    }

    /// As [`self_signed`](Self::self_signed), but saved nowhere.
    pub fn ephemeral(key: &RelayKey) -> Self {
        Self::new(key, Source::ShortLived(ShortLived::unsaved(SystemTime::now())))
    }

    /// A certificate from an authority: a PEM chain that starts with the relay's own, and its RSA
    /// or ECDSA private key in PEM form. Both may be in one file.
    ///
    /// A change to the files takes effect within 2 seconds. If the new ones cannot be used, the
    /// old certificate stays, and a warning is logged.
    pub fn from_files(
        key: &RelayKey,
        chain: impl AsRef<Path>,
        private_key: impl AsRef<Path>,
    ) -> Result<Self, CertificateError> {
        let watched = Watched::load(chain.as_ref(), private_key.as_ref(), SystemTime::now())?;
        Ok(Self::new(key, Source::Files(watched)))
    }

    /// From now on takes the time from `clock`, as do its clones. For tests of renewal.
    #[must_use]
    pub fn with_clock(self, clock: impl Fn() -> SystemTime + Send + 'static) -> Self {
        lock(&self.0.state).clock = Box::new(clock);
        self
    }

    /// The SHA-256 of the certificate shown now and of the next, as hex, for a page's
    /// `serverCertificateHashes`. Together they last 12 days at least. Empty with files.
    pub fn hashes(&self) -> Vec<String> {
        let State { source, clock } = &mut *lock(&self.0.state);
        match source {
            Source::ShortLived(certificates) => certificates.at(clock()).iter().map(hash).collect(),
            Source::Files(_) => Vec::new(),
        }
    }

    /// Whether browsers are shown a certificate from files.
    pub fn is_from_files(&self) -> bool {
        matches!(lock(&self.0.state).source, Source::Files(_))
    }

    /// The key that native clients are shown.
    pub fn key(&self) -> &RelayKey {
        &self.0.key
    }

    #[cfg_attr(not(any(feature = "websocket", feature = "webtransport")), expect(dead_code))]
    pub(crate) fn resolver(&self) -> Arc<dyn ResolvesServerCert> {
        self.0.clone()
    }

    fn new(key: &RelayKey, source: Source) -> Self {
        let state = Mutex::new(State { source, clock: Box::new(SystemTime::now) });
        Self(Arc::new(Resolver { key: key.clone(), state }))
    }
}

impl ResolvesServerCert for Resolver {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let mut offered = hello.alpn().into_iter().flatten();
        if offered.any(|name| name == tls::ALPN || name == tls::PIN_ALPN) {
            return Some(self.key.certified());
        }
        let State { source, clock } = &mut *lock(&self.state);
        Some(match source {
            Source::ShortLived(certificates) => certificates.at(clock())[0].clone(),
            Source::Files(watched) => watched.at(clock()),
        })
    }
}

fn hash(certified: &Arc<CertifiedKey>) -> String {
    let hash = ring::digest::digest(&ring::digest::SHA256, &certified.cert[0]);
    hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

impl fmt::Debug for Certificates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Certificates").field("key", &self.key).finish_non_exhaustive()
    }
}

/// Why the relay has no certificate for browsers.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CertificateError {
    /// A file is missing, or could not be read or written.
    #[error("cannot use {} for the relay's certificate: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The chain's file holds no certificate, or a damaged one.
    #[error(
        "{} holds no certificate, or a damaged one. It must be a PEM chain that starts with the \
         relay's own certificate, such as fullchain.pem",
        path.display()
    )]
    #[non_exhaustive]
    DamagedChain {
        /// The chain's file.
        path: PathBuf,
    },
    /// The key's file holds no usable key.
    #[error(
        "{} holds no usable private key. It must be in PEM form with no passphrase, such as \
         privkey.pem, and be RSA of 2048 to 4096 bits or ECDSA on P-256 or P-384",
        path.display()
    )]
    #[non_exhaustive]
    DamagedKey {
        /// The key's file.
        path: PathBuf,
    },
    /// The key is not that of the chain's first certificate.
    #[error(
        "the private key in {} does not belong to the first certificate in {}",
        private_key.display(),
        chain.display()
    )]
    #[non_exhaustive]
    Mismatched {
        /// The chain's file.
        chain: PathBuf,
        /// The key's file.
        private_key: PathBuf,
    },
}
