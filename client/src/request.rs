//! A match that the player has asked for, by flags, by a link or in the menu.

use retick_arena::{Arena, Config, Loadout};
use retick_connection::{Address, Connection, Name, Password, RoomRequest, Token};

use crate::Failure;
use crate::choices::Choices;

pub(crate) const DEFAULT_HOSTED_SEATS: u8 = 4;
/// Among bots, a guest needs no name that is unique.
const LONE_NAME: &str = "Player";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Place {
    /// A relay in this process, for this player alone.
    Private,
    /// A relay in this process, for others too. With no address it listens where relays usually do.
    Hosted(Option<Address>),
    Relay(Address),
    /// No relay. The peers meet at this signalling server.
    Peers(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Entry {
    JoinOrCreate,
    Join,
    Create,
}

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) place: Place,
    /// With none, the player is a guest.
    pub(crate) name: Option<Name>,
    pub(crate) loadout: Loadout,
    pub(crate) spectates: bool,
    pub(crate) is_ready: bool,
    pub(crate) password: Option<Password>,
    pub(crate) token: Option<Token>,
    pub(crate) room: Name,
    pub(crate) entry: Entry,
    /// How many a match between peers waits for.
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a page has no peers"))]
    pub(crate) spectators: u8,
    // At a relay, the rest counts only if this player creates the room.
    pub(crate) config: Config,
    pub(crate) seats: u8,
    pub(crate) bots: u8,
    pub(crate) fills_with_bots: bool,
    pub(crate) has_lobby: bool,
}

impl Request {
    /// A seat in the default room, which has a lobby if this player creates it.
    pub(crate) fn new(place: Place, choices: &Choices) -> Self {
        Self {
            place,
            name: None,
            loadout: choices.loadout,
            spectates: false,
            is_ready: false,
            password: None,
            token: None,
            room: Name::default_room(),
            entry: Entry::JoinOrCreate,
            spectators: 0,
            config: choices.config,
            seats: DEFAULT_HOSTED_SEATS,
            bots: 0,
            fills_with_bots: false,
            has_lobby: true,
        }
    }

    pub(crate) fn lone_name() -> Name {
        Name::new(LONE_NAME).expect("it is short and printable")
    }

    /// Gives a new connection what its options cannot.
    pub(crate) fn prepare(
        &self,
        mut connection: Connection<Arena>,
        bot_seed: Option<u64>,
    ) -> Result<Connection<Arena>, Failure> {
        if !self.spectates {
            // A seat that was kept would otherwise keep its loadout too.
            connection.set_loadout(&self.loadout).map_err(Failure::usage)?;
            connection.set_ready(self.is_ready);
        }
        Ok(bot_seed.into_iter().fold(connection, Connection::with_bot))
    }

    pub(crate) fn room_request(&self) -> RoomRequest {
        let room = RoomRequest::new(self.room.clone())
            .config::<Arena>(&self.config)
            .seats(self.seats)
            .bots(self.bots)
            .fill_with_bots(self.fills_with_bots)
            .lobby(self.has_lobby);
        match self.entry {
            Entry::JoinOrCreate => room,
            Entry::Join => room.join_only(),
            Entry::Create => room.create_only(),
        }
    }
}
