//! Whether a thread is alive and moving, as seen from other threads.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::task::Waker;
use std::time::Duration;

pub(super) struct Pulse {
    pub(super) waker: Waker,
    /// When its present piece of work began, plus one. Zero while it rests.
    busy_since_micros: AtomicU64,
    has_ended: AtomicBool,
}

impl Pulse {
    pub(super) fn new(waker: Waker) -> Self {
        Self { waker, busy_since_micros: AtomicU64::new(0), has_ended: AtomicBool::new(false) }
    }

    pub(super) fn beat(&self, now: Duration) {
        self.busy_since_micros.store((now.as_micros() as u64).saturating_add(1), Ordering::Relaxed);
    }

    pub(super) fn rest(&self) {
        self.busy_since_micros.store(0, Ordering::Relaxed);
    }

    pub(super) fn end(&self) {
        self.has_ended.store(true, Ordering::Release);
    }

    pub(super) fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::Acquire)
    }

    /// Whether it is alive, and has not spent `patience` on one piece of work.
    pub(super) fn is_moving(&self, now: Duration, patience: Duration) -> bool {
        let since = self.busy_since_micros.load(Ordering::Relaxed).checked_sub(1);
        let busy = since.map(|since| now.saturating_sub(Duration::from_micros(since)));
        !self.has_ended() && busy.is_none_or(|busy| busy < patience)
    }
}
