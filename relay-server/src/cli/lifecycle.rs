//! Serving until asked to stop, then draining.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;
use std::{mem, thread};

use humantime::format_duration;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use tracing::{Level, info, warn};

use super::signalling::Signalling;
use super::signals::{Signal, Signals};
use crate::Relay;
use crate::limits::{FLUSH_TIMEOUT, SHUTDOWN_TIMEOUT};

const DRAIN_CHECK_INTERVAL: Duration = Duration::from_millis(50);
const HEALTH_CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// Checks are counted rather than time, so that a machine that slept is not taken for stuck.
const MAX_FAILED_HEALTH_CHECKS: u32 = 30;
/// Only a stuck thread makes stopping take this long.
const STOP_TIMEOUT: Duration =
    SHUTDOWN_TIMEOUT.saturating_add(FLUSH_TIMEOUT).saturating_add(Duration::from_secs(2));

/// Returns once the clients have been told and the files are written, or says how the relay failed.
pub(super) async fn run(
    relay: Relay,
    signalling: Option<&Signalling>,
    mut signals: Signals,
    grace: Duration,
) -> Result<(), String> {
    let drained = async {
        drain(&relay, signalling, signals.next().await, &mut signals, grace).await;
        if let Some(signalling) = signalling {
            signalling.stop().await;
        }
    };
    let failure = tokio::select! {
        failure = failure(|| relay.is_running(), || relay.status().is_healthy) => Some(failure),
        () = drained => None,
    };
    if let Some(failure) = failure {
        // Dropping it would end the matches, which the next start can otherwise resume.
        mem::forget(relay);
        return Err(failure.to_owned());
    }
    // On a thread of its own, so that probes are still answered.
    let (stopped, has_stopped) = oneshot::channel();
    let stopping = thread::Builder::new().name("retick-stop".to_owned()).spawn(move || {
        drop(relay);
        let _ = stopped.send(());
    });
    match timeout(STOP_TIMEOUT, has_stopped).await {
        Err(_) if stopping.is_ok() => Err("a thread of the relay is stuck".to_owned()),
        _ => Ok(()),
    }
}

/// Completes when only a restart can help. Neither Docker nor systemd restarts a process that lives.
async fn failure(is_running: impl Fn() -> bool, is_healthy: impl Fn() -> bool) -> &'static str {
    let mut failed_checks = 0;
    while is_running() {
        failed_checks = if is_healthy() { 0 } else { failed_checks + 1 };
        if failed_checks == MAX_FAILED_HEALTH_CHECKS {
            return "a thread of the relay is stuck";
        }
        sleep(HEALTH_CHECK_INTERVAL).await;
    }
    "a thread of the relay has crashed"
}

async fn drain(
    relay: &Relay,
    signalling: Option<&Signalling>,
    signal: Signal,
    signals: &mut Signals,
    grace: Duration,
) {
    relay.drain();
    let is_meeting = signalling.inspect(|server| server.drain()).is_some_and(Signalling::is_busy);
    let (name, matches) = (signal.name, relay.status().running_matches);
    if (matches == 0 && !is_meeting) || grace.is_zero() || !signal.can_wait {
        return info!("{name}: telling the clients and stopping");
    }
    let awaited = match matches {
        0 => "peers that are connecting".to_owned(),
        1 => "1 running match".to_owned(),
        _ => format!("{matches} running matches"),
    };
    let notice = format!(
        "{name}: draining. No new rooms; {awaited} may go on for {}. {name} again stops now",
        format_duration(grace),
    );
    if io::stderr().is_terminal() && !tracing::enabled!(Level::INFO) {
        let _ = writeln!(io::stderr(), "{notice}");
    }
    info!("{notice}");
    let emptied = async {
        while (matches > 0 && relay.status().rooms > 0)
            || signalling.is_some_and(Signalling::is_busy)
        {
            sleep(DRAIN_CHECK_INTERVAL).await;
        }
    };
    tokio::select! {
        () = emptied => match matches {
            0 => info!("the peers have met: stopping"),
            _ => info!("the last match is over: stopping"),
        },
        () = sleep(grace) => warn!("the grace period is over: telling the clients and stopping"),
        again = signals.next() => info!("{}: telling the clients and stopping", again.name),
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn only_a_crash_or_a_lasting_stall_is_a_failure() {
        assert!(failure(|| false, || true).await.contains("crashed"));
        assert!(failure(|| true, || false).await.contains("stuck"));
        let checks = Cell::new(0_u32);
        let recovers = || checks.replace(checks.get() + 1).is_multiple_of(MAX_FAILED_HEALTH_CHECKS);
        assert!(timeout(Duration::from_secs(600), failure(|| true, recovers)).await.is_err());
    }
}
