//! `synctest`.

use std::process::ExitCode;

use clap::{ValueEnum, value_parser};
use retick::{Game, Tick};
use serde_json::{Value, json};

use super::console::Console;
use super::{EXIT_MISMATCH, EXIT_USAGE, MatchFlags, json};
use crate::synctest::DEFAULT_DEPTH_TICKS;
use crate::{SyncError, SyncMismatch, SyncMode, SyncSummary, SyncTest};

#[derive(clap::Args)]
pub(super) struct Flags {
    #[command(flatten)]
    played: MatchFlags,
    /// How many ticks each rollback undoes
    #[arg(long, value_name = "TICKS", default_value_t = DEFAULT_DEPTH_TICKS)]
    #[arg(value_parser = value_parser!(u8).range(1..))]
    depth: u8,
    /// What to put the game through
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(default_value = "rollback,wrong-guess,reload")]
    modes: Vec<Mode>,
}

/// Keeps clap out of the library's interface.
#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    Rollback,
    WrongGuess,
    Reload,
}

impl Mode {
    fn meaning(self) -> (SyncMode, &'static str) {
        match self {
            Self::Rollback => (SyncMode::Rollback, "rollbacks"),
            Self::WrongGuess => (SyncMode::WrongGuess, "wrong guesses"),
            Self::Reload => (SyncMode::Reload, "reloads"),
        }
    }
}

pub(super) fn run<G: Game>(game: G, flags: &Flags, console: &Console) -> ExitCode {
    let MatchFlags { ticks, seed, players } = flags.played;
    let (modes, trials): (Vec<_>, Vec<_>) = flags.modes.iter().map(|mode| mode.meaning()).unzip();
    let mut test = SyncTest::new(game).ticks(ticks).seed(seed).depth(flags.depth).modes(modes);
    if let Some(players) = players {
        test = test.players(players);
    }
    let bar = console.progress(ticks);
    match test.run_with_progress(|tick| bar.set_position(tick.0)) {
        Ok(SyncSummary { ticks, rounds, crc }) => {
            let trials = trials.join(", ");
            let text =
                format!("in sync: {ticks} ticks to round {rounds}, with {trials}; CRC {crc:08x}");
            console.result(text, object(ticks, Some(crc), None, None));
            ExitCode::SUCCESS
        }
        Err(SyncError::Mismatch(mismatch)) => {
            let (tick, crc) = (mismatch.tick, mismatch.report.relay.crc);
            console.result(&mismatch, object(tick.0, crc, Some(tick), Some(&mismatch)));
            EXIT_MISMATCH.into()
        }
        Err(error @ SyncError::Snapshot { tick, .. }) => {
            let mut object = object(tick.0, None, Some(tick), None);
            object["error"] = error.to_string().into();
            console.result(error, object);
            EXIT_MISMATCH.into()
        }
        Err(error @ (SyncError::Setup(_) | SyncError::Input { .. })) => {
            console.failure(error);
            EXIT_USAGE.into()
        }
    }
}

fn object(
    ticks: u64,
    crc: Option<u32>,
    bad: Option<Tick>,
    mismatch: Option<&SyncMismatch>,
) -> Value {
    let differences = mismatch.map_or(&[][..], |mismatch| &mismatch.differences);
    json!({
        "ticks": ticks,
        "crc": crc.map(json::crc),
        "first_mismatch": bad.map(|tick| tick.0),
        "differences": json::differences(differences, ["expected", "found"]),
        "report": mismatch.map(|mismatch| json::report(&mismatch.report)),
    })
}
