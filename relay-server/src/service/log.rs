//! The lines of the relay's log. Whatever a client chose is quoted, so it cannot pose as a field.

use std::fmt::Display;
use std::time::Duration;

use retick::Game;
use retick_protocol::{
    Applicant, CloseKind, CloseReason, ConnectionId, Name, PeerStats, Room, RoomEvent,
};
use retick_transport::PeerAddress;
use tracing::field::display;
use tracing::{error, info, warn};

use super::meter::Reading;

/// Lets `RUST_LOG` turn the periodic lines off by themselves.
const STATS: &str = "retick_relay::stats";

pub(super) fn refused(from: PeerAddress, applicant: Option<&Applicant>, reason: &CloseReason) {
    let room = applicant.map(|applicant| applicant.room().as_str());
    let player = applicant.map(|applicant| applicant.name().as_str());
    warn!(room, player, %from, reason = reason.text(), "not admitted");
}

pub(super) fn opened<G: Game>(name: &Name, room: &Room<G>) {
    info!(room = name.as_str(), seats = room.simulation().seats(), "room opened");
}

pub(super) fn emptied(room: &Name) {
    info!(room = room.as_str(), "room closed: everyone has left");
}

pub(super) fn panicked(room: &Name, panic: &str) {
    error!(room = room.as_str(), panic, "room closed: the game panicked");
}

pub(super) fn event<O: Display>(
    room: &Name,
    event: &RoomEvent<O>,
    address: impl Fn(ConnectionId) -> Option<PeerAddress>,
) {
    let room = room.as_str();
    match event {
        RoomEvent::Connected { peer, returning, .. } => {
            let (player, seat) = (peer.name.as_str(), seat(peer));
            let from = address(peer.connection).map(display);
            let what = if *returning { "reconnected" } else { "connected" };
            info!(room, player, %seat, from, "{what}");
        }
        RoomEvent::Disconnected { peer, reason, .. } => {
            let (player, kind, reason) = (peer.name.as_str(), reason.kind(), reason.text());
            if is_orderly(kind) {
                info!(room, player, reason, "disconnected");
            } else {
                warn!(room, player, reason, "disconnected");
            }
        }
        RoomEvent::Started => info!(room, "match started"),
        RoomEvent::Desync { peer, desync, .. } => {
            warn!(room, player = peer.name.as_str(), "{desync}");
        }
        RoomEvent::Report { name, report, .. } => {
            // Each line names its room and player, so that a search for either finds it.
            report
                .to_string()
                .lines()
                .for_each(|line| warn!(room, player = name.as_str(), "{line}"));
        }
        RoomEvent::Untracked { tick, finding, .. } => {
            warn!(room, tick = tick.0, "in the relay's own world, {finding}");
        }
        RoomEvent::RecordingStopped { tick, .. } => {
            error!(room, tick = tick.0, "recording stopped: the world is too large to record");
        }
        RoomEvent::RoundEnded { round, tick, outcome, .. } => {
            info!(room, round, tick = tick.0, result = outcome.to_string(), "round ended");
        }
        RoomEvent::Ended { tick, crc, .. } => {
            info!(room, tick = tick.0, crc = %format_args!("{crc:08x}"), "match ended");
        }
        _ => {}
    }
}

pub(super) fn report<G: Game>(name: &Name, room: &Room<G>, reading: &Reading) {
    info!(
        target: STATS,
        room = name.as_str(),
        tick = room.simulation().tick().0,
        rate = %format_args!("{:.1}/s", reading.ticks_per_second),
        mean_time = %format_args!("{:.3}ms", millis(reading.mean_tick)),
        max_time = %format_args!("{:.3}ms", millis(reading.slowest_tick)),
        overdue = reading.overdue_ticks,
        "ticks"
    );
    for peer in room.peers() {
        info!(
            target: STATS,
            room = name.as_str(),
            player = peer.name.as_str(),
            ping = %format_args!("{:.0}ms", millis(peer.rtt)),
            loss_up = %format_args!("{:.1}%", peer.loss_up * 100.0),
            loss_down = %format_args!("{:.1}%", peer.loss_down * 100.0),
            rollbacks = peer.rollbacks,
            late_inputs = peer.late_inputs,
            stalled_ticks = peer.stalled_ticks,
            desyncs = peer.desyncs,
            "client"
        );
    }
}

fn is_orderly(kind: CloseKind) -> bool {
    use CloseKind::{Displaced, Left, MatchEnded, ShuttingDown};
    matches!(kind, Left | Displaced | MatchEnded | ShuttingDown)
}

fn seat(peer: &PeerStats) -> String {
    peer.seat.map_or_else(|| "spectator".to_owned(), |seat| seat.index().to_string())
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
