//! `diff`.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::console::Console;
use super::{EXIT_MISMATCH, fail, json};
use crate::files::{Comparison, truncation};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// A replay
    #[arg(value_name = "A")]
    a: PathBuf,
    /// Another replay of the same match
    #[arg(value_name = "B")]
    b: PathBuf,
}

pub(super) fn run(flags: &Flags, console: &Console) -> ExitCode {
    let Comparison { replays, shared, disagreement } = match Comparison::of(&flags.a, &flags.b) {
        Ok(comparison) => comparison,
        Err(error) => return fail(&error, console),
    };
    let (first, last) = shared.into_inner();
    let mut text = match &disagreement {
        Some(disagreement) => format!("{} {disagreement}", flags.a.display()),
        None => format!("the two agree on ticks {first} to {last}"),
    };
    for (path, replay) in [&flags.a, &flags.b].map(|path| path.display()).iter().zip(&replays) {
        if replay.last_tick() > last && disagreement.is_none() {
            text += &format!("\n  {path} goes on to tick {}", replay.last_tick());
        }
        text.extend(truncation(replay).map(|note| format!("\n  {path} was {note}")));
    }
    let divergence = disagreement.as_ref().map(|disagreement| &disagreement.divergence);
    let differences = divergence.map_or(&[][..], |divergence| &divergence.differences);
    let object = json!({
        "first_tick": first.0,
        "last_tick": last.0,
        "first_mismatch": divergence.map(|divergence| divergence.tick.0),
        "inputs_differ": divergence.is_some_and(|divergence| divergence.inputs_differ),
        "differences": json::differences(differences, ["a", "b"]),
        "truncated": replays.iter().any(|replay| replay.is_truncated()),
    });
    console.result(text, object);
    if divergence.is_some() { EXIT_MISMATCH.into() } else { ExitCode::SUCCESS }
}
