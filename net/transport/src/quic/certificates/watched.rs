//! A certificate in files that something else renews.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::pki_types::UnixTime;
use rustls::server::ParsedCertificate;
use rustls::sign::CertifiedKey;
use rustls::{Error, RootCertStore};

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
        let mut watched = Self { chain, private_key, certified, read_at: now, last_fault: None };
        watched.note(watched.misdating());
        Ok(watched)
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
        let fault = match load(&self.chain, &self.private_key) {
            Ok(certified) => {
                if certified.cert != self.certified.cert {
                    tracing::info!("loaded a new certificate from {}", self.chain.display());
                }
                self.certified = certified;
                self.misdating()
            }
            Err(error) => Some(format!("keeping the old certificate: {error}")),
        };
        self.note(fault);
    }

    fn note(&mut self, fault: Option<String>) {
        if let Some(new) = fault.as_ref().filter(|_| fault != self.last_fault) {
            tracing::warn!("{new}");
        }
        self.last_fault = fault;
    }

    /// Why browsers refuse the certificate for its dates, if they do.
    fn misdating(&self) -> Option<String> {
        use rustls::CertificateError::{ExpiredContext, NotValidYetContext};
        let own = ParsedCertificate::try_from(self.certified.cert.first()?).ok()?;
        let now = UnixTime::since_unix_epoch(self.read_at.duration_since(UNIX_EPOCH).ok()?);
        // This always fails, as there is no authority, but it looks at the dates first.
        let verdict =
            verify_server_cert_signed_by_trust_anchor(&own, &RootCertStore::empty(), &[], now, &[]);
        let what = match verdict {
            Err(Error::InvalidCertificate(ExpiredContext { not_after, .. })) => {
                format!("expired on {}", date(not_after))
            }
            Err(Error::InvalidCertificate(NotValidYetContext { not_before, .. })) => {
                format!("is not valid before {}", date(not_before))
            }
            _ => return None,
        };
        Some(format!(
            "the certificate in {} {what}, so browsers refuse it. Renew it, or check this machine's clock",
            self.chain.display()
        ))
    }
}

fn date(time: UnixTime) -> String {
    (rcgen::date_time_ymd(1970, 1, 1) + Duration::from_secs(time.as_secs())).date().to_string()
}

fn load(chain: &Path, private_key: &Path) -> Result<Arc<CertifiedKey>, CertificateError> {
    pem::certify((chain, &read(chain)?), (private_key, &read(private_key)?))
}

fn read(path: &Path) -> Result<String, CertificateError> {
    let missing = || io::Error::new(io::ErrorKind::NotFound, "there is no such file");
    (files::read_text(path).and_then(|text| text.ok_or_else(missing)))
        .map_err(|cause| CertificateError::Io { path: path.to_owned(), cause })
}

#[cfg(test)]
mod tests {
    use rcgen::{CertificateParams, date_time_ymd};

    use super::*;
    use crate::quic::key;

    #[test]
    fn a_certificate_outside_its_dates_is_a_fault_until_it_is_renewed() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("site.pem");
        let write = |from, until| {
            let (mut params, pair) = (CertificateParams::default(), key::generate());
            params.not_before = date_time_ymd(from, 1, 1);
            params.not_after = date_time_ymd(until, 3, 4);
            std::fs::write(&file, params.self_signed(&pair).unwrap().pem() + &pair.serialize_pem())
                .unwrap();
        };
        let year = |year| SystemTime::from(date_time_ymd(year, 6, 1));
        let fault_in = |watched: &mut Watched, now| {
            watched.at(year(now));
            watched.last_fault.clone().unwrap_or_default()
        };

        write(2020, 2021);
        let mut watched = Watched::load(&file, &file, year(2021)).unwrap();
        assert!(watched.last_fault.as_ref().unwrap().contains("site.pem expired on 2021-03-04"));
        write(2023, 2025);
        assert!(fault_in(&mut watched, 2022).contains("is not valid before 2023-01-01"));
        assert_eq!(fault_in(&mut watched, 2024), "");
        assert!(fault_in(&mut watched, 2025).contains("expired on 2025-03-04"));
    }
}
