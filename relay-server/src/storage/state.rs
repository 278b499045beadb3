//! The owner-only folder, and a running match's files in it.
//!
//! The replay `replays/STEM.replay` has `state/STEM.state`, which is replaced as a whole, and so
//! `state/STEM.lock` besides, which stays the same file for as long as a relay holds it.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use retick::ecs::State;
use retick_connection::DataDir;
use tracing::error;

use super::Shared;

const MAGIC: [u8; 8] = *b"RTKSTATE";
const FORMAT_VERSION: u16 = 1;
const MAX_STATE_FILE_BYTES: u64 = 16 << 20;

pub(super) const STATE: &str = "state";
pub(super) const LOCK: &str = "lock";
const DRAFT: &str = "draft";
/// A state file that could not be resumed.
pub(super) const ASIDE: &str = "aside";

pub(super) fn folder(data_dir: &DataDir) -> PathBuf {
    data_dir.path().join("state")
}

pub(super) fn create_folder(data_dir: &DataDir) -> io::Result<PathBuf> {
    let folder = folder(data_dir);
    fs::create_dir_all(data_dir.path())?;
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder)?;
    // It may be a copy that was made with looser modes. Some file systems have no modes to set.
    #[cfg(unix)]
    let _ = fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
    Ok(folder)
}

/// Opens a file for reading and writing. If it is new, it is owner-only on Unix.
pub(super) fn owner_only() -> OpenOptions {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Whether `file` is now locked. If not, a running relay has it.
pub(super) fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}

pub(super) fn erase(path: &Path) {
    if let Err(cause) = fs::remove_file(path)
        && cause.kind() != ErrorKind::NotFound
        // An empty file is not resumed either.
        && File::options().write(true).truncate(true).open(path).is_err()
    {
        error!("cannot delete {}, so a restart may resume its match: {cause}", path.display());
    }
}

pub(super) fn needs_later_release(version: u16) -> String {
    format!("has format version {version}, which needs a later release of Retick")
}

/// What a state file holds. It has no `Debug`, because it holds secrets.
pub(super) struct MatchState {
    pub(super) room: String,
    pub(super) replay_file: String,
    pub(super) state: Vec<u8>,
    pub(super) admission: Vec<u8>,
}

impl MatchState {
    pub(super) fn into_bytes(self) -> Vec<u8> {
        let mut bytes = (MAGIC, FORMAT_VERSION).to_bytes();
        (self.room, self.replay_file, self.state, self.admission).encode(&mut bytes);
        crc32fast::hash(&bytes).encode(&mut bytes);
        bytes
    }

    pub(super) fn parse(bytes: &[u8]) -> Result<Self, String> {
        let damaged = || "its state file is damaged".to_owned();
        let (checked, crc) = bytes.split_last_chunk().ok_or_else(damaged)?;
        let rest = checked.strip_prefix(&MAGIC).ok_or("its state file is not a relay's")?;
        let (version, body) = rest.split_first_chunk().ok_or_else(damaged)?;
        match u16::from_le_bytes(*version) {
            _ if crc32fast::hash(checked) != u32::from_le_bytes(*crc) => return Err(damaged()),
            FORMAT_VERSION => {}
            other => return Err(format!("its state file {}", needs_later_release(other))),
        }
        let (room, replay_file, state, admission) =
            State::from_bytes(body).map_err(|_| damaged())?;
        Ok(Self { room, replay_file, state, admission })
    }
}

/// The sole right to one match's files. The system takes it back if the process dies.
pub(super) struct Claim {
    folder: PathBuf,
    stem: String,
    _lock: File,
}

impl Claim {
    /// `None` if a running relay has it.
    pub(super) fn take(data_dir: &DataDir, stem: &str) -> io::Result<Option<Self>> {
        let folder = create_folder(data_dir)?;
        let lock = owner_only().open(folder.join(format!("{stem}.{LOCK}")))?;
        Ok(try_lock(&lock)?.then(|| Self { folder, stem: stem.to_owned(), _lock: lock }))
    }

    pub(super) fn path(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.stem))
    }

    pub(super) fn state_path(&self) -> PathBuf {
        self.path(STATE)
    }

    pub(super) fn replay_file(&self) -> String {
        format!("{}.replay", self.stem)
    }

    pub(super) fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(self.state_path())?.take(MAX_STATE_FILE_BYTES).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// It is not synced before it takes the old one's place, because a kill would lose all that
    /// waits behind that. After a power cut, its CRC tells whether it arrived.
    pub(super) fn replace(&self, shared: &Shared, bytes: &[u8]) -> io::Result<()> {
        let (draft, path) = (self.path(DRAFT), self.state_path());
        shared.disk.write(&owner_only().truncate(true).open(&draft)?, bytes)?;
        fs::rename(draft, &path)?;
        shared.unsynced.written(&path);
        shared.unsynced.named(&path);
        Ok(())
    }

    /// Deletes the match's files here. The lock goes last, so nobody else finds a state to resume.
    pub(super) fn clear(self, shared: &Shared) {
        erase(&self.state_path());
        for extension in [DRAFT, LOCK] {
            let _ = fs::remove_file(self.path(extension));
        }
        shared.unsynced.named(&self.state_path());
    }
}
