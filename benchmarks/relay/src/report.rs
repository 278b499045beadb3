//! The table: a column for each run.

use crate::echo_clients::EchoRun;
use crate::metrics::Histogram;
use crate::relay::RelayRun;
use crate::traffic::Flow;

/// Memory is flat if it grows by no more than this share an hour, in the second half of a run.
const MAX_GROWTH_PER_HOUR: f64 = 0.1;
/// In a shorter run the rooms' histories are still filling.
const MIN_FLAT_SECONDS: f64 = 120.0;
const MAX_CPU_RATIO: f64 = 1.5;
const MAX_ROOM_BYTES: f64 = 2e6;
const MIN_PUNCTUAL_SHARE: f64 = 0.99;
const MAX_REPLACED_SHARE: f64 = 0.01;

type Cell = fn(&RelayRun, &EchoRun) -> String;

const ROWS: &[(&str, Cell)] = &[
    ("Relay, in cores", |relay, _| format!("{:.3}", relay.cores)),
    ("Of that, stepping the game", |relay, _| format!("{:.3}", relay.step_cores)),
    ("Echo server, in cores", |_, echo| format!("{:.3}", echo.cores)),
    ("Relay without the game ÷ echo", |relay, echo| {
        let ratio = (relay.cores - relay.step_cores) / echo.cores;
        if !echo.traffic.is_like(&relay.traffic) {
            return "none: the packets differ".to_owned();
        }
        judged(format!("{ratio:.2}"), ratio <= MAX_CPU_RATIO)
    }),
    ("Rooms per core", |relay, _| format!("{:.0}", f64::from(relay.rooms) / relay.cores)),
    ("Tick time, 99th percentile", |relay, _| percentile(&relay.tick_duration)),
    ("Tick lateness, 99th percentile", |relay, _| percentile(&relay.tick_lateness)),
    ("Ticks closed within a period", |relay, _| {
        let share = relay.tick_lateness.share_within(relay.period_seconds);
        judged(percent(share), share >= MIN_PUNCTUAL_SHARE)
    }),
    ("Inputs replaced", |relay, _| {
        judged(percent(relay.replaced_share), relay.replaced_share < MAX_REPLACED_SHARE)
    }),
    ("Peak memory per room", |relay, _| {
        let peak = relay.bytes.iter().copied().fold(0.0, f64::max);
        let bytes = (peak - relay.idle_bytes) / f64::from(relay.rooms);
        judged(format!("{:.2} MB", bytes / 1e6), bytes <= MAX_ROOM_BYTES)
    }),
    ("Memory by quarter of the run", |relay, _| trend(&relay.bytes, relay.seconds)),
    ("Desyncs, in checked ticks", |relay, _| {
        judged(
            format!("{} in {}", relay.desyncs, relay.checked_ticks),
            relay.desyncs == 0.0 && relay.checked_ticks > 0.0,
        )
    }),
    ("Clients lost", |relay, _| relay.disconnects.to_string()),
    ("Load generator, in cores", |relay, _| format!("{:.3}", relay.load_cores)),
    ("Other programs, in cores", |relay, _| {
        format!("{:.2}", (relay.machine_cores - relay.cores - relay.load_cores).max(0.0))
    }),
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
    println!(
        "\nTargets: at most {MAX_CPU_RATIO} times the echo server, {} of ticks within a period, under {} \
         of inputs replaced, at most {} MB a room, under {} of growth an hour, and no desync.",
        percent(MIN_PUNCTUAL_SHARE),
        percent(MAX_REPLACED_SHARE),
        MAX_ROOM_BYTES / 1e6,
        percent(MAX_GROWTH_PER_HOUR),
    );
}

fn judged(figure: String, is_met: bool) -> String {
    format!("{figure} ({})", if is_met { "met" } else { "MISSED" })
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

fn trend(bytes: &[f64], seconds: f64) -> String {
    let [a, b, c, d] = [0, 1, 2, 3].map(|quarter| {
        let samples = &bytes[bytes.len() * quarter / 4..bytes.len() * (quarter + 1) / 4];
        samples.iter().sum::<f64>() / samples.len() as f64 / 1e6
    });
    let quarters = format!("{a:.1}, {b:.1}, {c:.1}, {d:.1} MB");
    if seconds < MIN_FLAT_SECONDS {
        return format!("{quarters} (too short to judge)");
    }
    let per_hour = (d - c) / (seconds / 4.0) * 3600.0;
    judged(format!("{quarters}; {per_hour:+.1} MB/h"), per_hour <= c * MAX_GROWTH_PER_HOUR)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leak_is_told_from_a_warm_up() {
        let warm_up = [10e6, 50e6, 50e6, 50.1e6];
        assert_eq!(trend(&warm_up, 600.0), "10.0, 50.0, 50.0, 50.1 MB; +2.4 MB/h (met)");
        assert!(trend(&[50e6, 50.5e6, 51e6, 51.5e6], 600.0).ends_with("+12.0 MB/h (MISSED)"));
        assert!(trend(&warm_up, 20.0).ends_with("(too short to judge)"));
    }
}
