//! `play`.

use std::process::ExitCode;
use std::sync::Arc;

use retick::{Game, Tick};
use retick_connection::cli::{Args, Exit, Summary};
use retick_connection::{ConnectionThread, Error, Status};

use super::console::Console;
use crate::across::headless::{Interrupt, Plant, REFRESH_INTERVAL};
use crate::synctest::DEFAULT_TICKS;

#[derive(clap::Args)]
#[command(mut_arg("server", |server| server.required_unless_present("forget_key")))]
#[command(after_help = "--server is required, unless only --forget-key is wanted.")]
pub(super) struct Flags {
    /// Leave once this tick is confirmed and checked
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TICKS)]
    #[arg(value_parser = super::tick_count)]
    ticks: u64,
    /// The seed of the bot, of --plant, and of the match if this client creates it
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Make one wrong write at this tick, on this client alone, to see the desync caught
    #[arg(long, value_name = "TICK", value_parser = super::tick_count)]
    plant: Option<u64>,
    #[command(flatten)]
    client: Args,
}

pub(super) fn run<G: Game>(game: G, flags: &Flags, console: &Console) -> ExitCode {
    let played = match flags.plant {
        Some(tick) => Plant { tick, last_tick: flags.ticks, seed: flags.seed }.around(
            game,
            console,
            |planted| play(planted, flags, console),
        ),
        None => play(Arc::new(game), flags, console),
    };
    played.unwrap_or_else(|error| {
        console.failure(&error);
        Exit::from(&error).into()
    })
}

/// An error means that the client was never admitted, so there are no figures.
fn play<G: Game>(game: Arc<G>, flags: &Flags, console: &Console) -> Result<ExitCode, Error> {
    let Some(connector) = flags.client.connector()? else { return Ok(ExitCode::SUCCESS) };
    let room = flags.client.room_request().seed(flags.seed);
    let connection = flags.client.connection(game, connector, room, Some(Tick(flags.ticks)))?;
    let interrupt = Interrupt::catch();
    let thread = connection.with_bot(flags.seed).spawn()?;
    watch(&thread, &interrupt, flags.ticks, console);

    let connection = thread.lock();
    match connection.status() {
        Status::Failed(error) if connection.simulation().is_none() => return Err(error.clone()),
        Status::Failed(error) => console.note(format_args!("error: {error}")),
        Status::Finished(end) if end.tick.0 < flags.ticks => {
            console.note(format_args!("the match ended at tick {}, before --ticks", end.tick.0));
        }
        _ => {}
    }
    match connection.simulation() {
        Some(_) => {
            let summary = Summary::of(&connection);
            console.result(&summary, &summary);
        }
        None => console.failure("interrupted before joining"),
    }
    Ok(match (Exit::of(&connection), connection.status(), interrupt.exit_code()) {
        (Exit::Success, Status::Left, Some(interrupted)) => interrupted,
        (exit, ..) => exit.into(),
    })
}

/// Returns once the status is over.
fn watch<G: Game>(
    thread: &ConnectionThread<G>,
    interrupt: &Interrupt,
    ticks: u64,
    console: &Console,
) {
    let (bar, mut shown) = (console.progress(ticks), String::new());
    loop {
        let status = thread.wait_until_over(REFRESH_INTERVAL);
        if status.is_over() {
            return;
        }
        if interrupt.exit_code().is_some() {
            return thread.leave();
        }
        let (stats, phrase) = (thread.stats(), status.to_string());
        if matches!(status, Status::Waiting { .. }) && phrase != shown {
            tracing::info!("{phrase}");
        }
        let (ping, rollbacks, desyncs) = (stats.rtt.as_millis(), stats.rollbacks, stats.desyncs);
        bar.set_position(stats.last_tick.0);
        bar.set_message(format!("{phrase}, {ping} ms, {rollbacks} rollbacks, {desyncs} desyncs"));
        shown = phrase;
    }
}
