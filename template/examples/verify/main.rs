//! Runs the replay on standard input again, for `scripts/cross-check`. Unlike the harness, it builds
//! for wasm32. It exits with 1 on a mismatch, and 2 on a bad file.

#[cfg_attr(target_arch = "wasm32", path = "wasm.rs")]
mod host;

use std::error::Error;
use std::process::ExitCode;
use std::sync::Arc;

use boxes::Boxes;
use retick::replay::Replay;

fn main() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| host::print(&panic.to_string())));
    let (line, code) = verify().unwrap_or_else(|error| (format!("error: {error}"), 2));
    host::print(&line);
    code.into()
}

/// A line to print, and the exit code.
fn verify() -> Result<(String, u8), Box<dyn Error>> {
    let replay = Replay::from_bytes(host::input()?)?;
    if replay.is_truncated() {
        return Err("the replay is cut short".into());
    }
    let run = replay.verify(&Arc::new(Boxes), |_| {})?;
    let Some(mismatch) = run.first_mismatch else {
        return Ok((format!("{} ticks, CRC {:08x}", run.ticks, run.crc), 0));
    };
    let (tick, found, recorded) = (mismatch.tick.0, mismatch.found, mismatch.recorded);
    let mut line = format!("tick {tick} has CRC {found:08x}, not {recorded:08x}");
    if let Some(first) = mismatch.differences.first() {
        line += &format!("; {first}, written by {}", mismatch.writers.join(", "));
    }
    Ok((line, 1))
}
