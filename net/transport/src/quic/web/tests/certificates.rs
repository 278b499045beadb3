//! What browsers are shown as time passes and files change, and that native clients never notice.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::*;
use crate::quic::{
    CertificateError, PinStore, QuicConnector, RelayKey, Trust, WebTransportConnector,
};
use crate::{Address, Connector};

const TERM: Duration = Duration::from_secs(12 * 24 * 3600);
const RSA: &str = include_str!("rsa.pem");

#[derive(Clone)]
struct Clock(Arc<Mutex<SystemTime>>);

impl Clock {
    /// Ahead of the real one, by which certificates are first made.
    fn new() -> Self {
        Self(Arc::new(Mutex::new(SystemTime::now() + TERM)))
    }

    fn drive(&self, certificates: Certificates) -> Certificates {
        let now = self.0.clone();
        certificates.with_clock(move || *now.lock().unwrap())
    }

    fn advance(&self, time: Duration) {
        *self.0.lock().unwrap() += time;
    }
}

fn hash(certificate: &[u8]) -> String {
    let hash = ring::digest::digest(&ring::digest::SHA256, certificate);
    hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn hashes_in(pem: &str) -> Vec<String> {
    CertificateDer::pem_slice_iter(pem.as_bytes()).map(|der| hash(&der.unwrap())).collect()
}

async fn shown_to_browsers(listener: &QuicListener) -> Vec<String> {
    let identity = connect_as_browser(listener).await.peer_identity().unwrap();
    identity.downcast::<Vec<CertificateDer>>().unwrap().iter().map(|der| hash(der)).collect()
}

fn assert_pin_holds(listener: &QuicListener, key: &RelayKey, data_dir: &Path) {
    let (address, pins) = (Address::from(listener.local_address()), PinStore::new(data_dir));
    let trust = Trust::FirstUse(pins.clone());
    WebTransportConnector::new(address.clone(), trust.clone()).connect().wait().unwrap();
    QuicConnector::new(address.clone(), trust).connect().wait().unwrap();
    assert_eq!(pins.get(&address).unwrap(), Some(key.fingerprint()));
}

/// A certificate and its key.
fn ecdsa() -> (String, String) {
    let made = rcgen::generate_simple_self_signed(["relay.test".to_owned()]).unwrap();
    (made.cert.pem(), made.signing_key.serialize_pem())
}

fn paths(folder: &Path) -> (PathBuf, PathBuf) {
    (folder.join("fullchain.pem"), folder.join("privkey.pem"))
}

#[tokio::test]
async fn each_renewal_shows_the_hash_announced_before_and_pins_hold() {
    let (folder, key, clock) = (tempfile::tempdir().unwrap(), RelayKey::ephemeral(), Clock::new());
    let certificates = clock.drive(Certificates::self_signed(&key, &folder).unwrap());
    let listener = listen(&certificates, Origins::any(), PortSettings::default());
    for _ in 0..3 {
        let announced = certificates.hashes();
        assert_ne!(announced[0], announced[1]);
        assert_eq!(shown_to_browsers(&listener).await, announced[..1]);
        assert_pin_holds(&listener, &key, folder.path());
        clock.advance(TERM);
        assert_eq!(shown_to_browsers(&listener).await, announced[1..]);
    }
    assert_eq!(fs::read_dir(folder.path().join("certificates")).unwrap().count(), 2);
}

#[test]
fn hashes_outlast_a_restart_and_a_damaged_file_is_replaced() {
    let (folder, key, clock) = (tempfile::tempdir().unwrap(), RelayKey::ephemeral(), Clock::new());
    let start = || clock.drive(Certificates::self_signed(&key, &folder).unwrap()).hashes();
    let first = start();
    assert_eq!(start(), first);
    clock.advance(TERM);
    assert_eq!(start()[0], first[1]);
    for file in fs::read_dir(folder.path().join("certificates")).unwrap() {
        fs::write(file.unwrap().path(), "half a file").unwrap();
    }
    let replaced = start();
    assert_ne!(replaced[0], first[1]);
    assert_eq!(start(), replaced);
}

#[test]
fn a_folder_that_cannot_be_written_stops_a_start_but_not_a_renewal() {
    let (folder, key, clock) = (tempfile::tempdir().unwrap(), RelayKey::ephemeral(), Clock::new());
    let certificates = clock.drive(Certificates::self_signed(&key, &folder).unwrap());
    let announced = certificates.hashes();
    fs::remove_dir_all(folder.path().join("certificates")).unwrap();
    fs::write(folder.path().join("certificates"), "in the way").unwrap();
    clock.advance(TERM);
    assert_eq!(certificates.hashes()[0], announced[1]);
    assert!(matches!(Certificates::self_signed(&key, &folder), Err(CertificateError::Io { .. })));
}

#[tokio::test]
async fn files_are_reloaded_once_they_are_sound_and_pins_hold() {
    let (folder, key, clock) = (tempfile::tempdir().unwrap(), RelayKey::ephemeral(), Clock::new());
    let (chain_file, key_file) = paths(folder.path());
    [&chain_file, &key_file].into_iter().for_each(|file| fs::write(file, RSA).unwrap());
    let certificates = clock.drive(Certificates::from_files(&key, &chain_file, &key_file).unwrap());
    assert!(certificates.is_from_files() && certificates.hashes().is_empty());
    let listener = listen(&certificates, Origins::any(), PortSettings::default());

    let (own, private_key) = ecdsa();
    let chain = own + &ecdsa().0;
    for (file, text, shown) in [
        (&chain_file, RSA, RSA),
        (&chain_file, "half a file", RSA),
        (&chain_file, &chain, RSA),
        (&key_file, &private_key, &chain),
    ] {
        fs::write(file, text).unwrap();
        clock.advance(Duration::from_secs(2));
        assert_eq!(shown_to_browsers(&listener).await, hashes_in(shown));
        assert_pin_holds(&listener, &key, folder.path());
    }
}

#[test]
fn a_missing_damaged_or_mismatched_file_is_named() {
    let (folder, key) = (tempfile::tempdir().unwrap(), RelayKey::ephemeral());
    let (chain_file, key_file) = paths(folder.path());
    let error = || Certificates::from_files(&key, &chain_file, &key_file).unwrap_err().to_string();
    assert!(error().contains("fullchain.pem for the relay's certificate: there is no such file"));
    let (chain, private_key) = ecdsa();
    let not_x509 = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
    for (chain, private_key, said) in [
        (&*private_key, &*private_key, "fullchain.pem holds no certificate"),
        (&chain[..200], &private_key, "fullchain.pem holds no certificate"),
        (not_x509, &private_key, "fullchain.pem holds no certificate"),
        (&chain, &chain, "privkey.pem holds no usable private key"),
        (&chain, &ecdsa().1, "privkey.pem does not belong"),
        (RSA, &private_key, "privkey.pem does not belong"),
    ] {
        fs::write(&chain_file, chain).unwrap();
        fs::write(&key_file, private_key).unwrap();
        assert!(error().contains(said), "{}", error());
    }
}
