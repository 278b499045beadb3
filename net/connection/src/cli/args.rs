use std::path::PathBuf;
use std::sync::Arc;

use retick::{Game, MAX_SEATS, Tick};
use retick_protocol::{ClientOptions, Name, RoomRequest};
use retick_transport::quic::{Conditions, PinStore, QuicConnector, Trust};
use retick_transport::{Address, ConnectError, Connector, Fingerprint};

use crate::{Connection, DataDir, Error, guest};

const WORSE_NETWORK: &str = "A worse network, on purpose";

/// The flags of every networked client. Flatten them into your own parser.
#[derive(clap::Args, Clone, Debug)]
#[group(skip)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Args {
    /// The relay: a host name or an IP address, with a port unless that is 40000
    #[arg(long, value_name = "ADDR")]
    pub server: Option<Address>,
    /// The room to join. The first to name a room creates it
    #[arg(long, value_name = "NAME", default_value_t = Name::default_room())]
    pub room: Name,
    /// The same name and data folder return to the same seat. By default each process gets its own
    #[arg(long, value_name = "NAME")]
    pub name: Option<Name>,
    /// How many seats the room has, if this client creates it. The default is 2
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=MAX_SEATS.into()))]
    pub players: Option<u8>,
    /// Watch, without taking a seat
    #[arg(long)]
    pub spectate: bool,
    /// The folder for keys, pins and reports. The default is the platform's usual place
    #[arg(long, value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// Accept only the relay with this key, whatever is pinned
    #[arg(long, value_name = "HEX", env = "RETICK_FINGERPRINT")]
    pub fingerprint: Option<Fingerprint>,
    /// First drop the key that is pinned for this address
    #[arg(long, value_name = "ADDR")]
    pub forget_key: Option<Address>,
    /// Add this round trip, half in each direction
    #[arg(long, value_name = "MS", default_value_t = 0.0, value_parser = rtt)]
    #[arg(allow_negative_numbers = true, help_heading = WORSE_NETWORK)]
    pub rtt: f64,
    /// Vary each packet's delay evenly over this span
    #[arg(long, value_name = "MS", default_value_t = 0.0, value_parser = jitter)]
    #[arg(allow_negative_numbers = true, help_heading = WORSE_NETWORK)]
    pub jitter: f64,
    /// Lose this share of the packets in each direction
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = loss)]
    #[arg(allow_negative_numbers = true, help_heading = WORSE_NETWORK)]
    pub loss: f64,
}

impl Args {
    /// `--data-dir`, or the usual place.
    pub fn data_dir(&self) -> Result<DataDir, Error> {
        self.data_dir.as_ref().map_or_else(DataDir::usual, |path| Ok(DataDir::new(path)))
    }

    /// Carries out `--forget-key`, and returns the way to `--server` if that was given.
    pub fn connector(&self) -> Result<Option<QuicConnector>, Error> {
        if let Some(address) = &self.forget_key {
            let pins = PinStore::new(self.data_dir()?.path());
            match pins.forget(address).map_err(ConnectError::from)? {
                true => tracing::info!("forgot the key of {address}"),
                false => tracing::warn!("no key was pinned for {address}"),
            }
        }
        let Some(server) = self.server.clone() else { return Ok(None) };
        let connector = match self.fingerprint {
            Some(fingerprint) => QuicConnector::new(server, Trust::Only(fingerprint)),
            None => self.data_dir()?.connector(server),
        };
        let conditions = Conditions::new(self.rtt, self.jitter, self.loss)
            .map_err(|error| Error::Usage(error.to_string()))?;
        // Clients on one machine must not all lose the same packets.
        Ok(Some(connector.with_conditions(conditions.with_seed(std::process::id().into()))))
    }

    /// The request that `--room` and `--players` make, to which more can be added.
    pub fn room_request(&self) -> RoomRequest {
        let request = RoomRequest::new(self.room.clone());
        match self.players {
            Some(players) => request.seats(players),
            None => request,
        }
    }

    /// A connection as `--name`, `--spectate` and `--data-dir` say. With `stop_at`, it leaves once
    /// that tick is confirmed and checked.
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
        let (name, key) = match &self.name {
            Some(name) => (name.clone(), self.data_dir()?.player_key()?),
            None => guest()?,
        };
        let options = ClientOptions::new(name).room(self.room_request()).spectate(self.spectate);
        let connection = Connection::new(game, connector, key, adjust(options))?;
        // A guest with no home folder can still play.
        Ok(self.data_dir().into_iter().fold(connection, Connection::with_data_dir))
    }
}

type Checked = Result<f64, Box<dyn std::error::Error + Send + Sync>>;

fn rtt(text: &str) -> Checked {
    condition(text, |value| [value, 0.0, 0.0])
}

fn jitter(text: &str) -> Checked {
    condition(text, |value| [0.0, value, 0.0])
}

fn loss(text: &str) -> Checked {
    condition(text, |value| [0.0, 0.0, value])
}

fn condition(text: &str, place: fn(f64) -> [f64; 3]) -> Checked {
    let value = text.parse().map_err(|_| "write a plain number, with no unit")?;
    let [rtt, jitter, loss] = place(value);
    Conditions::new(rtt, jitter, loss)?;
    Ok(value)
}
