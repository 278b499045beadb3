//! A relay in a process of its own, so that it can be killed. The process is this test program
//! again, since cargo builds no other package's program for a test.

use std::fs::{self, File};
use std::io::{self, Read};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use retick_connection::Fingerprint;
use retick_relay::{Relay, RelayOptions};
use tempfile::TempDir;

use crate::bench::{Client, arena, wait_for};

const BIND: &str = "RELAY_PROCESS_BIND";
const DATA_DIR: &str = "RELAY_PROCESS_DATA_DIR";
const READY: &str = "the relay is ready: ";

/// Serves until its stdin closes, so it outlives no test.
#[test]
#[ignore = "the entry point of `RelayProcess`, and no test"]
fn serve() {
    let (Ok(address), Some(folder)) = (std::env::var(BIND), std::env::var_os(DATA_DIR)) else {
        return;
    };
    tracing_subscriber::fmt().with_ansi(false).with_writer(io::stderr).init();
    let options = RelayOptions::new().bind(address.parse::<SocketAddr>().unwrap()).data_dir(folder);
    // Another test may hold the port for a moment.
    let relay = wait_for("the port", || {
        let started = Relay::start(arena(), options.clone().resume(true));
        started.inspect_err(|error| eprintln!("{error}")).ok()
    });
    eprintln!("{READY}{} {} .", relay.local_address().unwrap(), relay.fingerprint());
    let _ = io::stdin().read(&mut [0]);
}

/// Dropping it kills the process.
pub(crate) struct RelayProcess {
    child: Option<Child>,
    folder: TempDir,
    pub(crate) address: SocketAddr,
    pub(crate) fingerprint: Option<Fingerprint>,
}

impl RelayProcess {
    pub(crate) fn new() -> Self {
        let (folder, address) = (tempfile::tempdir().unwrap(), (Ipv4Addr::LOCALHOST, 0).into());
        let mut relay = Self { child: None, folder, address, fingerprint: None };
        relay.start();
        relay
    }

    /// At the same address as before, with a new log.
    pub(crate) fn start(&mut self) {
        let child = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "play::process::serve", "--ignored", "--nocapture"])
            .env(BIND, self.address.to_string())
            .env(DATA_DIR, self.data_dir())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(self.folder.path().join("log")).unwrap())
            .spawn();
        self.child = Some(child.unwrap());
        let line = wait_for("the relay to start", || {
            Some(self.log().split_once(READY)?.1.split_once(" .")?.0.to_owned())
        });
        let (address, fingerprint) = line.split_once(' ').unwrap();
        (self.address, self.fingerprint) = (address.parse().unwrap(), fingerprint.parse().ok());
    }

    /// SIGKILL, on Unix.
    pub(crate) fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }

    pub(crate) fn data_dir(&self) -> PathBuf {
        self.folder.path().join("relay")
    }

    pub(crate) fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.path().join("log")).unwrap()).into_owned()
    }

    /// A client on `machine`, which has a data folder, and so a key, of its own.
    pub(crate) fn play(&self, machine: &str, flags: &str) -> Client {
        let flags = format!("--server {} --transport quic --json {flags}", self.address);
        Client::start(&self.folder.path().join(machine), &flags, &[])
    }
}

impl Drop for RelayProcess {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("the relay's log:\n{}", self.log());
        }
    }
}
