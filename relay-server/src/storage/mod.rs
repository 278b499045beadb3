//! Replays and reports on their way to the disk.
//!
//! The tick thread only queues them. The [`Writer`] does every file operation on a thread of its
//! own, so a slow, full or unwritable disk costs files, and never a tick.

mod allowance;
#[cfg(test)]
mod tests;
mod writer;

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use retick::Tick;
use retick::desync::Report;
use retick_connection::DataDir;
use retick_protocol::Name;
use retick_transport::PeerAddress;
use tracing::{error, warn};

use self::allowance::Allowance;
pub(crate) use self::writer::{Writer, WriterThread};
use crate::limits::MAX_UNWRITTEN_BYTES;

/// What a job costs beyond its contents, so that the queue's bytes also bound its length.
const JOB_OVERHEAD_BYTES: usize = 256;

/// The tick thread's end of the queue. The writer stops once every clone is gone.
#[derive(Clone)]
pub(crate) struct Storage {
    jobs: Sender<Job>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    unwritten_bytes: AtomicUsize,
    last_replay: AtomicU64,
    /// The writer never takes this lock.
    allowance: Mutex<Allowance>,
}

struct Job {
    room: Name,
    cost_bytes: usize,
    task: Task,
}

enum Task {
    /// The first of these for a replay creates its file.
    Append {
        replay: u64,
        bytes: Vec<u8>,
    },
    Close {
        replay: u64,
        is_whole: bool,
    },
    Report {
        player: Name,
        tick: Tick,
        bytes: Vec<u8>,
    },
}

impl Storage {
    pub(crate) fn new(data_dir: DataDir) -> (Self, Writer) {
        let ((jobs, queue), shared) = (mpsc::channel(), Arc::new(Shared::default()));
        (Self { jobs, shared: shared.clone() }, Writer::new(data_dir, queue, shared))
    }

    pub(crate) fn for_room(&self, room: Name) -> RoomFiles {
        RoomFiles { storage: self.clone(), room, replay: Recording::NotBegun }
    }
}

/// One room's replay and reports. Dropping it closes the replay as it stands.
pub(crate) struct RoomFiles {
    storage: Storage,
    room: Name,
    replay: Recording,
}

#[derive(Clone, Copy)]
enum Recording {
    NotBegun,
    Open(u64),
    Over,
}

impl RoomFiles {
    /// Adds whole chunks to the replay. If they cannot be queued the replay ends before them,
    /// because a file with a gap could not be played.
    pub(crate) fn append(&mut self, bytes: Vec<u8>) {
        let replay = match self.replay {
            _ if bytes.is_empty() => return,
            Recording::NotBegun => self.storage.shared.last_replay.fetch_add(1, Ordering::Relaxed),
            Recording::Open(replay) => replay,
            Recording::Over => return,
        };
        if self.offer(bytes.len(), Task::Append { replay, bytes }) {
            self.replay = Recording::Open(replay);
        } else {
            error!(room = self.room.as_str(), "recording stopped: the disk cannot keep up");
            self.close(false);
        }
    }

    pub(crate) fn save_report(
        &self,
        now: Duration,
        from: Option<PeerAddress>,
        player: Name,
        report: &Report,
    ) {
        let allowed = from.ok_or("its client left too long ago").and_then(|from| {
            let allowance = self.storage.shared.allowance.lock();
            allowance.unwrap_or_else(PoisonError::into_inner).spend(now, from)
        });
        if let Err(why) = allowed {
            warn!(room = self.room.as_str(), player = player.as_str(), "report not saved: {why}");
            return;
        }
        let bytes = report.to_bytes();
        if !self.offer(bytes.len(), Task::Report { player, tick: report.tick, bytes }) {
            error!(room = self.room.as_str(), "report not saved: the disk cannot keep up");
        }
    }

    /// Ends the replay. This is never refused: there is at most one for each accepted append.
    pub(crate) fn close(&mut self, is_whole: bool) {
        if let Recording::Open(replay) = std::mem::replace(&mut self.replay, Recording::Over) {
            self.send(JOB_OVERHEAD_BYTES, Task::Close { replay, is_whole });
        }
    }

    fn offer(&self, bytes: usize, task: Task) -> bool {
        let cost_bytes = bytes + JOB_OVERHEAD_BYTES;
        let unwritten = self.storage.shared.unwritten_bytes.load(Ordering::Relaxed);
        let fits = unwritten + cost_bytes <= MAX_UNWRITTEN_BYTES;
        if fits {
            self.send(cost_bytes, task);
        }
        fits
    }

    fn send(&self, cost_bytes: usize, task: Task) {
        self.storage.shared.unwritten_bytes.fetch_add(cost_bytes, Ordering::Relaxed);
        // This fails only after the writer has panicked, which the panic hook has reported.
        let _ = self.storage.jobs.send(Job { room: self.room.clone(), cost_bytes, task });
    }
}

impl Drop for RoomFiles {
    fn drop(&mut self) {
        self.close(false);
    }
}
