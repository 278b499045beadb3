//! The cap on the replays' folder.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tracing::{error, info};

use super::{Shared, lock, state};

/// What a file counts for beyond its length, so that the folder's bytes also bound its files.
pub(super) const FILE_OVERHEAD_BYTES: u64 = 64 << 10;
/// Others add and delete files too, so a new replay has the folder measured, at most this often.
const MEASURE_INTERVAL: Duration = Duration::from_secs(60);
/// Deleting frees this fraction of the cap more than is needed, so that it is seldom done.
const SLACK_DIVISOR: u64 = 64;

#[derive(Default)]
pub(super) struct ReplayFolder {
    /// As last measured, plus what has been reserved since.
    used_bytes: u64,
    measured: Option<Instant>,
    /// The stems of the replays that this relay is writing.
    open: BTreeSet<OsString>,
}

impl ReplayFolder {
    pub(super) fn opened(&mut self, replay: &Path) {
        self.open.extend(replay.file_stem().map(OsString::from));
    }

    pub(super) fn closed(&mut self, replay: &Path) {
        self.open.remove(replay.file_stem().unwrap_or_default());
    }

    pub(super) fn refresh(&mut self, shared: &Shared) {
        if self.measured.is_none_or(|measured| measured.elapsed() > MEASURE_INTERVAL) {
            self.measure(shared);
            let report_bytes = shared.data_dir.report_bytes();
            lock(&shared.stats).report_bytes = report_bytes;
        }
    }

    /// The folder is measured again before any refusal, since someone may have made room.
    pub(super) fn reserve(&mut self, shared: &Shared, bytes: u64) -> io::Result<()> {
        let most = shared.limits.replay_folder_bytes;
        let lacking = |used: u64| used.saturating_add(bytes).saturating_sub(most);
        if lacking(self.used_bytes) > 0 {
            self.measure(shared);
        }
        if lacking(self.used_bytes) > 0 && shared.limits.delete_old_replays {
            self.delete_oldest(shared, lacking(self.used_bytes));
        }
        if lacking(self.used_bytes) > 0 {
            let folder = shared.data_dir.replays();
            let cause =
                format!("{} takes at most {most} bytes. Move or delete some", folder.display());
            return Err(io::Error::new(ErrorKind::QuotaExceeded, cause));
        }
        self.set_used(shared, self.used_bytes + bytes);
        Ok(())
    }

    fn measure(&mut self, shared: &Shared) {
        let costs = files(&shared.data_dir.replays()).map(|(_, metadata)| cost(&metadata));
        self.set_used(shared, costs.fold(0, u64::saturating_add));
        self.measured = Some(Instant::now());
    }

    fn set_used(&mut self, shared: &Shared, bytes: u64) {
        self.used_bytes = bytes;
        lock(&shared.stats).replay_bytes = bytes;
    }

    /// Spares any replay that has a file in the state folder: it is being written by some relay,
    /// waits to be resumed, or was set aside. Deletes nothing if that could not make enough room.
    fn delete_oldest(&mut self, shared: &Shared, needed_bytes: u64) {
        let claimed = files(&state::folder(&shared.data_dir));
        let mut spared = self.open.clone();
        spared.extend(claimed.filter_map(|(path, _)| path.file_stem().map(OsString::from)));
        let mut finished: Vec<_> = files(&shared.data_dir.replays())
            .filter(|(path, metadata)| {
                metadata.is_file()
                    && path.extension() == Some("replay".as_ref())
                    && path.file_stem().is_some_and(|stem| !spared.contains(stem))
            })
            .map(|(path, metadata)| (metadata.modified().ok(), path, cost(&metadata)))
            .collect();
        if finished.iter().map(|found| found.2).fold(0, u64::saturating_add) < needed_bytes {
            return;
        }
        finished.sort();
        let slack_bytes = shared.limits.replay_folder_bytes / SLACK_DIVISOR;
        let goal_bytes = self.used_bytes.saturating_sub(needed_bytes.saturating_add(slack_bytes));
        for (_, path, cost_bytes) in finished {
            if self.used_bytes <= goal_bytes {
                break;
            }
            match fs::remove_file(&path) {
                Ok(()) => {
                    info!("deleted the old replay {path:?} to make room");
                    self.set_used(shared, self.used_bytes.saturating_sub(cost_bytes));
                    lock(&shared.stats).replays_deleted += 1;
                }
                Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                Err(cause) => error!("cannot delete the old replay {path:?}: {cause}"),
            }
        }
    }
}

fn files(folder: &Path) -> impl Iterator<Item = (PathBuf, Metadata)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
}

fn cost(metadata: &Metadata) -> u64 {
    metadata.len().saturating_add(FILE_OVERHEAD_BYTES)
}
