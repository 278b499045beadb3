//! The table: a column for each run.

use crate::echo_clients::EchoRun;
use crate::metrics::Histogram;
use crate::relay::RelayRun;
use crate::traffic::Flow;

/// Memory is flat if it grows by no more than this share, from a run's third quarter to its last.
const FLAT_GROWTH: f64 = 0.02;

type Cell = fn(&RelayRun, &EchoRun) -> String;

const ROWS: &[(&str, Cell)] = &[
    ("Relay, in cores", |relay, _| format!("{:.3}", relay.cores)),
    ("Of that, stepping the game", |relay, _| format!("{:.3}", relay.step_cores)),
    ("Echo server, in cores", |_, echo| format!("{:.3}", echo.cores)),
    ("Relay without the game ÷ echo", |relay, echo| {
        format!("{:.2}", (relay.cores - relay.step_cores) / echo.cores)
    }),
    ("Rooms per core", |relay, _| format!("{:.0}", f64::from(relay.rooms) / relay.cores)),
    ("Tick time, 99th percentile", |relay, _| percentile(&relay.tick_duration)),
    ("Tick lateness, 99th percentile", |relay, _| percentile(&relay.tick_lateness)),
    ("Ticks closed within a period", |relay, _| {
        percent(relay.tick_lateness.share_within(relay.period_seconds))
    }),
    ("Inputs replaced", |relay, _| percent(relay.replaced_share)),
    ("Peak memory per room", |relay, _| {
        let peak = relay.bytes.iter().copied().fold(0.0, f64::max);
        format!("{:.2} MB", (peak - relay.idle_bytes) / f64::from(relay.rooms) / 1e6)
    }),
    ("Memory by quarter of the run", |relay, _| trend(&relay.bytes)),
    ("Desyncs, in checked ticks", |relay, _| {
        format!("{} in {}", relay.desyncs, relay.checked_ticks)
    }),
    ("Clients lost", |relay, _| relay.disconnects.to_string()),
    ("Load generator, in cores", |relay, _| format!("{:.3}", relay.load_cores)),
    ("A client's packets to the relay", |relay, _| flow(relay.traffic.up)),
    ("To the echo server", |_, echo| flow(echo.traffic.up)),
    ("From the relay", |relay, _| flow(relay.traffic.down)),
    ("From the echo server", |_, echo| flow(echo.traffic.down)),
];

pub fn print(runs: &[(RelayRun, EchoRun)]) {
    let print_row = |name: &str, cell: Cell| {
        let cells: Vec<_> = runs.iter().map(|(relay, echo)| cell(relay, echo)).collect();
        println!("| {name} | {} |", cells.join(" | "));
    };
    println!("\n## The relay\n");
    print_row("Four-player rooms", |relay, _| relay.rooms.to_string());
    println!("|---|{}", "--:|".repeat(runs.len()));
    ROWS.iter().for_each(|&(name, cell)| print_row(name, cell));
}

fn percent(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}

fn percentile(histogram: &Histogram) -> String {
    match histogram.bound(0.99) {
        f64::INFINITY => "off the scale".to_owned(),
        seconds => format!("≤ {:.2} ms", seconds * 1e3),
    }
}

fn flow(flow: Flow) -> String {
    format!("{:.1}/s of {:.0} B", flow.packets_per_second, flow.packet_bytes)
}

fn trend(bytes: &[f64]) -> String {
    let [a, b, c, d] = [0, 1, 2, 3].map(|quarter| {
        let samples = &bytes[bytes.len() * quarter / 4..bytes.len() * (quarter + 1) / 4];
        samples.iter().sum::<f64>() / samples.len() as f64 / 1e6
    });
    let verdict = if d <= c * (1.0 + FLAT_GROWTH) { "flat" } else { "growing" };
    format!("{a:.1}, {b:.1}, {c:.1}, {d:.1} MB: {verdict}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leak_is_told_from_a_warm_up() {
        assert_eq!(trend(&[10e6, 50e6, 50e6, 50.5e6]), "10.0, 50.0, 50.0, 50.5 MB: flat");
        assert_eq!(trend(&[50e6, 52e6, 54e6, 56e6]), "50.0, 52.0, 54.0, 56.0 MB: growing");
    }
}
