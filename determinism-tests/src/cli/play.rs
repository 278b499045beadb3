//! `play`.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use retick::{Game, Tick};
use retick_connection::cli::{Args, Exit, Summary};
use retick_connection::{ConnectionThread, Error, Mode, RoomPhase, RoomRequest, Status};
use retick_protocol::limits::MAX_SPECTATOR_DELAY;

use super::console::Console;
use crate::Planted;
use crate::across::headless::{Interrupt, Plant, REFRESH_INTERVAL, seeded_loadout};
use crate::synctest::DEFAULT_TICKS;

const NEW_ROOM: &str = "The room, if this client creates it";
/// The flags with which `--server` is not needed.
const SERVER_STAND_INS: &[&str] = if cfg!(feature = "p2p") {
    &["forget_key", "token", "p2p", "peer"]
} else {
    &["forget_key", "token"]
};

#[derive(clap::Args)]
#[command(mut_arg("server", |server| server.required_unless_present_any(SERVER_STAND_INS)))]
#[command(
    after_help = "--server is required, unless --token names the relay, the match is peer to \
                        peer, or only --forget-key is wanted."
)]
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
    /// Make it again after every N ticks, to see this client moved to streaming
    #[arg(long, value_name = "N", requires = "plant", value_parser = super::tick_count)]
    plant_every: Option<u64>,
    #[command(flatten)]
    client: Args,
    /// How many seats the relay's bots take. Without --players, there is one seat more
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = NEW_ROOM)]
    bots: u8,
    /// Start at once, with bots in the empty seats that give way to those who join
    #[arg(long, help_heading = NEW_ROOM)]
    fill_with_bots: bool,
    /// Let a bot play for a player who has left or fallen silent
    #[arg(long, help_heading = NEW_ROOM)]
    stand_in_bots: bool,
    /// Keep spectators this far behind the match
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = spectator_delay)]
    #[arg(allow_negative_numbers = true, help_heading = NEW_ROOM)]
    spectator_delay: Duration,
    #[cfg(feature = "p2p")]
    #[command(flatten)]
    peers: super::peer::Flags,
}

fn spectator_delay(text: &str) -> Result<Duration, String> {
    let delay = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    delay.filter(|delay| *delay <= MAX_SPECTATOR_DELAY).ok_or_else(|| {
        format!("write a number of seconds from 0 to {}", MAX_SPECTATOR_DELAY.as_secs())
    })
}

impl Flags {
    fn room(&self, game: &impl Game) -> Result<RoomRequest, Error> {
        let (bots, own) = (self.bots, u8::from(!self.client.spectate));
        let (fewest, most) = game.seats().into_inner();
        let needed = bots.saturating_add(own).max(2);
        let seats = self.client.players.unwrap_or(needed.clamp(fewest, most));
        let others = seats.saturating_sub(own);
        if bots > others {
            let text =
                format!("--bots can be at most {others} in a room of {seats} seats, not {bots}");
            return Err(Error::Usage(text));
        }
        Ok((self.client.room_request().seed(self.seed).seats(seats).bots(bots))
            .fill_with_bots(self.fill_with_bots)
            .stand_in_bots(self.stand_in_bots)
            .spectator_delay(self.spectator_delay))
    }
}

pub(super) fn run<G: Game>(game: G, flags: &Flags, console: &Console) -> ExitCode {
    let played = match flags.plant {
        Some(tick) => Plant {
            tick,
            every: flags.plant_every,
            last_tick: flags.ticks,
            seed: flags.seed,
            client: &flags.client,
        }
        .around(game, console, |planted| play(planted, flags, console)),
        None => play(Arc::new(Planted::sound(game)), flags, console),
    };
    played.unwrap_or_else(|error| {
        console.failure(&error);
        Exit::from(&error).into()
    })
}

/// An error means that the client was never admitted, so there are no figures.
fn play<G: Game>(game: Arc<G>, flags: &Flags, console: &Console) -> Result<ExitCode, Error> {
    #[cfg(feature = "p2p")]
    if flags.peers.is_wanted(&flags.client) {
        let has_bots = flags.bots > 0 || flags.fill_with_bots || flags.stand_in_bots;
        if has_bots || !flags.spectator_delay.is_zero() {
            let text = "the flags for bots and --spectator-delay are only for a relay's room";
            return Err(Error::Usage(text.to_owned()));
        }
        if flags.client.stream {
            let text = "only a relay can stream: peers all simulate, so leave out --stream and --stream-only";
            return Err(Error::Usage(text.to_owned()));
        }
        let plan =
            super::peer::Plan { client: &flags.client, ticks: flags.ticks, seed: flags.seed };
        return Ok(super::peer::run(game, &flags.peers, &plan, console));
    }
    let Some(connector) = flags.client.connector::<G>()? else {
        let unwanted = flags.client.forget_key.as_ref().map(|_| ExitCode::SUCCESS);
        return unwanted.ok_or_else(|| Error::Usage("give --server, or a --token".to_owned()));
    };
    let room = flags.room(&*game)?;
    let loadout = seeded_loadout(&*game, flags.seed);
    let connection = flags.client.connection(game, connector, |options| {
        options.room(room).stop_at(Tick(flags.ticks)).loadout::<G>(&loadout)
    })?;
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
    let stats = connection.stats();
    if flags.plant.is_some() && stats.mode == Mode::Stream && stats.desyncs == 0 {
        console.note("warning: the room streamed this client, so --plant could cause no desync");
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
        // It must not hold up a room that someone else has created with a lobby.
        if awaits_readiness(thread) {
            thread.set_ready(true);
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

fn awaits_readiness<G: Game>(thread: &ConnectionThread<G>) -> bool {
    let connection = thread.lock();
    connection.lobby().zip(connection.seat()).is_some_and(|(lobby, seat)| {
        let is_ready = lobby.seats.get(seat.index()).is_none_or(|seat| seat.is_ready);
        lobby.leader.is_some() && lobby.phase != RoomPhase::Playing && !is_ready
    })
}
