//! An ed25519 key pair as an owner-only text file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::sync::Arc;

use retick_protocol::PlayerKey;

use crate::Error;
use crate::secret::{Secret, hex, random, unhex};

const FORMAT_VERSION: &str = "1";
const MAX_KEY_FILE_BYTES: u64 = 4096;

pub(crate) struct KeyFile {
    pub(crate) name: &'static str,
    /// The file's first word.
    pub(crate) magic: &'static str,
    /// Completes "it is not".
    pub(crate) what: &'static str,
}

impl KeyFile {
    pub(crate) fn load_or_create(&self, folder: &Path) -> Result<Secret, Error> {
        let path = folder.join(self.name);
        let secret = match self.read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                self.create(folder, &path, random()?)
            }
            found => found,
        };
        secret.map_err(|cause| Error::KeyFile { path, cause: Arc::new(cause) })
    }

    /// The file appears whole or not at all, and is owner-only on Unix. Of processes that race, one
    /// wins and all use its key.
    fn create(&self, folder: &Path, path: &Path, secret: Secret) -> io::Result<Secret> {
        let folder = Path::new(".").join(folder);
        fs::create_dir_all(&folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
        draft.write_all(self.text(secret).as_bytes())?;
        draft.as_file().sync_all()?;
        match draft.persist_noclobber(path) {
            Ok(_) => {
                // Makes the new name survive a power cut, on file systems that offer it.
                #[cfg(unix)]
                let _ = File::open(&folder).and_then(|folder| folder.sync_all());
                Ok(secret)
            }
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => self.read(path),
            Err(failure) => Err(failure.error),
        }
    }

    /// The public half also shows up a changed digit: any 32 bytes are a valid secret.
    pub(crate) fn text(&self, secret: Secret) -> String {
        let (magic, public) = (self.magic, hex(&public_half(secret)));
        format!("{magic} {FORMAT_VERSION}\nsecret {}\npublic {public}\n", hex(&secret))
    }

    fn read(&self, path: &Path) -> io::Result<Secret> {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_KEY_FILE_BYTES).read_to_end(&mut bytes)?;
        self.parse(&String::from_utf8_lossy(&bytes))
            .map_err(|why| io::Error::new(ErrorKind::InvalidData, why))
    }

    fn parse(&self, text: &str) -> Result<Secret, String> {
        let damaged = |fault: &str| format!("{fault}. Restore it, or delete it to get a new key");
        let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
        let lines = lines.map(|line| line.split_once('#').map_or(line, |(before, _)| before));
        let words: Vec<&str> = lines.flat_map(str::split_whitespace).collect();
        match words[..] {
            [] => Err(damaged("it is empty")),
            // The byte order mark of UTF-16, which is no UTF-8.
            [first, ..] if first.starts_with('\u{fffd}') && text.contains('\0') => {
                Err("it is not UTF-8 text. Save it as UTF-8".to_owned())
            }
            [magic, ..] if magic != self.magic => Err(damaged(&format!("it is not {}", self.what))),
            [_, FORMAT_VERSION, "secret", secret, "public", public] => (unhex(secret))
                .filter(|&secret| unhex(public) == Some(public_half(secret)))
                .ok_or_else(|| damaged("it is damaged: its two halves do not match")),
            [_, version, ..] if version.parse::<u32>().is_ok_and(|version| version > 1) => {
                Err(format!("it has format {version}, which needs a later release of Retick"))
            }
            _ => Err(damaged("it is damaged: parts are missing or out of place")),
        }
    }
}

fn public_half(secret: Secret) -> [u8; 32] {
    PlayerKey::from_secret(secret).public().to_bytes()
}
