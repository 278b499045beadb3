//! What the relay counts. No label holds text that a client chose.

mod process;

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};
use retick_transport::Transport;

pub(crate) use self::process::thread_time;
use crate::RelayStatus;
use crate::ports::Counters;
use crate::storage::StorageStats;

/// The edges of both histograms. Each also has one at the tick's period.
const EDGES_MICROS: [u32; 26] = [
    10, 20, 35, 50, 75, 100, 150, 200, 300, 500, 750, 1_000, 1_500, 2_000, 3_000, 4_000, 6_000,
    8_000, 12_000, 16_000, 24_000, 32_000, 64_000, 128_000, 500_000, 2_000_000,
];

#[derive(Clone, Default, Debug)]
pub(crate) struct Reasons(pub(crate) Family<[(&'static str, String); 1], Counter>);

impl Reasons {
    pub(crate) fn count(&self, reason: String) {
        self.0.get_or_create(&[("reason", reason)]).inc();
    }
}

pub(crate) struct Metrics {
    pub(crate) rooms: Gauge,
    pub(crate) matches: Gauge,
    pub(crate) players: Gauge,
    pub(crate) spectators: Gauge,
    pub(crate) streamed_clients: Gauge,
    connections: Gauge,
    by_transport: Family<[(&'static str, &'static str); 1], Gauge>,
    pub(crate) backlog_bytes: Gauge,
    pub(crate) ticks: Counter,
    pub(crate) overdue_ticks: Counter,
    pub(crate) inputs: Counter,
    pub(crate) replaced_inputs: Counter,
    pub(crate) desyncs: Counter,
    pub(crate) snapshots: Counter,
    pub(crate) enquiries: Counter,
    pub(crate) panics: Counter,
    pub(crate) resumed_matches: Counter,
    /// Those that a room gave up. The disk's are added when the metrics are read.
    pub(crate) recording_failures: Counter,
    pub(crate) received_bytes: Counter,
    pub(crate) sent_bytes: Counter,
    pub(crate) omitted_lines: Counter,
    pub(crate) step_seconds: Counter<f64, AtomicU64>,
    pub(crate) streamed_bytes: Counter,
    pub(crate) view_seconds: Counter<f64, AtomicU64>,
    pub(crate) moved_to_stream: Counter,
    pub(crate) clamped_view_delays: Counter,
    pub(crate) refusals: Reasons,
    pub(crate) disconnects: Reasons,
    pub(crate) tick_lateness: Histogram,
    pub(crate) tick_duration: Histogram,
    registry: Registry,
}

impl Metrics {
    pub(crate) fn new(period: Duration) -> Self {
        let mut registry = Registry::with_prefix("retick");
        let r = &mut registry;
        r.register("tick_period_seconds", "The game's tick", ConstGauge::new(period.as_secs_f64()));
        Self {
            rooms: add(r, "rooms", "Open rooms"),
            matches: add(r, "matches", "Rooms whose match is running"),
            players: add(r, "players", "Connected players"),
            spectators: add(r, "spectators", "Connected spectators"),
            streamed_clients: add(r, "streamed_clients", "Players and spectators who get a view"),
            connections: add(r, "connections", "Open connections, in a room or not"),
            by_transport: add(r, "transport_connections", "Open connections, by transport"),
            backlog_bytes: add(r, "backlog_bytes", "Messages that clients have yet to take"),
            ticks: add(r, "ticks", "Ticks closed"),
            overdue_ticks: add(r, "ticks_overdue", "Ticks closed more than a period late"),
            inputs: add(r, "inputs", "Players' inputs that fell due"),
            replaced_inputs: add(r, "inputs_replaced", "Inputs that did not come in time"),
            desyncs: add(r, "desyncs", "Desyncs that clients reported"),
            snapshots: add(r, "snapshots", "Snapshots sent"),
            enquiries: add(r, "enquiries", "Pings and lists of rooms answered"),
            panics: add(r, "panics", "Panics of the game"),
            resumed_matches: add(r, "matches_resumed", "Matches resumed at start"),
            recording_failures: Counter::default(),
            received_bytes: add(r, "received_bytes", "Datagrams and messages from rooms' clients"),
            sent_bytes: add(r, "sent_bytes", "Datagrams and messages to rooms' clients"),
            omitted_lines: add(r, "log_lines_omitted", "Events that came too fast to be logged"),
            step_seconds: add(r, "game_step_seconds", "Time in the game's steps, bots and CRCs"),
            streamed_bytes: add(r, "streamed_bytes", "Updates to streamed clients' views"),
            view_seconds: add(r, "view_seconds", "Time spent on streamed clients' views"),
            moved_to_stream: add(r, "moved_to_stream", "Clients moved to streaming for desyncs"),
            clamped_view_delays: add(r, "view_delays_clamped", "Inputs past max_view_delay"),
            refusals: Reasons(add(r, "refusals", "Connections that were not admitted")),
            disconnects: Reasons(add(r, "disconnects", "Admitted connections that ended")),
            tick_lateness: histogram(r, "tick_lateness_seconds", "From due to sent", period),
            tick_duration: histogram(r, "tick_duration_seconds", "To read, step and send", period),
            registry,
        }
    }

    pub(crate) fn count_connections(&self, transport: Transport, change: i64) {
        self.connections.inc_by(change);
        self.by_transport.get_or_create(&[("transport", transport.name())]).inc_by(change);
    }

    /// OpenMetrics text.
    pub(crate) fn encode(
        &self,
        status: RelayStatus,
        ports: &Counters,
        disk: StorageStats,
    ) -> String {
        let (port, web) = (ports.quic.read(), ports.web.read());
        let mut sampled = Registry::default();
        process::sample(&mut sampled);
        let relay = sampled.sub_registry_with_prefix("retick");
        for (name, help, value) in [
            ("healthy", "Whether every thread is alive and moving", status.is_healthy.into()),
            ("draining", "Whether new rooms are refused", status.is_draining.into()),
            ("handshakes", "QUIC handshakes under way", port.handshakes_under_way as u64),
            (
                "web_handshakes",
                "TCP connections yet to be answered",
                web.handshakes_under_way as u64,
            ),
            ("replay_bytes", "The folder of replays", disk.replay_bytes),
            ("report_bytes", "The folder of reports", disk.report_bytes),
            ("unwritten_bytes", "Waiting for the disk", disk.unwritten_bytes),
        ] {
            relay.register(name, help, ConstGauge::new(value as i64));
        }
        let failures = self.recording_failures.get() + disk.recordings_stopped;
        for (name, help, value) in [
            ("handshakes_retried", "Senders asked to prove their address", port.retried_handshakes),
            ("handshakes_refused", "QUIC handshakes past a limit", port.refused_handshakes),
            ("handshakes_failed", "QUIC handshakes that broke off", port.failed_handshakes),
            (
                "web_handshakes_refused",
                "Past a limit, or of a wrong origin",
                web.refused_handshakes,
            ),
            ("web_handshakes_failed", "TCP connections that broke off", web.failed_handshakes),
            ("recording_failures", "Replays cut short or never begun", failures),
            ("reports_refused", "Desync reports that were not saved", disk.reports_refused),
            ("replays_deleted", "Old replays deleted to make room", disk.replays_deleted),
        ] {
            relay.register(name, help, ConstCounter::new(value));
        }
        let mut out = String::new();
        text::encode_registry(&mut out, &self.registry)
            .and_then(|()| text::encode(&mut out, &sampled))
            .expect("a string takes whatever is written");
        out
    }
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

fn histogram(registry: &mut Registry, name: &str, help: &str, period: Duration) -> Histogram {
    let fixed = EDGES_MICROS.map(|micros| Duration::from_micros(micros.into()));
    let edges: BTreeSet<_> = fixed.into_iter().chain([period]).collect();
    let histogram = Histogram::new(edges.iter().map(Duration::as_secs_f64));
    registry.register(name, help, histogram.clone());
    histogram
}
