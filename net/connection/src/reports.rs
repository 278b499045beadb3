//! Saving desync reports, and telling the player and the game.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::task::Waker;
use std::time::Duration;
use std::{fmt, io, thread};

use retick::desync::Report;
use retick_protocol::Name;

use crate::DataDir;

/// How long a connection that ends waits for a report to reach the disk.
const SAVE_TIMEOUT: Duration = Duration::from_secs(5);
/// Later reports are saved, logged and passed to the callbacks, but not listed.
const MAX_LISTED_REPORTS: usize = 64;

/// An explained desync, and its file. It prints as the report's lines and the path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavedReport {
    /// What differed, and why.
    pub report: Arc<Report>,
    /// `None` if the connection has no data folder, or if saving failed, which the log explains.
    pub path: Option<PathBuf>,
}

impl SavedReport {
    /// For a report that no connection has saved.
    pub fn new(report: Arc<Report>, path: Option<PathBuf>) -> Self {
        Self { report, path }
    }
}

impl fmt::Display for SavedReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.report.fmt(f)?;
        self.path.iter().try_for_each(|path| write!(f, "\n  report saved: {}", path.display()))
    }
}

type Callback = Box<dyn FnMut(&SavedReport) + Send>;

/// The predictor gives reports minutes apart after its first few, which bounds the threads.
#[derive(Default)]
pub(crate) struct Reports {
    pub(crate) data_dir: Option<DataDir>,
    pub(crate) callbacks: Vec<Callback>,
    pub(crate) delivered: Vec<SavedReport>,
    saving: VecDeque<(Arc<Report>, Receiver<io::Result<PathBuf>>)>,
}

impl Reports {
    /// The file is written on a thread of its own, so that a slow disk makes no input late.
    pub(crate) fn add(&mut self, report: Report, player: &Name, waker: &Waker) {
        let report = Arc::new(report);
        let Some(data_dir) = self.data_dir.clone() else { return self.deliver(report, None) };
        let (sender, saved) = mpsc::channel();
        let save = {
            let (report, label, waker) =
                (report.clone(), format!("client {player}"), waker.clone());
            move || {
                let _ = sender.send(data_dir.save_report(&label, &report));
                waker.wake();
            }
        };
        match thread::Builder::new().name("retick-report".to_owned()).spawn(save) {
            Ok(_) => self.saving.push_back((report, saved)),
            Err(cause) => self.deliver(report, Some(Err(cause))),
        }
    }

    /// Delivers the reports whose files are done. With `wait`, that is all of them.
    pub(crate) fn poll(&mut self, wait: bool) {
        while let Some((report, saved)) = self.saving.pop_front() {
            let path = match saved.recv_timeout(if wait { SAVE_TIMEOUT } else { Duration::ZERO }) {
                Ok(path) => path,
                Err(RecvTimeoutError::Timeout) if !wait => {
                    return self.saving.push_front((report, saved));
                }
                Err(_) => Err(io::Error::other("the disk did not answer")),
            };
            self.deliver(report, Some(path));
        }
    }

    fn deliver(&mut self, report: Arc<Report>, path: Option<io::Result<PathBuf>>) {
        let path = path.and_then(|path| {
            path.inspect_err(|cause| tracing::error!("report not saved: {cause}")).ok()
        });
        let saved = SavedReport { report, path };
        tracing::warn!("{saved}");
        if self.delivered.len() < MAX_LISTED_REPORTS {
            self.delivered.push(saved.clone());
        }
        self.callbacks.iter_mut().for_each(|callback| callback(&saved));
    }
}
