//! The relay's UDP port.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::{fmt, io};

use quinn::{Endpoint, TokioRuntime};
use tokio::sync::oneshot;
use tokio::task::JoinSet;

use super::io_thread::IoThread;
use super::port::{Port, Protocols};
use super::screen::Screen;
use super::{PortCounters, PortSettings, RelayKey, plain_socket, resolve, socket, tuning};
use crate::accept::{AcceptQueue, QueueListener, forward_listener};
use crate::{Address, Limits};

/// Listens for QUIC clients on one UDP port.
pub struct QuicListener {
    links: QueueListener,
    local_address: SocketAddr,
    counters: PortCounters,
}

impl QuicListener {
    /// Starts listening. Port 0 picks a free port.
    ///
    /// [`Address::all_interfaces`] takes IPv6 and IPv4, and `0.0.0.0` only IPv4. For a host name,
    /// which this blocks to look up, it binds the first of its addresses that this machine has.
    pub fn bind(address: &Address, key: &RelayKey, limits: Limits) -> Result<Self, BindError> {
        Self::bind_with(address, key, limits, PortSettings::default())
    }

    /// As [`bind`](Self::bind), with other than the default settings.
    #[doc(hidden)]
    pub fn bind_with(
        address: &Address,
        key: &RelayKey,
        limits: Limits,
        settings: PortSettings,
    ) -> Result<Self, BindError> {
        Self::bind_for(Protocols::default(), address, key, limits, settings)
    }

    /// As [`bind_with`](Self::bind_with), and also takes WebTransport sessions from the pages that
    /// `origins` allows, and from native clients. Both kinds count against the same limits.
    #[cfg(feature = "webtransport")]
    #[doc(hidden)]
    pub fn bind_with_web_transport(
        address: &Address,
        certificates: &super::Certificates,
        origins: crate::Origins,
        limits: Limits,
        settings: PortSettings,
    ) -> Result<Self, BindError> {
        let web = Some(Arc::new(super::web::Gate::new(certificates, origins, &limits)));
        Self::bind_for(Protocols { web }, address, certificates.key(), limits, settings)
    }

    fn bind_for(
        protocols: Protocols,
        address: &Address,
        key: &RelayKey,
        limits: Limits,
        settings: PortSettings,
    ) -> Result<Self, BindError> {
        Self::start(protocols, address, key, limits, settings).map_err(|cause| {
            let address = address.clone();
            match cause.kind() {
                io::ErrorKind::AddrInUse => BindError::PortInUse { address },
                io::ErrorKind::AddrNotAvailable => BindError::NotThisMachine { address },
                _ => BindError::Io { address, cause },
            }
        })
    }

    /// The address that it bound, with the real port.
    pub fn local_address(&self) -> SocketAddr {
        self.local_address
    }

    /// A way to read its figures, which stays valid wherever the listener is moved.
    #[doc(hidden)]
    pub fn counters(&self) -> PortCounters {
        self.counters.clone()
    }

    fn start(
        protocols: Protocols,
        address: &Address,
        key: &RelayKey,
        limits: Limits,
        settings: PortSettings,
    ) -> io::Result<Self> {
        let socket = socket::bind_listening(&resolve::resolve(address)?)?;
        let local_address = socket.local_addr()?;
        let queue = Arc::new(AcceptQueue::default());
        let thread = IoThread::start("retick-listen", settings.threads(), {
            let queue = queue.clone();
            move || queue.finish()
        })?;
        let runtime = thread.runtime.clone();
        let _entered = runtime.enter();
        let config = Some(tuning::server(key, &limits));
        let counters = PortCounters::default();
        let port = Port {
            endpoint: Endpoint::new_with_abstract_socket(
                tuning::relay_endpoint(key),
                config,
                plain_socket::wrap(socket)?,
                Arc::new(TokioRuntime),
            )?,
            protocols,
            queue: queue.clone(),
            fingerprint: key.fingerprint(),
            limits,
            screen: Screen::new(settings),
            counters: counters.clone(),
            handshakes: JoinSet::new(),
            aborts: HashMap::new(),
            links: JoinSet::new(),
            thread,
        };
        let (stop, stopped) = oneshot::channel();
        runtime.spawn(port.serve(stopped));
        Ok(Self { links: QueueListener::new(queue, stop), local_address, counters })
    }
}

forward_listener!(QuicListener);

impl fmt::Debug for QuicListener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QuicListener").field("address", &self.local_address).finish_non_exhaustive()
    }
}

/// Why a listener could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BindError {
    /// Another socket has the port.
    #[error(
        "cannot listen on {address}: UDP port {} is already in use, perhaps by another relay. Stop \
         that program, or choose another port with `--bind`",
        address.port()
    )]
    #[non_exhaustive]
    PortInUse {
        /// The address as given.
        address: Address,
    },
    /// Another socket has the TCP port.
    #[error(
        "cannot listen on {address}: TCP port {} is already in use. Stop that program, or choose \
         another port with `--web`",
        address.port()
    )]
    #[non_exhaustive]
    TcpPortInUse {
        /// The address as given.
        address: Address,
    },
    /// No interface has the address.
    #[error(
        "cannot listen on {address}: it is not an address of this machine. Behind a router, listen \
         on all interfaces and forward the port"
    )]
    #[non_exhaustive]
    NotThisMachine {
        /// The address as given.
        address: Address,
    },
    /// Anything else, such as a name that does not resolve or a port that needs privileges.
    #[error("cannot listen on {address}: {cause}")]
    #[non_exhaustive]
    Io {
        /// The address as given.
        address: Address,
        /// What the system said.
        cause: io::Error,
    },
}
