//! From a request or a replay's file to a session.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::diagnostic::FrameCount;
use bevy::prelude::{Res, ResMut, Resource, World};
use retick::Tick;
use retick::replay::Replay;
use retick_arena::Arena;
use retick_bridge::{
    MatchLobby, Relay, RelayDriver, RelayOptions, ReplayDriver, Session, SessionError,
};
use retick_connection::cli::Args as Network;
use retick_connection::{Address, ClientOptions, Connection, Connector, Enquiry, Name};

use super::peers::PeerPlan;
use super::{Args, replays};
use crate::menu::NewKey;
use crate::request::{Place, Request};
use crate::{Failure, LoadedArena, WARM_UP_FRAMES};

/// A seek fires no events, so the last ticks before `--ticks` are run, for their sparks.
const RUN_UP_TICKS: u64 = 6;

#[derive(Resource, Clone)]
pub(crate) struct Launcher {
    pub(crate) args: Args,
    pub(crate) arena: Arena,
}

/// A session that is checked and ready, and has sent nothing yet.
pub(crate) enum Plan {
    Match(Box<Connection<Arena>>, Option<Box<Relay>>),
    /// Its relay starts once that of the last match has said goodbye and let go of its port.
    Host(Box<Host>),
    Peers(Box<PeerPlan>),
    Replay(Box<ReplayDriver<Arena>>, Arena),
}

impl Plan {
    pub(crate) fn start(self, world: &mut World) {
        let session = match self {
            Self::Match(connection, None) => Session::new(RelayDriver::new(*connection)),
            Self::Match(connection, Some(relay)) => {
                Session::new(RelayDriver::hosting(*relay, *connection))
            }
            Self::Host(host) => {
                let (game, options) = (Arc::new(host.launcher.arena.clone()), host.options.clone());
                Session::new(RelayDriver::host_with(game, options, move |relay| {
                    host.join(relay).map(|it| *it).map_err(|it| SessionError::Other(it.message))
                }))
            }
            Self::Peers(plan) => plan.start(world),
            Self::Replay(driver, arena) => {
                world.insert_resource(LoadedArena(arena));
                Session::new(*driver)
            }
        };
        world.insert_resource(session);
    }
}

pub(crate) struct Host {
    launcher: Launcher,
    request: Request,
    network: Network,
    options: RelayOptions,
}

impl Host {
    fn join(self, relay: &Relay) -> Result<Box<Connection<Arena>>, Failure> {
        let Self { launcher, request, mut network, .. } = self;
        if request.place != Place::Private {
            tracing::info!("key fingerprint: {}", relay.fingerprint());
            for address in relay.join_addresses() {
                tracing::info!("others can join with: {}", invitation(address, &request.room));
            }
        }
        // `--rtt`, `--jitter` and `--loss` act on packets, so with them a host goes through a socket.
        network.server =
            own_address(relay).filter(|_| launcher.args.worsens_link()).map(Into::into);
        network.fingerprint = Some(relay.fingerprint());
        match network.connector::<Arena>()? {
            Some(connector) => launcher.connect(&request, &network, connector),
            None => launcher.connect(&request, &network, relay.connector()),
        }
    }
}

impl Launcher {
    pub(crate) fn plan(&self, request: &Request) -> Result<Plan, Failure> {
        let mut network = self.args.network.clone();
        network.name = request.name.clone();
        network.spectate = request.spectates;
        network.token = request.token.clone();
        // The flags' password and key are for the flags' relay, or for any if they name none.
        let is_meant = |address| network.server.as_ref().is_none_or(|named| named == address);
        if !matches!(&request.place, Place::Relay(address) if is_meant(address)) {
            (network.password, network.fingerprint) = (None, None);
        }
        network.password = request.password.clone().or(network.password);
        let options = match &request.place {
            Place::Relay(address) => {
                network.server = Some(address.clone());
                let connector = network.connector::<Arena>()?.expect("it has a server");
                return Ok(Plan::Match(self.connect(request, &network, connector)?, None));
            }
            Place::Peers(url) => return Ok(Plan::Peers(PeerPlan::new(self, url, request)?.into())),
            Place::Hosted(bind) => {
                let options =
                    bind.clone().into_iter().fold(RelayOptions::new(), RelayOptions::bind);
                network.data_dir.iter().fold(options, RelayOptions::data_dir)
            }
            Place::Private => self.private_relay(),
        };
        let host = Host { launcher: self.clone(), request: request.clone(), network, options };
        Ok(Plan::Host(Box::new(host)))
    }

    /// For the program's first match, whose mistakes are told before a window opens.
    pub(crate) fn plan_first(&self, request: &Request) -> Result<Plan, Failure> {
        let host = match self.plan(request)? {
            Plan::Host(host) => host,
            plan => return Ok(plan),
        };
        let relay =
            Relay::start(self.arena.clone(), host.options.clone()).map_err(Failure::usage)?;
        Ok(Plan::Match(host.join(&relay)?, Some(Box::new(relay))))
    }

    pub(crate) fn plan_replay(&self, path: &Path) -> Result<Plan, Failure> {
        let fault = |cause: &dyn std::fmt::Display| {
            Failure::usage(format!("cannot play {}: {cause}", path.display()))
        };
        let bytes = std::fs::read(path).map_err(|cause| fault(&cause))?;
        let replay = Replay::from_bytes(bytes).map_err(|cause| fault(&cause))?;
        let mut playback =
            replay.play(&Arc::new(self.arena.clone())).map_err(|cause| fault(&cause))?;
        let stop = self.args.ticks.map(Tick);
        if let Some(tick) =
            stop.filter(|it| !(replay.first_tick()..=replay.last_tick()).contains(it))
        {
            playback.seek(tick).map_err(|cause| fault(&cause))?;
        }
        let arena = Arena::clone(playback.simulation().game());
        let mut driver = ReplayDriver::new(arena.clone(), replay);
        if let Some(tick) = stop {
            driver.seek(Tick(tick.0.saturating_sub(RUN_UP_TICKS)));
            driver.step(tick.saturating_since(driver.tick()).cast_signed());
        }
        Ok(Plan::Replay(Box::new(driver), arena))
    }

    pub(crate) fn plan_trusting(&self, key: &NewKey, request: &Request) -> Result<Plan, Failure> {
        self.args.network.data_dir::<Arena>()?.trust(&key.address, key.presented)?;
        self.plan(request)
    }

    pub(crate) fn replays(&self) -> Result<Vec<(String, PathBuf)>, String> {
        self.args
            .network
            .data_dir::<Arena>()
            .map_or(Ok(Vec::new()), |it| replays::list(&it.replays()))
    }

    pub(crate) fn enquire(&self, address: Address) -> Enquiry {
        Enquiry::at(address, self.args.network.data_dir::<Arena>().ok().as_ref())
    }

    /// It records for a person, who may want to watch the match again.
    fn private_relay(&self) -> RelayOptions {
        let mut options = RelayOptions::in_memory();
        if self.args.worsens_link() {
            options = options.bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
        }
        match self.args.network.data_dir::<Arena>() {
            Ok(folder) if !self.args.is_unattended() => options.data_dir(folder.path()),
            _ => options,
        }
    }

    fn connect(
        &self,
        request: &Request,
        network: &Network,
        connector: impl Connector + 'static,
    ) -> Result<Box<Connection<Arena>>, Failure> {
        let is_private = request.place == Place::Private;
        let adjust = |mut options: ClientOptions| {
            if is_private && request.name.is_none() {
                options = ClientOptions::new(Request::lone_name())
                    .spectate(request.spectates)
                    .stream(network.stream);
            }
            let room = request.room_request().stream_only(network.stream_only);
            let options = options.room(room).loadout::<Arena>(&request.loadout);
            self.args.ticks.map(Tick).into_iter().fold(options, ClientOptions::stop_at)
        };
        let connection = network.connection(Arc::new(self.arena.clone()), connector, adjust)?;
        request.prepare(connection, self.args.autoplay.then_some(0)).map(Box::new)
    }
}

/// For a match against bots that the flags have asked for, before anything was drawn.
pub(crate) fn get_ready_once_drawn(frames: Res<FrameCount>, mut lobby: ResMut<MatchLobby<Arena>>) {
    if frames.0 == WARM_UP_FRAMES {
        lobby.set_ready(true);
    }
}

fn own_address(relay: &Relay) -> Option<SocketAddr> {
    relay.local_address().map(|bound| match bound.ip() {
        ip if ip.is_unspecified() => SocketAddr::from((Ipv4Addr::LOCALHOST, bound.port())),
        _ => bound,
    })
}

fn invitation(address: SocketAddr, room: &Name) -> String {
    if *room == Name::default_room() {
        format!("retick-client --server {address}")
    } else {
        format!("retick-client --server {address} --room {:?}", room.to_string())
    }
}
