//! One module for each fuzz target. `run` takes any bytes, and `seeds` gives real ones to start
//! from. Where a format has checks, `seeds` also asserts that its bytes get past them.

pub mod conversation;
pub mod inquiry;
pub mod packets;
pub mod replay;
pub mod report;
mod seal;
pub mod snapshot;
pub mod update;

use std::path::PathBuf;
use std::{env, fs};

use retick::Setup;
use retick_arena::Arena;
use retick_portable::{BotMatch, Config, Sweep};

/// Divides an input into chunks or messages, so that each can grow and shrink by itself.
const SEPARATOR: &[u8] = b"<+>";

/// Writes into the folder that `RETICK_FUZZ_SEEDS` names, before libFuzzer reads it.
pub fn write_seeds(seeds: Vec<Vec<u8>>) {
    let Some(folder) = env::var_os("RETICK_FUZZ_SEEDS").map(PathBuf::from) else { return };
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(folder.join(format!("seed-{number}")), seed).expect("the folder is writable");
    }
}

fn find(bytes: &[u8], needle: &[u8]) -> Option<usize> {
    bytes.windows(needle.len()).position(|window| window == needle)
}

fn parts(mut bytes: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while let Some(end) = find(bytes, SEPARATOR) {
        parts.push(&bytes[..end]);
        bytes = &bytes[end + SEPARATOR.len()..];
    }
    parts.push(bytes);
    parts
}

fn after<G: retick::Game>(ticks: u64, mut played: BotMatch<G>) -> BotMatch<G> {
    (0..ticks).for_each(|_| drop(played.step()));
    played
}

fn sweep(game: Sweep, seed: u64, crowd: u16) -> BotMatch<Sweep> {
    BotMatch::new(game, Setup::new(2, seed, Config { crowd, ..Config::default() }))
}

fn arena() -> BotMatch<Arena> {
    BotMatch::new(Arena::default(), Setup::new(2, 1, Default::default()))
}

/// Formats `value`, which is where a hostile file's names and numbers end up.
fn show(value: impl std::fmt::Display) {
    std::hint::black_box(value.to_string());
}
