mod caps;
mod failing;
mod resuming;
mod samples;
mod tokens;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use retick_connection::DataDir;

use super::disk::Disk;
use super::{DiskLimits, RoomFiles, Storage, Writer, lock};

/// A disk that fills up when told to, and stalls while a test holds one of its locks.
#[derive(Default)]
struct Faults {
    is_full: AtomicBool,
    writes: Mutex<()>,
    syncs: Mutex<()>,
    has_begun_sync: AtomicBool,
}

impl Disk for Arc<Faults> {
    fn write(&self, mut file: &File, bytes: &[u8]) -> io::Result<()> {
        drop(lock(&self.writes));
        let end = io::Seek::stream_position(&mut file)? + bytes.len() as u64;
        if self.is_full.load(Ordering::SeqCst) && end > file.metadata()?.len() {
            file.write_all(&bytes[..bytes.len() / 2])?;
            return Err(ErrorKind::StorageFull.into());
        }
        file.write_all(bytes)
    }

    fn sync(&self, _: &File) -> io::Result<()> {
        self.has_begun_sync.store(true, Ordering::SeqCst);
        drop(lock(&self.syncs));
        Ok(())
    }
}

/// One relay's storage. Dropping it is a kill: nothing that is queued gets done.
struct Bench {
    writer: Writer,
    storage: Storage,
    faults: Arc<Faults>,
}

impl Bench {
    fn new(folder: &Path) -> Self {
        Self::with_limits(folder, DiskLimits::default())
    }

    fn with_limits(folder: &Path, limits: DiskLimits) -> Self {
        // A thread that logs to nobody can turn a line off for the tests that read the log.
        let _ = tracing_subscriber::fmt().with_test_writer().try_init();
        let faults = Arc::new(Faults::default());
        let (storage, writer) =
            Storage::on_disk(DataDir::new(folder), limits, Box::new(faults.clone()));
        Self { writer, storage, faults }
    }

    /// A running match whose first bytes and state are written.
    fn begin(&mut self, room: &str, bytes: &[u8]) -> RoomFiles {
        let files = begin(&self.storage, room, bytes);
        self.writer.catch_up();
        files
    }

    fn record(&mut self, room: &str, pieces: &[&[u8]]) {
        let mut files = self.storage.for_room(room.parse().unwrap());
        pieces.iter().for_each(|piece| files.append(piece.to_vec()));
        files.close(true);
        self.writer.catch_up();
    }
}

fn begin(storage: &Storage, room: &str, bytes: &[u8]) -> RoomFiles {
    let mut files = storage.for_room(room.parse().unwrap());
    files.save_admission(b"the password".to_vec());
    files.save_state(b"the keys".to_vec());
    files.append(bytes.to_vec());
    files
}

/// The files in `replays/` and `state/` whose names end so.
fn files(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let entries = ["replays", "state"].into_iter().flat_map(|name| fs::read_dir(folder.join(name)));
    let paths = entries.flatten().map(|entry| entry.unwrap().path());
    let mut found: Vec<_> = paths.filter(|path| path.to_string_lossy().ends_with(ending)).collect();
    found.sort();
    found
}

fn replay_of(folder: &Path, room: &str) -> Option<Vec<u8>> {
    files(folder, &format!("-{room}.replay")).first().map(|path| fs::read(path).unwrap())
}

fn make_older(path: &Path, by: Duration) {
    File::options().write(true).open(path).unwrap().set_modified(SystemTime::now() - by).unwrap();
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it did not happen");
        std::thread::sleep(Duration::from_millis(5));
    }
}
