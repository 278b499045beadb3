//! `record goldens DIR` writes the golden replays that DIR lacks. `record controls DIR` writes two
//! that must fail.

use std::path::Path;
use std::process::ExitCode;

use retick::math::Rng;
use retick::replay::RecorderOptions;
use retick::{Game, Seat, Setup, Tick};
use retick_arena::{Arena, CharacterId, Rule};
use retick_portable::{BotMatch, Config, Sweep};

/// Each holds every character, the end of a round, and the start of the next.
fn arena(stage: &str, config: retick_arena::Config, seats: u8, ticks: u64) -> Vec<u8> {
    let game = Arena::default();
    let config = config.with_stage(game.data().find(stage).expect("a built-in stage"));
    let options = RecorderOptions::default().keyframe_interval(1000);
    let (mut rng, characters) = (Rng::new(seats.into()), game.data().all::<CharacterId>().count());
    let loadout = |seat: Seat| {
        let character = CharacterId((seat.index() % characters) as u8);
        game.bot_loadout(seat, &mut rng).with_character(character)
    };
    let loadouts = Seat::all(seats).map(loadout).collect();
    let setup = Setup::new(seats, seats.into(), config);
    BotMatch::with_loadouts(game, setup, loadouts).record(ticks, options)
}

fn goldens() -> Vec<(&'static str, Vec<u8>)> {
    let stock = |stocks| retick_arena::Config::default().with_stocks(stocks).with_seconds(40);
    let timed = retick_arena::Config::default().with_rule(Rule::Timed).with_seconds(30);
    vec![
        ("arena-duel", arena("garden", stock(1), 2, 3000)),
        ("arena-timed", arena("glacier", timed, 4, 2400)),
        ("arena-brawl", arena("volcano", stock(2), 8, 3000)),
        ("sweep", sweep(Sweep::default(), false)),
        #[cfg(feature = "tumble")]
        ("tumble-2d", tumble(retick_tumble::Tumble2d)),
        #[cfg(feature = "tumble")]
        ("tumble-3d", tumble(retick_tumble::Tumble3d)),
    ]
}

/// The first keyframe is in the middle of the pile-up.
#[cfg(feature = "tumble")]
fn tumble<G: Game>(game: G) -> Vec<u8> {
    let options = RecorderOptions::default().keyframe_interval(120);
    BotMatch::new(game, Setup::new(3, 1, G::Config::default())).record(600, options)
}

/// With each tick's changes, so that a mismatch names its field.
fn sweep(game: Sweep, wraps_usize: bool) -> Vec<u8> {
    let setup = Setup::new(2, 3, Config { crowd: 2, wraps_usize });
    let options = RecorderOptions::default().keyframe_interval(100).changes(true);
    BotMatch::new(game, setup).record(200, options)
}

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (replays, folder) = match &args[..] {
        [set, folder] if set == "goldens" => (goldens(), folder),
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
        // A released one stands for the recordings that users have.
        if args[0] == "goldens" && path.exists() {
            continue;
        }
        if let Err(error) = std::fs::write(&path, bytes) {
            eprintln!("error: cannot write {}: {error}", path.display());
            return 2.into();
        }
    }
    ExitCode::SUCCESS
}
