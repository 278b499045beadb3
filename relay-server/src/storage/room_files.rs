//! A room's end of the queue.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use retick::desync::Report;
use retick_protocol::Name;
use retick_transport::PeerAddress;
use tracing::{error, warn};

use super::writer::{OpenReplay, Task};
use super::{Shared, Storage, lock, state};

/// One room's replay, state and reports. Dropping it closes the replay as it stands, and the match
/// is not resumed, unless its whole thread is dying.
pub(crate) struct RoomFiles {
    storage: Storage,
    room: Name,
    stage: Stage,
    state: Option<Vec<u8>>,
    admission: Vec<u8>,
}

enum Stage {
    NotBegun,
    Open(Arc<Recording>),
    Over,
}

/// What the room's thread and the disk's threads share about one match.
pub(super) struct Recording {
    pub(super) id: u64,
    pub(super) room: Name,
    pub(super) state_path: OnceLock<PathBuf>,
    /// Once it is set no state file may stay. Whoever puts one in place looks again afterwards.
    pub(super) is_over: AtomicBool,
    has_failed: AtomicBool,
}

impl Recording {
    pub(super) fn fail(&self, shared: &Shared) {
        self.is_over.store(true, Ordering::SeqCst);
        if !self.has_failed.swap(true, Ordering::Relaxed) {
            lock(&shared.stats).recordings_stopped += 1;
        }
    }

    pub(super) fn erase_state(&self) {
        if let Some(path) = self.state_path.get() {
            state::erase(path);
        }
    }
}

impl RoomFiles {
    pub(super) fn new(storage: Storage, room: Name) -> Self {
        Self { storage, room, stage: Stage::NotBegun, state: None, admission: Vec::new() }
    }

    /// Carries on a replay whose state file holds `state` and `admission`.
    pub(super) fn resume(&mut self, open: OpenReplay, state: Vec<u8>, admission: Vec<u8>) {
        let recording = self.begin();
        if let Some(claim) = &open.claim {
            recording.state_path.get_or_init(|| claim.state_path());
        }
        (self.state, self.admission) = (Some(state), admission);
        self.storage.insist(Task::Resume { recording, open });
    }

    fn begin(&mut self) -> Arc<Recording> {
        let recording = Arc::new(Recording {
            id: self.storage.shared.last_recording.fetch_add(1, Ordering::Relaxed),
            room: self.room.clone(),
            state_path: OnceLock::new(),
            is_over: AtomicBool::new(false),
            has_failed: AtomicBool::new(false),
        });
        self.stage = Stage::Open(recording.clone());
        recording
    }

    /// Adds whole chunks to the replay. If they cannot be queued the replay ends before them,
    /// because a file with a gap could not be played.
    pub(crate) fn append(&mut self, bytes: Vec<u8>) {
        let (recording, is_first) = match &self.stage {
            _ if bytes.is_empty() => return,
            Stage::NotBegun => (self.begin(), true),
            Stage::Open(recording) => (recording.clone(), false),
            Stage::Over => return,
        };
        self.queue(bytes.len(), Task::Append { recording, bytes });
        if is_first {
            self.queue_state();
        }
    }

    /// Replaces the room's own part of the state file. There is no file before the first of these,
    /// nor before the replay begins.
    pub(crate) fn save_state(&mut self, state: Vec<u8>) {
        self.state = Some(state);
        self.queue_state();
    }

    /// Replaces the part of the state file that says who may enter.
    pub(crate) fn save_admission(&mut self, admission: Vec<u8>) {
        if admission != self.admission {
            self.admission = admission;
            self.queue_state();
        }
    }

    fn queue_state(&mut self) {
        if let (Stage::Open(recording), Some(state)) = (&self.stage, &self.state) {
            let (recording, state, admission) =
                (recording.clone(), state.clone(), self.admission.clone());
            self.queue(state.len() + admission.len(), Task::State { recording, state, admission });
        }
    }

    fn queue(&mut self, bytes: usize, task: Task) {
        let Stage::Open(recording) = &self.stage else { return };
        if recording.has_failed.load(Ordering::Relaxed) {
            self.close(false);
        } else if !self.storage.offer(bytes, task) {
            error!(room = self.room.as_str(), "recording stopped: the disk cannot keep up");
            recording.fail(&self.storage.shared);
            self.close(false);
        }
    }

    /// Ends the replay and deletes the state file.
    pub(crate) fn close(&mut self, is_whole: bool) {
        if let Stage::Open(recording) = std::mem::replace(&mut self.stage, Stage::Over) {
            recording.is_over.store(true, Ordering::SeqCst);
            let _ = self.storage.erasures.send(recording.clone());
            self.storage.insist(Task::Close { recording, is_whole });
        }
    }

    pub(crate) fn save_report(
        &self,
        now: Duration,
        from: Option<PeerAddress>,
        player: Name,
        report: &Report,
    ) {
        let (room, shared) = (self.room.as_str(), &self.storage.shared);
        let allowed = from.ok_or("its client left too long ago");
        let allowed = allowed.and_then(|from| lock(&shared.allowance).spend(now, from));
        if let Err(why) = allowed {
            warn!(room, player = player.as_str(), "report not saved: {why}");
        } else {
            let (bytes, tick) = (report.to_bytes(), report.tick);
            let length = bytes.len();
            if self
                .storage
                .offer(length, Task::Report { room: self.room.clone(), player, tick, bytes })
            {
                return;
            }
            error!(room, "report not saved: the disk cannot keep up");
        }
        lock(&shared.stats).reports_refused += 1;
    }
}

impl Drop for RoomFiles {
    fn drop(&mut self) {
        // A game's panic is caught, so this one is the relay's own, and a restart is the cure.
        if !std::thread::panicking() {
            self.close(false);
        }
    }
}
