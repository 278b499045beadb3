//! What a tick costs the relay, for clients to show.

use std::time::Duration;

use retick::Game;

use super::Room;
use crate::RoomStats;
use crate::limits::TICK_TIME_INTERVAL;
use crate::wire::RelayMessage;

/// The room's totals when the tick time was last sent.
#[derive(Default)]
pub(super) struct TickTimeMark {
    closed_ticks: u64,
    step_time: Duration,
}

impl<G: Game> Room<G> {
    /// It goes on the ordered channel, so that no datagram spends a bit on it.
    pub(super) fn send_tick_time(&mut self) {
        let RoomStats { closed_ticks, step_time, .. } = self.stats;
        let ticks = closed_ticks - self.tick_time_mark.closed_ticks;
        if ticks < (TICK_TIME_INTERVAL * self.tick_rate()).as_secs().max(1) {
            return;
        }
        let spent = step_time - self.tick_time_mark.step_time;
        self.tick_time_mark = TickTimeMark { closed_ticks, step_time };
        // How long the steps take says something of what is hidden.
        if spent.is_zero() || self.wishes.is_stream_only {
            return;
        }
        let nanos = u32::try_from(spent.as_nanos() / u128::from(ticks)).unwrap_or(u32::MAX);
        for (&connection, peer) in &self.peers {
            // It would tell a delayed spectator how busy the live match is.
            if peer.is_welcomed && (peer.seat().is_some() || self.gallery.is_none()) {
                let message = peer.message(&RelayMessage::TickTime { nanos });
                self.transmits.push_back((connection, message));
            }
        }
    }
}
