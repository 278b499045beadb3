//! When to try again after a lost link, and when to stop.

use std::time::Duration;

use retick_protocol::{CloseKind, CloseReason};

/// How long a connection goes on trying after it has lost its link, unless told otherwise. With the
/// time to notice the loss, this is less than a relay keeps the seat for.
pub const DEFAULT_RECONNECT_WINDOW: Duration = Duration::from_secs(30);

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(2);

/// The time from a lost link to the next admission.
pub(crate) struct Outage {
    pub(crate) cause: CloseReason,
    gives_up: Duration,
    pause: Duration,
}

impl Outage {
    pub(crate) fn new(now: Duration, cause: CloseReason, window: Duration) -> Self {
        Self { cause, gives_up: now.saturating_add(window), pause: FIRST_PAUSE }
    }

    /// When the next attempt starts, unless that would be too late.
    pub(crate) fn next_attempt(&mut self, now: Duration) -> Option<Duration> {
        let start = now + self.pause;
        self.pause = (self.pause * 2).min(MAX_PAUSE);
        (start <= self.gives_up).then_some(start)
    }
}

/// Whether the network ended the link, and not a decision that would be made again.
pub(crate) fn is_accident(reason: &CloseReason) -> bool {
    matches!(reason.kind(), CloseKind::LinkLost | CloseKind::TimedOut | CloseKind::NoAnswer)
}
