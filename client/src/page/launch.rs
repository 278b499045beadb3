//! From a request to a session.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::prelude::{Resource, World};
use retick::Tick;
use retick_arena::Arena;
use retick_bridge::{RelayDriver, Session, SessionError};
use retick_connection::browser::tab_guest;
use retick_connection::{Address, ClientOptions, Connection, DataDir, Enquiry, Name, guest};

use super::{Args, loader};
use crate::Failure;
use crate::menu::NewKey;
use crate::request::{Place, Request};

/// A page's menu offers none of them.
const DESKTOP_ONLY: &str = "hosting, peers, pinned keys and replays need the desktop program";

#[derive(Resource)]
pub(crate) struct Launcher {
    pub(crate) args: Args,
    pub(crate) arena: Arena,
}

/// A match that has sent nothing yet.
pub(crate) struct Plan(Request);

impl Plan {
    pub(crate) fn start(self, world: &mut World) {
        let driver = world.resource::<Launcher>().driver(&self.0);
        match driver {
            Ok(driver) => world.insert_resource(Session::new(driver)),
            Err(failure) => loader::fail("The match cannot start", &failure.message),
        }
    }
}

impl Launcher {
    pub(crate) fn plan(&self, request: &Request) -> Result<Plan, Failure> {
        match request.place {
            Place::Private | Place::Relay(_) => Ok(Plan(request.clone())),
            Place::Hosted(_) | Place::Peers(_) => Err(Failure::usage(DESKTOP_ONLY)),
        }
    }

    pub(crate) fn plan_replay(&self, _: &Path) -> Result<Plan, Failure> {
        Err(Failure::usage(DESKTOP_ONLY))
    }

    pub(crate) fn plan_trusting(&self, _: &NewKey, _: &Request) -> Result<Plan, Failure> {
        Err(Failure::usage(DESKTOP_ONLY))
    }

    pub(crate) fn replays(&self) -> Result<Vec<(String, PathBuf)>, String> {
        Err(DESKTOP_ONLY.to_owned())
    }

    pub(crate) fn enquire(&self, address: Address) -> Enquiry {
        match address == *self.args.link.address() {
            true => Enquiry::new(&self.args.link.connector()),
            false => Enquiry::at(address, None),
        }
    }

    fn driver(&self, request: &Request) -> Result<RelayDriver<Arena>, Failure> {
        let game = Arc::new(self.arena.clone());
        let Place::Relay(address) = &request.place else {
            return Ok(RelayDriver::alone(game.clone(), |connector| {
                let name = request.name.clone().unwrap_or_else(Request::lone_name);
                let connection =
                    Connection::new(game, connector, guest()?.1, self.options(request, name))?;
                let connection = request.prepare(connection, self.args.autoplay);
                connection.map_err(|failure| SessionError::Other(failure.message))
            }));
        };
        // The link's secrets and its way to connect are for the link's relay alone.
        let is_linked = address == self.args.link.address();
        let (connector, key, options) = if is_linked {
            let mut link = self.args.link.clone();
            (link.name, link.token) = (request.name.clone(), request.token.clone());
            let (name, key) = link.identity()?;
            (link.connector(), key, link.credentials(self.options(request, name)))
        } else {
            let store = DataDir::of::<Arena>()?;
            let (name, key) = match &request.name {
                Some(name) => (name.clone(), store.player_key_for(address)?),
                None => tab_guest(address)?,
            };
            (store.connector(address.clone()), key, self.options(request, name))
        };
        let options = request.password.clone().into_iter().fold(options, ClientOptions::password);
        let connection = Connection::new(game, connector, key, options)?;
        loader::remember_match(
            &if is_linked { String::new() } else { address.to_string() },
            &request.room.to_string(),
            &request.name.as_ref().map(Name::to_string).unwrap_or_default(),
            request.spectates,
        );
        Ok(RelayDriver::new(request.prepare(connection, self.args.autoplay)?))
    }

    fn options(&self, request: &Request, name: Name) -> ClientOptions {
        let (link, room) = (&self.args.link, request.room_request());
        let room = room.stream_only(link.stream_only);
        let options = ClientOptions::new(name).spectate(request.spectates).room(room);
        let options = options.stream(link.stream);
        let options = options.loadout::<Arena>(&request.loadout);
        self.args.ticks.map(Tick).into_iter().fold(options, ClientOptions::stop_at)
    }
}
