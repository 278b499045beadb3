//! Writing reports to the data folder.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::task::Waker;
use std::time::Duration;
use std::{io, thread};

use retick::desync::Report;
use retick_protocol::Name;

use super::Reports;

/// How long a connection that ends waits for a report to reach the disk.
const SAVE_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) type Queue = VecDeque<(Arc<Report>, Receiver<io::Result<PathBuf>>)>;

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
            Err(cause) => self.deliver_saved(report, Err(cause)),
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
            self.deliver_saved(report, path);
        }
    }

    fn deliver_saved(&mut self, report: Arc<Report>, path: io::Result<PathBuf>) {
        let path = path.inspect_err(|cause| tracing::error!("report not saved: {cause}"));
        self.deliver(report, path.ok());
    }
}
