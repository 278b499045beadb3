//! The background threads on which quinn runs.

use std::io;
use std::sync::{Arc, Mutex, Weak};

use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

use super::batching::{Batching, CountedLink};
use crate::lock;

/// A thread with a tokio runtime. It ends when this is dropped, so a task that must complete holds it.
pub(crate) struct IoThread {
    pub(crate) runtime: Handle,
    batching: Batching,
    _stop_on_drop: oneshot::Sender<()>,
}

impl IoThread {
    /// More than one of `threads` makes it a pool, whose threads share the links between them.
    /// `on_exit` runs once every task has been dropped, and with them their sockets.
    pub(crate) fn start(
        name: &str,
        threads: usize,
        on_exit: impl FnOnce() + Send + 'static,
    ) -> io::Result<Self> {
        let batching = Batching::default();
        let resting = batching.clone();
        let mut builder =
            if threads > 1 { Builder::new_multi_thread() } else { Builder::new_current_thread() };
        let runtime = builder
            .worker_threads(threads)
            .thread_name(name)
            .on_thread_unpark(Batching::begin_round)
            .on_thread_park(move || resting.rest())
            .enable_all()
            .build()?;
        let handle = runtime.handle().clone();
        let (stop, stopped) = oneshot::channel();
        std::thread::Builder::new().name(name.to_owned()).spawn(move || {
            let _ = runtime.block_on(stopped);
            drop(runtime);
            on_exit();
        })?;
        Ok(Self { runtime: handle, batching, _stop_on_drop: stop })
    }

    pub(crate) fn count_link(&self) -> CountedLink {
        self.batching.count_link()
    }

    /// The thread of all this process's clients, so that hundreds of them cost one socket each.
    pub(crate) fn for_clients() -> io::Result<Arc<Self>> {
        static RUNNING: Mutex<Weak<IoThread>> = Mutex::new(Weak::new());
        let mut running = lock(&RUNNING);
        if let Some(thread) = running.upgrade() {
            return Ok(thread);
        }
        let thread = Arc::new(Self::start("retick-dial", 1, || ())?);
        *running = Arc::downgrade(&thread);
        Ok(thread)
    }
}
