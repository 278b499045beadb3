//! `sim`.

use std::any::Any;
use std::collections::BTreeMap;
use std::num::NonZero;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use retick::Game;
use serde_json::{Map, Value, json};

use super::{DEFAULT_TICKS, SimSummary, SimTest};
use crate::cli::console::Console;

const EXIT_FAILURE: u8 = 1;
const EXIT_USAGE: u8 = 2;
/// A match's events stay in memory until its end. This is over four hours at 60 Hz.
const MAX_TICKS: u64 = 1_000_000;

/// Match configs, by the name of their game.
pub(crate) type Configs = BTreeMap<&'static str, Box<dyn Any + Send + Sync>>;

#[derive(clap::Args)]
#[command(after_help = "RUST_LOG=debug lists each seed's faults.")]
pub(crate) struct Args {
    /// The seeds from A up to, but not including, B. A..=B and a single seed work too
    #[arg(long, value_name = "A..B", default_value = "0..100", value_parser = seeds)]
    seeds: Range<u64>,
    /// How many ticks the faults last in each match
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TICKS)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_TICKS))]
    ticks: u64,
    /// How many seeds run at once. The default is one for each core
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// What `--assets` named, for the command that replays a failure.
    #[arg(skip)]
    pub(crate) assets_folder: Option<PathBuf>,
    #[arg(skip)]
    pub(crate) configs: Configs,
}

pub(crate) fn run<G: Game>(game: G, args: &Args, console: &Console) -> ExitCode {
    let mut test = SimTest::new(game).seeds(args.seeds.clone()).ticks(args.ticks);
    if let Some(config) = args.configs.get(G::NAME).and_then(|it| it.downcast_ref::<G::Config>()) {
        test = test.config(config.clone());
    }
    if let Some(threads) = args.threads {
        test = test.threads(threads.get());
    }
    let bar = console.progress((args.seeds.end - args.seeds.start).saturating_mul(args.ticks));
    let summary = test.run_with_progress(|so_far| {
        bar.set_position(so_far.seeds * args.ticks);
        bar.set_message(format!("{} seeds, {} failed", so_far.seeds, so_far.failures.len()));
    });
    match summary {
        Ok(summary) => report::<G>(&summary, args, console),
        Err(error) => {
            console.failure(error);
            EXIT_USAGE.into()
        }
    }
}

fn report<G: Game>(summary: &SimSummary, args: &Args, console: &Console) -> ExitCode {
    let assets = args.assets_folder.as_ref().map(|dir| format!(" --assets \"{}\"", dir.display()));
    let (ticks, assets) = (args.ticks, assets.unwrap_or_default());
    let program = std::env::args_os().next().unwrap_or_else(|| "retick-check".into());
    let replay = |seed: u64| {
        let (program, game) = (Path::new(&program).display(), G::NAME);
        format!("{program} --game {game} sim --seeds {seed}..{} --ticks {ticks}{assets}", seed + 1)
    };
    let failures = summary.failures.iter().map(|failure| {
        json!({
            "seed": failure.seed,
            "kind": failure.kind.to_string(),
            "detail": failure.detail,
            "command": replay(failure.seed),
        })
    });
    let object = json!({
        "seeds": summary.seeds,
        "ticks": summary.ticks,
        "simulated_seconds": summary.simulated.as_secs_f64(),
        "seconds": summary.elapsed.as_secs_f64(),
        "speed": summary.speed(),
        "threads": summary.threads,
        "faults": counts(summary.faults()),
        "effects": counts(summary.effects()),
        "failures": failures.collect::<Vec<_>>(),
    });
    let Some(first) = summary.failures.first() else {
        console.result(summary, object);
        return ExitCode::SUCCESS;
    };
    let command = replay(first.seed);
    console.result(format_args!("{summary}\nreplay the first failure with: {command}"), object);
    EXIT_FAILURE.into()
}

fn counts(rows: impl Iterator<Item = (&'static str, u64)>) -> Map<String, Value> {
    rows.map(|(name, count)| (name.to_owned(), count.into())).collect()
}

fn seeds(text: &str) -> Result<Range<u64>, &'static str> {
    let number = |text: &str| text.parse::<u64>().map_err(|_| "write two numbers, as in 0..100");
    let after = |text: &str| number(text)?.checked_add(1).ok_or("that seed is too large");
    let seeds = match text.split_once("..") {
        Some((first, rest)) => match rest.strip_prefix('=') {
            Some(last) => number(first)?..after(last)?,
            None => number(first)?..number(rest)?,
        },
        None => number(text)?..after(text)?,
    };
    if seeds.is_empty() { Err("that holds no seed: B is not included") } else { Ok(seeds) }
}
