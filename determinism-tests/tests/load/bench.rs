//! A relay in this process, and the harness in its own.

use std::fs::{self, File};
use std::net::{Ipv4Addr, SocketAddr};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use retick::Game;
use retick_arena::Arena;
use retick_relay::{Relay, RelayOptions};
use serde_json::Value;
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
pub(crate) fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub(crate) struct Bench {
    pub(crate) relay: Option<Relay>,
    pub(crate) address: SocketAddr,
    folder: TempDir,
}

impl Bench {
    pub(crate) fn new() -> Self {
        Self::with(Arena::default(), RelayOptions::in_memory())
    }

    pub(crate) fn with(game: impl Game, options: RelayOptions) -> Self {
        let relay = Relay::start(game, options.bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0))));
        let relay = relay.unwrap();
        let address = relay.local_address().unwrap();
        Self { relay: Some(relay), address, folder: tempfile::tempdir().unwrap() }
    }

    /// With no relay: `address` is the caller's own socket.
    pub(crate) fn at(address: SocketAddr) -> Self {
        Self { relay: None, address, folder: tempfile::tempdir().unwrap() }
    }

    pub(crate) fn load(&self, flags: &str) -> Harness {
        self.run(&format!("load --server {} {flags}", self.address))
    }

    pub(crate) fn ask(&self, command: &str) -> Harness {
        self.run(&format!("{command} {}", self.address))
    }

    fn run(&self, line: &str) -> Harness {
        let output = tempfile::tempdir().unwrap();
        let file = |name| File::create(output.path().join(name)).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_retick-check"));
        command.args(line.split_whitespace()).arg("--data-dir").arg(self.folder.path());
        for variable in ["RUST_LOG", "RETICK_FINGERPRINT", "RETICK_PASSWORD", "RETICK_TOKEN"] {
            command.env_remove(variable);
        }
        let child = command.stdout(file("out")).stderr(file("err")).spawn().unwrap();
        Harness { child, output }
    }
}

/// Dropping it kills the process.
pub(crate) struct Harness {
    child: Child,
    output: TempDir,
}

impl Harness {
    #[cfg(unix)]
    pub(crate) fn interrupt(&self) {
        let line = format!("kill -INT {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
    }

    #[track_caller]
    pub(crate) fn once_playing(self) -> Self {
        wait_for("the rooms to play", || self.read("err").contains("are playing").then_some(()));
        self
    }

    #[track_caller]
    pub(crate) fn exits(mut self, code: i32) -> Ending {
        let status = wait_for("the harness to exit", || self.child.try_wait().unwrap());
        let (out, err) = (self.read("out"), self.read("err"));
        assert_eq!(status.code(), Some(code), "{out}\n{err}");
        Ending { out, err }
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.output.path().join(name)).unwrap()).into_owned()
    }
}

impl Drop for Harness {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub(crate) struct Ending {
    pub(crate) out: String,
    err: String,
}

impl Ending {
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(self.out.lines().last().expect("a line on stdout")).unwrap()
    }

    #[track_caller]
    pub(crate) fn saying(self, text: &str) -> Self {
        assert!(self.err.contains(text), "no {text:?} in: {}", self.err);
        self
    }
}
