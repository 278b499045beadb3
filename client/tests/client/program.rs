use std::fs::{self, File};
use std::path::{Path, PathBuf};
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

    /// Its log says what the menu shows. `prepare` is given its data folder first.
    pub(crate) fn at_menu(args: &str, prepare: impl FnOnce(&Path)) -> Self {
        Self::start_with(args, |command| {
            prepare(&command.get_current_dir().unwrap().join("data"));
            command.env("RUST_LOG", "error,retick=debug")
        })
    }

    pub(crate) fn without_display(args: &str) -> Self {
        Self::start_with(args, |command| {
            command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY")
        })
    }

    fn start_with(args: &str, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Self {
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

    /// Waits until the newest thing that the menu has drawn holds `words`, and returns it all.
    #[track_caller]
    pub(crate) fn wait_to_show(&mut self, words: &str) -> String {
        let mut last = String::new();
        wait_for(words, || {
            let log = fs::read_to_string(self.file("stderr")).unwrap();
            assert!(self.child.try_wait().unwrap().is_none(), "it exited before {words:?}: {log}");
            let shown = log.lines().rev().find_map(|line| line.split_once("showing: "))?.1;
            if last != shown {
                println!("showing: {shown}");
                last = shown.to_owned();
            }
            shown.contains(words).then(|| shown.to_owned())
        })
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
