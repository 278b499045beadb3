//! The flags of `load`, and the course of a run.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clap::value_parser;
use retick::Game;
use retick::math::Rng;
use retick_connection::cli::{Args, Exit};
use retick_connection::{Connector, Error, Name, guest};
use retick_protocol::limits::MAX_RELAY_MESSAGE_BYTES;
use retick_transport::{Limits, PeerAddress};

use super::client::Client;
use super::crowd::{Crowd, Plan};
use super::garbage::{Answers, Sender};
use super::summary::Summary;
use crate::Planted;
use crate::across::headless::{Interrupt, Plant, REFRESH_INTERVAL};
use crate::cli::Locate;
use crate::cli::console::Console;

const USUAL_PLAYERS: u8 = 4;
const MAX_ROOMS: i64 = 10_000;
const MAX_SECONDS: u64 = 7 * 24 * 3600;
const MAX_GARBAGE_CONNECTIONS: i64 = 64;
/// The clients are driven in batches, and each batch adds one at most.
const MAX_CONNECTS_PER_SECOND: i64 = 500;
/// How long after the last admission all matches must have started.
const START_TIMEOUT: Duration = Duration::from_secs(45);

#[derive(clap::Args)]
#[command(mut_arg("server", |server| server.required(true)))]
#[command(mut_arg("room", |room| room.help("How the rooms' names begin [default: load]")))]
#[command(mut_arg("players", |players| {
    players.help("How many are in each room. The default is 4, or the nearest that the game allows")
}))]
#[command(mut_arg("name", |name| name.hide(true)), mut_arg("spectate", |flag| flag.hide(true)))]
#[command(mut_arg("stream", |flag| flag.help("Stream every client. It implies --predict")))]
#[command(mut_arg("stream_only", |flag| flag.help("As --stream, in rooms that are stream-only")))]
#[command(mut_arg("token", |token| token.hide(true)))]
pub(crate) struct Flags {
    /// How many rooms to fill
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_ROOMS))]
    rooms: u32,
    /// How long to play once all rooms have started
    #[arg(long, value_name = "N", default_value_t = 10)]
    #[arg(value_parser = value_parser!(u64).range(1..=MAX_SECONDS))]
    seconds: u64,
    /// Make every client a whole one, which predicts and rolls back. By default one in each room
    /// runs confirmed ticks, and the others have no world
    #[arg(long)]
    predict: bool,
    /// Add this many connections that keep sending malformed and oversized data to the relay
    #[arg(long, value_name = "N", default_value_t = 0)]
    #[arg(value_parser = value_parser!(u8).range(..=MAX_GARBAGE_CONNECTIONS))]
    garbage: u8,
    /// How many clients connect in a second
    #[arg(long, value_name = "N", default_value_t = 100)]
    #[arg(value_parser = value_parser!(u32).range(1..=MAX_CONNECTS_PER_SECOND))]
    connect_rate: u32,
    /// The seed of the matches, the bots, the garbage and --plant
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Make one wrong write at this tick, in each world of this process, to see the desyncs caught
    #[arg(long, value_name = "TICK", value_parser = crate::cli::tick_count)]
    plant: Option<u64>,
    #[command(flatten)]
    client: Args,
    #[arg(skip)]
    pub(crate) locate: Option<Locate>,
}

pub(crate) fn run<G: Game>(game: G, flags: &Flags, console: &Console) -> ExitCode {
    let last_tick = flags.seconds * u64::from(game.tick_rate());
    let loaded = match flags.plant {
        Some(tick) if tick > last_tick => {
            let seconds = flags.seconds;
            Err(Error::Usage(format!("--plant {tick} would never run with --seconds {seconds}")))
        }
        Some(tick) => {
            Plant { tick, every: None, last_tick, seed: flags.seed, client: &flags.client }.around(
                game,
                console,
                |planted| load(planted, flags, console),
            )
        }
        None => load(Arc::new(Planted::sound(game)), flags, console),
    };
    loaded.unwrap_or_else(|error| {
        console.failure(&error);
        Exit::from(&error).into()
    })
}

fn load<G: Game>(game: Arc<G>, flags: &Flags, console: &Console) -> Result<ExitCode, Error> {
    let (players, rooms) = (flags.players(&*game)?, flags.room_names()?);
    flags.client.check_streaming(&*game)?;
    let connector = flags.client.connector::<G>()?.expect("the parser requires --server");
    let lax = Limits::client().with_outgoing_message_bytes(MAX_RELAY_MESSAGE_BYTES);
    let garbage_connector = connector.clone().with_limits(lax);
    let plan = Plan {
        game,
        connector: Arc::new(connector),
        rooms,
        players,
        // A client with no world could not follow a stream.
        all_predict: flags.predict || flags.client.stream,
        locate: flags.locate,
        connect_interval: Duration::from_secs(1) / flags.connect_rate,
        seed: flags.seed,
        access: flags.client.clone(),
    };
    let mut run = Run { crowd: Crowd::new(&plan), flags, interrupt: Interrupt::catch(), console };
    if let Some(exit) = run.gather()? {
        return Ok(exit);
    }
    let summary = run.measure(&garbage_connector)?;
    console.result(&summary, &summary);
    Ok(match (summary.desyncs, summary.disconnects) {
        (1.., _) => Exit::Desync.into(),
        (0, 1..) => Exit::Network.into(),
        (0, 0) => run.interrupt.exit_code().unwrap_or(ExitCode::SUCCESS),
    })
}

impl Flags {
    fn players<G: Game>(&self, game: &G) -> Result<u8, Error> {
        if self.client.name.is_some() || self.client.spectate {
            let text = "`load` brings many players, so it takes no --name, --token or --spectate";
            return Err(Error::Usage(text.to_owned()));
        }
        self.client.seats(game, USUAL_PLAYERS)
    }

    /// They have a random part, so that a run meets no other, nor the rooms that one left behind.
    fn room_names(&self) -> Result<Vec<Name>, Error> {
        let (given, random) = (&self.client.room, guest()?.1.public().to_string());
        let start = if *given == Name::default_room() { "load" } else { given.as_str() };
        let name = |number| Name::new(&format!("{start}-{}-{number}", &random[..8]));
        let names = (1..=self.rooms).map(name).collect::<Result<_, _>>();
        names.map_err(|error| Error::Usage(format!("--room leaves no space for a number: {error}")))
    }
}

struct Run<'a, G: Game> {
    crowd: Crowd<'a, G>,
    flags: &'a Flags,
    interrupt: Interrupt,
    console: &'a Console,
}

impl<G: Game> Run<'_, G> {
    /// Fills the rooms. If that fails, it says why and returns the exit code.
    fn gather(&mut self) -> Result<Option<ExitCode>, Error> {
        let Self { crowd, interrupt, console, .. } = self;
        let (rooms, clients) = (crowd.plan.rooms.len(), crowd.plan.clients());
        let bar = console.progress_in("clients", clients as u64);
        let (mut admitted, mut last_admission) = (0, Duration::ZERO);
        loop {
            crowd.run_until(crowd.now() + REFRESH_INTERVAL)?;
            if !crowd.plan.access.stream
                && crowd.clients.iter().any(Client::is_streamed_from_the_start)
            {
                return Err(Error::Usage("the relay's rooms are stream-only: add --stream".into()));
            }
            let playing = crowd.clients.iter().filter(|client| client.is_playing()).count();
            let admitted_now = crowd.clients.iter().filter(|client| client.is_admitted()).count();
            if admitted_now > std::mem::replace(&mut admitted, admitted_now) {
                last_admission = crowd.now();
            }
            let so_far = format!("{admitted} of {clients} clients had been admitted");
            let failure = (1..)
                .zip(crowd.rooms())
                .find_map(|(number, room)| Some((number, room.iter().find_map(Client::failure)?)));
            let (text, exit) = match (failure, interrupt.exit_code()) {
                (Some((_, error)), _) if admitted == 0 => return Err(error),
                (Some((number, error)), _) => {
                    let text = format!("room {number} of {rooms}: {error} ({so_far})");
                    (text, Exit::from(&error).into())
                }
                (None, _) if playing == clients => return Ok(None),
                (None, Some(exit)) => (format!("interrupted ({so_far})"), exit),
                (None, None) if crowd.now() > last_admission + START_TIMEOUT => {
                    let text = format!("not all matches started in {START_TIMEOUT:?} ({so_far})");
                    (text, Exit::Network.into())
                }
                (None, None) => {
                    bar.set_position(playing as u64);
                    continue;
                }
            };
            console.failure(text);
            return Ok(Some(exit));
        }
    }

    /// Plays for the time asked, with the garbage alongside.
    fn measure(&mut self, garbage_connector: &dyn Connector) -> Result<Summary, Error> {
        let Some(PeerAddress::Socket(relay)) = self.crowd.clients[0].meter.relay_address() else {
            unreachable!("a client that plays over QUIC has a socket")
        };
        let (plan, stop, mut rng) =
            (self.crowd.plan, &AtomicBool::new(false), Rng::new(!self.flags.seed));
        std::thread::scope(|scope| {
            let _stop_on_panic = StopOnDrop(stop);
            let senders = (0..usize::from(self.flags.garbage)).map(|index| {
                let (connector, rng) = (garbage_connector, rng.fork());
                scope.spawn(move || Sender { plan, connector, relay, stop, rng }.run(index))
            });
            let senders = Vec::from_iter(senders);
            let summary = self.play(relay.is_ipv6());
            stop.store(true, Ordering::Relaxed);
            self.crowd.clients.iter_mut().for_each(Client::leave);
            let answers = senders.into_iter().map(|it| it.join().expect("a sender does not panic"));
            Ok(summary?.with_garbage(answers.fold(Answers::default(), Answers::merge)))
        })
    }

    fn play(&mut self, is_ipv6: bool) -> Result<Summary, Error> {
        let Self { crowd, flags, interrupt, console } = self;
        let length = Duration::from_secs(flags.seconds);
        let at_start = Vec::from_iter(crowd.clients.iter().map(|client| client.meter.traffic()));
        let start = crowd.start_measuring(length);
        tracing::info!("all {} rooms are playing", flags.rooms);
        let (bar, mut minutes_logged) = (console.progress_in("seconds", flags.seconds), 0);
        while crowd.now() < start + length && interrupt.exit_code().is_none() {
            crowd.run_until((crowd.now() + REFRESH_INTERVAL).min(start + length))?;
            let stats = crowd.clients.iter().map(Client::stats);
            let (desyncs, replaced) =
                stats.fold((0, 0), |sums, it| (sums.0 + it.desyncs, sums.1 + it.late_inputs));
            let playing = crowd.clients.iter().filter(|client| client.is_playing()).count();
            let line = format!("{playing} playing, {replaced} inputs replaced, {desyncs} desyncs");
            let seconds = (crowd.now() - start).as_secs();
            if seconds / 60 > std::mem::replace(&mut minutes_logged, seconds / 60) {
                tracing::info!("after {seconds} s: {line}");
            }
            bar.set_position(seconds);
            bar.set_message(line);
            if crowd.clients.iter().all(|client| client.failure().is_some()) {
                break;
            }
        }
        let elapsed = crowd.now() - start;
        match elapsed >= length {
            true => tracing::info!("the time is up"),
            false => tracing::warn!("stopped after {} of {} s", elapsed.as_secs(), flags.seconds),
        }
        Ok(Summary::of(crowd, &at_start, elapsed, is_ipv6))
    }
}

/// A scope waits for its threads, even while it unwinds.
struct StopOnDrop<'a>(&'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
