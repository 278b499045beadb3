//! The keys and pins of `format-samples/`.

use std::fs;
use std::path::{Path, PathBuf};

use retick_transport::quic::{PinStore, RelayKey};
use retick_transport::{Address, Fingerprint};
use tempfile::TempDir;

use crate::DataDir;
use crate::data_dir::{PLAYER_KEY, TOKEN_KEY};
use crate::page_secret::{self, Entry};
use crate::secret::{as_guest, hex};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../format-samples");
const RELAY_FINGERPRINT: &str = "5717c2aa3d5779ea5d7a94e262a863a1a57eb761ec8607a83d0f2e5b92a5500f";
const PIN: &str = "pins/relay-relay.example.com_40000-759c46a2bf9f4bc2.txt";

fn sample(name: &str) -> String {
    fs::read_to_string(format!("{FOLDER}/data-folder-v1/{name}")).unwrap()
}

/// The samples stay as they are, whatever the code under test does.
fn folder_with(name: &str, bytes: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    (folder, path)
}

fn address() -> Address {
    "Relay.example.com".parse().unwrap()
}

fn fingerprint() -> Fingerprint {
    RELAY_FINGERPRINT.parse().unwrap()
}

#[test]
fn key_files_give_their_keys_and_are_written_the_same() {
    let (folder, _) = folder_with("player.key", sample("player.key"));
    fs::write(folder.path().join("token.key"), sample("token.key")).unwrap();
    let data_dir = DataDir::new(folder.path());
    let player = hex(&data_dir.player_key().unwrap().public().to_bytes());
    assert_eq!(player, "8139770ea87d175f56a35466c34c7ecccb8d8a91b4ee37a25df60f5b8fc9b394");
    let signer = data_dir.token_signer().unwrap().verifier().to_string();
    assert_eq!(signer, "8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c");
    for (file, secret) in [(PLAYER_KEY, [2; 32]), (TOKEN_KEY, [1; 32])] {
        let text = sample(file.name);
        let (_comment, rest) = text.split_once('\n').unwrap();
        assert_eq!(file.text(secret), rest);
    }
}

#[test]
fn a_key_file_in_utf_16_is_not_called_damaged() {
    let text = format!("\u{feff}{}", PLAYER_KEY.text([2; 32]));
    let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let (folder, _) = folder_with("player.key", bytes);
    let error = DataDir::new(folder.path()).player_key().unwrap_err().to_string();
    assert!(error.ends_with("Save it as UTF-8"), "{error}");
}

#[test]
fn the_relays_key_has_the_fingerprint_that_was_pinned() {
    let (_folder, path) = folder_with("relay.key", sample("relay.key"));
    assert_eq!(RelayKey::load_or_create(path).unwrap().fingerprint(), fingerprint());

    let (folder, _) = folder_with(PIN, sample(PIN));
    assert_eq!(PinStore::new(folder.path()).get(&address()).unwrap(), Some(fingerprint()));
    let empty = tempfile::tempdir().unwrap();
    PinStore::new(empty.path()).pin(&address(), fingerprint()).unwrap();
    assert_eq!(fs::read_to_string(empty.path().join(PIN)).unwrap(), sample(PIN));
}

/// A pin that is not found again is no error, so any key would be taken in its place.
#[test]
fn pins_keep_their_file_names_for_every_kind_of_address() {
    for (address, name) in [
        ("192.0.2.1:7", "relay-192.0.2.1_7-1acc56f3b763fe05.txt"),
        ("[2001:db8::1]", "relay-_2001_db8__1__40000-d72876196608e476.txt"),
    ] {
        let (folder, _) = folder_with(&format!("pins/{name}"), RELAY_FINGERPRINT);
        let pinned = PinStore::new(folder.path()).get(&address.parse().unwrap()).unwrap();
        assert_eq!(pinned, Some(fingerprint()), "{address}");
    }
}

#[test]
fn a_pin_may_state_its_version_and_a_later_one_is_refused_and_kept() {
    for (line, expected) in [
        ("version = 1", RELAY_FINGERPRINT),
        ("version=2", "needs a later release"),
        ("version one", "`version = 1`"),
    ] {
        let text = format!("{line}\r\n{}", sample(PIN));
        let (folder, path) = folder_with(PIN, &text);
        let pinned = PinStore::new(folder.path()).pin(&address(), [9; 32].into());
        let outcome = pinned.map_or_else(|error| error.to_string(), |pin| pin.to_string());
        assert!(outcome.contains(expected), "{outcome}");
        assert_eq!(fs::read_to_string(path).unwrap(), text);
    }
}

#[test]
fn a_pages_secret_gives_the_same_key_and_guest_name() {
    let text = fs::read_to_string(Path::new(FOLDER).join("page-secret-v1.txt")).unwrap();
    assert_eq!(page_secret::parse(&text), Entry::Secret([3; 32]));
    assert_eq!(page_secret::to_text(&[3; 32]), text);
    let (name, key) = as_guest(page_secret::derive([3; 32], &address().to_string()));
    let expected = "f65693e51788262954e2b0a073d8e984fdcbf7a5bda12f368fc63c37ab036a1a";
    assert_eq!(hex(&key.public().to_bytes()), expected);
    assert_eq!(name.as_str(), format!("player-{}", &expected[..8]));

    assert_eq!(page_secret::parse("retick-page-secret 2 anything at all"), Entry::Later(2));
    assert_eq!(page_secret::parse(&text[..40]), Entry::Damaged);
}
