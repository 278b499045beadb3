//! Sleeping until a deadline or an arrival.

use std::mem;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::{Wake, Waker};
use std::time::{Duration, Instant};

use crate::lock;

/// Lets a thread sleep until a deadline, or until any of its links or listeners has something.
///
/// A wake-up that comes while the thread is busy ends its next park at once, so the loop "drain
/// everything, then park" misses nothing. Other sources, such as a channel's sender, can share the
/// same [`waker`](Self::waker).
#[derive(Debug, Default)]
pub struct Parker(Arc<Signal>);

/// Has its own flag, because any library on the thread may use up `thread::park`'s token.
#[derive(Debug, Default)]
struct Signal {
    woken: Mutex<bool>,
    changed: Condvar,
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        if !mem::replace(&mut *lock(&self.woken), true) {
            self.changed.notify_one();
        }
    }
}

impl Parker {
    /// A parker that has not been woken.
    pub fn new() -> Self {
        Self::default()
    }

    /// A waker that ends the current or the next park.
    pub fn waker(&self) -> Waker {
        Waker::from(self.0.clone())
    }

    /// Sleeps until woken.
    pub fn park(&self) {
        let woken = self.0.changed.wait_while(lock(&self.0.woken), |woken| !*woken);
        *woken.unwrap_or_else(PoisonError::into_inner) = false;
    }

    /// Sleeps until woken or for `timeout`. Returns whether it was woken.
    pub fn park_timeout(&self, timeout: Duration) -> bool {
        let (mut woken, _) = (self.0.changed)
            .wait_timeout_while(lock(&self.0.woken), timeout, |woken| !*woken)
            .unwrap_or_else(PoisonError::into_inner);
        mem::take(&mut *woken)
    }

    /// Sleeps until woken or until `deadline`. Returns whether it was woken.
    pub fn park_until(&self, deadline: Instant) -> bool {
        self.park_timeout(deadline.saturating_duration_since(Instant::now()))
    }

    pub(crate) fn park_until_done(&self, timeout: Duration, done: impl Fn() -> bool) -> bool {
        let start = Instant::now();
        while !done() {
            let Some(left) = timeout.checked_sub(start.elapsed()) else { return false };
            self.park_timeout(left);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn early_wake_ups_end_one_park() {
        let parker = Parker::new();
        parker.waker().wake();
        parker.waker().wake();
        assert!(parker.park_timeout(Duration::MAX));
        let deadline = Instant::now() + Duration::from_millis(5);
        assert!(!parker.park_until(deadline));
        assert!(Instant::now() >= deadline);
    }
}
