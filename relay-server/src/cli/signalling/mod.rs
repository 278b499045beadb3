//! `--signal`: where the peers of a WebRTC match find each other, in matchbox's protocol.
//!
//! The messages are `matchbox_protocol`'s. The server is not `matchbox_signaling`, which has no way
//! to bound its sockets, the size of a message or what waits for a slow reader.

mod conversation;
mod door;
mod limits;
mod metrics;
mod rooms;

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use retick_transport::Address;
use retick_transport::websocket::listen_tcp;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::timeout;
use tracing::info;

pub(super) use self::limits::SignalLimits;
use self::metrics::Metrics;
use self::rooms::Rooms;
use super::settings::Settings;

/// Peers that have said nothing for this long are connected, and need the server no more.
const SETTLE_TIME: Duration = Duration::from_secs(2);
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(2);

/// A port that is bound, and not served yet.
pub(super) struct Port {
    listener: TcpListener,
    local: SocketAddr,
}

/// What the server's tasks share.
pub(super) struct Signalling {
    limits: SignalLimits,
    exempt_loopback: bool,
    behind_proxy: bool,
    rooms: Mutex<Rooms>,
    metrics: Metrics,
    /// Each conversation holds a receiver until it has said goodbye.
    is_stopping: watch::Sender<bool>,
}

impl Port {
    pub(super) fn bind(address: &Address) -> Result<Self, String> {
        let bound = Self::try_bind(address);
        bound.map_err(|error| format!("cannot serve --signal on TCP {address}: {error}"))
    }

    fn try_bind(address: &Address) -> io::Result<Self> {
        let listener = TcpListener::from_std(listen_tcp(address)?)?;
        Ok(Self { local: listener.local_addr()?, listener })
    }

    /// Serves on the current runtime, and logs the command that friends type.
    pub(super) fn serve(self, settings: &Settings, client_command: &str) -> Arc<Signalling> {
        let Self { listener, local } = self;
        info!("signalling at ws://{local}/");
        // Only the operator knows the proxy's URL.
        if !settings.signal_behind_proxy {
            for address in super::invitation::reachable(local, settings) {
                super::invitation::log_for_peers(client_command, &address);
            }
        }
        let signalling = Arc::new(Signalling {
            limits: settings.signal_limits.clone(),
            exempt_loopback: settings.limits.exempt_loopback,
            behind_proxy: settings.signal_behind_proxy,
            rooms: Mutex::default(),
            metrics: Metrics::default(),
            is_stopping: watch::Sender::new(false),
        });
        tokio::spawn(door::serve(listener, signalling.clone()));
        signalling
    }
}

impl Signalling {
    fn rooms(&self) -> MutexGuard<'_, Rooms> {
        self.rooms.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// OpenMetrics text, without the line that ends it.
    pub(super) fn metrics(&self) -> String {
        let (rooms, peers) = self.rooms().counts();
        self.metrics.encode(rooms, peers)
    }

    /// Refuses newcomers from now on.
    pub(super) fn drain(&self) {
        self.rooms().is_draining = true;
    }

    /// Whether some peers seem to be in the middle of connecting to each other.
    pub(super) fn is_busy(&self) -> bool {
        self.rooms().last_introduction.is_some_and(|last| last.elapsed() < SETTLE_TIME)
    }

    /// Tells each peer that the server stops. None is told that the others have left, because their
    /// matches go on.
    pub(super) async fn stop(&self) {
        self.drain();
        self.is_stopping.send_replace(true);
        let _ = timeout(GOODBYE_TIMEOUT, self.is_stopping.closed()).await;
    }
}
