//! The relay's key, and a client's pin of it.

use std::fs;
use std::path::{Path, PathBuf};

use retick_transport::quic::{KeyError, PinStore, QuicConnector, RelayKey, Trust};
use retick_transport::{Address, CloseCode, ConnectError, Connector, Fingerprint, Listener};

use crate::common::{PATIENCE, listen};

fn only_pin(data_dir: &Path) -> PathBuf {
    let files: Vec<_> = fs::read_dir(data_dir.join("pins")).unwrap().collect();
    assert_eq!(files.len(), 1);
    files[0].as_ref().unwrap().path()
}

#[test]
fn relays_that_start_together_or_later_have_one_key() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new folder").join("relay.key");
    let load = || RelayKey::load_or_create(&path).unwrap().fingerprint();
    let first = std::thread::scope(|s| [(); 4].map(|()| s.spawn(load)).map(|t| t.join().unwrap()));
    assert_eq!(first, [load(); 4]);
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn a_damaged_key_file_is_an_error_and_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("relay.key");
    fs::write(&path, "half a key").unwrap();
    assert!(matches!(RelayKey::load_or_create(&path), Err(KeyError::Damaged { .. })));
    assert_eq!(fs::read_to_string(&path).unwrap(), "half a key");
}

#[test]
fn a_changed_key_is_refused_until_the_pin_is_forgotten() {
    let folder = tempfile::tempdir().unwrap();
    let pins = PinStore::new(folder.path());
    let (old_key, new_key) = (RelayKey::ephemeral(), RelayKey::ephemeral());
    let mut listener = listen("127.0.0.1:0", &old_key);
    let address = Address::from(listener.local_address());
    let connector = QuicConnector::new(address.clone(), Trust::FirstUse(pins.clone()));
    for _first_use_then_pinned in 0..2 {
        connector.connect().wait().unwrap();
        assert_eq!(pins.get(&address).unwrap(), Some(old_key.fingerprint()));
    }
    listener.close(CloseCode(0), "");
    assert!(listener.wait_finished(PATIENCE));

    let mut listener = listen(&address.to_string(), &new_key);
    let error = connector.connect().wait().unwrap_err();
    assert!(!error.is_transient());
    let [old, new] = [&old_key, &new_key].map(|key| key.fingerprint().to_string());
    for part in [old, new, format!("--forget-key {address}")] {
        assert!(error.to_string().contains(&part), "{error}");
    }
    assert!(listener.accept().is_none());

    assert!(pins.forget(&address).unwrap());
    assert!(!pins.forget(&address).unwrap());
    assert_eq!(connector.connect().wait().unwrap().relay_fingerprint(), new_key.fingerprint());
}

#[test]
fn a_key_other_than_the_named_one_is_refused() {
    let listener = listen("127.0.0.1:0", &RelayKey::ephemeral());
    let trust = Trust::Only(Fingerprint::from([1; 32]));
    let outcome = QuicConnector::new(listener.local_address().into(), trust).connect().wait();
    assert!(matches!(outcome, Err(ConnectError::UnexpectedKey { .. })), "{outcome:?}");
}

#[test]
fn a_pin_survives_a_windows_editor_and_a_damaged_one_is_not_trusted_anew() {
    let folder = tempfile::tempdir().unwrap();
    let (pins, key) = (PinStore::new(folder.path()), RelayKey::ephemeral());
    let listener = listen("127.0.0.1:0", &key);
    let address = Address::from(listener.local_address());
    pins.pin(&address, key.fingerprint()).unwrap();
    let path = only_pin(folder.path());

    let text = format!("\u{feff}{}", fs::read_to_string(&path).unwrap().replace('\n', "\r\n"));
    fs::write(&path, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    assert_eq!(pins.get(&address).unwrap(), Some(key.fingerprint()));

    fs::write(&path, "").unwrap();
    let error = QuicConnector::new(address, Trust::FirstUse(pins)).connect().wait().unwrap_err();
    assert!(matches!(error, ConnectError::PinFile { .. }), "{error}");
    assert!(error.to_string().contains("--forget-key"), "{error}");
}

#[test]
fn a_pins_file_name_is_legal_on_windows() {
    let folder = tempfile::tempdir().unwrap();
    PinStore::new(folder.path()).pin(&"[::1]:7".parse().unwrap(), [1; 32].into()).unwrap();
    let name = only_pin(folder.path()).file_name().unwrap().to_str().unwrap().to_owned();
    assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)), "{name}");
}
