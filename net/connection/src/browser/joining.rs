//! From a page's link to a connection.

use std::sync::Arc;

use retick::Game;
use retick_protocol::{ClientOptions, Name, PlayerKey};
use retick_transport::browser::BrowserConnector;

use super::{PageLink, js, storage};
use crate::{Connection, DataDir, Error};

impl PageLink {
    /// Reads the address of the page that this code runs in.
    pub fn of_this_page() -> Result<Self, Error> {
        let url = js::page_url().ok_or_else(|| Error::System("this is no web page".to_owned()))?;
        Self::parse(&url)
    }

    /// The way to the link's relay.
    pub fn connector(&self) -> BrowserConnector {
        let address = self.address().clone();
        let connector = match self.relay.certificate_hashes.clone() {
            Some(hashes) => BrowserConnector::at_quic_port(address, hashes),
            None if self.relay.is_https_only => BrowserConnector::new(address).https_only(),
            None => BrowserConnector::new(address),
        };
        self.transport.into_iter().fold(connector, BrowserConnector::only)
    }

    /// This browser's key at the link's relay, for a player with a name.
    pub fn player_key(&self) -> Result<PlayerKey, Error> {
        DataDir::usual().key_at(&self.relay.to_string())
    }

    /// The link's name with [`player_key`](Self::player_key) or, if it has none, this tab's guest.
    pub fn identity(&self) -> Result<(Name, PlayerKey), Error> {
        match &self.name {
            Some(name) => Ok((name.clone(), self.player_key()?)),
            None => storage::guest_at(&self.relay.to_string()),
        }
    }

    /// A connection as the link says, with any other option left to `adjust`.
    pub fn connection<G: Game>(
        &self,
        game: Arc<G>,
        adjust: impl FnOnce(ClientOptions) -> ClientOptions,
    ) -> Result<Connection<G>, Error> {
        self.check(&*game)?;
        let (name, key) = self.identity()?;
        let options = ClientOptions::new(name).room(self.room_request()).spectate(self.spectate);
        let options = options.stream(self.stream);
        Connection::new(game, self.connector(), key, adjust(self.credentials(options)))
    }
}
