//! The harness as a program.

mod console;
#[cfg(feature = "net")]
mod play;
mod synctest;

use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use retick::Game;

use self::console::Console;

/// Runs the harness for `game` with the whole command line of `retick-check`. Return its result
/// from `main`. This is [`Program`] with one game.
pub fn run<G: Game>(game: G) -> ExitCode {
    Program::new(game).run()
}

/// The harness's command line, for one game or several.
#[must_use = "nothing happens until `run`"]
pub struct Program {
    games: Vec<(&'static str, Runner)>,
}

type Runner = Box<dyn FnOnce(Command, &Console) -> ExitCode>;

#[derive(Parser)]
#[command(
    name = "retick-check",
    version,
    about = "Hunts for desyncs, with no window",
    after_help = "RUST_LOG sets how much is logged.\nExit codes: 0 all well, 1 a desync or mismatch, \
                  2 bad usage or file, 3 could not connect, was refused, or lost the relay."
)]
struct Flags {
    /// Which game
    #[arg(long, global = true, value_name = "NAME", required = false)]
    game: String,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play on a relay with the game's bot, and check every tick against the relay's CRC
    #[cfg(feature = "net")]
    Play(Box<play::Flags>),
    /// Play offline with a rollback on every tick, and compare with a run that has none
    Synctest(synctest::Flags),
}

impl Program {
    /// The program whose default game is `game`.
    pub fn new<G: Game>(game: G) -> Self {
        Self { games: Vec::new() }.game(game)
    }

    /// Adds a game that `--game` can pick by its name.
    ///
    /// # Panics
    /// If there is already one of that name.
    #[track_caller]
    pub fn game<G: Game>(mut self, game: G) -> Self {
        let is_taken = self.games.iter().any(|(name, _)| *name == G::NAME);
        assert!(!is_taken, "two games are named `{}`", G::NAME);
        let runner = move |command, console: &Console| match command {
            #[cfg(feature = "net")]
            Command::Play(flags) => play::run(game, &flags, console),
            Command::Synctest(flags) => synctest::run(game, &flags, console),
        };
        self.games.push((G::NAME, Box::new(runner)));
        self
    }

    /// Reads the process's arguments and variables, and does what they say. It exits the process
    /// for `--help`, `--version` and bad usage.
    ///
    /// It logs to stderr, unless the process already has a global `tracing` subscriber.
    pub fn run(self) -> ExitCode {
        let names: Vec<&str> = self.games.iter().map(|(name, _)| *name).collect();
        let parser = Flags::command().mut_arg("game", |game| {
            game.default_value(names[0]).value_parser(PossibleValuesParser::new(names))
        });
        let flags = Flags::from_arg_matches(&parser.get_matches()).unwrap_or_else(|bad| bad.exit());
        let picked = self.games.into_iter().find(|(name, _)| *name == flags.game);
        let (_, runner) = picked.expect("the parser admits only these names");
        runner(flags.command, &Console::new(flags.json))
    }
}

/// A check of no ticks could not fail, and no step leads to tick 0.
fn tick_count(text: &str) -> Result<u64, &'static str> {
    text.parse().ok().filter(|&ticks| ticks > 0).ok_or("write a whole number of ticks, 1 or more")
}
