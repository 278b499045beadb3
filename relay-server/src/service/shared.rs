//! What all of the relay's threads see.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::task::Waker;
use std::time::Duration;

use super::census::Census;
use super::log::Log;
use super::pulse::Pulse;
use crate::admission::Gate;
use crate::metrics::Metrics;
use crate::ports::Counters;
use crate::storage::StorageMeter;
use crate::{RelayLimits, RelayStatus};

pub(super) struct Shared {
    pub(super) limits: RelayLimits,
    pub(super) period: Duration,
    pub(super) gate: Gate,
    pub(super) census: Arc<Census>,
    pub(super) metrics: Metrics,
    pub(super) log: Log,
    /// How many connections have a part in `metrics.backlog_bytes`.
    pub(super) backlogged: AtomicUsize,
    pub(super) door: Arc<Pulse>,
    pub(super) workers: Vec<Arc<Pulse>>,
    ports: Counters,
    disk: Option<StorageMeter>,
    is_draining: AtomicBool,
}

impl Shared {
    pub(super) fn new(
        limits: RelayLimits,
        tick_rate: u32,
        gate: Gate,
        (ports, disk): (Counters, Option<StorageMeter>),
        (door, workers): (Waker, Vec<Waker>),
    ) -> Self {
        let period = Duration::from_secs(1) / tick_rate;
        let metrics = Metrics::new(period);
        Self {
            census: Arc::new(Census::new(limits.clone())),
            log: Log::new(metrics.omitted_lines.clone()),
            backlogged: AtomicUsize::new(0),
            door: Arc::new(Pulse::new(door)),
            workers: workers.into_iter().map(Pulse::new).map(Arc::new).collect(),
            is_draining: AtomicBool::new(false),
            limits,
            period,
            gate,
            metrics,
            ports,
            disk,
        }
    }

    pub(super) fn pulses(&self) -> impl Iterator<Item = &Arc<Pulse>> {
        self.workers.iter().chain([&self.door])
    }

    pub(super) fn drain(&self) {
        self.is_draining.store(true, Ordering::SeqCst);
        self.pulses().for_each(|pulse| pulse.waker.wake_by_ref());
    }

    pub(super) fn is_draining(&self) -> bool {
        self.is_draining.load(Ordering::SeqCst)
    }

    pub(super) fn status(&self, now: Duration) -> RelayStatus {
        let Metrics { rooms, matches, players, spectators, .. } = &self.metrics;
        RelayStatus {
            rooms: rooms.get() as usize,
            running_matches: matches.get() as usize,
            clients: (players.get() + spectators.get()) as usize,
            is_healthy: self.pulses().all(|pulse| pulse.is_moving(now, self.limits.stuck_after)),
            is_draining: self.is_draining(),
        }
    }

    pub(super) fn metrics_text(&self, now: Duration) -> String {
        let disk = self.disk.as_ref().map(StorageMeter::read).unwrap_or_default();
        self.metrics.encode(self.status(now), &self.ports, disk)
    }
}
