//! A relay in this process, and clients in their own.

use std::fs::{self, File};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;
use std::time::{Duration, Instant};

use retick::{Game, Tick};
use retick_arena::Arena;
use retick_check::Planted;
use retick_connection::{ClientOptions, Connection, guest};
use retick_relay::{Relay, RelayOptions};
use serde_json::Value;
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(120);

/// One type for the sound arena and the broken one, so that the network code is compiled once.
pub(crate) type Networked = Planted<Arena>;

/// No step leads to tick 0, so it has no fault.
pub(crate) fn networked(game: Arena) -> Networked {
    Planted::new(game, Tick::ZERO, 0)
}

pub(crate) fn arena() -> Networked {
    networked(Arena::default())
}

#[track_caller]
pub(crate) fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub(crate) struct Bench {
    pub(crate) relay: Option<Relay>,
    pub(crate) address: SocketAddr,
    pub(crate) folder: TempDir,
}

impl Bench {
    pub(crate) fn new() -> Self {
        Self::with_game(arena())
    }

    /// The relay keeps its files in `relay`, under the bench's folder.
    pub(crate) fn with_game(game: impl Game) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let options = RelayOptions::new().data_dir(folder.path().join("relay"));
        Self { folder, ..Self::with(game, options) }
    }

    pub(crate) fn with(game: impl Game, options: RelayOptions) -> Self {
        let loopback = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
        let relay = Relay::start(game, options.bind(loopback)).unwrap();
        let bench = Self::at(relay.local_address().unwrap());
        Self { relay: Some(relay), ..bench }
    }

    /// With no relay: `address` is the caller's own socket.
    pub(crate) fn at(address: SocketAddr) -> Self {
        Self { relay: None, address, folder: tempfile::tempdir().unwrap() }
    }

    /// Puts a relay with another key at the same address.
    pub(crate) fn replace_relay(&mut self) {
        self.relay = None;
        let options = RelayOptions::in_memory().bind(self.address);
        self.relay = Some(Relay::start(arena(), options).unwrap());
    }

    /// All of a bench's clients share one data folder.
    pub(crate) fn play(&self, flags: &str) -> Client {
        self.join("play", flags)
    }

    pub(crate) fn across(&self, flags: &str) -> Client {
        self.join("across", flags)
    }

    pub(crate) fn load(&self, flags: &str) -> Client {
        self.join("load", flags)
    }

    /// For the subcommands that take the address with no flag.
    pub(crate) fn ask(&self, command: &str) -> Client {
        Client::run(command, self.folder.path(), &self.address.to_string(), &[])
    }

    fn join(&self, command: &str, flags: &str) -> Client {
        Client::run(command, self.folder.path(), &format!("--server {} {flags}", self.address), &[])
    }

    /// Watches the default room until it has passed `tick`.
    pub(crate) fn wait_for_tick(&self, tick: u64) {
        let ((name, key), connector) = (guest().unwrap(), self.relay.as_ref().unwrap().connector());
        let options = ClientOptions::new(name).spectate(true);
        let watcher = Connection::new(Arc::new(arena()), connector, key, options);
        let watcher = watcher.unwrap().spawn().unwrap();
        wait_for("the match to get on", || (watcher.stats().last_tick.0 >= tick).then_some(()));
    }
}

/// Dropping it kills the process.
pub(crate) struct Client {
    child: Child,
    output: TempDir,
}

impl Client {
    pub(crate) fn start(data_dir: &Path, flags: &str, variables: &[(&str, &str)]) -> Self {
        Self::run("play", data_dir, flags, variables)
    }

    fn run(subcommand: &str, data_dir: &Path, flags: &str, variables: &[(&str, &str)]) -> Self {
        let output = tempfile::tempdir().unwrap();
        let file = |name| File::create(output.path().join(name)).unwrap();
        let child = Command::new(env!("CARGO_BIN_EXE_retick-check"))
            .args(subcommand.split_whitespace())
            .args(flags.split_whitespace())
            .arg("--data-dir")
            .arg(data_dir)
            .env_remove("RUST_LOG")
            .env_remove("RETICK_ASSETS")
            .env_remove("RETICK_FINGERPRINT")
            .env_remove("RETICK_P2P")
            .env_remove("RETICK_STUN")
            .env_remove("RETICK_TURN")
            .env_remove("RETICK_TURN_USER")
            .env_remove("RETICK_PASSWORD")
            .env_remove("RETICK_TOKEN")
            .envs(variables.iter().copied())
            .stdout(file("out"))
            .stderr(file("err"))
            .spawn();
        Self { child: child.unwrap(), output }
    }

    #[cfg(unix)]
    pub(crate) fn interrupt(&self) {
        let line = format!("kill -INT {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
    }

    #[track_caller]
    pub(crate) fn once_it_logs(self, text: &str) -> Self {
        wait_for(text, || read(self.output.path().join("err")).contains(text).then_some(()));
        self
    }

    /// For `load`.
    #[track_caller]
    pub(crate) fn once_playing(self) -> Self {
        self.once_it_logs("are playing")
    }

    #[track_caller]
    pub(crate) fn exits(mut self, code: i32) -> Ending {
        let status = wait_for("the client to exit", || self.child.try_wait().unwrap());
        let [out, err] = ["out", "err"].map(|name| read(self.output.path().join(name)));
        assert_eq!(status.code(), Some(code), "{out}\n{err}");
        Ending { out, err }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn read(path: PathBuf) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned()
}

pub(crate) struct Ending {
    pub(crate) out: String,
    pub(crate) err: String,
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

pub(crate) fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}
