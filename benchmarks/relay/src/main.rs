//! Measures the relay beside a bare quinn echo server, and prints a Markdown table.

mod echo_clients;
mod echo_server;
mod metrics;
mod process;
mod relay;
mod report;
mod traffic;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, value_parser};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const PLAYERS: u32 = 4;
/// The echo server's cost does not drift, so a soak need not wait as long again for it.
const MAX_ECHO_SECONDS: u32 = 30;

/// Runs the relay under `retick-check load`, then a bare quinn echo server under the same packets.
/// It needs Linux. Exits 1 after a desync or a lost client, and 2 if it could not measure.
#[derive(Parser)]
#[command(bin_name = "scripts/bench relay")]
struct Arguments {
    /// How many four-player rooms; each number is a run of its own
    #[arg(long, value_name = "N,..", value_delimiter = ',', default_value = "10,100")]
    #[arg(value_parser = value_parser!(u32).range(1..=2000))]
    rooms: Vec<u32>,
    /// How long to measure, once every room is playing
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(2..))]
    seconds: u32,
    /// Adds connections that send garbage and oversized messages
    #[arg(long)]
    garbage: bool,
    /// The folder with retick-relay and retick-check
    #[arg(long, value_name = "DIR", env = "RELAY_BENCH_PROGRAMS", default_value = "target/server")]
    programs: PathBuf,
    /// Be the echo server
    #[arg(long, hide = true)]
    echo_server: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome =
        if arguments.echo_server { echo_server::serve().map(|()| true) } else { run(&arguments) };
    match outcome {
        Ok(is_clean) => ExitCode::from(u8::from(!is_clean)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Returns whether every client stayed, and stayed in sync.
fn run(arguments: &Arguments) -> Outcome<bool> {
    if !cfg!(target_os = "linux") {
        return Err("the relay's benchmark reads /proc, so it needs Linux".into());
    }
    let mut runs = Vec::new();
    let measured = arguments.rooms.iter().try_for_each(|&rooms| -> Outcome<()> {
        eprintln!("==> {rooms} rooms on the relay, for {} s", arguments.seconds);
        let relay = relay::measure(arguments, rooms)?;
        let seconds = arguments.seconds.min(MAX_ECHO_SECONDS);
        eprintln!("==> the same packets on the echo server, for {seconds} s");
        let echo = echo_clients::measure(rooms, seconds, relay.traffic)?;
        runs.push((relay, echo));
        Ok(())
    });
    // A run that fails does not take the earlier ones with it.
    if !runs.is_empty() {
        report::print(&runs);
    }
    measured?;
    Ok(runs.iter().all(|(relay, _)| relay.desyncs == 0.0 && relay.disconnects == 0.0))
}
