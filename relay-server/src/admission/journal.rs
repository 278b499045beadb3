//! Writes spent tokens on a thread of its own, so that a stalled disk stalls no match.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;
use std::time::Duration;

/// The longest that a room's thread waits for a write. Nobody waits again until that write is over.
const WRITE_TIMEOUT: Duration = Duration::from_millis(250);
const MAX_QUEUED_WRITES: usize = 4096;

/// What to store. Times are in seconds since 1970.
pub(super) struct Line {
    pub(super) now: u64,
    pub(super) keep_until: u64,
    pub(super) bytes: Vec<u8>,
}

struct Job {
    line: Option<Line>,
    written: Option<SyncSender<bool>>,
}

pub(super) struct Journal {
    jobs: SyncSender<Job>,
    is_stalled: Arc<AtomicBool>,
}

impl Journal {
    pub(super) fn start(
        mut record: impl FnMut(u64, u64, &[u8]) -> io::Result<()> + Send + 'static,
    ) -> io::Result<Self> {
        let (jobs, queue) = sync_channel(MAX_QUEUED_WRITES);
        let journal = Self { jobs, is_stalled: Arc::default() };
        let is_stalled = journal.is_stalled.clone();
        thread::Builder::new().name("retick-tokens".to_owned()).spawn(move || {
            let mut was_failing = false;
            for Job { line, written } in queue {
                let failure = line.and_then(|it| record(it.now, it.keep_until, &it.bytes).err());
                is_stalled.store(false, Ordering::SeqCst);
                if let Some(written) = written {
                    let _ = written.send(failure.is_none());
                }
                if let Some(error) = failure.as_ref().filter(|_| !was_failing) {
                    tracing::error!("cannot record spent tokens, so new ones are refused: {error}");
                }
                was_failing = failure.is_some();
            }
        })?;
        Ok(journal)
    }

    pub(super) fn is_stalled(&self) -> bool {
        self.is_stalled.load(Ordering::SeqCst)
    }

    /// Returns whether `line`, if there is one, was stored in time. All that came before it has
    /// been tried by then.
    pub(super) fn write(&self, line: Option<Line>) -> bool {
        let (written, outcome) = sync_channel(1);
        self.post(Job { line, written: Some(written) });
        outcome.recv_timeout(WRITE_TIMEOUT).unwrap_or_else(|_| {
            self.is_stalled.store(true, Ordering::SeqCst);
            // The write may have ended just now, and then only another job clears the flag.
            self.post(Job { line: None, written: None });
            false
        })
    }

    /// Does not wait, and so is for lines whose loss does little harm.
    pub(super) fn write_later(&self, line: Line) {
        self.post(Job { line: Some(line), written: None });
    }

    fn post(&self, job: Job) {
        let _ = self.jobs.try_send(job);
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.write(None);
    }
}
