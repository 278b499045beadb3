//! The relay as a program.

mod agones;
mod arguments;
mod games;
mod http;
mod invitation;
mod lifecycle;
mod logging;
mod monitor;
pub(crate) mod player;
mod served;
mod settings;
mod signalling;
mod signals;
mod smoke;
mod token;

use std::any::Any;
use std::fmt::{self, Display};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use retick::Game;

use self::games::AnyGame;
use self::served::Served;
use self::settings::Settings;

/// Runs a relay for `game` with the whole command line of `retick-relay`. Return its result from
/// `main`. This is [`Program`] with nothing changed.
pub fn run<G: Game>(game: G) -> ExitCode {
    Program::new(game).run()
}

/// The relay's command line, settings, log and signals.
#[must_use = "nothing happens until `run`"]
pub struct Program {
    games: Vec<Box<dyn AnyGame>>,
}

/// Why the program ends with something other than success.
struct Failure {
    exit_code: u8,
    message: String,
}

impl Failure {
    fn desync(message: impl Display) -> Self {
        Self { exit_code: 1, message: message.to_string() }
    }

    fn usage(message: impl Display) -> Self {
        Self { exit_code: 2, message: message.to_string() }
    }

    fn relay_lost(message: impl Display) -> Self {
        Self { exit_code: 3, message: message.to_string() }
    }
}

impl Program {
    /// The program that serves `game`.
    pub fn new<G: Game>(game: G) -> Self {
        Self { games: Vec::new() }.game(game)
    }

    /// Adds a game that the setting `game` can pick by its name, in place of the first.
    ///
    /// # Panics
    /// If there is already one of that name.
    #[track_caller]
    pub fn game<G: Game>(mut self, game: G) -> Self {
        let is_taken = self.games.iter().any(|game| game.name() == G::NAME);
        assert!(!is_taken, "two games are named `{}`", G::NAME);
        let (game, client_command) = (Arc::new(game), G::NAME.to_owned());
        self.games.push(Box::new(Served { game, client_command, load_assets: None }));
        self
    }

    /// What players type to start the game that was added last, for the `COMMAND --server ADDR`
    /// that the relay logs at start. The default is the game's name.
    pub fn client_command(mut self, command: impl Into<String>) -> Self {
        self.games.last_mut().expect("`new` adds one").set_client_command(command.into());
        self
    }

    /// Lets the setting `assets` name a folder, from which `load` makes the game that is served in
    /// place of the given `G`. Without this, the setting is refused for that game.
    ///
    /// # Panics
    /// If `G` has not been added.
    #[track_caller]
    pub fn assets<G: Game, E: Display>(
        mut self,
        load: impl FnOnce(PathBuf) -> Result<G, E> + 'static,
    ) -> Self {
        let mut games = self.games.iter_mut().map(|game| &mut **game as &mut dyn Any);
        let Some(served) = games.find_map(|game| game.downcast_mut::<Served<G>>()) else {
            panic!("add the game `{}` before its assets", G::NAME);
        };
        served.load_assets =
            Some(Box::new(|folder| load(folder).map_err(|error| error.to_string())));
        self
    }

    /// Reads the process's arguments and variables, and serves until Ctrl-C or SIGTERM.
    ///
    /// It logs to stderr, unless the process already has a global `tracing` subscriber.
    pub fn run(self) -> ExitCode {
        let Err(Failure { exit_code, message }) = dispatch(self.games) else {
            return ExitCode::SUCCESS;
        };
        let _ = writeln!(io::stderr(), "error: {message}");
        ExitCode::from(exit_code)
    }
}

fn dispatch(games: Vec<Box<dyn AnyGame>>) -> Result<(), Failure> {
    let (arguments, matches) = arguments::parse(&games::names(&games));
    let _flush_on_drop = logging::to_stderr();
    let settings = Settings::gather(&matches, std::env::vars_os()).map_err(Failure::usage)?;
    games::choose(games, &settings).map_err(Failure::usage)?.run(arguments, settings)
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("games", &games::names(&self.games)).finish_non_exhaustive()
    }
}
