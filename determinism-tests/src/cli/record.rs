//! `record`.

use std::path::PathBuf;
use std::process::ExitCode;

use retick::Game;
use serde_json::json;

use super::console::Console;
use super::{EXIT_USAGE, MatchFlags, fail, json};
use crate::{FileErrorKind, Recorded, Recording};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Where to write the replay
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    played: MatchFlags,
    /// Leave out each tick's changes. The file is much smaller, but a mismatch names no field
    #[arg(long)]
    no_changes: bool,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub(super) fn run<G: Game>(game: G, flags: &Flags, console: &Console) -> ExitCode {
    let MatchFlags { ticks, seed, players } = flags.played;
    let mut recording = Recording::new(game).ticks(ticks).seed(seed);
    if let Some(players) = players {
        recording = recording.players(players);
    }
    let (recording, bar) =
        (recording.changes(!flags.no_changes).overwrite(flags.force), console.progress(ticks));
    let error = match recording.save_with_progress(&flags.out, |tick| bar.set_position(tick.0)) {
        Ok(Recorded { ticks, rounds, crc, bytes }) => {
            let (file, crc) = (flags.out.display().to_string(), json::crc(crc));
            console.result(
                format_args!("{file}: recorded {ticks} ticks in {bytes} bytes; CRC {crc}"),
                json!({ "file": file, "ticks": ticks, "rounds": rounds, "crc": crc, "bytes": bytes }),
            );
            return ExitCode::SUCCESS;
        }
        Err(error) => error,
    };
    match error.kind() {
        FileErrorKind::Exists => console.failure(format_args!("{error}; --force replaces it")),
        FileErrorKind::Setup(cause) => console.failure(cause),
        _ => return fail(&error, console),
    }
    EXIT_USAGE.into()
}
