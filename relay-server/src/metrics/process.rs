//! What the system says about this process.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

/// Adds the standard figures that this system gives.
pub(super) fn sample(registry: &mut Registry) {
    if let Some(time) = process_time() {
        let seconds = ConstCounter::new(time.as_secs_f64());
        registry.register("process_cpu_seconds", "User and system CPU time", seconds);
    }
    if let Some(bytes) = resident_bytes() {
        let bytes = ConstGauge::new(bytes);
        registry.register("process_resident_memory_bytes", "Resident memory", bytes);
    }
}

/// The calling thread's CPU time where that is finely measured, so that waiting for a core does not
/// count as work. Elsewhere, the time on the clock.
pub(crate) fn thread_time() -> Duration {
    #[cfg(unix)]
    if let Ok(time) = cpu_time::ThreadTime::try_now() {
        return time.as_duration();
    }
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    ORIGIN.elapsed()
}

#[cfg(unix)]
fn process_time() -> Option<Duration> {
    cpu_time::ProcessTime::try_now().ok().map(|time| time.as_duration())
}

#[cfg(not(unix))]
fn process_time() -> Option<Duration> {
    None
}

fn resident_bytes() -> Option<i64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(size.strip_suffix("kB")?.trim().parse::<i64>().ok()? << 10)
}
