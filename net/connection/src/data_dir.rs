//! Who a player is, and the folder that remembers it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use directories::ProjectDirs;
use retick_protocol::{Name, PlayerKey};
use retick_transport::Address;
use retick_transport::quic::{PinStore, QuicConnector, Trust};

use crate::Error;

const KEY_FILE: &str = "player.key";
const MAGIC: &str = "retick-player-key";
const FORMAT_VERSION: &str = "1";
const MAX_KEY_FILE_BYTES: u64 = 4096;

/// The folder that holds a player's key, the pinned keys of relays, reports and replays. Any number
/// of processes can share it. Nothing is created until it is needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataDir(PathBuf);

impl DataDir {
    /// This folder.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// The folder `retick` in the platform's usual place for a user's data.
    pub fn usual() -> Result<Self, Error> {
        let folders = ProjectDirs::from("", "", "retick").ok_or(Error::NoDataDir)?;
        Ok(Self::new(folders.data_local_dir()))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Reaches the relay at `address` over QUIC, and pins its key here on first use.
    pub fn connector(&self, address: Address) -> QuicConnector {
        QuicConnector::new(address, Trust::FirstUse(PinStore::new(&self.0)))
    }

    /// The player's key, which is made on first use. With the same name, it returns to the same
    /// seat. A damaged file is an error, and is never replaced.
    pub fn player_key(&self) -> Result<PlayerKey, Error> {
        let path = self.0.join(KEY_FILE);
        let key = match read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => create(&self.0, &path, random()?),
            found => found,
        };
        key.map_err(|cause| Error::KeyFile { path, cause: Arc::new(cause) })
    }
}

/// A name and a key that nobody else has and no file keeps. They last through lost links, but not
/// through a restart.
pub fn guest() -> Result<(Name, PlayerKey), Error> {
    let key = PlayerKey::from_secret(random()?);
    let name = format!("player-{}", hex(&key.public().to_bytes()[..4]));
    Ok((Name::new(&name).expect("it is short and printable"), key))
}

fn random() -> Result<[u8; 32], Error> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)
        .map_err(|cause| Error::System(format!("the system gave no randomness: {cause}")))?;
    Ok(secret)
}

/// The file appears whole or not at all, and is owner-only on Unix. Of processes that race, one
/// wins and all use its key.
fn create(folder: &Path, path: &Path, secret: [u8; 32]) -> io::Result<PlayerKey> {
    let folder = Path::new(".").join(folder);
    fs::create_dir_all(&folder)?;
    let key = PlayerKey::from_secret(secret);
    let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
    // The public half is there to show up a changed digit: any 32 bytes are a valid secret.
    let (secret, public) = (hex(&secret), key.public());
    writeln!(draft, "{MAGIC} {FORMAT_VERSION}\nsecret {secret}\npublic {public}")?;
    draft.as_file().sync_all()?;
    match draft.persist_noclobber(path) {
        Ok(_) => {
            // Makes the new name survive a power cut, on file systems that offer it.
            #[cfg(unix)]
            let _ = File::open(&folder).and_then(|folder| folder.sync_all());
            Ok(key)
        }
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => read(path),
        Err(failure) => Err(failure.error),
    }
}

fn read(path: &Path) -> io::Result<PlayerKey> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_KEY_FILE_BYTES).read_to_end(&mut bytes)?;
    parse(&String::from_utf8_lossy(&bytes))
        .map_err(|why| io::Error::new(ErrorKind::InvalidData, why))
}

fn parse(text: &str) -> Result<PlayerKey, String> {
    let damaged = |fault: &str| format!("{fault}. Restore it, or delete it to get a new key");
    let words: Vec<&str> = text.trim_start_matches('\u{feff}').split_whitespace().collect();
    match words[..] {
        [MAGIC, FORMAT_VERSION, "secret", secret, "public", public] => (unhex(secret))
            .map(PlayerKey::from_secret)
            .filter(|key| unhex(public) == Some(key.public().to_bytes()))
            .ok_or_else(|| damaged("it is damaged: its two halves do not match")),
        [MAGIC, version, ..] if version.parse::<u32>().is_ok_and(|version| version > 1) => {
            Err(format!("it has format {version}, which needs a later release of Retick"))
        }
        [MAGIC, ..] => Err(damaged("it is damaged: parts are missing or out of place")),
        [] => Err(damaged("it is empty")),
        _ => Err(damaged("it is not a player's key")),
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn unhex(text: &str) -> Option<[u8; 32]> {
    let digits: Vec<u32> = text.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    (digits.len() == 64)
        .then(|| std::array::from_fn(|i| (digits[2 * i] << 4 | digits[2 * i + 1]) as u8))
}
