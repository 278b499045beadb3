use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub(crate) const PATIENCE: Duration = Duration::from_secs(180);

#[track_caller]
pub(crate) fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(value) = found() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        sleep(Duration::from_millis(10));
    }
}

/// A running client, in a folder of its own. Dropping it ends the process.
pub(crate) struct Client {
    child: Child,
    folder: TempDir,
}

#[derive(Debug)]
pub(crate) struct Finished {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Client {
    pub(crate) fn start(args: &str) -> Self {
        Self::start_with(args, |command| command)
    }

    pub(crate) fn without_display(args: &str) -> Self {
        Self::start_with(args, |command| {
            command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY")
        })
    }

    fn start_with(args: &str, adjust: fn(&mut Command) -> &mut Command) -> Self {
        let folder = TempDir::new().unwrap();
        let file = |name| File::create(folder.path().join(name)).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_retick-client"));
        command.args(args.split_whitespace()).args(["--data-dir", "data"]).current_dir(&folder);
        let child = adjust(command.stdout(file("stdout")).stderr(file("stderr"))).spawn().unwrap();
        Self { child, folder }
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn finish(&mut self) -> Finished {
        let status = wait_for("the client to exit", || self.child.try_wait().unwrap());
        let read = |name| fs::read_to_string(self.file(name)).unwrap();
        Finished { code: status.code(), stdout: read("stdout"), stderr: read("stderr") }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Finished {
    #[track_caller]
    pub(crate) fn assert_error(&self, code: i32, cause: &str) {
        assert_eq!(self.code, Some(code), "{self:?}");
        assert!(self.stderr.contains(cause) && !self.stderr.contains("panicked"), "{self:?}");
    }

    #[track_caller]
    pub(crate) fn summary(&self) -> serde_json::Value {
        assert_eq!(self.code, Some(0), "{self:?}");
        serde_json::from_str(self.stdout.lines().last().unwrap()).unwrap()
    }
}
