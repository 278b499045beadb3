//! `synctest`.

use std::process::ExitCode;

use clap::value_parser;
use retick::Game;
use serde_json::{Value, json};

use super::console::Console;
use crate::synctest::{DEFAULT_DEPTH_TICKS, DEFAULT_TICKS};
use crate::{Mismatch, SyncError, SyncSummary, SyncTest};

const EXIT_MISMATCH: u8 = 1;
const EXIT_USAGE: u8 = 2;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// How many ticks to play
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TICKS)]
    #[arg(value_parser = super::tick_count)]
    ticks: u64,
    /// The seed of the rounds and the bots
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many seats there are. The default is 2, or the nearest that the game allows
    #[arg(long, value_name = "N")]
    players: Option<u8>,
    /// How many ticks each rollback undoes
    #[arg(long, value_name = "TICKS", default_value_t = DEFAULT_DEPTH_TICKS)]
    #[arg(value_parser = value_parser!(u8).range(1..))]
    depth: u8,
}

pub(super) fn run<G: Game>(game: G, flags: &Flags, console: &Console) -> ExitCode {
    let mut test = SyncTest::new(game).ticks(flags.ticks).seed(flags.seed).depth(flags.depth);
    if let Some(players) = flags.players {
        test = test.players(players);
    }
    let bar = console.progress(flags.ticks);
    match test.run_with_progress(|tick| bar.set_position(tick.0)) {
        Ok(SyncSummary { ticks, rounds, crc }) => {
            let depth = flags.depth;
            let text = format!(
                "in sync: {ticks} ticks, each with a rollback of {depth}, to round {rounds}; CRC {crc:08x}"
            );
            console.result(text, object(ticks, crc, None));
            ExitCode::SUCCESS
        }
        Err(SyncError::Mismatch(mismatch)) => {
            console.result(&mismatch, object(mismatch.tick.0, mismatch.expected, Some(&mismatch)));
            EXIT_MISMATCH.into()
        }
        Err(SyncError::Setup(error)) => {
            console.failure(error);
            EXIT_USAGE.into()
        }
    }
}

fn object(ticks: u64, crc: u32, mismatch: Option<&Mismatch>) -> Value {
    let differences =
        mismatch.iter().flat_map(|mismatch| &mismatch.differences).map(|difference| {
            json!({
                "entity": difference.entity.map(|entity| entity.to_string()),
                "component": difference.type_name,
                "field": difference.field,
                "expected": difference.left,
                "found": difference.right,
            })
        });
    json!({
        "ticks": ticks,
        "crc": format!("{crc:08x}"),
        "first_mismatch": mismatch.map(|mismatch| mismatch.tick.0),
        "differences": differences.collect::<Vec<_>>(),
    })
}
