//! Polling on a thread.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, PoisonError};
use std::task::Waker;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use retick::Game;
use retick_transport::Parker;

use super::{ConnectionThread, Shared};
use crate::{Connection, Error, Status};

/// Dropping it waits for the connection to close.
pub(super) struct Runner {
    waker: Waker,
    ended: Arc<Condvar>,
    thread: Option<JoinHandle<()>>,
}

impl Runner {
    pub(super) fn start<G: Game>(shared: &Arc<Shared<G>>) -> Result<Self, Error> {
        let (parker, ended) = (Parker::new(), Arc::new(Condvar::new()));
        let waker = parker.waker();
        shared.lock().set_waker(waker.clone());
        let run = {
            let (shared, ended) = (shared.clone(), ended.clone());
            move || run(&shared, &parker, &ended)
        };
        match thread::Builder::new().name("retick-connection".to_owned()).spawn(run) {
            Ok(thread) => Ok(Self { waker, ended, thread: Some(thread) }),
            Err(cause) => Err(Error::System(format!("cannot start a thread: {cause}"))),
        }
    }

    pub(super) fn wake(&self) {
        self.waker.wake_by_ref();
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        // The panic hook has already reported any panic.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl<G: Game> ConnectionThread<G> {
    /// Blocks until the status is over or `timeout` has passed, and returns the status.
    pub fn wait_until_over(&self, timeout: Duration) -> Status {
        let is_running = |connection: &mut Connection<G>| !connection.status().is_over();
        let waited = self.runner.ended.wait_timeout_while(self.shared.lock(), timeout, is_running);
        waited.unwrap_or_else(PoisonError::into_inner).0.status().clone()
    }
}

fn run<G: Game>(shared: &Shared<G>, parker: &Parker, ended: &Condvar) {
    loop {
        let mut connection = shared.lock();
        let poll = AssertUnwindSafe(|| shared.poll(&mut connection, shared.origin.elapsed()));
        if let Err(panic) = catch_unwind(poll) {
            connection.end(Status::Failed(Error::Panicked(message_of(&*panic))));
        }
        if connection.status().is_over() {
            ended.notify_all();
        }
        if connection.is_closed() {
            return;
        }
        let deadline = connection.next_deadline();
        drop(connection);
        match deadline {
            Some(deadline) => drop(parker.park_until(shared.origin + deadline)),
            None => parker.park(),
        }
    }
}

fn message_of(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no message").to_owned()
}
