//! Handling a busy thread's packets in batches.
//!
//! Waking a thread costs more than the packet that woke it, to the sender as well. So a thread with
//! many links rests between rounds, where no packet can wake it, and then takes all that has come.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// With fewer links than this, packets come too far apart to share a round, and none is delayed.
const MIN_BATCHED_LINKS: usize = 32;
/// Rounds begin this far apart, which is the most that resting adds to a packet's way.
const ROUND: Duration = Duration::from_millis(1);

thread_local! {
    static ROUND_BEGAN: Cell<Option<Instant>> = const { Cell::new(None) };
}

#[derive(Clone, Default)]
pub(crate) struct Batching {
    links: Arc<AtomicUsize>,
}

/// Counts as one of a thread's links until dropped.
pub(crate) struct CountedLink(Batching);

impl Batching {
    pub(crate) fn count_link(&self) -> CountedLink {
        self.links.fetch_add(1, Ordering::Relaxed);
        CountedLink(self.clone())
    }

    pub(crate) fn begin_round() {
        ROUND_BEGAN.set(Some(Instant::now()));
    }

    /// For when the thread has nothing left to do.
    pub(crate) fn rest(&self) {
        if let Some(began) = ROUND_BEGAN.get() {
            std::thread::sleep(self.rest_after(began.elapsed()));
        }
    }

    fn rest_after(&self, worked: Duration) -> Duration {
        let is_busy = self.links.load(Ordering::Relaxed) >= MIN_BATCHED_LINKS;
        if is_busy { ROUND.saturating_sub(worked) } else { Duration::ZERO }
    }
}

impl Drop for CountedLink {
    fn drop(&mut self) {
        self.0.links.fetch_sub(1, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_thread_with_many_links_and_time_to_spare_rests() {
        let batching = Batching::default();
        let mut links: Vec<_> = (0..MIN_BATCHED_LINKS).map(|_| batching.count_link()).collect();
        assert_eq!(batching.rest_after(ROUND / 4), ROUND * 3 / 4);
        assert_eq!(batching.rest_after(ROUND * 2), Duration::ZERO);
        links.pop();
        assert_eq!(batching.rest_after(ROUND / 4), Duration::ZERO);
    }
}
