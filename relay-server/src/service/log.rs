//! The lines of the relay's log. Whatever a client chose is quoted, so it cannot pose as a field.

use std::fmt::Display;
use std::sync::Mutex;
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use retick::Game;
use retick_protocol::{
    Applicant, CloseKind, CloseReason, ConnectionId, Name, PeerStats, Room, RoomEvent,
};
use retick_transport::{PeerAddress, Transport};
use tracing::field::display;
use tracing::{debug, error, info, warn};

use super::lock;
use super::meter::Reading;
use super::throttle::Throttle;
use crate::limits::{LOG_INTERVAL, MAX_LOGGED_EVENTS, MAX_LOGGED_TROUBLES};
use crate::metrics::Metrics;

/// Lets `RUST_LOG` turn the periodic lines off by themselves.
const STATS: &str = "retick_relay::stats";

macro_rules! stats {
    ($is_shown:expr, $($line:tt)*) => {
        if $is_shown { info!(target: STATS, $($line)*) } else { debug!(target: STATS, $($line)*) }
    };
}

/// Each kind of line that a client can cause is rationed by itself, so that a flood neither fills
/// the disk nor hides the other kinds.
pub(super) struct Log {
    throttles: [Mutex<Throttle>; 5],
    omitted: Counter,
}

#[derive(Clone, Copy, Debug)]
enum Topic {
    Routine,
    Refusals,
    Disconnections,
    Desyncs,
    Faults,
}

impl Log {
    pub(super) fn new(omitted: Counter) -> Self {
        let throttle = |index| match index == Topic::Routine as usize {
            true => Throttle::new(MAX_LOGGED_EVENTS, LOG_INTERVAL / 10),
            false => Throttle::new(MAX_LOGGED_TROUBLES, LOG_INTERVAL),
        };
        Self { throttles: std::array::from_fn(|index| Mutex::new(throttle(index))), omitted }
    }

    fn allows(&self, now: Duration, topic: Topic) -> bool {
        let passed = lock(&self.throttles[topic as usize]).pass(now);
        match passed {
            None => drop(self.omitted.inc()),
            Some(0) => {}
            Some(count) => warn!(?topic, count, "events came too fast to be logged"),
        }
        passed.is_some()
    }

    pub(super) fn refused(
        &self,
        now: Duration,
        (from, transport): (PeerAddress, Transport),
        applicant: Option<&Applicant>,
        reason: &CloseReason,
    ) {
        if self.allows(now, Topic::Refusals) {
            let room = applicant.map(|applicant| applicant.room().as_str());
            let player = applicant.map(|applicant| applicant.name().as_str());
            warn!(room, player, %from, reason = reason.text(), %transport, "not admitted");
        }
    }

    pub(super) fn opened<G: Game>(&self, now: Duration, name: &Name, room: &Room<G>) {
        if self.allows(now, Topic::Routine) {
            let (seats, stream_only) =
                (room.simulation().seats(), room.summary(now, name).is_stream_only);
            info!(
                room = name.as_str(),
                seats,
                stream_only = stream_only.then_some(true),
                "room opened"
            );
        }
    }

    pub(super) fn resumed<G: Game>(&self, name: &Name, room: &Room<G>) {
        info!(room = name.as_str(), tick = room.simulation().tick().0, "match resumed");
    }

    pub(super) fn emptied(&self, now: Duration, room: &Name) {
        if self.allows(now, Topic::Routine) {
            info!(room = room.as_str(), "room closed: everyone has left");
        }
    }

    pub(super) fn panicked(&self, now: Duration, room: &Name, panic: &str) {
        if self.allows(now, Topic::Faults) {
            error!(room = room.as_str(), panic, "room closed: the game panicked");
        }
    }

    pub(super) fn thread_changed(&self, thread: usize, is_moving: bool) {
        if is_moving {
            info!(thread, "a thread of rooms is moving again");
        } else {
            error!(thread, "a thread of rooms is stuck or dead: new rooms avoid it");
        }
    }

    pub(super) fn event<O: Display>(
        &self,
        now: Duration,
        room: &Name,
        event: &RoomEvent<O>,
        source: impl Fn(ConnectionId) -> (Option<PeerAddress>, Option<Transport>),
    ) {
        let topic = match event {
            RoomEvent::Disconnected { reason, .. } if !is_orderly(reason.kind()) => {
                Topic::Disconnections
            }
            RoomEvent::Desync { .. }
            | RoomEvent::Report { .. }
            | RoomEvent::MovedToStream { .. } => Topic::Desyncs,
            RoomEvent::Untracked { .. }
            | RoomEvent::RecordingStopped { .. }
            | RoomEvent::StreamWarning(_) => Topic::Faults,
            _ => Topic::Routine,
        };
        if self.allows(now, topic) {
            write_event(room, event, source);
        }
    }

    /// With many rooms these lines drop to the debug level, and [`totals`](Self::totals) stand in.
    pub(super) fn report<G: Game>(
        &self,
        now: Duration,
        name: &Name,
        room: &Room<G>,
        reading: &Reading,
        is_one_of_few: bool,
    ) {
        write_report(name, room, reading, is_one_of_few && self.allows(now, Topic::Routine));
    }

    pub(super) fn totals(&self, metrics: &Metrics) {
        info!(
            target: STATS,
            rooms = metrics.rooms.get(),
            matches = metrics.matches.get(),
            players = metrics.players.get(),
            spectators = metrics.spectators.get(),
            ticks = metrics.ticks.get(),
            overdue = metrics.overdue_ticks.get(),
            inputs = metrics.inputs.get(),
            late_inputs = metrics.replaced_inputs.get(),
            desyncs = metrics.desyncs.get(),
            "totals"
        );
    }
}

fn write_event<O: Display>(
    room: &Name,
    event: &RoomEvent<O>,
    source: impl Fn(ConnectionId) -> (Option<PeerAddress>, Option<Transport>),
) {
    let room = room.as_str();
    match event {
        RoomEvent::Connected { peer, returning, .. } => {
            let (player, seat) = (peer.name.as_str(), seat(peer));
            let (from, transport) = source(peer.connection);
            let (from, transport) = (from.map(display), transport.map(display));
            let what = if *returning { "reconnected" } else { "connected" };
            info!(room, player, %seat, from, mode = %peer.mode, transport, "{what}");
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
        RoomEvent::MovedToStream { peer, .. } => {
            warn!(room, player = peer.name.as_str(), "moved to streaming: it keeps desyncing");
        }
        RoomEvent::StreamWarning(warning) => warn!(room, "{warning}"),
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

fn write_report<G: Game>(name: &Name, room: &Room<G>, reading: &Reading, is_one_of_few: bool) {
    stats!(
        is_one_of_few,
        room = name.as_str(),
        tick = room.simulation().tick().0,
        rate = %format_args!("{:.1}/s", reading.ticks_per_second),
        mean_time = %format_args!("{:.3}ms", millis(reading.mean_tick)),
        max_time = %format_args!("{:.3}ms", millis(reading.slowest_tick)),
        overdue = reading.overdue_ticks,
        "ticks"
    );
    for peer in room.peers() {
        stats!(
            is_one_of_few,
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
