//! `across`.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use retick::{Game, MAX_SEATS};
use retick_connection::Error;
use retick_connection::cli::{self, Exit};

use super::headless::{Interrupt, Plant};
use super::plan::{DEFAULT_TICKS, DEFAULT_TIMEOUT_SECONDS, Plan};
use crate::Planted;
use crate::cli::console::Console;
use crate::cli::tick_count;

#[derive(clap::Args)]
#[command(mut_arg("server", |server| server.required_unless_present("token")))]
#[command(mut_arg("spectate", |spectate| spectate.hide(true)))]
#[command(mut_arg("stream", |flag| flag.hide(true)), mut_arg("stream_only", |flag| flag.hide(true)))]
#[command(mut_arg("name", |name| name.help("This machine's name in the table. The default is its host name")))]
#[command(mut_arg("players", |players| players.help("Seats in all. The relay's bots take those that no machine has")))]
#[command(
    after_help = "Start a relay, and run this on each machine. The first to arrive sets the \
                        ticks, the seed and the seats.\nExit codes: 0 all agree, 1 some machine \
                        differs, 2 bad usage, 3 some machine never arrived, did not finish or \
                        skipped ticks."
)]
pub(crate) struct Args {
    /// How many machines take part, this one included and the relay not
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=MAX_SEATS.into()))]
    machines: u8,
    /// How long the match is
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TICKS, value_parser = tick_count)]
    ticks: u64,
    /// The seed of the match, of the bot and of --plant
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How long to wait for the other machines to arrive
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT_SECONDS)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    /// Make one wrong write at this tick, on this machine alone, to see it named
    #[arg(long, value_name = "TICK", value_parser = tick_count)]
    plant: Option<u64>,
    #[command(flatten)]
    client: cli::Args,
}

pub(crate) fn run<G: Game>(game: G, args: &Args, console: &Console) -> ExitCode {
    let compared = match args.plant {
        Some(tick) => Plant {
            tick,
            every: None,
            last_tick: args.ticks,
            seed: args.seed,
            client: &args.client,
        }
        .around(game, console, |planted| compare(planted, args, console)),
        None => compare(Arc::new(Planted::sound(game)), args, console),
    };
    compared.unwrap_or_else(|error| {
        console.failure(&error);
        Exit::from(&error).into()
    })
}

fn compare<G: Game>(game: Arc<G>, args: &Args, console: &Console) -> Result<ExitCode, Error> {
    let client = &args.client;
    if client.spectate {
        return Err(Error::Usage("every machine plays in `across`: leave out --spectate".into()));
    }
    if client.stream {
        let text = "every machine simulates in `across`: leave out --stream and --stream-only";
        return Err(Error::Usage(text.to_owned()));
    }
    let plan = Plan {
        machines: args.machines,
        seats: client.players,
        room: client.room.clone(),
        label: client.name.clone(),
        ticks: args.ticks,
        seed: args.seed,
        timeout: Duration::from_secs(args.timeout),
    };
    plan.check(&*game)?;
    let connector = client
        .connector::<G>()?
        .ok_or_else(|| Error::Usage("give --server, or a --token".to_owned()))?;
    let connection =
        client.connection(game.clone(), connector, |options| plan.options(&*game, options))?;

    let (interrupt, bar) = (Interrupt::catch(), console.progress(args.ticks));
    let attended = plan.attend(connection, |tick, phrase| {
        bar.set_position(tick.0);
        bar.set_message(phrase);
        interrupt.exit_code().is_none()
    });
    let agreement = match (attended, interrupt.exit_code()) {
        (Err(_), Some(interrupted)) => {
            console.failure("interrupted before joining");
            return Ok(interrupted);
        }
        (attended, _) => attended?,
    };
    console.result(&agreement, agreement.json());
    Ok(if agreement.any_differs() {
        Exit::Desync.into()
    } else if agreement.all_agree() {
        Exit::Success.into()
    } else {
        interrupt.exit_code().unwrap_or(Exit::Network.into())
    })
}
