//! One room's part in the relay's metrics.

use std::sync::Arc;
use std::time::Duration;

use retick_protocol::RoomStats;

use super::shared::Shared;

/// Dropping it takes the room out of the gauges, however the room ended.
pub(super) struct Tally {
    shared: Arc<Shared>,
    counted: RoomStats,
    /// Running matches, players, spectators and streamed clients.
    present: [i64; 4],
}

impl Tally {
    pub(super) fn new(shared: Arc<Shared>, counted: RoomStats) -> Self {
        shared.metrics.rooms.inc();
        Self { shared, counted, present: [0; 4] }
    }

    pub(super) fn set_present(
        &mut self,
        is_running: bool,
        players: u8,
        spectators: u32,
        streamed: usize,
    ) {
        let (metrics, now) = (
            &self.shared.metrics,
            [is_running.into(), players.into(), spectators.into(), streamed as i64],
        );
        let before = std::mem::replace(&mut self.present, now);
        let gauges =
            [&metrics.matches, &metrics.players, &metrics.spectators, &metrics.streamed_clients];
        for (index, gauge) in gauges.iter().enumerate() {
            gauge.inc_by(now[index] - before[index]);
        }
    }

    pub(super) fn count(&mut self, stats: RoomStats, received_bytes: u64, sent_bytes: u64) {
        let (metrics, before) = (&self.shared.metrics, std::mem::replace(&mut self.counted, stats));
        for (counter, growth) in [
            (&metrics.ticks, stats.closed_ticks - before.closed_ticks),
            (&metrics.overdue_ticks, stats.overdue_ticks - before.overdue_ticks),
            (&metrics.inputs, stats.inputs - before.inputs),
            (&metrics.replaced_inputs, stats.late_inputs - before.late_inputs),
            (&metrics.desyncs, stats.desyncs - before.desyncs),
            (&metrics.snapshots, stats.snapshots - before.snapshots),
            (&metrics.streamed_bytes, stats.streamed_bytes - before.streamed_bytes),
            (&metrics.moved_to_stream, stats.moved_to_stream - before.moved_to_stream),
            (&metrics.clamped_view_delays, stats.clamped_view_delays - before.clamped_view_delays),
            (&metrics.received_bytes, received_bytes),
            (&metrics.sent_bytes, sent_bytes),
        ] {
            if growth > 0 {
                counter.inc_by(growth);
            }
        }
        metrics.step_seconds.inc_by((stats.step_time - before.step_time).as_secs_f64());
        metrics.view_seconds.inc_by((stats.view_time - before.view_time).as_secs_f64());
    }

    /// Takes note of `ticks` in a row, the first of them `due` then, that were begun and sent together.
    pub(super) fn time_ticks(&self, ticks: u32, due: Duration, begun: Duration, sent: Duration) {
        for tick in 0..ticks {
            let lateness = sent.saturating_sub(due + self.shared.period * tick);
            self.shared.metrics.tick_lateness.observe(lateness.as_secs_f64());
            self.shared.metrics.tick_duration.observe(((sent - begun) / ticks).as_secs_f64());
        }
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        self.set_present(false, 0, 0, 0);
        self.shared.metrics.rooms.dec();
    }
}
