//! The command line of a game with a window: offline, hosting, joining, or viewing a replay.
//!
//! [`Session::from_command_line`] is all of it in one call. To add flags of your own, flatten
//! [`Args`] into your `clap` parser.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser};
use retick::{Game, Setup};
use retick_connection::cli::{self, Exit};
use retick_connection::{Address, ClientOptions, Error};

use crate::{LocalDriver, RelayDriver, RelayOptions, ReplayDriver, Session, SessionError};

const USUAL_SEATS: u8 = 2;

/// The flags that choose a [`Session`].
#[derive(clap::Args, Clone, Debug)]
#[group(skip)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Args {
    /// Run a relay in this process, which others can join, and play on it
    #[arg(long, conflicts_with_all = ["server", "token", "replay", "rtt", "jitter", "loss"])]
    pub host: bool,
    /// Where the hosted relay listens. The default is port 40000 on all interfaces
    #[arg(long, value_name = "ADDR", requires = "host")]
    pub bind: Option<Address>,
    /// Watch a recorded match
    #[arg(long, value_name = "FILE", conflicts_with = "server")]
    pub replay: Option<PathBuf>,
    /// Start at once, with bots in the empty seats that give way to those who join
    #[arg(long)]
    pub fill_with_bots: bool,
    /// The flags of every networked client.
    #[command(flatten)]
    pub client: cli::Args,
}

/// Without --server, --host or --replay, you play offline against bots.
#[derive(Parser)]
#[command(version = concat!("(Retick ", env!("CARGO_PKG_VERSION"), ")"))]
struct CommandLine {
    #[command(flatten)]
    args: Args,
}

impl<G: Game> Session<G> {
    /// The match that this process's [flags](Args) ask for. It exits the process after `--help`,
    /// and with a message on bad usage, so call it before the window opens.
    pub fn from_command_line(game: G) -> Self {
        let matches = CommandLine::command().name(G::NAME).get_matches();
        let parsed = CommandLine::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        parsed.args.session(game).unwrap_or_else(|error| {
            eprintln!("error: {error}");
            let exit = match &error {
                SessionError::Connection(error) => error.into(),
                _ => Exit::Usage,
            };
            std::process::exit(exit.code().into())
        })
    }
}

impl Args {
    /// The match that the flags ask for, with one player at this machine.
    ///
    /// This fails on bad usage. What goes wrong later, such as a relay that does not answer,
    /// arrives in the app as a [`SessionError`] message.
    pub fn session<G: Game>(&self, game: G) -> Result<Session<G>, SessionError> {
        if let Some(file) = &self.replay {
            return Ok(Session::new(ReplayDriver::open(game, file)));
        }
        let seats = self.client.seats(&game, USUAL_SEATS)?;
        let room = self.client.room_request().seats(seats).fill_with_bots(self.fill_with_bots);
        let in_room = |options: ClientOptions| options.room(room);

        if let Some(connector) = self.client.connector::<G>()? {
            let connection = self.client.connection(Arc::new(game), connector, in_room)?;
            Ok(Session::new(RelayDriver::new(connection)))
        } else if self.host {
            let relay = RelayOptions::new().data_dir(self.client.data_dir::<G>()?);
            let relay = self.bind.clone().into_iter().fold(relay, RelayOptions::bind);
            let (game, client) = (Arc::new(game), self.client.clone());
            Ok(Session::new(RelayDriver::host_with(game.clone(), relay, move |relay| {
                Ok(client.connection(game, relay.connector(), in_room)?)
            })))
        } else {
            self.offline(game, seats)
        }
    }

    fn offline<G: Game>(&self, game: G, seats: u8) -> Result<Session<G>, SessionError> {
        let cli::Args { rtt, jitter, loss, stream, spectate, .. } = self.client;
        // Ignoring them would let a game seem to do well on a bad network.
        if rtt > 0.0 || jitter > 0.0 || loss > 0.0 || stream {
            let text = "--rtt, --jitter, --loss and --stream need a relay: add --server ADDR";
            return Err(Error::Usage(text.to_owned()).into());
        }
        let seed = getrandom::u64().map_err(|error| SessionError::Other(error.to_string()))?;
        let driver = LocalDriver::start(game, Setup::new(seats, seed, G::Config::default()))
            .map_err(|error| SessionError::Other(error.to_string()))?;
        Ok(Session::new(driver.with_local_players(u8::from(!spectate))))
    }
}
