//! The match that the flags ask for.

use retick_arena::Arena;

use super::Args;
use crate::Failure;
use crate::choices::Choices;
use crate::request::{DEFAULT_HOSTED_SEATS, Place, Request};

pub(super) fn request(args: &Args, choices: &Choices) -> Result<Request, Failure> {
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
    Ok(Request {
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
        ..Request::new(place, choices)
    })
}

fn seats_and_bots(args: &Args, game: &Arena) -> Result<(u8, u8), Failure> {
    let own = u8::from(!args.network.spectate);
    let hosts = args.network.server.is_none() && args.peer_url().is_none();
    let usual = match args.bots {
        Some(bots) => bots.saturating_add(own),
        None if hosts => DEFAULT_HOSTED_SEATS,
        None => 1,
    };
    let seats = args.network.seats(game, usual).map_err(Failure::usage)?;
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
