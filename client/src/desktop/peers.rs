//! A match with no relay: from a request to a session, and its summary.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bevy::prelude::{Resource, World};
use retick::Tick;
use retick_arena::Arena;
use retick_bridge::{PeerDriver, Session};
use retick_connection::cli::{Exit, Summary};
use retick_connection::{DataDir, guest};
use retick_p2p::webrtc::{WebRtcNetwork, WebRtcOptions};
use retick_p2p::{Conditioned, Conditions, Error, Network, Participant, PeerOptions, Player};

use super::Launcher;
use crate::ending::Ending;
use crate::request::Request;
use crate::{Failure, Screen};

/// A person can cancel, and friends can be slow.
const ATTENDED_MEETING_TIMEOUT: Duration = Duration::from_secs(15 * 60);

/// Opens the way to the other peers. Tests put another in place of WebRTC.
#[derive(Resource)]
pub(crate) struct Switchboard(
    pub(crate) Box<dyn Fn(WebRtcOptions) -> Box<dyn Network> + Send + Sync>,
);

impl Default for Switchboard {
    fn default() -> Self {
        Self(Box::new(|settings| Box::new(WebRtcNetwork::connect(settings))))
    }
}

/// The replay's file, once there is one.
pub(crate) type ReplayPath = Arc<OnceLock<PathBuf>>;

pub(crate) struct PeerPlan {
    arena: Arena,
    settings: WebRtcOptions,
    conditions: Conditions,
    options: PeerOptions<Arena>,
    replay: ReplayPath,
}

impl PeerPlan {
    pub(crate) fn new(launcher: &Launcher, url: &str, request: &Request) -> Result<Self, Failure> {
        let (args, network) = (&launcher.args, &launcher.args.network);
        let settings = args.peers.options(url, &request.room).map_err(Failure::usage)?;
        let name = request.name.clone().map_or_else(|| guest().map(|(name, _)| name), Ok)?;
        let label = format!("{} {name}", request.room);
        let own = if args.autoplay { Player::bot(0) } else { Player::person(request.loadout) };
        let bots = (1..=request.bots).map(|seed| Player::bot(seed.into()));
        let players = (!request.spectates).then_some(own).into_iter().chain(bots);
        let mut options = PeerOptions::new(name, request.seats)
            .local_players(players)
            .spectators(request.spectators.max(request.spectates.into()))
            .config(request.config);
        options = args.ticks.map(Tick).into_iter().fold(options, PeerOptions::stop_at);
        if !args.is_unattended() {
            options = options.meeting_timeout(ATTENDED_MEETING_TIMEOUT);
        }
        let replay = ReplayPath::default();
        // A guest with no home folder can still play.
        if let Ok(folder) = network.data_dir::<Arena>() {
            let file =
                ReplayFile { folder: folder.clone(), label, path: replay.clone(), file: None };
            options = options.data_dir(folder).replay(file);
        }
        let conditions = network.conditions()?;
        Ok(Self { arena: launcher.arena.clone(), settings, conditions, options, replay })
    }

    pub(crate) fn start(self, world: &mut World) -> Session<Arena> {
        world.resource_mut::<Ending>().peer_replay = self.replay;
        let network = world.get_resource_or_init::<Switchboard>().0(self.settings);
        let network = Conditioned::new(network, self.conditions);
        Session::new(PeerDriver::join(self.arena, network, self.options))
    }
}

/// Created at the first write, so that a match that never starts leaves no file.
struct ReplayFile {
    folder: DataDir,
    label: String,
    path: ReplayPath,
    file: Option<File>,
}

impl Write for ReplayFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(file) = &mut self.file {
            return file.write(bytes);
        }
        let (file, path) = self.folder.create_replay(&self.label)?;
        self.path.get_or_init(|| path);
        self.file.insert(file).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_mut().map_or(Ok(()), File::flush)
    }
}

pub(crate) fn exit_of_peer(error: &Error) -> Exit {
    match error {
        Error::Desync { .. } | Error::ForeignDesync { .. } => Exit::Desync,
        Error::Usage(_) | Error::Game(_) => Exit::Usage,
        _ => Exit::Network,
    }
}

/// As `retick-check play --p2p` prints it. `None` if the match never began.
pub(crate) fn peer_summary(
    peer: &Participant<Arena>,
    replay: &ReplayPath,
    json: bool,
) -> Option<String> {
    peer.simulation()?;
    let (stats, replay) = (peer.stats().into(), replay.get().map(|it| it.display().to_string()));
    let summary = Summary::new("p2p", &stats, peer.reports());
    if json {
        let mut object = serde_json::to_value(summary).expect("a summary is plain data");
        object["replay"] = replay.into();
        return Some(object.to_string());
    }
    // The replay's line comes before the reports.
    let mut text = Summary::new("p2p", &stats, &[]).to_string();
    text.extend(replay.map(|path| format!("\nreplay         {path}")));
    text.extend(peer.reports().iter().map(|report| format!("\n\n{report}")));
    Some(text)
}

/// A title and a text for the menu.
pub(crate) fn peer_trouble(
    error: &Error,
    session: &Session<Arena>,
    screen: Screen,
) -> (&'static str, String) {
    let peer = session.driver().and_then(PeerDriver::<Arena>::participant);
    let report = peer.and_then(|peer| peer.reports().first()?.path.clone());
    let mut text = error.to_string();
    text.extend(report.map(|path| format!(". The report is in {}", path.display())));
    let title = match screen {
        Screen::Menu | Screen::Lobby => "Could not start the match",
        Screen::Match => "The match cannot go on",
    };
    (title, text)
}
