//! The disk's end of the queue. It never syncs while there can be more to write.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;

use retick::Tick;
use retick_protocol::Name;
use tracing::{error, info, warn};

use super::folder::{FILE_OVERHEAD_BYTES, ReplayFolder};
use super::state::{Claim, MatchState};
use super::{DiskLimits, Recording, Shared, chores, lock};
use crate::limits::FLUSH_TIMEOUT;

pub(super) struct Job {
    pub(super) cost_bytes: usize,
    pub(super) task: Task,
}

pub(super) enum Task {
    /// The first of these for a new recording creates its file.
    Append {
        recording: Arc<Recording>,
        bytes: Vec<u8>,
    },
    Resume {
        recording: Arc<Recording>,
        open: OpenReplay,
    },
    State {
        recording: Arc<Recording>,
        state: Vec<u8>,
        admission: Vec<u8>,
    },
    Close {
        recording: Arc<Recording>,
        is_whole: bool,
    },
    Report {
        room: Name,
        player: Name,
        tick: Tick,
        bytes: Vec<u8>,
    },
}

pub(super) struct OpenReplay {
    pub(super) file: File,
    pub(super) path: PathBuf,
    /// `None` if the match is recorded, but cannot be resumed.
    pub(super) claim: Option<Claim>,
    pub(super) whole_bytes: u64,
}

pub(crate) struct Writer {
    queue: Receiver<Job>,
    to_erase: Option<Receiver<Arc<Recording>>>,
    shared: Arc<Shared>,
    /// `None` is a replay that has failed, whose further bytes are dropped.
    replays: BTreeMap<u64, Option<OpenReplay>>,
    folder: ReplayFolder,
}

/// Dropping it waits for the writer to empty the queue, which needs every `Storage` to be gone.
/// The mutex only keeps a `Relay` shareable between threads.
pub(crate) struct WriterThread(Mutex<Receiver<()>>);

impl Writer {
    pub(super) fn new(
        queue: Receiver<Job>,
        to_erase: Receiver<Arc<Recording>>,
        shared: Arc<Shared>,
    ) -> Self {
        let (replays, folder) = (BTreeMap::new(), ReplayFolder::default());
        Self { queue, to_erase: Some(to_erase), shared, replays, folder }
    }

    pub(crate) fn spawn(mut self) -> io::Result<WriterThread> {
        let named = |name: &str| thread::Builder::new().name(name.to_owned());
        let ((running, ended), (syncing, stopped)) = (mpsc::channel(), mpsc::channel());
        let (shared, to_erase) = (self.shared.clone(), self.to_erase.take());
        named("retick-sync").spawn(move || chores::sync_until(&stopped, &shared))?;
        named("retick-erase").spawn(move || to_erase.map(chores::erase))?;
        named("retick-storage").spawn(move || {
            let _until_the_end = (running, syncing);
            self.run();
        })?;
        Ok(WriterThread(Mutex::new(ended)))
    }

    pub(crate) fn run(mut self) {
        self.folder.refresh(&self.shared);
        while let Ok(job) = self.queue.recv() {
            self.work(job);
        }
        chores::sync(&self.shared);
    }

    /// Does the jobs that are waiting.
    #[cfg(test)]
    pub(crate) fn catch_up(&mut self) {
        while let Ok(job) = self.queue.try_recv() {
            self.work(job);
        }
    }

    fn work(&mut self, Job { cost_bytes, task }: Job) {
        match task {
            Task::Append { recording, bytes } => self.append(&recording, &bytes),
            Task::Resume { recording, open } => self.resume(&recording, open),
            Task::State { recording, state, admission } => self.save(&recording, state, admission),
            Task::Close { recording, is_whole } => self.close(&recording, is_whole),
            Task::Report { room, player, tick, bytes } => self.report(&room, &player, tick, &bytes),
        }
        self.shared.unwritten_bytes.fetch_sub(cost_bytes, Ordering::Relaxed);
    }

    /// Nothing is buffered here, so a killed relay loses only what it had yet to hand over.
    fn append(&mut self, recording: &Recording, bytes: &[u8]) {
        let open = self.replays.remove(&recording.id).unwrap_or_else(|| self.create(recording));
        let open = open.and_then(|mut open| {
            let reserved = self.folder.reserve(&self.shared, bytes.len() as u64);
            let written = reserved.and_then(|()| self.shared.disk.write(&open.file, bytes));
            if written.is_ok() {
                open.whole_bytes += bytes.len() as u64;
                self.shared.unsynced.written(&open.path);
            }
            self.keep_if(written, recording, open)
        });
        self.replays.insert(recording.id, open);
    }

    fn create(&mut self, recording: &Recording) -> Option<OpenReplay> {
        let (room, shared) = (recording.room.as_str(), &*self.shared);
        self.folder.refresh(shared);
        let reserved = self.folder.reserve(shared, FILE_OVERHEAD_BYTES);
        let created = reserved.and_then(|()| shared.data_dir.create_replay(room));
        let (file, path) = created
            .inspect_err(|cause| {
                recording.fail(shared);
                error!(room, "the match is not recorded: {cause}");
            })
            .ok()?;
        info!(room, "recording to {}", path.display());
        self.folder.opened(&path);
        shared.unsynced.named(&path);
        let claim = claim(shared, &path)
            .inspect(|claim| _ = recording.state_path.set(claim.state_path()))
            .inspect_err(|cause| error!(room, "the match will not survive a restart: {cause}"));
        Some(OpenReplay { file, path, claim: claim.ok(), whole_bytes: 0 })
    }

    fn resume(&mut self, recording: &Recording, mut open: OpenReplay) {
        self.folder.opened(&open.path);
        let (file, whole_bytes) = (&mut open.file, open.whole_bytes);
        // An untouched file keeps its age, so a relay that dies at each start gives it up at last.
        let cut = file.seek(SeekFrom::End(0)).and_then(|length| match length == whole_bytes {
            true => Ok(()),
            false => {
                file.set_len(whole_bytes).and(file.seek(SeekFrom::Start(whole_bytes))).map(drop)
            }
        });
        let open = self.keep_if(cut, recording, open);
        self.replays.insert(recording.id, open);
    }

    /// After a failure the state file goes first, which takes no room.
    fn keep_if(
        &mut self,
        outcome: io::Result<()>,
        recording: &Recording,
        open: OpenReplay,
    ) -> Option<OpenReplay> {
        let Err(cause) = outcome else { return Some(open) };
        let OpenReplay { file, path, claim, whole_bytes } = open;
        recording.fail(&self.shared);
        claim.into_iter().for_each(|claim| claim.clear(&self.shared));
        self.folder.closed(&path);
        drop(file);
        if whole_bytes == 0 {
            // With no header it cannot be opened.
            let _ = fs::remove_file(&path);
        }
        error!(room = recording.room.as_str(), "recording to {} stopped: {cause}", path.display());
        None
    }

    fn save(&self, recording: &Recording, state: Vec<u8>, admission: Vec<u8>) {
        let is_over = || recording.is_over.load(Ordering::SeqCst);
        let open = self.replays.get(&recording.id).and_then(Option::as_ref);
        let Some(claim) = open.and_then(|open| open.claim.as_ref()).filter(|_| !is_over()) else {
            return;
        };
        let (room, replay_file) = (recording.room.as_str(), claim.replay_file());
        let bytes =
            MatchState { room: room.to_owned(), replay_file, state, admission }.into_bytes();
        let replaced = claim.replace(&self.shared, &bytes);
        // An outdated state could give a seat back to a key that no longer has it.
        if replaced.is_err() || is_over() {
            recording.erase_state();
        }
        if let Err(cause) = replaced {
            error!(room, "the match will not survive a restart: cannot save its state: {cause}");
        }
    }

    fn close(&mut self, recording: &Recording, is_whole: bool) {
        let Some(OpenReplay { path, claim, .. }) = self.replays.remove(&recording.id).flatten()
        else {
            return;
        };
        self.folder.closed(&path);
        claim.into_iter().for_each(|claim| claim.clear(&self.shared));
        let (room, path) = (recording.room.as_str(), path.display());
        if is_whole {
            info!(room, "replay saved: {path}");
        } else {
            warn!(room, "replay saved, but cut short: {path}");
        }
    }

    fn report(&self, room: &Name, player: &Name, tick: Tick, bytes: &[u8]) {
        let (shared, label) = (&*self.shared, format!("relay {room} {player}"));
        let DiskLimits { report_files, report_folder_bytes, .. } = shared.limits;
        let saved = shared.data_dir.save_report_bytes(
            &label,
            tick,
            bytes,
            report_files,
            report_folder_bytes,
        );
        let (room, player) = (room.as_str(), player.as_str());
        match saved {
            Ok(path) => {
                lock(&shared.stats).report_bytes += bytes.len() as u64;
                warn!(room, player, "report saved: {}", path.display());
            }
            Err(cause) => {
                lock(&shared.stats).reports_refused += 1;
                error!(room, player, "report not saved: {cause}");
            }
        }
    }
}

fn claim(shared: &Shared, replay: &Path) -> io::Result<Claim> {
    let stem = replay.file_stem().unwrap_or_default().to_string_lossy();
    let claim = Claim::take(&shared.data_dir, &stem)?;
    claim.ok_or_else(|| io::Error::new(ErrorKind::ResourceBusy, "another relay has locked it"))
}

impl Drop for WriterThread {
    fn drop(&mut self) {
        let Ok(ended) = self.0.get_mut() else { return };
        if ended.recv_timeout(FLUSH_TIMEOUT) == Err(RecvTimeoutError::Timeout) {
            error!(
                "gave up waiting for the disk after {FLUSH_TIMEOUT:?}: replays may be cut short"
            );
        }
    }
}
