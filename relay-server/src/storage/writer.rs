//! The disk's end of the queue.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;

use retick::Tick;
use retick_connection::DataDir;
use retick_protocol::Name;
use tracing::{error, info, warn};

use super::{Job, Shared, Task};
use crate::limits::{FLUSH_TIMEOUT, MAX_REPLAY_FOLDER_BYTES};

/// What a file counts for beyond its length, so that the folder's bytes also bound its files.
const FILE_OVERHEAD_BYTES: u64 = 64 << 10;

pub(crate) struct Writer {
    data_dir: DataDir,
    queue: Receiver<Job>,
    shared: Arc<Shared>,
    /// `None` is a replay that has failed, whose further bytes are dropped.
    replays: BTreeMap<u64, Option<OpenReplay>>,
    /// As last measured, plus what has been written since.
    folder_bytes: Option<u64>,
}

struct OpenReplay {
    file: File,
    path: PathBuf,
}

/// Dropping it waits for the writer to empty the queue, which needs every `Storage` to be gone.
/// The mutex only keeps a `Relay` shareable between threads.
pub(crate) struct WriterThread(Mutex<Receiver<()>>);

impl Writer {
    pub(super) fn new(data_dir: DataDir, queue: Receiver<Job>, shared: Arc<Shared>) -> Self {
        Self { data_dir, queue, shared, replays: BTreeMap::new(), folder_bytes: None }
    }

    pub(crate) fn spawn(self) -> io::Result<WriterThread> {
        let (running, ended) = mpsc::channel();
        thread::Builder::new().name("retick-storage".to_owned()).spawn(move || {
            let _until_the_end = running;
            self.run();
        })?;
        Ok(WriterThread(Mutex::new(ended)))
    }

    pub(crate) fn run(mut self) {
        while self.write_next() {}
    }

    /// Waits for one job and does it. Returns false if no more can come.
    pub(super) fn write_next(&mut self) -> bool {
        let Ok(Job { room, cost_bytes, task }) = self.queue.recv() else { return false };
        match task {
            Task::Append { replay, bytes } => self.append(&room, replay, &bytes),
            Task::Close { replay, is_whole } => self.close(&room, replay, is_whole),
            Task::Report { player, tick, bytes } => self.save_report(&room, &player, tick, &bytes),
        }
        self.shared.unwritten_bytes.fetch_sub(cost_bytes, Ordering::Relaxed);
        true
    }

    /// Nothing is buffered here, so a killed relay loses only what it had yet to hand over.
    fn append(&mut self, room: &Name, replay: u64, bytes: &[u8]) {
        let open = self.replays.remove(&replay).unwrap_or_else(|| self.create(room));
        let open = open.and_then(|mut open| {
            let written =
                self.reserve(bytes.len() as u64).and_then(|()| open.file.write_all(bytes));
            if let Err(cause) = &written {
                error!(
                    room = room.as_str(),
                    "recording to {} stopped: {cause}",
                    open.path.display()
                );
            }
            written.ok().map(|()| open)
        });
        self.replays.insert(replay, open);
    }

    fn create(&mut self, room: &Name) -> Option<OpenReplay> {
        let room = room.as_str();
        match self.reserve(FILE_OVERHEAD_BYTES).and_then(|()| self.data_dir.create_replay(room)) {
            Ok((file, path)) => {
                info!(room, "recording to {}", path.display());
                Some(OpenReplay { file, path })
            }
            Err(cause) => {
                error!(room, "the match is not recorded: {cause}");
                None
            }
        }
    }

    fn close(&mut self, room: &Name, replay: u64, is_whole: bool) {
        let Some(OpenReplay { file, path }) = self.replays.remove(&replay).flatten() else {
            return;
        };
        let (room, path) = (room.as_str(), path.display());
        match file.sync_data() {
            Ok(()) if is_whole => info!(room, "replay saved: {path}"),
            Ok(()) => warn!(room, "replay saved, but cut short: {path}"),
            Err(cause) => error!(room, "the replay {path} may be incomplete: {cause}"),
        }
    }

    fn save_report(&self, room: &Name, player: &Name, tick: Tick, bytes: &[u8]) {
        let saved = self.data_dir.save_report_bytes(&format!("relay {room} {player}"), tick, bytes);
        let (room, player) = (room.as_str(), player.as_str());
        match saved {
            Ok(path) => warn!(room, player, "report saved: {}", path.display()),
            Err(cause) => error!(room, player, "report not saved: {cause}"),
        }
    }

    /// The folder is measured again before any refusal, since someone may have made room.
    fn reserve(&mut self, bytes: u64) -> io::Result<()> {
        let with_new =
            |used: u64| used.checked_add(bytes).filter(|&n| n <= MAX_REPLAY_FOLDER_BYTES);
        self.folder_bytes =
            self.folder_bytes.and_then(with_new).or_else(|| with_new(self.measure()));
        self.folder_bytes.map(drop).ok_or_else(|| {
            let (folder, most) = (self.data_dir.replays(), MAX_REPLAY_FOLDER_BYTES >> 30);
            let cause =
                format!("{} takes at most {most} GiB. Move or delete some", folder.display());
            io::Error::new(ErrorKind::QuotaExceeded, cause)
        })
    }

    fn measure(&self) -> u64 {
        let entries = fs::read_dir(self.data_dir.replays()).into_iter().flatten().flatten();
        let lengths = entries.filter_map(|entry| Some(entry.metadata().ok()?.len()));
        lengths.fold(0, |total, length| total.saturating_add(length + FILE_OVERHEAD_BYTES))
    }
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
