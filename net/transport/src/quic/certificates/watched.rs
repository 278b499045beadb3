//! A certificate in files that something else renews.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rustls::sign::CertifiedKey;

use super::{CertificateError, pem};
use crate::quic::files;

/// However many strangers knock, the files are read no more often than this.
const READ_INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct Watched {
    chain: PathBuf,
    private_key: PathBuf,
    certified: Arc<CertifiedKey>,
    read_at: SystemTime,
    /// So that a fault is logged once.
    last_fault: Option<String>,
}

impl Watched {
    pub(super) fn load(
        chain: &Path,
        private_key: &Path,
        now: SystemTime,
    ) -> Result<Self, CertificateError> {
        let certified = load(chain, private_key)?;
        let (chain, private_key) = (chain.to_owned(), private_key.to_owned());
        Ok(Self { chain, private_key, certified, read_at: now, last_fault: None })
    }

    pub(super) fn at(&mut self, now: SystemTime) -> Arc<CertifiedKey> {
        if !now.duration_since(self.read_at).is_ok_and(|age| age < READ_INTERVAL) {
            self.read_at = now;
            self.reload();
        }
        self.certified.clone()
    }

    /// Goes by the contents, because a swapped link or a copy can keep a file's time.
    fn reload(&mut self) {
        match load(&self.chain, &self.private_key) {
            Ok(certified) => {
                if certified.cert != self.certified.cert {
                    tracing::info!("loaded a new certificate from {}", self.chain.display());
                }
                (self.certified, self.last_fault) = (certified, None);
            }
            Err(error) => {
                let fault = Some(error.to_string());
                if self.last_fault != fault {
                    tracing::warn!("keeping the old certificate: {error}");
                }
                self.last_fault = fault;
            }
        }
    }
}

fn load(chain: &Path, private_key: &Path) -> Result<Arc<CertifiedKey>, CertificateError> {
    pem::certify((chain, &read(chain)?), (private_key, &read(private_key)?))
}

fn read(path: &Path) -> Result<String, CertificateError> {
    let missing = || io::Error::new(io::ErrorKind::NotFound, "there is no such file");
    (files::read_text(path).and_then(|text| text.ok_or_else(missing)))
        .map_err(|cause| CertificateError::Io { path: path.to_owned(), cause })
}
