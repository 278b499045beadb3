//! When to try again after a lost link, and when to stop.

use std::time::Duration;

use retick_protocol::{CloseKind, CloseReason};

/// How long a connection goes on trying after it has lost its link, unless told otherwise. It
/// outlasts the exit and restart of a stuck relay. With the time to notice the loss, it is less than
/// a relay keeps the seat for.
pub(crate) const DEFAULT_RECONNECT_WINDOW: Duration = Duration::from_secs(45);

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(1);
/// No pause or attempt takes this long, so a client that was not polled for it was not running.
const MIN_SLEEP: Duration = Duration::from_secs(20);

/// The time from a lost link to the next admission.
pub(crate) struct Outage {
    pub(crate) cause: CloseReason,
    gives_up: Duration,
    /// From the start of one attempt to that of the next.
    pause: Duration,
    last_start: Duration,
}

impl Outage {
    pub(crate) fn new(now: Duration, cause: CloseReason, window: Duration) -> Self {
        Self { cause, gives_up: now.saturating_add(window), pause: FIRST_PAUSE, last_start: now }
    }

    /// Takes the time since the last poll. That which a frozen tab slept through does not count
    /// against the window, since no attempt was made in it.
    pub(crate) fn excuse(&mut self, gap: Duration) {
        if gap >= MIN_SLEEP {
            self.gives_up = self.gives_up.saturating_add(gap);
        }
    }

    /// When the next attempt starts, unless that would be too late. One that waited long for an
    /// answer is followed at once, so that a relay which comes back is found without delay.
    pub(crate) fn next_attempt(&mut self, now: Duration) -> Option<Duration> {
        let start = now.max(self.last_start + self.pause);
        self.last_start = start;
        self.pause = (self.pause * 2).min(MAX_PAUSE);
        (start < self.gives_up).then_some(start)
    }
}

/// Whether the network ended the link, and not a decision that would be made again.
pub(crate) fn is_accident(reason: &CloseReason) -> bool {
    matches!(reason.kind(), CloseKind::LinkLost | CloseKind::TimedOut | CloseKind::NoAnswer)
}

/// Whether a refusal to let the client back in could be gone by the next attempt: the relay is
/// restarting, still counts the lost link, or has yet to see the lobby's creator return.
pub(crate) fn may_pass(reason: &CloseReason) -> bool {
    use CloseKind::{NoSuchRoom, RelayFull, ShuttingDown, TooFast};
    is_accident(reason) || matches!(reason.kind(), ShuttingDown | RelayFull | TooFast | NoSuchRoom)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outage(window: Duration) -> Outage {
        Outage::new(Duration::ZERO, CloseReason::new(CloseKind::LinkLost), window)
    }

    #[test]
    fn refused_attempts_fill_the_window_and_are_never_far_apart() {
        let mut outage = outage(DEFAULT_RECONNECT_WINDOW);
        let starts: Vec<_> =
            std::iter::successors(Some(Duration::ZERO), |&now| outage.next_attempt(now)).collect();
        let mut gaps = starts.windows(2).map(|pair| pair[1] - pair[0]);
        assert!(gaps.all(|gap| (FIRST_PAUSE..=MAX_PAUSE).contains(&gap)), "{starts:?}");
        assert!(starts[starts.len() - 1] + MAX_PAUSE >= DEFAULT_RECONNECT_WINDOW);
    }

    #[test]
    fn an_attempt_that_timed_out_is_followed_at_once() {
        let mut outage = outage(DEFAULT_RECONNECT_WINDOW);
        let failed_at = outage.next_attempt(Duration::ZERO).unwrap() + Duration::from_secs(4);
        assert_eq!(outage.next_attempt(failed_at), Some(failed_at));
    }

    #[test]
    fn a_long_sleep_does_not_use_up_the_window_but_slow_attempts_do() {
        let woken_at = 2 * DEFAULT_RECONNECT_WINDOW;
        let [mut slept, mut tried] = [(); 2].map(|()| outage(DEFAULT_RECONNECT_WINDOW));
        slept.excuse(woken_at);
        assert_eq!(slept.next_attempt(woken_at), Some(woken_at));
        (0..9).for_each(|_| tried.excuse(woken_at / 9));
        assert_eq!(tried.next_attempt(woken_at), None);
    }

    #[test]
    fn with_no_window_there_is_no_attempt() {
        assert_eq!(outage(Duration::ZERO).next_attempt(Duration::ZERO), None);
    }
}
