//! Knowing which links are worth reading.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Wake, Waker};

/// Wakes the relay's thread and remembers having done so, so that a pass skips whatever is quiet.
pub(super) struct Bell(Arc<Clapper>);

struct Clapper {
    rung: AtomicBool,
    thread: Waker,
}

impl Wake for Clapper {
    fn wake(self: Arc<Self>) {
        if !self.rung.swap(true, Ordering::AcqRel) {
            self.thread.wake_by_ref();
        }
    }
}

impl Bell {
    pub(super) fn new(thread: Waker) -> Self {
        Self(Arc::new(Clapper { rung: AtomicBool::new(false), thread }))
    }

    pub(super) fn waker(&self) -> Waker {
        Waker::from(self.0.clone())
    }

    /// Asks for another pass.
    pub(super) fn ring(&self) {
        self.0.clone().wake();
    }

    /// Whether it has rung since the last call. Call this before reading, or an arrival is missed.
    pub(super) fn answer(&self) -> bool {
        self.0.rung.swap(false, Ordering::AcqRel)
    }
}
