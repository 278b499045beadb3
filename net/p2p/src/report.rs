use std::sync::Arc;

use retick::desync::Report;
use retick_connection::{DataDir, Name, SavedReport};

/// The peer that comes first in the match stands for the relay.
pub(crate) fn save(
    report: Report,
    [first, second]: [Name; 2],
    to: Option<&DataDir>,
) -> SavedReport {
    let path = to.and_then(|folder| {
        let saved = folder.save_report(&format!("relay {first} client {second}"), &report);
        saved.inspect_err(|cause| tracing::error!("report not saved: {cause}")).ok()
    });
    let mut saved = SavedReport::new(Arc::new(report), path);
    saved.peers = Some([first, second]);
    tracing::warn!("{saved}");
    saved
}
