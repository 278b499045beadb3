//! Work that must not wait in the writer's queue, or make that wait. Each has a thread.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tracing::error;

use super::{Recording, Shared, lock};

/// What a power cut can lose, besides the time that the disk takes. A kill loses none of it.
const SYNC_INTERVAL: Duration = Duration::from_secs(5);

/// Files and folders that have changed since they were last synced.
#[derive(Default)]
pub(super) struct Unsynced {
    paths: Mutex<BTreeSet<PathBuf>>,
    /// Held through a round, so that the last one waits for any that is under way.
    round: Mutex<()>,
}

impl Unsynced {
    pub(super) fn written(&self, path: &Path) {
        lock(&self.paths).insert(path.to_owned());
    }

    /// The name `path` has come or gone. Only Unix can sync a folder.
    pub(super) fn named(&self, path: &Path) {
        if let Some(folder) = path.parent().filter(|_| cfg!(unix)) {
            self.written(folder);
        }
    }
}

pub(super) fn sync(shared: &Shared) {
    let _round = lock(&shared.unsynced.round);
    let paths = std::mem::take(&mut *lock(&shared.unsynced.paths));
    // In reverse, a folder comes after its files.
    for path in paths.iter().rev() {
        let is_file = path.is_file();
        let file = File::options().read(true).write(is_file).open(path);
        match file.and_then(|file| shared.disk.sync(&file)) {
            Err(cause) if is_file && cause.kind() != ErrorKind::NotFound => {
                error!("{} may not survive a power cut: {cause}", path.display());
            }
            _ => {}
        }
    }
}

pub(super) fn sync_until(stopped: &Receiver<()>, shared: &Shared) {
    while stopped.recv_timeout(SYNC_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        sync(shared);
    }
}

/// A match that is over must not be resumed, even if the relay dies with the queue still full.
pub(super) fn erase(recordings: Receiver<Arc<Recording>>) {
    recordings.into_iter().for_each(|recording| recording.erase_state());
}
