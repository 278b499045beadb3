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
use socket2::SockRef;
use tokio::net::{TcpListener, TcpSocket, lookup_host};
use tokio::sync::watch;
use tokio::time::timeout;
use tracing::info;

pub(super) use self::limits::SignalLimits;
use self::metrics::Metrics;
use self::rooms::Rooms;
use super::settings::Settings;
use crate::addresses;

const ACCEPT_BACKLOG: u32 = 1024;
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
    pub(super) async fn bind(address: &Address) -> Result<Self, String> {
        let bound = Self::try_bind(address).await;
        bound.map_err(|error| format!("cannot serve --signal on TCP {address}: {error}"))
    }

    async fn try_bind(address: &Address) -> io::Result<Self> {
        // Of a name's addresses, IPv4 is the one that every client tries.
        let found = lookup_host(address.to_string()).await?.min_by_key(SocketAddr::is_ipv6);
        let wanted = found.ok_or(io::ErrorKind::AddrNotAvailable)?;
        let socket = if wanted.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
        if wanted.is_ipv6() {
            // Systems differ in their default.
            SockRef::from(&socket).set_only_v6(!wanted.ip().is_unspecified())?;
        }
        // A restart must not wait for old connections. On Windows this would share the port instead.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(wanted)?;
        Ok(Self { local: socket.local_addr()?, listener: socket.listen(ACCEPT_BACKLOG)? })
    }

    /// Serves on the current runtime, and logs the command that friends type.
    pub(super) fn serve(self, settings: &Settings, client_command: &str) -> Arc<Signalling> {
        let Self { listener, local } = self;
        info!("signalling at ws://{local}/");
        let public = settings.public_addr.as_ref().and_then(|public| public.at_port(local.port()));
        let own = || addresses::to_share(local).into_iter().map(Address::from).collect();
        // Only the operator knows the proxy's URL.
        if !settings.signal_behind_proxy {
            for address in public.map_or_else(own, |public| vec![public]) {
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
