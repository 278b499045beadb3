//! `repro`.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::console::Console;
use super::games::Games;
use super::{EXIT_MISMATCH, fail, json};
use crate::files::open_report;

#[derive(clap::Args)]
#[command(after_help = "It exits 0 if this build agrees with the relay, and 1 if not.")]
pub(super) struct Flags {
    /// A desync report that a relay or a client saved
    #[arg(value_name = "REPORT")]
    report: PathBuf,
}

pub(super) fn run(games: &Games, flags: &Flags, console: &Console) -> ExitCode {
    let path = &flags.report;
    let reproduced = open_report(path).and_then(|report| {
        Ok((games.for_file(path, &report.game)?.reproduce(path, &report)?, report))
    });
    let (here, report) = match reproduced {
        Ok(both) => both,
        Err(error) => return fail(&error, console),
    };
    let agrees_with = match (here.agrees_with_relay, here.agrees_with_client) {
        (true, true) => "both",
        (true, false) => "relay",
        (false, true) => "client",
        (false, false) => "neither",
    };
    let object = json!({
        "tick": here.tick.0,
        "crc": json::crc(here.crc),
        "agrees_with": agrees_with,
        "leaves_relay_at": here.leaves_relay_at,
        "leaves_client_at": here.leaves_client_at,
        "report": json::report(&report),
    });
    console.result(&here, object);
    if here.agrees_with_relay { ExitCode::SUCCESS } else { EXIT_MISMATCH.into() }
}
