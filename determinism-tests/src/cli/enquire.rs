//! `ping` and `rooms`, which ask a relay of any game and join nothing.

use std::path::PathBuf;
use std::process::ExitCode;

use retick_connection::cli::{Exit, RouteArgs};
use retick_connection::{Address, Answer, ConnectError, DataDir, Enquiry, Error, PinStore, Route};
use retick_protocol::admission::{RelayInfo, RoomPhase, RoomSummary};
use retick_transport::Fingerprint;
use retick_transport::quic::Trust;
use serde_json::{Value, json};

use super::console::Console;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// The relay: a host name or an IP address, with a port unless that is 40000
    #[arg(value_name = "ADDR")]
    address: Address,
    #[command(flatten)]
    route: RouteArgs,
    /// Accept only the relay with this key. By default any key will do, and none is pinned
    #[arg(long, value_name = "HEX", env = "RETICK_FINGERPRINT", value_parser = fingerprint)]
    fingerprint: Option<Expected>,
    /// The folder whose pinned key to compare. The default is that of the relay's game
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

/// An empty variable counts as none.
#[derive(Clone)]
struct Expected(Option<Fingerprint>);

fn fingerprint(text: &str) -> Result<Expected, retick_transport::FingerprintError> {
    (!text.is_empty()).then(|| text.parse()).transpose().map(Expected)
}

pub(super) fn ping(flags: &Flags, console: &Console) -> ExitCode {
    enquire(flags, console, |answer| {
        let (Answer { info, fingerprint, .. }, address) = (answer, &flags.address);
        let rtt_ms = (answer.rtt.as_secs_f64() * 1e4).round() / 10.0;
        let rooms = info.rooms.len() as u64 + u64::from(info.unlisted_rooms);
        console.text(format_args!("a relay answers at {address}"));
        console
            .text(format_args!("game         {}, rules version {}", info.game, info.rules_version));
        console.text(format_args!("fingerprint  {fingerprint}"));
        console.text(format_args!("transport    {}", answer.transport));
        console.text(format_args!("round trip   {rtt_ms:.1} ms"));
        console.text(format_args!("admission    {}", admission(info)));
        if !is_closed(info) {
            console.text(format_args!("rooms        {rooms}"));
        }
        if info.is_draining {
            console.text(DRAINING);
        }
        console.object(json!({
            "address": address.to_string(),
            "game": info.game,
            "rules_version": info.rules_version,
            "fingerprint": fingerprint.to_string(),
            "key_changed": answer.key_changed(),
            "transport": answer.transport.name(),
            "rtt_ms": rtt_ms,
            "needs_password": info.needs_password,
            "needs_token": info.needs_token,
            "draining": info.is_draining,
            "rooms": (!is_closed(info)).then_some(rooms),
        }));
    })
}

pub(super) fn rooms(flags: &Flags, console: &Console) -> ExitCode {
    enquire(flags, console, |Answer { info, .. }| {
        match &info.rooms[..] {
            [] if is_closed(info) => {
                let admission = admission(info);
                console.text(format_args!("this relay does not list its rooms: it {admission}"));
            }
            [] => console.text(format_args!("this {} relay has no rooms", info.game)),
            rooms => console.text(table(rooms)),
        }
        if info.unlisted_rooms > 0 {
            console.text(format_args!("and {} more", info.unlisted_rooms));
        }
        if info.is_draining {
            console.text(DRAINING);
        }
        console.object(json!({
            "game": info.game,
            "hidden": is_closed(info),
            "draining": info.is_draining,
            "rooms": Value::from_iter(info.rooms.iter().map(room_object)),
            "unlisted_rooms": info.unlisted_rooms,
        }));
    })
}

const DRAINING: &str = "it is about to stop, and opens no new room";

fn enquire(flags: &Flags, console: &Console, print: impl FnOnce(&Answer)) -> ExitCode {
    match ask(flags) {
        Ok(answer) => {
            print(&answer);
            if let Some(pinned) = answer.pinned.filter(|_| answer.key_changed()) {
                console.note(format_args!(
                    "warning: the key pinned for this address is {pinned}, so joining would be \
                     refused. If the relay's host confirms the new one, join with `--forget-key {}`",
                    flags.address
                ));
            }
            ExitCode::SUCCESS
        }
        Err(error) => {
            console.failure(&error);
            Exit::from(&error).into()
        }
    }
}

fn ask(flags: &Flags) -> Result<Answer, Error> {
    let route = |trust| flags.route.apply(Route::new(flags.address.clone(), trust));
    if let Some(Expected(Some(key))) = flags.fingerprint {
        return Enquiry::new(&route(Trust::Only(key))).wait();
    }
    let mut answer = Enquiry::new(&route(Trust::AnyKey)).wait()?;
    // Only the answer says which game's pins to look in.
    let of_its_game = || DataDir::of_game_named(&answer.info.game).ok();
    if let Some(folder) = flags.data_dir.as_ref().map(DataDir::new).or_else(of_its_game) {
        let pinned = PinStore::new(folder.path()).get(&flags.address);
        answer.pinned = pinned.map_err(ConnectError::from)?;
    }
    Ok(answer)
}

/// Such a relay shows no rooms to those who ask.
fn is_closed(info: &RelayInfo) -> bool {
    info.needs_password || info.needs_token
}

fn admission(info: &RelayInfo) -> &'static str {
    match (info.needs_token, info.needs_password) {
        (true, _) => "takes a token",
        (false, true) => "takes a password",
        (false, false) => "open",
    }
}

fn phase(room: &RoomSummary) -> &'static str {
    match room.phase {
        RoomPhase::Lobby => "lobby",
        RoomPhase::Playing => "playing",
        RoomPhase::Results => "results",
        RoomPhase::Ended => "ended",
        _ => "unknown",
    }
}

/// The name comes last, since its width on a terminal is not known.
fn table(rooms: &[RoomSummary]) -> String {
    let line = |room: &RoomSummary| {
        let RoomSummary { name, seats, players, free_seats, spectators, .. } = room;
        let (phase, password) = (phase(room), if room.needs_password { "yes" } else { "no" });
        let modes = if room.is_stream_only { "stream" } else { "any" };
        format!(
            "\n{phase:8}{seats:>6}{players:>9}{free_seats:>6}{spectators:>12}  {password:10}{modes:8}{name}"
        )
    };
    let head = "phase    seats  players  free  spectators  password  mode    room".to_owned();
    head + &rooms.iter().map(line).collect::<String>()
}

fn room_object(room: &RoomSummary) -> Value {
    json!({
        "name": room.name,
        "phase": phase(room),
        "seats": room.seats,
        "players": room.players,
        "free_seats": room.free_seats,
        "spectators": room.spectators,
        "needs_password": room.needs_password,
        "stream_only": room.is_stream_only,
    })
}
