//! From the command line to a session. Nothing else in the examples depends on the driver.

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Parser;
use retick::Setup;
use retick_bridge::{LocalDriver, RelayDriver, RelayOptions, ReplayDriver, Session};
use retick_connection::{Address, ClientOptions, cli, guest};

use crate::game::Snowballs;

const USUAL_SEATS: u8 = 4;

/// A snowball fight. Without --host, --server or --replay, you play offline against bots.
#[derive(Parser)]
struct Args {
    /// Run a relay in this process, which others can join, and play on it
    #[arg(long, conflicts_with_all = ["server", "replay"])]
    host: bool,
    /// Where the hosted relay listens. The default is port 40000 on all interfaces
    #[arg(long, value_name = "ADDR", requires = "host")]
    bind: Option<Address>,
    /// Watch a match that a host recorded, under replays/ in its data folder
    #[arg(long, value_name = "FILE", conflicts_with = "server")]
    replay: Option<PathBuf>,
    #[command(flatten, next_help_heading = "With --server")]
    network: cli::Args,
}

/// The session that the command line asks for, with this many players at this machine.
pub fn session(local_players: u8) -> Session<Snowballs> {
    start(&Args::parse(), local_players).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        std::process::exit(2)
    })
}

fn start(args: &Args, local_players: u8) -> Result<Session<Snowballs>, Box<dyn Error>> {
    let network = &args.network;
    let seats = network.players.unwrap_or(USUAL_SEATS);
    let room = network.room_request().seats(seats).fill_with_bots(true);
    let adjust = |options: ClientOptions| options.room(room).local_players(local_players);

    Ok(if let Some(file) = &args.replay {
        Session::new(ReplayDriver::open(Snowballs, file))
    } else if let Some(connector) = network.connector::<Snowballs>()? {
        let connection = network.connection(Arc::new(Snowballs), connector, adjust)?;
        Session::new(RelayDriver::new(connection))
    } else if args.host {
        let relay = RelayOptions::new().data_dir(network.data_dir::<Snowballs>()?);
        let relay = args.bind.clone().into_iter().fold(relay, RelayOptions::bind);
        let (name, _) = guest()?;
        Session::new(RelayDriver::host(Snowballs, relay, adjust(ClientOptions::new(name))))
    } else {
        let driver = LocalDriver::start(Snowballs, Setup::new(seats, 7, ()))?;
        Session::new(driver.with_local_players(local_players))
    })
}
