//! `record`.

use std::path::PathBuf;
use std::process::ExitCode;

use retick::{Game, Tick};
use serde_json::json;

use super::console::Console;
use super::{EXIT_USAGE, MatchFlags, fail, json};
use crate::{FileErrorKind, Planted, Recording, RecordingSummary};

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
    /// Make one wrong write at this tick, for a replay that `verify` must fail on
    #[arg(long, value_name = "TICK", value_parser = super::tick_count)]
    plant: Option<u64>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub(super) fn run<G: Game>(game: G, flags: &Flags, console: &Console) -> ExitCode {
    let MatchFlags { ticks, seed, players } = flags.played;
    let game = match flags.plant {
        Some(tick) if tick > ticks => {
            console.failure(format_args!("--plant {tick} would never run with --ticks {ticks}"));
            return EXIT_USAGE.into();
        }
        Some(tick) => Planted::new(game, Tick(tick), seed),
        None => Planted::sound(game),
    };
    let fault = game.watch();
    let mut recording = Recording::new(game).ticks(ticks).seed(seed);
    if let Some(players) = players {
        recording = recording.players(players);
    }
    let (recording, bar) =
        (recording.changes(!flags.no_changes).overwrite(flags.force), console.progress(ticks));
    let error = match recording.save_with_progress(&flags.out, |tick| bar.set_position(tick.0)) {
        Ok(RecordingSummary { ticks, rounds, crc, bytes }) => {
            match (flags.plant, fault()) {
                (Some(tick), Some(fault)) => {
                    console.note(format_args!("planted at tick {tick}: {fault}"))
                }
                (Some(tick), None) => {
                    console.failure(format_args!("planted nothing: no system ran at tick {tick}"));
                    return EXIT_USAGE.into();
                }
                (None, _) => {}
            }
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
