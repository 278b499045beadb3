//! The relay's files: replays, reports, and the owner-only state that outlives the process.
//!
//! A room's thread only queues its bytes. The [`Writer`] does the file operations on a thread of
//! its own, so a slow, full or unwritable disk costs files, and never a tick.

mod allowance;
mod chores;
mod disk;
mod folder;
mod room_files;
mod saved;
mod state;
#[cfg(test)]
mod tests;
mod tokens;
mod writer;

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use retick_connection::{DataDir, MAX_REPORT_FILES, MAX_REPORT_FOLDER_BYTES};
use retick_protocol::Name;

use self::allowance::Allowance;
use self::chores::Unsynced;
use self::disk::{Disk, RealDisk};
use self::room_files::Recording;
pub(crate) use self::room_files::RoomFiles;
pub(crate) use self::saved::SavedMatch;
use self::writer::{Job, Task};
pub(crate) use self::writer::{Writer, WriterThread};
use crate::limits::{MAX_REPLAY_FOLDER_BYTES, MAX_UNWRITTEN_BYTES};
use crate::service::lock;

/// A match that was last written longer ago than this is not resumed: its players have gone.
const MAX_RESUME_AGE: Duration = Duration::from_secs(600);
/// What a job costs beyond its contents, so that the queue's bytes also bound its length.
const JOB_OVERHEAD_BYTES: usize = 256;

/// How much of the disk a relay may use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DiskLimits {
    pub(crate) replay_folder_bytes: u64,
    pub(crate) report_folder_bytes: u64,
    pub(crate) report_files: usize,
    /// At the replays' cap, delete the oldest finished ones instead of stopping the recordings.
    pub(crate) delete_old_replays: bool,
    pub(crate) resume_age: Duration,
}

impl Default for DiskLimits {
    fn default() -> Self {
        Self {
            replay_folder_bytes: MAX_REPLAY_FOLDER_BYTES,
            report_folder_bytes: MAX_REPORT_FOLDER_BYTES,
            report_files: MAX_REPORT_FILES,
            delete_old_replays: false,
            resume_age: MAX_RESUME_AGE,
        }
    }
}

/// The first three are gauges, and the rest only grow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct StorageStats {
    /// As counted against the cap.
    pub(crate) replay_bytes: u64,
    pub(crate) report_bytes: u64,
    pub(crate) unwritten_bytes: u64,
    /// Matches whose replay was cut short or never begun, because of the disk or a cap.
    pub(crate) recordings_stopped: u64,
    pub(crate) reports_refused: u64,
    pub(crate) replays_deleted: u64,
}

/// Reads [`StorageStats`] without keeping the writer alive.
#[derive(Clone)]
pub(crate) struct StorageMeter(Arc<Shared>);

impl StorageMeter {
    pub(crate) fn read(&self) -> StorageStats {
        let unwritten_bytes = self.0.unwritten_bytes.load(Ordering::Relaxed) as u64;
        StorageStats { unwritten_bytes, ..*lock(&self.0.stats) }
    }
}

/// The rooms' end of the queue. The writer stops once every clone is gone.
#[derive(Clone)]
pub(crate) struct Storage {
    jobs: Sender<Job>,
    /// Recordings whose state file is to go at once, ahead of the queue.
    erasures: Sender<Arc<Recording>>,
    shared: Arc<Shared>,
}

/// No lock here but [`Unsynced`]'s own is held across a file operation.
struct Shared {
    data_dir: DataDir,
    limits: DiskLimits,
    disk: Box<dyn Disk>,
    unsynced: Unsynced,
    unwritten_bytes: AtomicUsize,
    last_recording: AtomicU64,
    stats: Mutex<StorageStats>,
    allowance: Mutex<Allowance>,
}

impl Storage {
    #[cfg(test)]
    pub(crate) fn new(data_dir: DataDir) -> (Self, Writer) {
        Self::with_limits(data_dir, DiskLimits::default())
    }

    pub(crate) fn with_limits(data_dir: DataDir, limits: DiskLimits) -> (Self, Writer) {
        Self::on_disk(data_dir, limits, Box::new(RealDisk))
    }

    fn on_disk(data_dir: DataDir, limits: DiskLimits, disk: Box<dyn Disk>) -> (Self, Writer) {
        let shared = Arc::new(Shared {
            data_dir,
            limits,
            disk,
            unsynced: Unsynced::default(),
            unwritten_bytes: AtomicUsize::new(0),
            last_recording: AtomicU64::new(0),
            stats: Mutex::default(),
            allowance: Mutex::default(),
        });
        let ((jobs, queue), (erasures, to_erase)) = (mpsc::channel(), mpsc::channel());
        (Self { jobs, erasures, shared: shared.clone() }, Writer::new(queue, to_erase, shared))
    }

    pub(crate) fn for_room(&self, room: Name) -> RoomFiles {
        RoomFiles::new(self.clone(), room)
    }

    pub(crate) fn meter(&self) -> StorageMeter {
        StorageMeter(self.shared.clone())
    }

    #[cfg(test)]
    fn stats(&self) -> StorageStats {
        self.meter().read()
    }

    /// Queues `task`, which holds `bytes`, unless too much is waiting.
    fn offer(&self, bytes: usize, task: Task) -> bool {
        let (cost_bytes, relaxed) = (bytes + JOB_OVERHEAD_BYTES, Ordering::Relaxed);
        let with_it = |sum: usize| Some(sum + cost_bytes).filter(|&n| n <= MAX_UNWRITTEN_BYTES);
        let fits = self.shared.unwritten_bytes.fetch_update(relaxed, relaxed, with_it).is_ok();
        if fits {
            // This fails only after the writer has panicked, which the panic hook has reported.
            let _ = self.jobs.send(Job { cost_bytes, task });
        }
        fits
    }

    /// For a task of which a recording has at most one, so it is never refused.
    fn insist(&self, task: Task) {
        let _ = self.jobs.send(Job { cost_bytes: 0, task });
    }
}
