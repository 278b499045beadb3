//! `play` with no relay: `--p2p`, and `--bind` with `--peer`.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use retick::{Game, Tick};
use retick_connection::cli::{Args, Exit, Summary};
use retick_connection::{Address, guest};
use retick_p2p::{
    Conditioned, Error, Network, Peer, PeerEvent, PeerOptions, Player, Status, UdpNetwork,
};
use serde::Serialize;

use super::console::Console;
use super::webrtc;
use crate::across::headless::{Interrupt, REFRESH_INTERVAL};

const HEADING: &str = "Peer to peer";
const POLL_INTERVAL: Duration = Duration::from_millis(1);

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Flags {
    #[command(flatten)]
    webrtc: webrtc::Args,
    /// Play over plain UDP, with no server at all. Give this once for each other peer
    #[arg(long, value_name = "ADDR", help_heading = HEADING, value_delimiter = ',')]
    peer: Vec<Address>,
    /// The UDP address to listen on, for --peer [default: all interfaces, port 40000]
    #[arg(long, value_name = "ADDR", help_heading = HEADING, requires = "peer")]
    bind: Option<Address>,
    /// How many spectators the match waits for. All peers must say the same [default: 0, or 1 with --spectate]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    spectators: Option<u8>,
    /// How long to wait for the other peers
    #[arg(long, value_name = "SECONDS", default_value_t = 60, help_heading = HEADING)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

/// The flags that a peer shares with a relay's client.
pub(super) struct Plan<'a> {
    pub(super) client: &'a Args,
    pub(super) ticks: u64,
    pub(super) seed: u64,
}

/// The keys of a relay's client, and one more.
#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    summary: Summary,
    replay: Option<String>,
}

impl Flags {
    /// A flag for another kind of match beats `RETICK_P2P`.
    fn url(&self, client: &Args) -> Option<&str> {
        let is_outranked = !self.peer.is_empty() || client.server.is_some();
        let variable = std::env::var("RETICK_P2P").ok().filter(|_| is_outranked);
        self.webrtc.url().filter(|&url| Some(url) != variable.as_deref())
    }

    pub(super) fn is_wanted(&self, client: &Args) -> bool {
        self.url(client).is_some() || !self.peer.is_empty()
    }

    fn network(&self, client: &Args) -> Result<Box<dyn Network>, Error> {
        let names_a_relay = client.server.is_some() && client.token.is_none();
        match self.url(client) {
            url if names_a_relay || (url.is_some() && !self.peer.is_empty()) => {
                Err(usage("give only one of --server, --p2p and --peer"))
            }
            Some(url) => webrtc::connect(&self.webrtc, url, &client.room).map_err(usage),
            None => Ok(Box::new(self.udp()?)),
        }
    }

    fn udp(&self) -> Result<UdpNetwork, Error> {
        let mut network = match &self.bind {
            Some(address) => UdpNetwork::bind(resolve(address).map_err(usage)?),
            None => {
                let any = |ip: &str| resolve(&ip.parse().expect("it is an address"));
                any("::").and_then(UdpNetwork::bind).or_else(|_| UdpNetwork::bind(any("0.0.0.0")?))
            }
        }
        .map_err(usage)?;
        for peer in &self.peer {
            network.add_peer(resolve(peer)?).map_err(usage)?;
        }
        tracing::info!("listening on {}", network.local_address());
        Ok(network)
    }
}

/// IPv4 comes first, so that all peers take a name for the same address.
fn resolve(address: &Address) -> Result<SocketAddr, retick_p2p::NetworkError> {
    let failed = |why: &dyn fmt::Display| {
        retick_p2p::NetworkError::new(format!("cannot look up {address}: {why}"))
    };
    let found = address.to_string().to_socket_addrs().map_err(|error| failed(&error))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| failed(&"it has no address"))
}

fn usage(text: impl fmt::Display) -> Error {
    Error::Usage(text.to_string())
}

fn exit_of(error: &Error) -> Exit {
    match error {
        Error::Desync { .. } | Error::ForeignDesync { .. } => Exit::Desync,
        Error::Usage(_) | Error::Game(_) => Exit::Usage,
        _ => Exit::Network,
    }
}

pub(super) fn run<G: Game>(
    game: Arc<G>,
    flags: &Flags,
    plan: &Plan,
    console: &Console,
) -> ExitCode {
    let mut replay = None;
    let played = start(game, flags, plan, &mut replay)
        .and_then(|peer| play(peer, plan.ticks, &mut replay, console));
    // One that is still here belongs to a match that never began.
    if let Some(empty) = replay {
        let _ = fs::remove_file(empty);
    }
    played.unwrap_or_else(|error| {
        console.failure(&error);
        exit_of(&error).into()
    })
}

fn start<G: Game>(
    game: Arc<G>,
    flags: &Flags,
    &Plan { client, ticks, seed }: &Plan,
    replay: &mut Option<PathBuf>,
) -> Result<Peer<G>, Error> {
    let seats = client.seats(&*game, 2).map_err(usage)?;
    let name = client.name.clone().map_or_else(|| guest().map(|(name, _)| name), Ok);
    let name = name.map_err(usage)?;
    let label = format!("{} {name}", client.room);
    let mut options = PeerOptions::new(name, seats)
        .local_players(if client.spectate { Vec::new() } else { vec![Player::bot(seed)] })
        .spectators(flags.spectators.unwrap_or(client.spectate.into()))
        .seed(seed)
        .stop_at(Tick(ticks))
        .meeting_timeout(Duration::from_secs(flags.timeout.into()));
    // A guest with no home folder can still play.
    if let Ok(folder) = client.data_dir::<G>() {
        let (file, path) = folder.create_replay(&label).map_err(usage)?;
        *replay = Some(path);
        options = options.data_dir(folder).replay(file);
    }
    let conditions = client.conditions().map_err(usage)?;
    Peer::new(game, Conditioned::new(flags.network(client)?, conditions), options)
}

/// An error means that the match never began, so there are no figures.
fn play<G: Game>(
    mut peer: Peer<G>,
    ticks: u64,
    replay: &mut Option<PathBuf>,
    console: &Console,
) -> Result<ExitCode, Error> {
    let interrupt = Interrupt::catch();
    watch(&mut peer, &interrupt, ticks, console);
    let (status, stats) = (peer.status().clone(), peer.stats());
    match &status {
        Status::Failed(error) if peer.simulation().is_none() => return Err(error.clone()),
        Status::Failed(error) => console.note(format_args!("error: {error}")),
        Status::Finished(end) if end.tick.0 < ticks => {
            console.note(format_args!("the match ended at tick {}, before --ticks", end.tick.0));
        }
        _ => {}
    }
    if peer.simulation().is_some() {
        if let Some(error) = peer.replay_error() {
            console.note(format_args!("the replay is cut short: {error}"));
        }
        let outcome = Outcome {
            summary: Summary::new("p2p", &stats.into(), peer.reports()),
            replay: replay.take().map(|path| path.display().to_string()),
        };
        // The replay's line comes before the reports.
        let mut text = Summary::new("p2p", &stats.into(), &[]).to_string();
        text.extend(outcome.replay.iter().map(|path| format!("\nreplay         {path}")));
        text.extend(peer.reports().iter().map(|report| format!("\n\n{report}")));
        console.result(text, outcome);
    } else {
        console.failure("interrupted before the match began");
    }
    Ok(match (status, interrupt.exit_code()) {
        _ if stats.desyncs > 0 => Exit::Desync.into(),
        (Status::Failed(error), _) => exit_of(&error).into(),
        (Status::Left, Some(interrupted)) => interrupted,
        _ => ExitCode::SUCCESS,
    })
}

/// Returns once the status is over.
fn watch<G: Game>(peer: &mut Peer<G>, interrupt: &Interrupt, ticks: u64, console: &Console) {
    let (bar, began) = (console.progress(ticks), Instant::now());
    let (mut shown, mut refreshed) = (None, began);
    while !peer.status().is_over() {
        thread::sleep(POLL_INTERVAL);
        if interrupt.exit_code().is_some() {
            peer.leave();
        }
        peer.poll(began.elapsed());
        while let Some(event) = peer.poll_event() {
            if let PeerEvent::RoundEnded { round, tick, .. } = event {
                tracing::info!("round {round} ended at tick {tick}");
            }
        }
        let status = peer.status();
        if shown.as_ref() != Some(status) && !status.is_over() {
            tracing::info!("{status}");
            shown = Some(status.clone());
        }
        if refreshed.elapsed() >= REFRESH_INTERVAL {
            let stats = peer.stats();
            let (ping, rollbacks) = (stats.rtt.as_millis(), stats.rollbacks);
            bar.set_position(stats.confirmed.tick.0);
            bar.set_message(format!("{status}, {ping} ms, {rollbacks} rollbacks"));
            refreshed = Instant::now();
        }
    }
}
