//! Keeping Agones's picture of this relay true.
//!
//! Each round compares the GameServer with the relay and sends what differs, so a call that fails, a
//! sidecar that starts late and a race with an allocation are all mended by the next round.

mod ledger;
mod sidecar;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use retick_transport::{Address, Fingerprint};
use tokio::task::JoinSet;
use tokio::time::sleep;
use tracing::{info, warn};

use self::ledger::Ledger;
use self::sidecar::GameServer;
pub(super) use self::sidecar::Sidecar;
use super::invitation::Invitation;
use super::settings::{PublicAddress, Settings};
use crate::{Relay, RelayHandle};

const ROUND_INTERVAL: Duration = Duration::from_millis(500);
const HEALTH_INTERVAL: Duration = Duration::from_secs(1);
/// A change of state takes a moment to show, and a second `ready` could undo an allocation.
const STATE_RETRY_DELAY: Duration = Duration::from_secs(5);
const MAX_SHUTDOWN_ATTEMPTS: u32 = 3;

pub(super) struct Agones {
    sidecar: Sidecar,
    tasks: JoinSet<()>,
}

impl Agones {
    pub(super) fn start(
        sidecar: Sidecar,
        relay: &Relay,
        settings: &Settings,
        invitation: Invitation,
    ) -> Self {
        let reporter = Reporter {
            sidecar: sidecar.clone(),
            relay: relay.handle(),
            fingerprint: relay.fingerprint(),
            address: settings.public_addr.as_ref().and_then(|public| public.or_port(0)),
            public: settings.public_addr.clone(),
            invitation,
            capacity: settings.limits.rooms,
            ledger: Ledger::new(settings.agones_reservation, settings.limits.rooms),
            published: BTreeMap::new(),
            requested: None,
            counter_trouble: Trouble::default(),
        };
        let mut tasks = JoinSet::new();
        tasks.spawn(report_health(sidecar.clone(), relay.handle()));
        tasks.spawn(reporter.run());
        Self { sidecar, tasks }
    }

    /// Agones deletes the pod on hearing this, so it comes last.
    pub(super) async fn shut_down(mut self) {
        self.tasks.shutdown().await;
        let mut trouble = Trouble::default();
        for _ in 0..MAX_SHUTDOWN_ATTEMPTS {
            if trouble.note(self.sidecar.post("shutdown").await, "cannot report the shutdown") {
                return;
            }
            sleep(ROUND_INTERVAL).await;
        }
    }
}

async fn report_health(sidecar: Sidecar, relay: RelayHandle) {
    let mut trouble = Trouble::default();
    loop {
        if relay.status().is_healthy {
            trouble.note(sidecar.post("health").await, "cannot report health yet");
        }
        sleep(HEALTH_INTERVAL).await;
    }
}

struct Reporter {
    sidecar: Sidecar,
    relay: RelayHandle,
    fingerprint: Fingerprint,
    address: Option<Address>,
    /// Without a port of its own, it takes the GameServer's.
    public: Option<PublicAddress>,
    invitation: Invitation,
    capacity: usize,
    ledger: Ledger,
    /// The labels and annotations that the sidecar has taken.
    published: BTreeMap<&'static str, String>,
    /// The last change of state that was asked for, and when.
    requested: Option<(&'static str, Duration)>,
    counter_trouble: Trouble,
}

impl Reporter {
    async fn run(mut self) {
        let (origin, mut trouble) = (Instant::now(), Trouble::default());
        loop {
            trouble.note(self.round(origin.elapsed()).await, "waiting for the sidecar");
            sleep(ROUND_INTERVAL).await;
        }
    }

    async fn round(&mut self, now: Duration) -> Result<(), String> {
        let server = self.sidecar.game_server().await?;
        self.ledger.note_last_allocated(now, &server.last_allocated);
        if self.address.is_none() {
            let placed = server.address.clone();
            let renamed = self.public.as_ref().zip(placed.as_ref());
            let renamed = renamed.and_then(|(public, placed)| public.or_port(placed.port()));
            self.address = renamed.or(placed).inspect(|address| self.invitation.log(address));
        }
        // All that a back end reads from an allocation goes out before the relay is ready.
        let status = self.relay.status();
        self.publish("annotation", "fingerprint", self.fingerprint.to_string()).await?;
        if let Some(address) = &self.address {
            self.publish("annotation", "address", address.to_string()).await?;
        }
        let is_accepting = status.is_healthy && !status.is_draining;
        self.publish("label", "accepting", is_accepting.to_string()).await?;
        let counted = self.count(now, status.rooms).await;
        self.counter_trouble.note(counted, "cannot update the Fleet's counter `rooms`");
        self.steer(now, &server, is_accepting).await?;
        self.publish("label", "rooms", status.rooms.to_string()).await
    }

    async fn publish(
        &mut self,
        kind: &str,
        key: &'static str,
        value: String,
    ) -> Result<(), String> {
        if self.published.get(key) != Some(&value) {
            self.sidecar.publish(kind, key, &value).await?;
            self.published.insert(key, value);
        }
        Ok(())
    }

    async fn count(&mut self, now: Duration, rooms: usize) -> Result<(), String> {
        let counter = self.sidecar.rooms().await;
        if let Ok(counter) = counter {
            self.ledger.note_counter(now, counter.count.try_into().unwrap_or(0));
        }
        let (wanted, counter) = (self.ledger.note_rooms(now, rooms), counter?);
        if counter.capacity != self.capacity as i64 {
            self.sidecar.set_room_capacity(self.capacity as i64).await?;
        }
        if counter.count != wanted as i64 {
            self.sidecar.add_rooms((wanted as i64).saturating_sub(counter.count)).await?;
            self.ledger.note_reported(wanted);
        }
        Ok(())
    }

    /// Agones never scales down an `Allocated` GameServer, and never frees one by itself.
    async fn steer(
        &mut self,
        now: Duration,
        server: &GameServer,
        is_accepting: bool,
    ) -> Result<(), String> {
        let call = match (server.state.as_str(), self.ledger.is_needed(now)) {
            ("Shutdown" | "Unhealthy", _) | ("Allocated", true) => return Ok(()),
            (_, true) => "allocate",
            ("Ready" | "RequestReady" | "Reserved", false) if self.requested.is_some() => {
                return Ok(());
            }
            (_, false) if is_accepting => "ready",
            (_, false) => return Ok(()),
        };
        if self.requested.is_none_or(|(last, at)| last != call || now >= at + STATE_RETRY_DELAY) {
            self.sidecar.post(call).await?;
            self.requested = Some((call, now));
            info!("Agones: sent `{call}`");
        }
        Ok(())
    }
}

/// Logs a fault when it begins or changes, not at each retry.
#[derive(Default)]
struct Trouble(Option<String>);

impl Trouble {
    /// Returns whether all is well.
    fn note(&mut self, outcome: Result<(), String>, what: &str) -> bool {
        let fault = outcome.err();
        if let Some(new) = fault.as_ref().filter(|&fault| self.0.as_ref() != Some(fault)) {
            warn!("Agones: {what}: {new}");
        }
        self.0 = fault;
        self.0.is_none()
    }
}
