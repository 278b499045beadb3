//! The `retick-relay` program as a child process.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::client::PATIENCE;

/// The program in `folder`, with none of the developer's settings. Unless a test says otherwise, its
/// variables keep it on loopback and its key in that folder.
pub(crate) fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_retick-relay"));
    for (name, _) in std::env::vars_os() {
        let is_a_setting = |prefix| name.to_string_lossy().starts_with(prefix);
        if ["RETICK_", "AGONES_", "RUST_LOG"].into_iter().any(is_a_setting) {
            command.env_remove(name);
        }
    }
    command.current_dir(folder).env("RETICK_BIND", "127.0.0.1:0").env("RETICK_DATA_DIR", "data");
    command
}

/// Killed when dropped.
pub(crate) struct Process {
    child: Child,
    log: PathBuf,
    pub(crate) address: SocketAddr,
    pub(crate) folder: TempDir,
}

impl Process {
    pub(crate) fn start(adjust: impl FnOnce(&mut Command, &Path)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log.txt");
        let mut command = command(folder.path());
        command.stdout(Stdio::piped()).stderr(File::create(&log).unwrap());
        adjust(&mut command, folder.path());
        let address = SocketAddr::from(([127, 0, 0, 1], 0));
        let mut process = Self { child: command.spawn().unwrap(), log, address, folder };

        let mut line = String::new();
        BufReader::new(process.child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let address = line.trim_end().strip_prefix("listening on ");
        process.address = address.unwrap_or_else(|| panic!("{}", process.log())).parse().unwrap();
        process
    }

    pub(crate) fn with(arguments: &[&str]) -> Self {
        Self::start(|command, _| _ = command.args(arguments))
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    #[track_caller]
    pub(crate) fn await_log(&self, text: &str) {
        assert!(eventually(|| self.log().contains(text)), "no {text:?} in:\n{}", self.log());
    }

    pub(crate) fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    #[cfg(unix)]
    pub(crate) fn signal(&self, signal: &str) {
        let script = format!("kill -s {signal} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    /// Sends a signal, and returns the exit code.
    #[cfg(unix)]
    pub(crate) fn stop(&mut self, signal: &str) -> Option<i32> {
        self.signal(signal);
        self.exit_code()
    }

    /// Waits for it to end.
    #[cfg(unix)]
    pub(crate) fn exit_code(&mut self) -> Option<i32> {
        assert!(eventually(|| self.child.try_wait().unwrap().is_some()), "{}", self.log());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

pub(crate) fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if condition() {
            return true;
        }
        thread::sleep(Duration::from_millis(10));
    }
    false
}

/// Runs to the end, demands exit code 2 with nothing on stdout, and returns stderr.
#[track_caller]
pub(crate) fn refusal(command: &mut Command) -> String {
    // If it is wrongly accepted, `--smoke` still ends it.
    let output = command.arg("--smoke").output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(2), &[][..]), "{stderr}");
    stderr
}
