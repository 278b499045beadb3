//! Dropping drivers away from the frame, since a goodbye can wait seconds for the network.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use bevy::prelude::*;

/// The world and each session hold one. The last to go waits for every goodbye, so the app's exit
/// does, in whatever order the world drops its resources.
#[derive(Resource, Clone, Default)]
pub(crate) struct Departures(Arc<Threads>);

#[derive(Default)]
struct Threads(Mutex<Vec<JoinHandle<()>>>);

impl Departures {
    /// If the system gives no thread, `leaver` is dropped here instead. A browser gives none, and
    /// nothing blocks there.
    pub(crate) fn see_off(&self, leaver: impl Send + 'static) {
        let thread = thread::Builder::new().name("retick-leaving".to_owned());
        let started = thread.spawn(move || drop(leaver));
        self.threads().extend(started.ok());
    }

    pub(crate) fn are_done(&self) -> bool {
        let mut threads = self.threads();
        threads.retain(|thread| !thread.is_finished());
        threads.is_empty()
    }

    fn threads(&self) -> MutexGuard<'_, Vec<JoinHandle<()>>> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        for thread in self.0.get_mut().unwrap_or_else(PoisonError::into_inner).drain(..) {
            // The panic hook has already reported any panic.
            let _ = thread.join();
        }
    }
}
