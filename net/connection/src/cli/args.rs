use std::path::PathBuf;
use std::sync::Arc;

use retick::Game;
use retick_protocol::admission::{Password, Token};
use retick_protocol::{ClientOptions, Name, RoomRequest};
use retick_transport::quic::{Conditions, PinStore, Trust};
use retick_transport::{Address, ConnectError, Connector, Fingerprint};

use super::RouteArgs;
use crate::{Connection, DataDir, Error, Route, guest};

/// The flags of every networked client. Flatten them into your own `clap` parser.
///
/// A token fills in the name, the room, the fingerprint and the server. Parsing fails if a flag
/// contradicts it, except for `--server`, which wins.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Args {
    /// `--server`: the relay.
    pub server: Option<Address>,
    /// `--transport` and `--web-port`.
    pub route: RouteArgs,
    /// `--room`: the room to join or create.
    pub room: Name,
    /// `--name`. Without one, the client is a [`guest`].
    pub name: Option<Name>,
    /// `--players`: the seats of a room that this client creates.
    pub players: Option<u8>,
    /// `--spectate`.
    pub spectate: bool,
    /// `--stream`, which `--stream-only` implies.
    pub stream: bool,
    /// `--stream-only`: for a room that this client creates.
    pub stream_only: bool,
    /// `--data-dir`.
    pub data_dir: Option<PathBuf>,
    /// `--password` or `RETICK_PASSWORD`.
    pub password: Option<Password>,
    /// `--token` or `RETICK_TOKEN`.
    pub token: Option<Token>,
    /// `--fingerprint` or `RETICK_FINGERPRINT`: the only key to accept, whatever is pinned.
    pub fingerprint: Option<Fingerprint>,
    /// `--forget-key`: the address whose pin to drop first.
    pub forget_key: Option<Address>,
    /// `--rtt`: the round trip to add, in milliseconds.
    pub rtt: f64,
    /// `--jitter`: the span over which each packet's delay varies, in milliseconds.
    pub jitter: f64,
    /// `--loss`: the percentage of packets to lose in each direction.
    pub loss: f64,
}

impl Args {
    /// `--data-dir`, or [the game's own folder](DataDir::of).
    pub fn data_dir<G: Game>(&self) -> Result<DataDir, Error> {
        self.data_dir.as_ref().map_or_else(DataDir::of::<G>, |path| Ok(DataDir::new(path)))
    }

    /// Carries out `--forget-key`, and returns the way to `--server` if that was given.
    pub fn connector<G: Game>(&self) -> Result<Option<Route>, Error> {
        if let Some(address) = &self.forget_key {
            let pins = PinStore::new(self.data_dir::<G>()?.path());
            match pins.forget(address).map_err(ConnectError::from)? {
                true => tracing::info!("forgot the key of {address}"),
                false => tracing::warn!("no key was pinned for {address}"),
            }
        }
        let Some(server) = self.server.clone() else { return Ok(None) };
        let connector = match self.fingerprint {
            Some(fingerprint) => Route::new(server, Trust::Only(fingerprint)),
            None => self.data_dir::<G>()?.connector(server),
        };
        Ok(Some(self.route.apply(connector).with_conditions(self.conditions()?)))
    }

    /// What `--rtt`, `--jitter` and `--loss` ask for.
    pub fn conditions(&self) -> Result<Conditions, Error> {
        let conditions = Conditions::new(self.rtt, self.jitter, self.loss)
            .map_err(|error| Error::Usage(error.to_string()))?;
        // Clients on one machine must not all lose the same packets.
        Ok(conditions.with_seed(std::process::id().into()))
    }

    /// The request that `--room`, `--players` and `--stream-only` make, to which more can be added.
    pub fn room_request(&self) -> RoomRequest {
        let request = RoomRequest::new(self.room.clone());
        let request = request.stream_only(self.stream_only);
        match self.players {
            Some(players) => request.seats(players),
            None => request,
        }
    }

    /// Adds `--password` and `--token` to `options`.
    pub fn credentials(&self, options: ClientOptions) -> ClientOptions {
        let options = self.password.clone().into_iter().fold(options, ClientOptions::password);
        self.token.clone().into_iter().fold(options, ClientOptions::token)
    }

    /// Fails if the flags ask for a stream, and `game` cannot be streamed.
    #[doc(hidden)]
    pub fn check_streaming<G: Game>(&self, game: &G) -> Result<(), Error> {
        if !self.stream || game.streaming().is_some() {
            return Ok(());
        }
        let (name, flag) = (G::NAME, if self.stream_only { "--stream-only" } else { "--stream" });
        let text =
            format!("{name} cannot be streamed, as it has no `Game::streaming`: leave out {flag}");
        Err(Error::Usage(text))
    }

    /// `--players`, or else the nearest to `usual` that `game` allows.
    pub fn seats<G: Game>(&self, game: &G, usual: u8) -> Result<u8, Error> {
        let (fewest, most) = game.seats().into_inner();
        match self.players.unwrap_or(usual.max(fewest).min(most)) {
            seats if (fewest..=most).contains(&seats) => Ok(seats),
            seats => Err(Error::Usage(format!(
                "--players must be {fewest} to {most} for {}, not {seats}",
                G::NAME
            ))),
        }
    }

    /// A connection as the flags say, with any other option left to `adjust`.
    pub fn connection<G: Game>(
        &self,
        game: Arc<G>,
        connector: impl Connector + 'static,
        adjust: impl FnOnce(ClientOptions) -> ClientOptions,
    ) -> Result<Connection<G>, Error> {
        self.seats(&*game, 1)?;
        self.check_streaming(&*game)?;
        let (name, key) = match &self.name {
            Some(name) => (name.clone(), self.data_dir::<G>()?.player_key()?),
            None => guest()?,
        };
        let options = ClientOptions::new(name).room(self.room_request()).spectate(self.spectate);
        let options = options.stream(self.stream);
        let connection = Connection::new(game, connector, key, adjust(self.credentials(options)))?;
        // A guest with no home folder can still play.
        Ok(self.data_dir::<G>().into_iter().fold(connection, Connection::with_data_dir))
    }
}
