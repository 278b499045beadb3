//! Results on stdout; the log and the progress bar on stderr.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::EnvFilter;

pub(crate) struct Console {
    json: bool,
    bar: ProgressBar,
}

impl Console {
    pub(crate) fn new(json: bool, usual_log: &str) -> Self {
        let bar = ProgressBar::hidden();
        let filter = EnvFilter::builder().with_default_directive(LevelFilter::INFO.into());
        let asked = std::env::var(EnvFilter::DEFAULT_ENV).ok().filter(|asked| !asked.is_empty());
        let no_colour = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let above = AboveBar(bar.clone());
        // This fails only if the program has its own subscriber, which then gets the log.
        let _ = tracing_subscriber::fmt()
            .with_env_filter(filter.parse_lossy(asked.as_deref().unwrap_or(usual_log)))
            .with_ansi(io::stderr().is_terminal() && !no_colour)
            .with_target(false)
            .log_internal_errors(false)
            .with_writer(move || above.clone())
            .try_init();
        Self { json, bar }
    }

    /// A bar that shows only on a terminal, until the result or an error is printed.
    pub(crate) fn progress(&self, ticks: u64) -> &ProgressBar {
        self.progress_in("ticks", ticks)
    }

    /// [`progress`](Self::progress), in another unit.
    pub(crate) fn progress_in(&self, unit: &str, length: u64) -> &ProgressBar {
        let template = format!("{{bar:30}} {{pos}}/{{len}} {unit}  {{wide_msg}}");
        let style = ProgressStyle::with_template(&template);
        self.bar.set_style(style.expect("the template is valid"));
        self.bar.reset();
        self.bar.set_length(length);
        self.bar.set_draw_target(ProgressDrawTarget::stderr());
        &self.bar
    }

    pub(crate) fn result(&self, text: impl Display, object: impl Serialize) {
        self.text(text);
        self.object(object);
    }

    /// A result, or a part of one, for people.
    pub(super) fn text(&self, text: impl Display) {
        if !self.json {
            self.print(text);
        }
    }

    /// The whole result, for `--json`.
    pub(super) fn object(&self, object: impl Serialize) {
        if self.json {
            self.print(serde_json::to_string(&object).expect("results have only text for keys"));
        }
    }

    fn print(&self, line: impl Display) {
        self.bar.finish_and_clear();
        // With nobody reading, the exit code is still the verdict.
        let _ = writeln!(io::stdout(), "{line}");
    }

    /// A last word, which `RUST_LOG` cannot silence.
    pub(crate) fn note(&self, text: impl Display) {
        self.bar.finish_and_clear();
        let _ = writeln!(io::stderr(), "{text}");
    }

    /// An error in place of a result.
    pub(crate) fn failure(&self, error: impl Display) {
        self.note(format_args!("error: {error}"));
        self.object(serde_json::json!({ "error": error.to_string() }));
    }
}

#[derive(Clone)]
struct AboveBar(ProgressBar);

impl Write for AboveBar {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.suspend(|| io::stderr().write_all(line)).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
