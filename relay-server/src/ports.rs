//! Opening a relay's listeners.

use std::error::Error;
use std::fmt;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use retick_transport::quic::{Certificates, PortCounters, QuicListener, RelayKey};
use retick_transport::{Address, Limits, Listener, Origins};

use crate::web::{Pages, RelaySite};
use crate::{RelayOptions, StartError};

const HTTPS_PORT: u16 = 443;

type Opened = Result<Box<dyn Listener>, Box<dyn Error + Send + Sync>>;
type Open = dyn Fn(&RelayKey, Limits) -> Opened + Send + Sync;

/// Opens a listener that is not one of the relay's own.
#[derive(Clone)]
pub(crate) struct Opener(pub(crate) Arc<Open>);

impl fmt::Debug for Opener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Opener").finish_non_exhaustive()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Counters {
    pub(crate) quic: PortCounters,
    pub(crate) web: PortCounters,
}

/// What is known of the open ports.
#[derive(Default)]
pub(crate) struct Ports {
    pub(crate) quic: Option<SocketAddr>,
    pub(crate) web: Option<SocketAddr>,
    pub(crate) certificates: Option<Certificates>,
    pub(crate) counters: Counters,
}

pub(crate) fn open(
    game: &'static str,
    options: &RelayOptions,
    key: &RelayKey,
    data_dir: Option<&Path>,
    pages: Pages,
) -> Result<(Ports, Vec<Box<dyn Listener>>), StartError> {
    let (mut ports, limits) = (Ports::default(), options.limits.for_links());
    let mut listeners = Vec::new();
    for Opener(open) in &options.listeners {
        listeners.push(open(key, limits).map_err(StartError::Listener)?);
    }
    if options.bind.is_none() && options.web.bind.is_none() {
        return Ok((ports, listeners));
    }
    let certificates = options.web.certificates(key, data_dir)?;
    let quic_port = Arc::new(OnceLock::new());
    if let Some(address) = &options.web.bind {
        let (certificates, quic_port) = (certificates.clone(), quic_port.clone());
        let listener =
            RelaySite { game, certificates, quic_port, pages }.listen(address, options)?;
        (ports.web, ports.counters.web) = (Some(listener.local_address()), listener.counters());
        listeners.push(Box::new(listener));
    }
    if let Some(address) = &options.bind {
        let page_port =
            |web: SocketAddr| if options.web.is_behind_proxy { HTTPS_PORT } else { web.port() };
        let origins = options.allowed_origins();
        let origins =
            ports.web.map(page_port).into_iter().fold(origins, Origins::with_own_page_port);
        let settings = options.port_settings();
        let listener = QuicListener::bind_with_web_transport(
            address,
            &certificates,
            origins,
            limits,
            settings,
        )?;
        (ports.quic, ports.counters.quic) = (Some(listener.local_address()), listener.counters());
        listeners.push(Box::new(listener));
    }
    let public_port = options.public_address.as_ref().map(Address::port);
    quic_port.get_or_init(|| ports.quic.map(|own| public_port.unwrap_or(own.port())));
    ports.certificates = Some(certificates);
    Ok((ports, listeners))
}
