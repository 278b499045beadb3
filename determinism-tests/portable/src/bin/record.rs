//! `record goldens DIR` writes the golden replays. `record controls DIR` writes two that must fail.

use std::path::Path;
use std::process::ExitCode;

use retick::replay::RecorderOptions;
use retick::{Setup, Tick};
use retick_arena::Arena;
use retick_portable::{BotMatch, Config, Sweep};

fn arena(seats: u8, seed: u64, ticks: u64) -> Vec<u8> {
    let setup = Setup::new(seats, seed, Default::default());
    BotMatch::new(Arena::default(), setup).record(ticks, RecorderOptions::default())
}

/// With each tick's changes, so that a mismatch names its field.
fn sweep(game: Sweep, wraps_usize: bool) -> Vec<u8> {
    let setup = Setup::new(2, 3, Config { crowd: 2, wraps_usize });
    let options = RecorderOptions::default().keyframe_interval(100).with_changes(true);
    BotMatch::new(game, setup).record(200, options)
}

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (replays, folder) = match &args[..] {
        [set, folder] if set == "goldens" => {
            let (duel, brawl) = (arena(2, 1, 3000), arena(8, 2, 900));
            let sweep = sweep(Sweep::default(), false);
            (vec![("arena-duel", duel), ("arena-brawl", brawl), ("sweep", sweep)], folder)
        }
        [set, folder] if set == "controls" => {
            let wrong = sweep(Sweep { slips_at: Some(Tick(120)), ..Sweep::default() }, false);
            (vec![("wrong-crc", wrong), ("pointer-width", sweep(Sweep::default(), true))], folder)
        }
        _ => {
            eprintln!("usage: record goldens|controls DIR");
            return 2.into();
        }
    };
    for (name, bytes) in replays {
        let path = Path::new(folder).join(name).with_extension("replay");
        if let Err(error) = std::fs::write(&path, bytes) {
            eprintln!("error: cannot write {}: {error}", path.display());
            return 2.into();
        }
    }
    ExitCode::SUCCESS
}
