//! The relay as a program.

mod config_file;
mod logging;
pub(crate) mod player;
mod settings;
mod signals;
mod smoke;

use std::fmt::Display;
use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser};
use retick::Game;
use retick_protocol::PROTOCOL_VERSION;
use tracing::{info, warn};

use self::settings::{Environment, Settings};
use self::signals::Signals;
use crate::Relay;

/// Runs a relay for `game` with the whole command line of `retick-relay`. Return its result from
/// `main`. This is [`Program`] with nothing changed.
pub fn run<G: Game>(game: G) -> ExitCode {
    Program::new(game).run()
}

/// The relay's command line, settings, log and signals, for one game.
#[must_use = "nothing happens until `run`"]
pub struct Program<G> {
    game: Arc<G>,
    client_command: String,
}

#[derive(Parser)]
#[command(
    name = "retick-relay",
    version,
    after_help = "A flag beats its variable, which beats the config file. RUST_LOG sets how much is \
                  logged.\nExit codes: 0 all well, 1 a desync in --smoke, 2 bad usage, config or \
                  file, 3 the relay failed."
)]
struct Flags {
    #[command(flatten)]
    settings: Settings,
    /// A TOML file with any of the keys bind, data_dir and max_players [env: RETICK_CONFIG]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Start, play a few ticks against itself, and exit. Uses a free loopback port unless an
    /// address is set
    #[arg(long)]
    smoke: bool,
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

impl<G: Game> Program<G> {
    /// The program that serves `game`.
    pub fn new(game: G) -> Self {
        Self { game: Arc::new(game), client_command: G::NAME.to_owned() }
    }

    /// What players type to start the game, for the `COMMAND --server ADDR` that the relay logs at
    /// start. The default is the game's name.
    pub fn client_command(self, command: impl Into<String>) -> Self {
        Self { client_command: command.into(), ..self }
    }

    /// Reads the process's arguments and variables, and serves until Ctrl-C or SIGTERM.
    ///
    /// It logs to stderr, unless the process already has a global `tracing` subscriber.
    pub fn run(self) -> ExitCode {
        let Err(Failure { exit_code, message }) = self.serve(Self::flags()) else {
            return ExitCode::SUCCESS;
        };
        let _ = writeln!(io::stderr(), "error: {message}");
        ExitCode::from(exit_code)
    }

    /// Exits the process for `--help`, `--version` and bad usage.
    fn flags() -> Flags {
        let about = format!("Hosts matches of {} over UDP, with no window", G::NAME);
        let matches = Flags::command().about(about).long_about(None).get_matches();
        Flags::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    fn serve(self, flags: Flags) -> Result<(), Failure> {
        let _flush_on_drop = logging::to_stderr();
        let environment = Environment::read(std::env::vars_os()).map_err(Failure::usage)?;
        for name in &environment.ignored {
            warn!("ignoring the variable {name:?}: the relay has no such setting");
        }
        let mut settings = flags.settings.or(environment.settings);
        if let Some(path) = flags.config.or(environment.config) {
            settings = settings.or(config_file::read(&path).map_err(Failure::usage)?);
        }
        if flags.smoke {
            settings.bind.get_or_insert(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)).into());
            return smoke::play(&self.start(settings)?, self.game.clone());
        }

        // Before the first line, since whoever reads that may send a signal at once.
        let signals = Signals::catch()
            .map_err(|error| Failure::relay_lost(format!("cannot catch signals: {error}")))?;
        let relay = self.start(settings)?;
        let signal = (signals.wait_while(|| relay.is_running()))
            .ok_or_else(|| Failure::relay_lost("the relay's thread has crashed"))?;
        info!("{signal}: telling the clients and stopping");
        drop(relay);
        info!("stopped");
        Ok(())
    }

    fn start(&self, settings: Settings) -> Result<Relay, Failure> {
        let options = settings.options();
        let seats = options.max_players.min(*self.game.seats().end());
        let relay = Relay::start_shared(self.game.clone(), options).map_err(Failure::usage)?;
        if let Some(address) = relay.local_address() {
            // A closed stdout is no reason to stop serving.
            let _ = writeln!(io::stdout(), "listening on {address}");
        }
        info!("key fingerprint: {}", relay.fingerprint());
        let (rules, protocol, rate) = (G::RULES_VERSION, PROTOCOL_VERSION, self.game.tick_rate());
        info!(rules, protocol, "serving {} at {rate} Hz, to rooms of up to {seats}", G::NAME);
        for address in relay.join_addresses() {
            let who = if address.ip().is_loopback() { "on this machine only," } else { "friends" };
            info!("{who} join with: {} --server {}", self.client_command, for_a_shell(address));
        }
        Ok(relay)
    }
}

/// Some shells read an IPv6 address's brackets as a pattern. All of them take double quotes.
fn for_a_shell(address: SocketAddr) -> String {
    if address.is_ipv6() { format!("\"{address}\"") } else { address.to_string() }
}
