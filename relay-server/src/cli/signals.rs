//! Being asked to stop.

use std::io;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

const HEALTH_CHECK_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Signals {
    requests: Requests,
    runtime: Runtime,
}

impl Signals {
    /// From now on a request to stop does not end the process, and is kept for `wait_while`.
    pub(super) fn catch() -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let requests = runtime.block_on(async { Requests::new() })?;
        Ok(Self { requests, runtime })
    }

    /// The name of the first request to stop, or `None` if `healthy` turns false before it.
    pub(super) fn wait_while(mut self, healthy: impl Fn() -> bool) -> Option<&'static str> {
        self.runtime.block_on(async {
            while healthy() {
                let request = tokio::time::timeout(HEALTH_CHECK_INTERVAL, self.requests.next());
                if let Ok(name) = request.await {
                    return Some(name);
                }
            }
            None
        })
    }
}

#[cfg(unix)]
struct Requests {
    interrupt: tokio::signal::unix::Signal,
    terminate: tokio::signal::unix::Signal,
}

#[cfg(unix)]
impl Requests {
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        let interrupt = signal(SignalKind::interrupt())?;
        Ok(Self { interrupt, terminate: signal(SignalKind::terminate())? })
    }

    async fn next(&mut self) -> &'static str {
        tokio::select! {
            _ = self.interrupt.recv() => "Ctrl-C",
            _ = self.terminate.recv() => "SIGTERM",
        }
    }
}

#[cfg(windows)]
struct Requests {
    interrupt: tokio::signal::windows::CtrlC,
    abort: tokio::signal::windows::CtrlBreak,
    close: tokio::signal::windows::CtrlClose,
}

#[cfg(windows)]
impl Requests {
    fn new() -> io::Result<Self> {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
        Ok(Self { interrupt: ctrl_c()?, abort: ctrl_break()?, close: ctrl_close()? })
    }

    async fn next(&mut self) -> &'static str {
        tokio::select! {
            _ = self.interrupt.recv() => "Ctrl-C",
            _ = self.abort.recv() => "Ctrl-Break",
            _ = self.close.recv() => "the console is closing",
        }
    }
}
