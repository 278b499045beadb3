//! What a page's address asks for.

mod query;
mod relay;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display};
use std::str::FromStr;

use retick::{Game, MAX_SEATS};
use retick_protocol::admission::{Password, Token};
use retick_protocol::{ClientOptions, Name, RoomRequest};
use retick_transport::{Address, Transport};

use self::query::{Query, fault};
use self::relay::Relay;
use crate::Error;

const MAX_LINK_BYTES: usize = 16 << 10;

/// The link that a page was opened with, which does for it what flags do for a program.
///
/// | Key | Meaning |
/// |---|---|
/// | `relay=HOST:PORT` | The relay's web port, 443 if left out. By default, the page's own host. |
/// | `relay=https://HOST:PORT` | The same, and never over plain HTTP. Nor is port 443. |
/// | `quic=HOST:PORT`, `cert=HEX[,HEX]` | Instead: its QUIC port, and its certificates' hashes. With other hashes, a player has another key. |
/// | `room`, `name`, `players`, `bots`, `transport` | As the fields. |
/// | `spectate`, `stream`, `stream-only` | As the fields. They need no value. |
/// | `password`, `token` | Only after the `#`, which a browser sends to no server. |
///
/// Other keys are the game's own. Every value is only text, from a stranger: never use it as markup.
///
/// ```
/// use retick_connection::browser::PageLink;
///
/// let link = PageLink::parse("https://games.example/arena/?relay=relay.example&room=red+team&map=3")?;
/// assert_eq!(link.address().to_string(), "relay.example:443");
/// assert_eq!(link.value::<u8>("map")?, Some(3));
/// assert_eq!(link.room.unwrap().as_str(), "red team");
/// # Ok::<(), retick_connection::Error>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct PageLink {
    /// The room to join or create.
    pub room: Option<Name>,
    /// The player. Without one, each tab is a guest of its own.
    pub name: Option<Name>,
    /// The seats of a room that this page creates.
    pub players: Option<u8>,
    /// How many of those the relay's bots take.
    pub bots: Option<u8>,
    /// Whether only to watch.
    pub spectate: bool,
    /// Whether to ask for a stream, which `stream_only` implies.
    pub stream: bool,
    /// Whether a room that this page creates streams to everyone.
    pub stream_only: bool,
    /// The password of the room or the relay.
    pub password: Option<Password>,
    /// A connect token. It fills in the name and the room, but not the relay.
    pub token: Option<Token>,
    /// The only transport to try: `webtransport` or `websocket`. `auto` is as good as none.
    pub transport: Option<Transport>,
    pub(super) relay: Relay,
    query: Query,
}

impl PageLink {
    /// Reads a whole URL. An error names the key at fault, and never quotes a secret.
    pub fn parse(url: &str) -> Result<Self, Error> {
        if url.len() > MAX_LINK_BYTES {
            return Err(Error::Usage(format!("the link is longer than {MAX_LINK_BYTES} bytes")));
        }
        let (url, fragment) = url.split_once('#').unwrap_or((url, ""));
        let (page, query) = url.split_once('?').unwrap_or((url, ""));
        let (query, secrets) = (Query(query.to_owned()), Query(fragment.to_owned()));
        for key in ["password", "token"] {
            if query.text(key)?.is_some() {
                let why = format!("before the # it reaches servers' logs. Write #{key}=… instead");
                return Err(fault(key, why));
            }
        }
        let token: Option<Token> = secrets.value("token")?;
        let (claims, stream_only) = (token.as_ref().map(Token::claims), query.flag("stream-only")?);
        let link = Self {
            room: agree(&query, "room", claims.map(|claims| &claims.room))?,
            name: agree(&query, "name", claims.map(|claims| &claims.name))?,
            players: count(&query, "players", 1)?,
            bots: count(&query, "bots", 0)?,
            spectate: query.flag("spectate")?,
            stream: query.flag("stream")? || stream_only,
            stream_only,
            password: secrets.value("password")?,
            token,
            transport: transport(&query)?,
            relay: Relay::of(page, &query)?,
            query,
        };
        let (seats, bots) = (link.seats(), link.bots.unwrap_or(0));
        match seats - u8::from(!link.spectate) {
            most if bots > most => {
                Err(fault("bots", format!("a room of {seats} seats has room for {most} at most")))
            }
            _ => Ok(link),
        }
    }

    /// The relay's web port, or its QUIC port if the link has `quic`.
    pub fn address(&self) -> &Address {
        &self.relay.address
    }

    /// Whether the link names a relay, and does not just leave it to be the page's own host.
    pub fn names_relay(&self) -> bool {
        self.relay.is_named
    }

    /// The value of one of the game's own keys. An empty one counts as none.
    pub fn value<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>, Error> {
        self.query.value(key)
    }

    /// Whether one of the game's own keys is there, alone or with `=1`.
    pub fn flag(&self, key: &str) -> Result<bool, Error> {
        self.query.flag(key)
    }

    /// The request that `room`, `players`, `bots` and `stream-only` make, to which more can be
    /// added. Without `players`, there is one seat more than the bots take, and two at least.
    pub fn room_request(&self) -> RoomRequest {
        let request = RoomRequest::new(self.room.clone().unwrap_or_else(Name::default_room));
        let request = request.stream_only(self.stream_only);
        request.seats(self.seats()).bots(self.bots.unwrap_or(0))
    }

    /// Adds the password and the token to `options`.
    pub fn credentials(&self, options: ClientOptions) -> ClientOptions {
        let options = self.password.clone().into_iter().fold(options, ClientOptions::password);
        self.token.clone().into_iter().fold(options, ClientOptions::token)
    }

    /// Fails if the link asks for seats or a stream that `game` does not have.
    pub fn check<G: Game>(&self, game: &G) -> Result<(), Error> {
        let (name, allowed) = (G::NAME, game.seats());
        if self.players.is_some_and(|players| !allowed.contains(&players)) {
            let (fewest, most) = allowed.into_inner();
            return Err(fault("players", format!("{name} is for {fewest} to {most}")));
        }
        if self.stream && game.streaming().is_none() {
            let key = if self.stream_only { "stream-only" } else { "stream" };
            return Err(fault(key, format!("{name} cannot be streamed")));
        }
        Ok(())
    }

    fn seats(&self) -> u8 {
        let needed = self.bots.unwrap_or(0).saturating_add(u8::from(!self.spectate));
        self.players.unwrap_or(needed.clamp(2, MAX_SEATS))
    }
}

impl fmt::Debug for PageLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PageLink")
            .field("relay", &format_args!("{}", self.relay))
            .field("room", &self.room)
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

fn agree(query: &Query, key: &str, claimed: Option<&Name>) -> Result<Option<Name>, Error> {
    match (query.value::<Name>(key)?, claimed) {
        (Some(given), Some(claimed)) if given != *claimed => {
            Err(fault(key, format!("it is \"{given}\", but the token is for \"{claimed}\"")))
        }
        (given, claimed) => Ok(given.or_else(|| claimed.cloned())),
    }
}

fn count(query: &Query, key: &str, least: u8) -> Result<Option<u8>, Error> {
    let Some(text) = query.value::<String>(key)? else { return Ok(None) };
    (text.parse().ok().filter(|count| (least..=MAX_SEATS).contains(count)).map(Some))
        .ok_or_else(|| fault(key, format!("write a number from {least} to {MAX_SEATS}")))
}

fn transport(query: &Query) -> Result<Option<Transport>, Error> {
    match query.value::<String>("transport")?.as_deref() {
        Some("webtransport") => Ok(Some(Transport::WebTransport)),
        Some("websocket") => Ok(Some(Transport::WebSocket)),
        Some("auto") | None => Ok(None),
        Some(_) => Err(fault("transport", "a page can use auto, webtransport or websocket")),
    }
}
