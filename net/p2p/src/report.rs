use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use retick::desync::Report;
use retick_connection::{DataDir, Name};

/// An explained desync between two peers, and its file. It prints with the peers' names.
///
/// A [`Report`] calls its two ends the relay and the client. Here the peer that comes first in the
/// match stands for the relay, though neither is the authority.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeerReport {
    /// What differed, and why.
    pub report: Arc<Report>,
    /// The peer that the report calls the relay.
    pub first: Name,
    /// The peer that the report calls the client.
    pub second: Name,
    /// `None` if the peer has no data folder, or if saving failed, which the log explains.
    pub path: Option<PathBuf>,
}

impl PeerReport {
    pub(crate) fn save(report: Report, [first, second]: [Name; 2], to: Option<&DataDir>) -> Self {
        let path = to.and_then(|folder| {
            let saved = folder.save_report(&format!("relay {first} client {second}"), &report);
            saved.inspect_err(|cause| tracing::error!("report not saved: {cause}")).ok()
        });
        let saved = Self { report: Arc::new(report), first, second, path };
        tracing::warn!("{saved}");
        saved
    }
}

impl fmt::Display for PeerReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, second) = (&self.first, &self.second);
        // Whole phrases, so that a game's own field named `relay` keeps its name.
        let phrases = [
            ("the relay's and the client's", format!("{first}'s and {second}'s")),
            ("on the relay", format!("at {first}")),
            ("on the client", format!("at {second}")),
            (": relay ", format!(": {first} ")),
            (", client ", format!(", {second} ")),
        ];
        let mut text = self.report.to_string();
        let ends = [("relay", first, &self.report.relay), ("client", second, &self.report.client)];
        for (role, name, end) in ends {
            if let Some(build) = &end.build {
                text = text.replace(&format!("  {role}: {build}"), &format!("  {name}: {build}"));
            }
        }
        f.write_str(&phrases.iter().fold(text, |text, (old, new)| text.replace(old, new)))?;
        self.path.iter().try_for_each(|path| write!(f, "\n  report saved: {}", path.display()))
    }
}
