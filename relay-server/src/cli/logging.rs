//! The program's log.

use std::io::{self, IsTerminal};

use tracing::level_filters::LevelFilter;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::EnvFilter;

/// Lines beyond this are dropped, so that a paused terminal or a full pipe never delays a tick.
const MAX_UNWRITTEN_LINES: usize = 8192;

/// Dropping the guard writes the lines that still wait.
pub(super) fn to_stderr() -> WorkerGuard {
    let (writer, guard) = NonBlockingBuilder::default()
        .buffered_lines_limit(MAX_UNWRITTEN_LINES)
        .thread_name("retick-log")
        .finish(io::stderr());
    let filter = EnvFilter::builder().with_default_directive(LevelFilter::INFO.into());
    let no_colour = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    // This fails only if the program has its own subscriber, which then gets the log.
    let _ = tracing_subscriber::fmt()
        .with_env_filter(filter.from_env_lossy())
        .with_ansi(io::stderr().is_terminal() && !no_colour)
        .with_target(false)
        .with_writer(writer)
        .try_init();
    guard
}
