//! Being asked to stop.

use std::io;

/// A request to stop.
#[derive(Clone, Copy)]
pub(super) struct Signal {
    pub(super) name: &'static str,
    /// False if the system is about to end the process anyway.
    pub(super) can_wait: bool,
}

impl Signal {
    fn patient(name: &'static str) -> Self {
        Self { name, can_wait: true }
    }
}

/// While this exists a request to stop does not end the process, and is kept for `next`. Without
/// such handlers, process 1 of a container would never see one.
#[cfg(unix)]
pub(super) struct Signals {
    interrupt: tokio::signal::unix::Signal,
    terminate: tokio::signal::unix::Signal,
}

#[cfg(unix)]
impl Signals {
    pub(super) fn catch() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        let interrupt = signal(SignalKind::interrupt())?;
        Ok(Self { interrupt, terminate: signal(SignalKind::terminate())? })
    }

    pub(super) async fn next(&mut self) -> Signal {
        tokio::select! {
            _ = self.interrupt.recv() => Signal::patient("Ctrl-C"),
            _ = self.terminate.recv() => Signal::patient("SIGTERM"),
        }
    }
}

#[cfg(windows)]
pub(super) struct Signals {
    interrupt: tokio::signal::windows::CtrlC,
    abort: tokio::signal::windows::CtrlBreak,
    close: tokio::signal::windows::CtrlClose,
    shutdown: tokio::signal::windows::CtrlShutdown,
}

#[cfg(windows)]
impl Signals {
    pub(super) fn catch() -> io::Result<Self> {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};
        let (interrupt, abort) = (ctrl_c()?, ctrl_break()?);
        Ok(Self { interrupt, abort, close: ctrl_close()?, shutdown: ctrl_shutdown()? })
    }

    pub(super) async fn next(&mut self) -> Signal {
        tokio::select! {
            _ = self.interrupt.recv() => Signal::patient("Ctrl-C"),
            _ = self.abort.recv() => Signal::patient("Ctrl-Break"),
            _ = self.close.recv() => Signal { name: "the console is closing", can_wait: false },
            _ = self.shutdown.recv() => Signal { name: "Windows is stopping", can_wait: false },
        }
    }
}
