//! Spent tokens, kept until they expire.
//!
//! A file is a row of slots of one size, and the first names the format. Slots are made ahead of
//! need and used again once they expire, so a full disk does not stop admission, and no file is
//! ever rewritten. Each running relay holds one file, and reads them all when it starts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tracing::warn;

use super::{Shared, Storage, state};

const MAGIC: &[u8; 8] = b"RTKSPENT";
const FORMAT_VERSION: u16 = 1;
/// It divides a sector, so no slot is ever half written.
const SLOT_BYTES: usize = 128;
const MAX_ENTRY_BYTES: usize = 112;
/// A file begins with this many, and grows by as many.
pub(super) const GROWTH_SLOTS: u64 = 2048;
const MAX_FILE_SLOTS: u64 = 1 << 20;
/// How many relays can run on one data folder with tokens.
const MAX_TOKEN_FILES: u32 = 256;

type Slot = [u8; SLOT_BYTES];

/// This relay's file of spent tokens.
pub(crate) struct SpentTokens {
    shared: Arc<Shared>,
    file: File,
    path: PathBuf,
    /// Every slot but the first, as the time until which it is needed and its number.
    slots: BinaryHeap<Reverse<(u64, u64)>>,
}

impl Storage {
    /// Also returns every entry that is still needed at `now_unix_s`.
    pub(crate) fn spent_tokens(&self, now_unix_s: u64) -> io::Result<(SpentTokens, Vec<Vec<u8>>)> {
        let folder = state::folder(&self.shared.data_dir);
        self.open_tokens(now_unix_s).map_err(|cause| {
            let text = format!("cannot keep spent tokens in {}: {cause}", folder.display());
            io::Error::new(cause.kind(), text)
        })
    }

    fn open_tokens(&self, now_unix_s: u64) -> io::Result<(SpentTokens, Vec<Vec<u8>>)> {
        let folder = state::create_folder(&self.shared.data_dir)?;
        let (mut own, mut entries) = (None, Vec::new());
        for number in 1..=MAX_TOKEN_FILES {
            let path = folder.join(format!("spent-{number}.tokens"));
            if own.is_some() && !fs::exists(&path)? {
                continue;
            }
            let file = state::owner_only().open(&path)?;
            let is_ours = own.is_none() && state::try_lock(&file)?;
            let slots = match read(&file, &path, now_unix_s, &mut entries) {
                Ok(slots) => slots,
                // To go on without it would make its tokens good again.
                Err(Unread::Later(version)) => {
                    return Err(io::Error::other(format!(
                        "{} {}. Move it away to start all the same: its tokens can then be used again",
                        path.display(),
                        state::needs_later_release(version)
                    )));
                }
                Err(Unread::Other(cause)) => {
                    // That includes, on Windows, a file that a running relay has locked.
                    warn!("{} is left as it is, and not read: {cause}", path.display());
                    continue;
                }
            };
            if is_ours {
                own = Some(SpentTokens { shared: self.shared.clone(), file, path, slots });
            }
        }
        let mut own = own.ok_or_else(|| io::Error::other("every file for them is taken"))?;
        // A full disk must not keep a relay from resuming its matches.
        if own.slots.is_empty()
            && let Err(cause) = own.grow()
        {
            warn!("tokens are refused until {} can be written: {cause}", own.path.display());
        }
        Ok((own, entries))
    }
}

impl SpentTokens {
    /// When this returns, `entry` would survive a kill. If it fails, the token must be refused.
    pub(crate) fn record(
        &mut self,
        now_unix_s: u64,
        keep_until_unix_s: u64,
        entry: &[u8],
    ) -> io::Result<()> {
        let slot = encode(keep_until_unix_s, entry)?;
        if self.slots.peek().is_none_or(|&Reverse((until, _))| is_needed(until, now_unix_s)) {
            self.grow()?;
        }
        let &Reverse((_, number)) = self.slots.peek().expect("it has a free slot");
        self.write(number, &slot)?;
        self.slots.pop();
        self.slots.push(Reverse((keep_until_unix_s, number)));
        Ok(())
    }

    /// The zeros are written, because a hole would reserve nothing.
    fn grow(&mut self) -> io::Result<()> {
        let first = self.slots.len() as u64 + 1;
        if first > MAX_FILE_SLOTS {
            let cause = format!("{MAX_FILE_SLOTS} spent tokens have yet to expire");
            return Err(io::Error::new(ErrorKind::QuotaExceeded, cause));
        }
        if first == 1 {
            self.write(0, &header())?;
            self.shared.unsynced.named(&self.path);
        }
        self.write(first, &vec![0; GROWTH_SLOTS as usize * SLOT_BYTES])?;
        self.slots.extend((first..first + GROWTH_SLOTS).map(|number| Reverse((0, number))));
        Ok(())
    }

    fn write(&mut self, first_slot: u64, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(first_slot * SLOT_BYTES as u64))?;
        self.shared.disk.write(&self.file, bytes)?;
        self.shared.unsynced.written(&self.path);
        Ok(())
    }
}

fn is_needed(until_unix_s: u64, now_unix_s: u64) -> bool {
    until_unix_s != 0 && until_unix_s >= now_unix_s
}

fn header() -> Slot {
    let mut slot = [0; SLOT_BYTES];
    slot[..8].copy_from_slice(MAGIC);
    slot[8..10].copy_from_slice(&FORMAT_VERSION.to_le_bytes());
    slot
}

/// The CRC-32 of the rest, the time, the entry's length, the entry, and zeros.
fn encode(until_unix_s: u64, entry: &[u8]) -> io::Result<Slot> {
    if entry.len() > MAX_ENTRY_BYTES {
        return Err(io::Error::new(ErrorKind::InvalidInput, "a spent token's entry is too long"));
    }
    let mut slot = [0; SLOT_BYTES];
    slot[4..12].copy_from_slice(&until_unix_s.to_le_bytes());
    slot[12] = entry.len() as u8;
    slot[13..][..entry.len()].copy_from_slice(entry);
    let crc = crc32fast::hash(&slot[4..]);
    slot[..4].copy_from_slice(&crc.to_le_bytes());
    Ok(slot)
}

fn decode(slot: &Slot) -> Option<(u64, &[u8])> {
    let (crc, rest) = slot.split_first_chunk()?;
    let (until, after) = rest.split_first_chunk()?;
    let entry = after[1..].get(..usize::from(after[0]))?;
    (crc32fast::hash(rest) == u32::from_le_bytes(*crc)).then(|| (u64::from_le_bytes(*until), entry))
}

enum Unread {
    /// It has this format version.
    Later(u16),
    Other(io::Error),
}

impl From<io::Error> for Unread {
    fn from(cause: io::Error) -> Self {
        Self::Other(cause)
    }
}

/// Adds the entries that are still needed to `entries`, and returns the slots.
fn read(
    file: &File,
    path: &Path,
    now_unix_s: u64,
    entries: &mut Vec<Vec<u8>>,
) -> Result<BinaryHeap<Reverse<(u64, u64)>>, Unread> {
    let (length, mut reader) = (file.metadata()?.len(), BufReader::new(file));
    let mut slot = [0; SLOT_BYTES];
    let begun = length.min(SLOT_BYTES as u64) as usize;
    reader.read_exact(&mut slot[..begun])?;
    let version = u16::from_le_bytes([slot[8], slot[9]]);
    if slot.starts_with(MAGIC) && version > FORMAT_VERSION {
        return Err(Unread::Later(version));
    }
    if slot[..begun] != header()[..begun] {
        return Err(io::Error::other("it is damaged").into());
    }
    let (mut slots, mut damaged) = (BinaryHeap::new(), 0);
    for number in 1..(length / SLOT_BYTES as u64).min(MAX_FILE_SLOTS + 1) {
        reader.read_exact(&mut slot)?;
        let found = decode(&slot);
        damaged += usize::from(found.is_none() && slot != [0; SLOT_BYTES]);
        let (until, entry) = found.unwrap_or_default();
        entries.extend(is_needed(until, now_unix_s).then(|| entry.to_vec()));
        slots.push(Reverse((until, number)));
    }
    if damaged > 0 {
        warn!("{damaged} spent tokens in {} are damaged, and forgotten", path.display());
    }
    Ok(slots)
}
