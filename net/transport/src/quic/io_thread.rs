//! The background threads on which quinn runs.

use std::io;
use std::sync::{Arc, Mutex, Weak};

use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

use crate::lock;

/// A thread with a tokio runtime. It ends when this is dropped, so a task that must complete holds it.
pub(super) struct IoThread {
    pub(super) runtime: Handle,
    _stop_on_drop: oneshot::Sender<()>,
}

impl IoThread {
    /// `on_exit` runs once every task has been dropped, and with them their sockets.
    pub(super) fn start(name: &str, on_exit: impl FnOnce() + Send + 'static) -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        let (stop, stopped) = oneshot::channel();
        std::thread::Builder::new().name(name.to_owned()).spawn(move || {
            let _ = runtime.block_on(stopped);
            drop(runtime);
            on_exit();
        })?;
        Ok(Self { runtime: handle, _stop_on_drop: stop })
    }

    /// The thread of all this process's clients, so that hundreds of them cost one socket each.
    pub(super) fn for_clients() -> io::Result<Arc<Self>> {
        static RUNNING: Mutex<Weak<IoThread>> = Mutex::new(Weak::new());
        let mut running = lock(&RUNNING);
        if let Some(thread) = running.upgrade() {
            return Ok(thread);
        }
        let thread = Arc::new(Self::start("retick-dial", || ())?);
        *running = Arc::downgrade(&thread);
        Ok(thread)
    }
}
