//! From what the app asked for to a running connection.

use std::sync::Arc;

use retick::Game;
use retick_connection::{Address, ClientOptions, Connection, DataDir};
#[cfg(feature = "host")]
use retick_relay::{Relay, RelayOptions};

use super::running::Running;
use crate::SessionError;

pub(super) enum Plan<G: Game> {
    Join {
        game: G,
        address: String,
        options: Box<ClientOptions>,
    },
    #[cfg(feature = "host")]
    Host {
        game: Arc<G>,
        relay: Box<RelayOptions>,
        connect: Connect<G>,
    },
}

impl<G: Game> Plan<G> {
    pub(super) fn start(self, data_dir: Option<DataDir>) -> Result<Running<G>, SessionError> {
        match self {
            Self::Join { game, address, options } => {
                let address = address.parse::<Address>();
                let address = address.map_err(|error| SessionError::Other(error.to_string()))?;
                let data_dir = data_dir.map_or_else(DataDir::of::<G>, Ok)?;
                let (key, connector) =
                    (data_dir.player_key_for(&address)?, data_dir.connector(address));
                let connection = Connection::new(Arc::new(game), connector, key, *options)?;
                Running::start(connection.with_data_dir(data_dir))
            }
            #[cfg(feature = "host")]
            Self::Host { game, relay, connect } => {
                let relay = Relay::start_shared(game, *relay);
                let relay = relay.map_err(|error| SessionError::Host(Arc::new(error)))?;
                let connection = connect(&relay, data_dir.as_ref())?;
                let connection = data_dir.into_iter().fold(connection, Connection::with_data_dir);
                Ok(Running::start(connection)?.hosting(relay))
            }
        }
    }
}

/// Makes a host's own connection.
#[cfg(feature = "host")]
pub(super) type Connect<G> =
    Box<dyn FnOnce(&Relay, Option<&DataDir>) -> Result<Connection<G>, SessionError> + Send + Sync>;

#[cfg(feature = "host")]
pub(super) fn in_process<G: Game>(game: Arc<G>, options: ClientOptions) -> Connect<G> {
    Box::new(|relay, data_dir| {
        // With the usual key, a second window on this machine would take the host's own seat.
        let key = match data_dir {
            Some(data_dir) => data_dir.player_key()?,
            None => retick_connection::guest()?.1,
        };
        Ok(Connection::new(game, relay.connector(), key, options)?)
    })
}
