//! The command line.

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::{settings, token};

#[derive(Parser)]
#[command(
    name = "retick-relay",
    version,
    after_help = "A flag beats its variable, which beats the config file. RUST_LOG sets how much is \
                  logged.\nExit codes: 0 all well, 1 a desync in --smoke, 2 bad usage, config or \
                  file, 3 the relay failed."
)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub(super) task: Option<Task>,
    /// Start, play a few ticks against itself, and exit. Uses a free loopback port unless an
    /// address is set
    #[arg(long)]
    pub(super) smoke: bool,
}

#[derive(Subcommand)]
pub(super) enum Task {
    /// Print a connect token for one player and one room
    Token(token::Flags),
    /// Check the settings, and print those in force with where each came from
    Settings,
    /// Ask the relay at --metrics whether it is healthy
    Health,
}

/// Exits the process for `--help`, `--version` and bad usage.
pub(super) fn parse(games: &str) -> (Arguments, ArgMatches) {
    let about = format!("Hosts matches of {games}, with no window");
    let mut command = settings::flags::add_to(Arguments::command().about(about).long_about(None));
    let matches = command.try_get_matches_from_mut(std::env::args_os()).unwrap_or_else(|error| {
        if may_quote_a_password(&error) {
            let advice =
                "unexpected word on the command line; put a password with spaces in quotes";
            command.error(ErrorKind::UnknownArgument, advice).exit();
        }
        error.exit()
    });
    (Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()), matches)
}

fn may_quote_a_password(error: &clap::Error) -> bool {
    let culprit = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    matches!(error.kind(), ErrorKind::InvalidSubcommand | ErrorKind::UnknownArgument)
        && !culprit.starts_with("--")
        && std::env::args_os().any(|word| word.to_string_lossy().starts_with("--password"))
}
