//! The relay's source of links.

use std::fmt;
use std::task::Waker;

use crate::{CloseCode, Link};

/// Yields a link for each client that connects.
///
/// Dropping it turns new clients away, and leaves the links that it has yielded open.
pub trait Listener: fmt::Debug + Send {
    /// The next new link, or `None` for now.
    fn accept(&mut self) -> Option<Box<dyn Link>>;

    /// Sets the waker to wake each time a link is ready, and when the listener finishes.
    ///
    /// It stays until replaced, and is woken at once if a link is already waiting.
    fn set_waker(&mut self, waker: Waker);

    /// Shuts down: turns new clients away, and closes each of its links that is still open,
    /// whoever holds it.
    fn close(&mut self, code: CloseCode, text: &str);

    /// Whether it has shut down, all of its links have finished, dropped ones included, and its
    /// port is free.
    fn is_finished(&self) -> bool;

    /// Blocks until [`is_finished`](Self::is_finished) or the time-out, and returns the former.
    ///
    /// Call it between a close and the process's exit. It replaces the waker.
    #[cfg(not(target_family = "wasm"))]
    fn wait_finished(&mut self, timeout: std::time::Duration) -> bool {
        let parker = crate::Parker::new();
        self.set_waker(parker.waker());
        parker.park_until_done(timeout, || self.is_finished())
    }
}
