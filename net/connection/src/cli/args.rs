use std::path::PathBuf;
use std::sync::Arc;

use retick::{Game, Tick};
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
    /// `--data-dir`, or the usual place.
    pub fn data_dir(&self) -> Result<DataDir, Error> {
        self.data_dir.as_ref().map_or_else(DataDir::usual, |path| Ok(DataDir::new(path)))
    }

    /// Carries out `--forget-key`, and returns the way to `--server` if that was given.
    pub fn connector(&self) -> Result<Option<Route>, Error> {
        if let Some(address) = &self.forget_key {
            let pins = PinStore::new(self.data_dir()?.path());
            match pins.forget(address).map_err(ConnectError::from)? {
                true => tracing::info!("forgot the key of {address}"),
                false => tracing::warn!("no key was pinned for {address}"),
            }
        }
        let Some(server) = self.server.clone() else { return Ok(None) };
        let connector = match self.fingerprint {
            Some(fingerprint) => Route::new(server, Trust::Only(fingerprint)),
            None => self.data_dir()?.connector(server),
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

    /// A connection as the flags say. With `stop_at`, it leaves once that tick is confirmed and checked.
    pub fn connection<G: Game>(
        &self,
        game: Arc<G>,
        connector: impl Connector + 'static,
        room: RoomRequest,
        stop_at: Option<Tick>,
    ) -> Result<Connection<G>, Error> {
        self.connection_with(game, connector, |options| match stop_at {
            Some(tick) => options.room(room).stop_at(tick),
            None => options.room(room),
        })
    }

    /// As [`connection`](Self::connection), with the room and any other option left to `adjust`.
    pub fn connection_with<G: Game>(
        &self,
        game: Arc<G>,
        connector: impl Connector + 'static,
        adjust: impl FnOnce(ClientOptions) -> ClientOptions,
    ) -> Result<Connection<G>, Error> {
        let allowed = game.seats();
        if let Some(players) = self.players.filter(|players| !allowed.contains(players)) {
            let (name, fewest, most) = (G::NAME, allowed.start(), allowed.end());
            let text = format!("--players must be {fewest} to {most} for {name}, not {players}");
            return Err(Error::Usage(text));
        }
        self.check_streaming(&*game)?;
        let (name, key) = match &self.name {
            Some(name) => (name.clone(), self.data_dir()?.player_key()?),
            None => guest()?,
        };
        let options = ClientOptions::new(name).room(self.room_request()).spectate(self.spectate);
        let options = options.stream(self.stream);
        let connection = Connection::new(game, connector, key, adjust(self.credentials(options)))?;
        // A guest with no home folder can still play.
        Ok(self.data_dir().into_iter().fold(connection, Connection::with_data_dir))
    }
}
