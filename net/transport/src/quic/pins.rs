//! The keys that relays had when first met.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::files;
use crate::{Address, ConnectError, Fingerprint};

const FORMAT_VERSION: u32 = 1;
/// How much of an address goes into a file name, which leaves room under Windows' path limit.
const MAX_READABLE_NAME_BYTES: usize = 64;

/// The pinned keys under a data folder, as one text file in `pins/` for each address.
///
/// A file is created whole and never rewritten, so processes can share the folder without locks.
/// It holds one fingerprint, after an optional `version = 1`; blank lines and `#` comments are ignored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PinStore {
    folder: PathBuf,
}

impl PinStore {
    /// The store under `data_dir`. Nothing is created until a key is pinned.
    pub fn new(data_dir: impl AsRef<Path>) -> Self {
        Self { folder: data_dir.as_ref().join("pins") }
    }

    /// The key pinned for `address`, if any.
    pub fn get(&self, address: &Address) -> Result<Option<Fingerprint>, PinError> {
        let path = self.path(address);
        files::read_text(&path)
            .and_then(|text| text.map(|text| parse(&text, address)).transpose())
            .map_err(|cause| PinError { path, cause })
    }

    /// Pins `fingerprint` unless `address` already has a pin, and returns the pin that it now has.
    pub fn pin(
        &self,
        address: &Address,
        fingerprint: Fingerprint,
    ) -> Result<Fingerprint, PinError> {
        let path = self.path(address);
        let text = format!("# The key of the Retick relay at {address}\n{fingerprint}\n");
        files::create_or_read(&path, &text)
            .and_then(|text| parse(&text, address))
            .map_err(|cause| PinError { path, cause })
    }

    /// Drops the pin for `address`, even a damaged one. Returns whether there was one.
    pub fn forget(&self, address: &Address) -> Result<bool, PinError> {
        let path = self.path(address);
        match std::fs::remove_file(&path) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            Err(cause) => Err(PinError { path, cause }),
        }
    }

    fn path(&self, address: &Address) -> PathBuf {
        self.folder.join(file_name(address))
    }
}

/// The hash keeps apart addresses that read alike once made safe. The prefix keeps a host such as
/// `con.example` from naming a Windows device.
fn file_name(address: &Address) -> String {
    let address = address.to_string();
    let readable: String = (address.chars().take(MAX_READABLE_NAME_BYTES))
        .map(|c| if c.is_ascii_alphanumeric() || c == '.' || c == '-' { c } else { '_' })
        .collect();
    let hash = ring::digest::digest(&ring::digest::SHA256, address.as_bytes());
    let hash: String = hash.as_ref()[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("relay-{readable}-{hash}.txt")
}

fn parse(text: &str, address: &Address) -> io::Result<Fingerprint> {
    let damaged = |fault: &str| {
        let advice = format!("{fault}. Correct it, or run again with `--forget-key {address}`");
        io::Error::new(ErrorKind::InvalidData, advice)
    };
    let mut lines = (text.split(['\n', '\r']))
        .map(|line| line.split_once('#').map_or(line, |(value, _)| value).trim())
        .filter(|line| !line.is_empty())
        .peekable();
    if let Some(line) = lines.next_if(|line| line.starts_with("version")) {
        match line.split_once('=').map(|(_, number)| number.trim().parse()) {
            Some(Ok(FORMAT_VERSION)) => {}
            Some(Ok(later)) if later > FORMAT_VERSION => {
                let cause =
                    format!("it has version {later}, which needs a later release of Retick");
                return Err(io::Error::new(ErrorKind::InvalidData, cause));
            }
            _ => return Err(damaged("its version must be written as `version = 1`")),
        }
    }
    let first = lines.next().ok_or_else(|| damaged("it holds no fingerprint"))?;
    let fingerprint = first.parse::<Fingerprint>().map_err(|fault| damaged(&fault.to_string()))?;
    match lines.next() {
        Some(_) => Err(damaged("there is more after the fingerprint")),
        None => Ok(fingerprint),
    }
}

/// A pin's file is damaged, or could not be read, written or removed.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the pinned key in {}: {cause}", path.display())]
pub struct PinError {
    path: PathBuf,
    cause: io::Error,
}

impl From<PinError> for ConnectError {
    fn from(PinError { path, cause }: PinError) -> Self {
        Self::PinFile { path, cause }
    }
}
