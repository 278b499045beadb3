//! One run of the real relay under `retick-check load`.

use std::io::{BufRead, BufReader, read_to_string};
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use crate::metrics::{Histogram, Metrics};
use crate::process::{CpuReading, Process};
use crate::traffic::{Flow, Traffic};
use crate::{Arguments, Outcome, PLAYERS};

const GARBAGE_SENDERS: u32 = 4;
const MEMORY_INTERVAL: Duration = Duration::from_millis(250);

pub struct RelayRun {
    pub rooms: u32,
    pub seconds: f64,
    pub cores: f64,
    pub step_cores: f64,
    pub load_cores: f64,
    pub machine_cores: f64,
    pub idle_bytes: f64,
    /// Resident memory, at even intervals.
    pub bytes: Vec<f64>,
    pub tick_duration: Histogram,
    pub tick_lateness: Histogram,
    pub period_seconds: f64,
    pub replaced_share: f64,
    pub checked_ticks: f64,
    pub desyncs: f64,
    pub disconnects: f64,
    pub traffic: Traffic,
}

pub fn measure(arguments: &Arguments, rooms: u32) -> Outcome<RelayRun> {
    let folder = tempfile::tempdir()?;
    let metrics = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let mut relay = start_relay(arguments, rooms, folder.path(), metrics)?;
    let address = relay.listening_address()?;
    let idle_bytes = relay.resident_bytes()?;

    let mut load = start_load(arguments, rooms, folder.path(), &address)?;
    let (log, stdout) = (log_of(&mut load), load.0.stdout.take().expect("piped"));
    let results = thread::spawn(|| read_to_string(stdout));
    wait_for(&log, "rooms are playing", || Ok(()))?;
    let (first, relay_first, load_first) = (Metrics::fetch(metrics)?, relay.cpu()?, load.cpu()?);
    let machine_first = CpuReading::of_machine()?;
    let mut bytes = Vec::new();
    wait_for(&log, "the time is up", || relay.resident_bytes().map(|now| bytes.push(now)))?;
    let machine_cores = CpuReading::of_machine()?.cores_since(&machine_first);
    let (relay_last, load_last, last) = (relay.cpu()?, load.cpu()?, Metrics::fetch(metrics)?);

    log.iter().for_each(|line| eprintln!("{line}"));
    let results = results.join().expect("reading does not panic")?;
    let results: Value = serde_json::from_str(results.lines().last().unwrap_or_default())
        .map_err(|error| format!("the load printed no results: {error}"))?;
    let number = |path: &str| {
        let number = results.pointer(path).and_then(Value::as_f64);
        number.ok_or_else(|| format!("the load's results have no number at {path}"))
    };
    let flow = |way: &str| -> Outcome<Flow> {
        let packets = number(&format!("/{way}/packets_per_second"))?;
        Ok(Flow::new(packets, number(&format!("/{way}/udp_payload_bytes_per_second"))?))
    };
    let (gain, seconds) = (last.since(&first), (relay_last.at - relay_first.at).as_secs_f64());
    Ok(RelayRun {
        rooms,
        seconds,
        cores: relay_last.cores_since(&relay_first),
        step_cores: gain.get("retick_game_step_seconds_total")? / seconds,
        load_cores: load_last.cores_since(&load_first),
        machine_cores,
        idle_bytes,
        bytes,
        tick_duration: gain.histogram("retick_tick_duration_seconds")?,
        tick_lateness: gain.histogram("retick_tick_lateness_seconds")?,
        period_seconds: last.get("retick_tick_period_seconds")?,
        replaced_share: gain.get("retick_inputs_replaced_total")?
            / gain.get("retick_inputs_total")?,
        checked_ticks: number("/checked_ticks")?,
        desyncs: number("/desyncs")?.max(last.get("retick_desyncs_total")?),
        disconnects: number("/disconnects")?,
        traffic: Traffic { up: flow("sent")?, down: flow("received")? },
    })
}

/// One of our programs, deaf to the user's own settings.
fn program(arguments: &Arguments, name: &str) -> Command {
    let mut command = Command::new(arguments.programs.join(name));
    for (variable, _) in std::env::vars_os() {
        if variable.to_string_lossy().starts_with("RETICK_") {
            command.env_remove(variable);
        }
    }
    command
}

fn start_relay(
    arguments: &Arguments,
    rooms: u32,
    folder: &Path,
    metrics: SocketAddr,
) -> Outcome<Process> {
    let mut command = program(arguments, "retick-relay");
    command.args(["--bind", "127.0.0.1:0", "--metrics", &metrics.to_string()]);
    command.arg("--data-dir").arg(folder.join("relay")).env("RUST_LOG", "error");
    // The limits must not be what ends a large run.
    command.env("RETICK_MAX_ROOMS", (rooms + 256).to_string());
    command.env("RETICK_MAX_CONNECTIONS", (rooms * PLAYERS + 2048).to_string());
    Process::start(&mut command)
}

fn start_load(arguments: &Arguments, rooms: u32, folder: &Path, relay: &str) -> Outcome<Process> {
    let mut command = program(arguments, "retick-check");
    command.args(["load", "--json", "--server", relay]).arg("--data-dir").arg(folder.join("load"));
    let garbage = arguments.garbage.then_some(("--garbage", GARBAGE_SENDERS));
    let counts = [("--rooms", rooms), ("--players", PLAYERS), ("--seconds", arguments.seconds)];
    for (flag, count) in counts.into_iter().chain(garbage) {
        command.args([flag, &count.to_string()]);
    }
    Process::start(command.env_remove("RUST_LOG").stderr(Stdio::piped()))
}

fn log_of(process: &mut Process) -> Receiver<String> {
    let (sender, log) = mpsc::channel();
    let lines = BufReader::new(process.0.stderr.take().expect("piped")).lines();
    thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
    log
}

/// Passes the log on until a line has `words`, and calls `sample` at intervals.
fn wait_for(
    log: &Receiver<String>,
    words: &str,
    mut sample: impl FnMut() -> Outcome<()>,
) -> Outcome<()> {
    sample()?;
    loop {
        match log.recv_timeout(MEMORY_INTERVAL) {
            Ok(line) if line.contains(words) => return Ok(()),
            Ok(line) => eprintln!("{line}"),
            Err(RecvTimeoutError::Timeout) => sample()?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(format!("the load ended without saying `{words}`").into());
            }
        }
    }
}
