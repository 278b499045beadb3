//! A bounded number of places for connections, shared out fairly among addresses.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use crate::lock;
use crate::quic::PortSettings;
use crate::quic::screen::{Screen, Ticket, Verdict};

/// A place counts for its address for a second at least, so this outlasts those that were left.
const MAX_WAIT: Duration = Duration::from_millis(1200);
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub(super) struct Places(Arc<Mutex<State>>);

struct State {
    screen: Screen,
    /// Dropping one tells its holder that it has been displaced.
    holders: HashMap<Ticket, oneshot::Sender<()>>,
}

/// Dropping it frees the place.
pub(super) struct Place {
    places: Places,
    ticket: Ticket,
    displaced: oneshot::Receiver<()>,
}

impl Places {
    /// As many as `settings` allows handshakes.
    pub(super) fn new(settings: PortSettings) -> Self {
        Self(Arc::new(Mutex::new(State { screen: Screen::new(settings), holders: HashMap::new() })))
    }

    /// As `take`, after a short wait if need be.
    pub(super) async fn wait_for(&self, ip: IpAddr) -> Option<Place> {
        let retries = async {
            loop {
                match self.take(ip) {
                    Some(place) => return place,
                    None => sleep(RETRY_INTERVAL).await,
                }
            }
        };
        timeout(MAX_WAIT, retries).await.ok()
    }

    pub(super) fn take(&self, ip: IpAddr) -> Option<Place> {
        let mut state = lock(&self.0);
        // TCP's own handshake has proved the address.
        let Verdict::Begin { ticket, displaced } = state.screen.judge(Instant::now(), ip, true)
        else {
            return None;
        };
        if let Some(displaced) = displaced {
            state.holders.remove(&displaced);
        }
        let (holder, displaced) = oneshot::channel();
        state.holders.insert(ticket, holder);
        Some(Place { places: self.clone(), ticket, displaced })
    }
}

impl Place {
    /// Does `work`, unless the place is lost first.
    pub(super) async fn hold<T>(mut self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            done = work => Some(done),
            _ = &mut self.displaced => None,
        }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut state = lock(&self.places.0);
        state.screen.end(self.ticket);
        state.holders.remove(&self.ticket);
    }
}
