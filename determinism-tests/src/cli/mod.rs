//! The harness as a program.

mod assets;
pub(crate) mod console;
mod diff;
#[cfg(feature = "net")]
mod enquire;
mod games;
mod inspect;
mod json;
#[cfg(feature = "p2p")]
mod peer;
#[cfg(feature = "net")]
mod play;
mod record;
mod repro;
mod synctest;
mod verify;
#[cfg(feature = "p2p")]
mod webrtc;

use std::ffi::OsString;
use std::fmt::{self, Display};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use retick::ecs::Past;
use retick::math::Vec3;
use retick::{Game, Seat};

use self::assets::Loaders;
use self::console::Console;
use self::games::{AnyGame, Games};
use crate::FileError;
use crate::synctest::DEFAULT_TICKS;

const EXIT_MISMATCH: u8 = 1;
const EXIT_USAGE: u8 = 2;

pub(crate) type Locate = fn(Past<'_>, Seat) -> Option<Vec3>;

/// Runs the harness for `game` with the whole command line of `retick-check`. Return its result
/// from `main`. This is [`Program`] with one game.
pub fn run<G: Game>(game: G) -> ExitCode {
    Program::new(game).run()
}

/// The harness's command line, for one game or several.
#[must_use = "nothing happens until `run`"]
pub struct Program {
    loaders: Loaders,
    games: Vec<Box<dyn AnyGame>>,
    #[cfg_attr(not(feature = "net"), allow(dead_code))]
    locate: Option<Locate>,
    #[cfg(feature = "sim")]
    sim_configs: crate::sim::Configs,
}

#[derive(Parser)]
#[command(
    name = "retick-check",
    version,
    about = "Hunts for desyncs, with no window",
    after_help = "RUST_LOG sets how much is logged.\nExit codes: 0 all well, 1 a desync or mismatch, \
                  2 bad usage or file, 3 could not connect, was refused, or lost the relay."
)]
struct Flags {
    #[arg(long, global = true, value_name = "NAME")]
    game: Option<String>,
    /// A folder of the game's data, in place of the built-in
    #[arg(long, global = true, value_name = "DIR", env = "RETICK_ASSETS")]
    assets: Option<OsString>,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Game(GameCommand),
    /// Run replays again, and compare every CRC
    Verify(verify::Flags),
    /// Print a replay's header, its world at a tick, or a desync report
    Inspect(inspect::Flags),
    /// Run a desync report's tick here, and say whether this build agrees with the relay or the client
    Repro(repro::Flags),
    /// Name the first tick, entity, component and field at which two replays differ
    Diff(diff::Flags),
    /// Say whether a relay answers at an address, with its game, fingerprint and round trip
    #[cfg(feature = "net")]
    Ping(enquire::Flags),
    /// List a relay's rooms
    #[cfg(feature = "net")]
    Rooms(enquire::Flags),
}

impl Command {
    fn runs_a_game(&self) -> bool {
        matches!(self, Self::Game(_) | Self::Verify(_) | Self::Inspect(_) | Self::Repro(_))
    }

    /// What is logged unless `RUST_LOG` says otherwise.
    fn usual_log(&self) -> String {
        match self {
            // Hundreds of clients would each tell of every round.
            #[cfg(feature = "net")]
            Self::Game(GameCommand::Load(_)) => "info,retick_connection=warn".to_owned(),
            #[cfg(feature = "p2p")]
            Self::Game(GameCommand::Play(_)) => format!("info,{}", webrtc::QUIET_LOG),
            _ => "info".to_owned(),
        }
    }
}

/// Those that have no file to name their game.
#[derive(Subcommand)]
enum GameCommand {
    /// Play with the game's bot, on a relay or peer to peer, and compare every tick's CRC
    #[cfg(feature = "net")]
    Play(Box<play::Flags>),
    /// Play one match with other machines that run this too, and print who agrees with whom
    #[cfg(feature = "net")]
    Across(Box<crate::across::Args>),
    /// Fill a relay with rooms of headless players, and print how it held up
    #[cfg(feature = "net")]
    Load(Box<crate::load::Flags>),
    /// Run a relay and its clients in virtual time, under seeded faults
    #[cfg(feature = "sim")]
    Sim(crate::sim::Args),
    /// Play offline with rollbacks, wrong guesses and reloads, and compare with a run that has none
    Synctest(synctest::Flags),
    /// Play a bot match offline, and write its replay
    Record(record::Flags),
}

#[derive(clap::Args, Clone, Copy)]
struct MatchFlags {
    /// How many ticks to play
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TICKS, value_parser = tick_count)]
    ticks: u64,
    /// The seed of the rounds and the bots
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many seats there are. The default is 2, or the nearest that the game allows
    #[arg(long, value_name = "N")]
    players: Option<u8>,
}

impl Program {
    /// The program whose default game is `game`.
    pub fn new<G: Game>(game: G) -> Self {
        let empty = Self {
            loaders: Loaders::default(),
            games: Vec::new(),
            locate: None,
            #[cfg(feature = "sim")]
            sim_configs: Default::default(),
        };
        empty.game(game)
    }

    /// Lets `--assets` name a folder, from which `load` makes the game that runs in place of the
    /// given one of its name. Without this, the flag is refused for that game.
    pub fn assets<G: Game, E: Display>(
        mut self,
        load: impl FnOnce(PathBuf) -> Result<G, E> + 'static,
    ) -> Self {
        self.loaders.add(load);
        self
    }

    /// Adds a game that `--game` or a file's header can pick by its name.
    ///
    /// # Panics
    /// If there is already one of that name.
    #[track_caller]
    pub fn game<G: Game>(mut self, game: G) -> Self {
        let is_taken = self.games.iter().any(|game| game.name() == G::NAME);
        assert!(!is_taken, "two games are named `{}`", G::NAME);
        self.games.push(Box::new(Arc::new(game)));
        self
    }

    /// Says where a seat's player is in a world, if anywhere, so that `load --predict` can measure
    /// how far rollbacks move the players. It is asked about the worlds of all the program's games.
    pub fn positions(self, locate: fn(Past<'_>, Seat) -> Option<Vec3>) -> Self {
        Self { locate: Some(locate), ..self }
    }

    /// The match config that `sim` plays `G` with, in place of the default one. A smaller world
    /// makes each seed cheaper.
    #[cfg(feature = "sim")]
    pub fn sim_config<G: Game>(mut self, config: G::Config) -> Self {
        self.sim_configs.insert(G::NAME, Box::new(config));
        self
    }

    /// Reads the process's arguments and variables, and does what they say. It exits the process
    /// for `--help`, `--version` and bad usage.
    ///
    /// It logs to stderr, unless the process already has a global `tracing` subscriber.
    pub fn run(self) -> ExitCode {
        let names: Vec<&str> = self.games.iter().map(|game| game.name()).collect();
        let help =
            format!("Which game. The default is the one that the file names, or {}", names[0]);
        let parser = Flags::command()
            .mut_arg("game", |game| game.help(help).value_parser(PossibleValuesParser::new(names)));
        let flags = Flags::from_arg_matches(&parser.get_matches()).unwrap_or_else(|bad| bad.exit());
        let console = Console::new(flags.json, &flags.command.usual_log());
        let mut games = Games { all: self.games, chosen: flags.game };
        // An empty variable is unset.
        let assets = flags.assets.filter(|folder| !folder.is_empty()).map(PathBuf::from);
        if let Some(folder) = assets.as_ref().filter(|_| flags.command.runs_a_game())
            && let Err(error) = self.loaders.apply(folder, &mut games)
        {
            console.failure(error);
            return EXIT_USAGE.into();
        }
        match flags.command {
            #[cfg(feature = "sim")]
            Command::Game(GameCommand::Sim(mut args)) => {
                (args.assets_folder, args.configs) = (assets, self.sim_configs);
                games.into_chosen().run(GameCommand::Sim(args), &console)
            }
            #[cfg(feature = "net")]
            Command::Game(GameCommand::Load(mut flags)) => {
                flags.locate = self.locate;
                games.into_chosen().run(GameCommand::Load(flags), &console)
            }
            Command::Game(command) => games.into_chosen().run(command, &console),
            Command::Verify(flags) => verify::run(&games, &flags, &console),
            Command::Inspect(flags) => inspect::run(&games, &flags, &console),
            Command::Repro(flags) => repro::run(&games, &flags, &console),
            Command::Diff(flags) => diff::run(&flags, &console),
            #[cfg(feature = "net")]
            Command::Ping(flags) => enquire::ping(&flags, &console),
            #[cfg(feature = "net")]
            Command::Rooms(flags) => enquire::rooms(&flags, &console),
        }
    }
}

fn fail(error: &FileError, console: &Console) -> ExitCode {
    console.failure(error);
    if error.is_mismatch() { EXIT_MISMATCH } else { EXIT_USAGE }.into()
}

/// A check of no ticks could not fail, and no step leads to tick 0.
pub(crate) fn tick_count(text: &str) -> Result<u64, &'static str> {
    text.parse().ok().filter(|&ticks| ticks > 0).ok_or("write a whole number of ticks, 1 or more")
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("games", &Vec::from_iter(self.games.iter().map(|game| game.name())))
            .finish_non_exhaustive()
    }
}
