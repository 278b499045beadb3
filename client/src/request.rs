//! A match that the player has asked for, by flags or in the menu.

use retick::Game;
use retick_arena::{Arena, Config, Loadout};
use retick_connection::{Address, Name, Password, RoomRequest, Token};

use crate::Failure;
use crate::args::Args;
use crate::choices::Choices;

pub(crate) const DEFAULT_HOSTED_SEATS: u8 = 4;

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

    pub(crate) fn of_flags(args: &Args, choices: &Choices) -> Result<Self, Failure> {
        let network = args.network.clone();
        if args.host && network.token.is_some() {
            let text = "a token (--token or RETICK_TOKEN) is for another's relay, not for --host";
            return Err(Failure::usage(text));
        }
        let place = match network.server {
            Some(address) => Place::Relay(address),
            None if args.host => Place::Hosted(args.bind.clone()),
            None => args.peer_url().map_or(Place::Private, |url| Place::Peers(url.to_owned())),
        };
        let (seats, bots) = seats_and_bots(args, choices.arena())?;
        // A host expects friends, so bots that nobody asked for give way to them.
        let fills_with_bots = args.host && args.bots.is_none() && !network.spectate;
        Ok(Self {
            name: network.name,
            spectates: network.spectate,
            password: network.password,
            token: network.token,
            room: network.room,
            spectators: args.spectators.unwrap_or(0),
            seats,
            bots: if fills_with_bots { 0 } else { bots },
            fills_with_bots,
            // A room that flags open to others starts when it is full, as scripts expect.
            has_lobby: place == Place::Private && !args.is_unattended() && !network.spectate,
            ..Self::new(place, choices)
        })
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

fn seats_and_bots(args: &Args, game: &Arena) -> Result<(u8, u8), Failure> {
    let (fewest, most) = game.seats().into_inner();
    let own = u8::from(!args.network.spectate);
    let hosts = args.network.server.is_none() && args.peer_url().is_none();
    let seats = args.network.players.unwrap_or(match args.bots {
        Some(bots) => bots.saturating_add(own).clamp(fewest, most),
        None if hosts => DEFAULT_HOSTED_SEATS,
        None => fewest,
    });
    if !(fewest..=most).contains(&seats) {
        return Err(Failure::usage(format!("--players must be {fewest} to {most}, not {seats}")));
    }
    let others = seats.saturating_sub(own);
    let bots = args.bots.unwrap_or(if hosts { others } else { 0 });
    if bots > others {
        let text = format!("--bots can be at most {others} in a room of {seats} seats, not {bots}");
        return Err(Failure::usage(text));
    }
    if bots < others && hosts && !args.host {
        let text =
            "nobody could take the seats that --bots leaves empty: add --host to let others in";
        return Err(Failure::usage(text));
    }
    Ok((seats, bots))
}
