//! A child process, and what /proc says of it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use crate::Outcome;

/// The unit of /proc's times, on every architecture that Rust runs on.
const CLOCK_TICKS_PER_SECOND: f64 = 100.0;

/// Killed when dropped.
pub struct Process(pub Child);

/// The CPU time that a process had used at some moment.
pub struct CpuReading {
    pub at: Instant,
    seconds: f64,
}

impl Process {
    /// Its stdout is piped.
    pub fn start(command: &mut Command) -> Outcome<Self> {
        let started = command.stdout(Stdio::piped()).spawn();
        let program = command.get_program().display();
        Ok(Self(started.map_err(|error| format!("cannot start {program}: {error}"))?))
    }

    /// Waits for a server's first line, and gives the address in it.
    pub fn listening_address(&mut self) -> Outcome<String> {
        let mut line = String::new();
        BufReader::new(self.0.stdout.as_mut().expect("piped")).read_line(&mut line)?;
        let address = line.trim().strip_prefix("listening on ");
        Ok(address.ok_or("the server did not start")?.to_owned())
    }

    /// User and system time, of all its threads.
    pub fn cpu(&self) -> Outcome<CpuReading> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0.id()))?;
        let (_, after_name) = stat.rsplit_once(')').ok_or("/proc gives no process name")?;
        let ticks = after_name.split_whitespace().skip(11).take(2).map(str::parse::<f64>);
        let seconds = ticks.sum::<Result<f64, _>>()? / CLOCK_TICKS_PER_SECOND;
        Ok(CpuReading { at: Instant::now(), seconds })
    }

    pub fn resident_bytes(&self) -> Outcome<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        let kib = line.ok_or("the server has died")?.trim_end_matches("kB").trim();
        Ok(kib.parse::<f64>()? * 1024.0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl CpuReading {
    /// Of every process, with interrupts and what a hypervisor took.
    pub fn of_machine() -> Outcome<Self> {
        const IDLE_COLUMNS: [usize; 2] = [3, 4];
        let stat = fs::read_to_string("/proc/stat")?;
        let columns = stat.split_whitespace().skip(1).take(8).enumerate();
        let busy = columns.filter(|(at, _)| !IDLE_COLUMNS.contains(at));
        let ticks = busy.map(|(_, ticks)| ticks.parse::<f64>()).sum::<Result<f64, _>>()?;
        Ok(Self { at: Instant::now(), seconds: ticks / CLOCK_TICKS_PER_SECOND })
    }

    pub fn cores_since(&self, earlier: &Self) -> f64 {
        (self.seconds - earlier.seconds) / (self.at - earlier.at).as_secs_f64()
    }
}
