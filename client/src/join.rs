//! From the command line to a running connection.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use retick::{Game, Tick};
use retick_arena::Arena;
use retick_bridge::{Relay, RelayDriver, RelayOptions};
use retick_connection::{Connection, Connector, RoomRequest};

use crate::Failure;
use crate::args::Args;

const DEFAULT_HOSTED_SEATS: u8 = 4;

/// A connection that is checked and ready, and has sent nothing yet.
pub(crate) struct Plan {
    connection: Connection<Arena>,
    relay: Option<Relay>,
}

impl Plan {
    pub(crate) fn new(args: &Args) -> Result<Self, Failure> {
        if args.host && args.network.token.is_some() {
            let text = "a token (--token or RETICK_TOKEN) is for another's relay, not for --host";
            return Err(Failure::usage(text));
        }
        let game = Arc::new(Arena::default());
        let room = room(args, &game)?;
        if let Some(connector) = args.network.connector()? {
            return Ok(Self { connection: connect(args, game, connector, room)?, relay: None });
        }
        let relay =
            Relay::start_shared(game.clone(), relay_options(args)).map_err(Failure::usage)?;
        let connection = match over_udp(args, &relay)? {
            Some(connector) => connect(args, game, connector, room)?,
            None => connect(args, game, relay.connector(), room)?,
        };
        if args.host {
            for address in relay.join_addresses() {
                tracing::info!("others can join with: {}", invitation(address, args));
            }
        }
        Ok(Self { connection, relay: Some(relay) })
    }

    pub(crate) fn start(self) -> RelayDriver<Arena> {
        match self.relay {
            Some(relay) => RelayDriver::hosting(relay, self.connection),
            None => RelayDriver::new(self.connection),
        }
    }
}

fn connect(
    args: &Args,
    game: Arc<Arena>,
    connector: impl Connector + 'static,
    room: RoomRequest,
) -> Result<Connection<Arena>, Failure> {
    let connection = args.network.connection(game, connector, room, args.ticks.map(Tick))?;
    Ok(if args.autoplay { connection.with_bot(0) } else { connection })
}

fn room(args: &Args, game: &Arena) -> Result<RoomRequest, Failure> {
    let (fewest, most) = game.seats().into_inner();
    let own = u8::from(!args.network.spectate);
    let hosts = args.network.server.is_none();
    let seats = args.network.players.unwrap_or(match args.bots {
        Some(bots) => bots.saturating_add(own).clamp(fewest, most),
        None if hosts => DEFAULT_HOSTED_SEATS,
        None => fewest,
    });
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
    Ok(args.network.room_request().seats(seats).bots(bots))
}

fn relay_options(args: &Args) -> RelayOptions {
    if !args.host {
        return RelayOptions::in_memory().bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
    }
    let mut options = RelayOptions::new();
    if let Some(address) = &args.bind {
        options = options.bind(address.clone());
    }
    if let Some(folder) = &args.network.data_dir {
        options = options.data_dir(folder);
    }
    options
}

/// `--rtt`, `--jitter` and `--loss` act on packets, so with them a host reaches its own relay
/// through a socket.
fn over_udp(args: &Args, relay: &Relay) -> Result<Option<impl Connector + use<>>, Failure> {
    let mut network = args.network.clone();
    let worsened = [network.rtt, network.jitter, network.loss].iter().any(|value| *value > 0.0);
    let address = relay.local_address().filter(|_| worsened).map(|bound| match bound.ip() {
        ip if ip.is_unspecified() => SocketAddr::from((Ipv4Addr::LOCALHOST, bound.port())),
        _ => bound,
    });
    network.server = address.map(Into::into);
    network.fingerprint = Some(relay.fingerprint());
    network.forget_key = None;
    Ok(network.connector()?)
}

fn invitation(address: SocketAddr, args: &Args) -> String {
    let room = &args.network.room;
    if *room == retick_connection::Name::default_room() {
        format!("retick-client --server {address}")
    } else {
        format!("retick-client --server {address} --room {:?}", room.to_string())
    }
}
