//! Saving desync reports, and telling the player and the game.

#[cfg(not(target_family = "wasm"))]
mod saving;
mod wording;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use retick::desync::Report;

use crate::{DataDir, Name};

/// Later reports are saved, logged and passed to the callbacks, but not listed.
const MAX_LISTED_REPORTS: usize = 64;

/// An explained desync, and its file. It prints as the report's lines and the path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavedReport {
    /// What differed, and why.
    pub report: Arc<Report>,
    /// `None` if the connection has no data folder, or if saving failed, which the log explains.
    /// In a web page it always is, and `download` lets the player save the report.
    pub path: Option<PathBuf>,
    /// In a peer-to-peer match, the two whom `report` calls the relay and the client, though neither
    /// is the authority. This prints with their names.
    pub peers: Option<[Name; 2]>,
}

impl SavedReport {
    /// For a report that no connection has saved.
    #[doc(hidden)]
    pub fn new(report: Arc<Report>, path: Option<PathBuf>) -> Self {
        Self { report, path, peers: None }
    }

    /// Has the browser save the report as a file, which `retick-check inspect` opens. Call it on a
    /// click or a key press: a browser may block a download that nobody asked for.
    #[cfg(target_family = "wasm")]
    pub fn download(&self) -> Result<(), crate::Error> {
        let name = format!("client-tick-{}.report", self.report.tick.0);
        crate::browser::download(&name, &self.report.to_bytes())
    }
}

impl fmt::Display for SavedReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.peers {
            Some(peers) => f.write_str(&wording::between_peers(&self.report, peers))?,
            None => self.report.fmt(f)?,
        }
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
    #[cfg(not(target_family = "wasm"))]
    saving: saving::Queue,
}

#[cfg(target_family = "wasm")]
impl Reports {
    /// A page has no files: the report waits for [`SavedReport::download`].
    pub(crate) fn add(&mut self, report: Report, _: &Name, _: &std::task::Waker) {
        self.deliver(Arc::new(report), None);
    }

    pub(crate) fn poll(&mut self, _wait: bool) {}
}

impl Reports {
    fn deliver(&mut self, report: Arc<Report>, path: Option<PathBuf>) {
        let saved = SavedReport::new(report, path);
        tracing::warn!("{saved}");
        if self.delivered.len() < MAX_LISTED_REPORTS {
            self.delivered.push(saved.clone());
        }
        self.callbacks.iter_mut().for_each(|callback| callback(&saved));
    }
}
