//! Self-signed certificates that a browser accepts by hash.
//!
//! Time is cut into numbered terms, each with a certificate in a file named by its number. So
//! relays that share a folder, or follow one another in it, agree with no further state.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rcgen::CertificateParams;
use rustls::sign::CertifiedKey;

use super::{CertificateError, pem};
use crate::quic::{files, key, tls};

const HOUR_SECONDS: u64 = 3600;
const TERM_SECONDS: u64 = 12 * 24 * HOUR_SECONDS;
/// A certificate is valid for this long before and after its term, for browsers whose clocks are
/// off. The whole must stay within the 14 days that they allow.
const MARGIN: Duration = Duration::from_secs(23 * HOUR_SECONDS);

pub(super) struct ShortLived {
    folder: Option<PathBuf>,
    term: u64,
    /// For `term` and the one after it.
    certificates: [Arc<CertifiedKey>; 2],
}

impl ShortLived {
    pub(super) fn kept_in(folder: PathBuf, now: SystemTime) -> Result<Self, CertificateError> {
        let term = term_at(now);
        let certificates = [load_or_create(&folder, term)?, load_or_create(&folder, term + 1)?];
        remove_before(&folder, term);
        Ok(Self { folder: Some(folder), term, certificates })
    }

    pub(super) fn unsaved(now: SystemTime) -> Self {
        let term = term_at(now);
        Self { folder: None, term, certificates: [unsaved(term), unsaved(term + 1)] }
    }

    /// The certificate to show, and the next.
    pub(super) fn at(&mut self, now: SystemTime) -> &[Arc<CertifiedKey>; 2] {
        let term = term_at(now);
        if term != self.term {
            self.certificates = [self.obtain(term), self.obtain(term + 1)];
            self.term = term;
            if let Some(folder) = &self.folder {
                remove_before(folder, term);
            }
            let hashes = self.certificates.each_ref().map(super::hash).join(",");
            tracing::info!("renewed the certificate for browsers; links now take cert={hashes}");
        }
        &self.certificates
    }

    fn obtain(&self, term: u64) -> Arc<CertifiedKey> {
        if let Some(held) = (self.term..).zip(&self.certificates).find(|(own, _)| *own == term) {
            return held.1.clone();
        }
        let Some(folder) = &self.folder else { return unsaved(term) };
        load_or_create(folder, term).unwrap_or_else(|error| {
            tracing::warn!("the next certificate will not outlast a restart: {error}");
            unsaved(term)
        })
    }
}

fn term_at(now: SystemTime) -> u64 {
    now.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() / TERM_SECONDS
}

fn params(term: u64) -> CertificateParams {
    let start = |term| rcgen::date_time_ymd(1970, 1, 1) + Duration::from_secs(term * TERM_SECONDS);
    let mut params = CertificateParams::new([tls::SERVER_NAME.to_owned()]).expect("a valid name");
    (params.not_before, params.not_after) = (start(term) - MARGIN, start(term + 1) + MARGIN);
    params
}

/// A certificate and its own new key, as PEM.
fn generate(term: u64) -> String {
    let pair = key::generate();
    let certificate = params(term).self_signed(&pair).expect("a new key can sign its certificate");
    certificate.pem() + &pair.serialize_pem()
}

fn unsaved(term: u64) -> Arc<CertifiedKey> {
    let file = (Path::new(""), &*generate(term));
    pem::certify(file, file).expect("a new certificate is sound")
}

fn load_or_create(folder: &Path, term: u64) -> Result<Arc<CertifiedKey>, CertificateError> {
    let path = folder.join(format!("{term}.pem"));
    let io_error = |cause| CertificateError::Io { path: path.clone(), cause };
    let certify = |text: &str| pem::certify((&path, text), (&path, text));
    if let Some(text) = files::read_text(&path).map_err(io_error)? {
        if let Ok(certified) = certify(&text) {
            return Ok(certified);
        }
        // Unlike the relay's key, nothing lasting depends on it.
        tracing::warn!("replacing the damaged certificate {}", path.display());
        fs::remove_file(&path).map_err(io_error)?;
    }
    certify(&files::create_or_read(&path, &generate(term)).map_err(io_error)?)
}

/// A file that stays does no harm, so failures are ignored.
fn remove_before(folder: &Path, term: u64) {
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = file.file_name();
        let own = name.to_str().and_then(|name| name.strip_suffix(".pem")?.parse::<u64>().ok());
        if own.is_some_and(|own| own < term) {
            let _ = fs::remove_file(file.path());
        }
    }
}

#[cfg(test)]
mod tests;
