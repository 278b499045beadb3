//! A page's way to a link.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::Duration;

use send_wrapper::SendWrapper;

use super::alarm::within;
use super::error::{BrowserError, Fault};
use super::link::BrowserLink;
use super::{directions, js, websocket, webtransport};
use crate::{Address, ConnectError, Connecting, Connector, Limits, Link, Transport};

/// How long WebTransport is tried alone. Blocked UDP gives no sign, so waiting is the only test.
const HEAD_START: Duration = Duration::from_secs(1);
const OPEN_TIMEOUT: Duration = Duration::from_secs(5);

/// Reaches a relay from a web page.
///
/// It prefers WebTransport. If that is missing, fails or has not opened within a second, it also
/// tries a WebSocket, and takes whichever opens first. Each attempt decides anew.
#[derive(Clone, Debug)]
pub struct BrowserConnector {
    address: Address,
    /// Set if `address` is a QUIC port.
    certificate_hashes: Option<Vec<[u8; 32]>>,
    only: Option<Transport>,
    may_be_plain: bool,
    limits: Limits,
}

impl BrowserConnector {
    /// For the relay whose web port is at `address`. Each attempt first asks there for the QUIC
    /// port and the current certificates.
    pub fn new(address: Address) -> Self {
        Self {
            address,
            certificate_hashes: None,
            only: None,
            may_be_plain: true,
            limits: Limits::client(),
        }
    }

    /// For the relay whose QUIC port is at `address`, over WebTransport alone. Its certificate must
    /// have one of these SHA-256 hashes or, if there are none, be one that the browser trusts.
    pub fn at_quic_port(address: Address, certificate_hashes: Vec<[u8; 32]>) -> Self {
        Self { certificate_hashes: Some(certificate_hashes), ..Self::new(address) }
    }

    /// Tries no other transport.
    #[must_use]
    pub fn only(self, transport: Transport) -> Self {
        Self { only: Some(transport), ..self }
    }

    /// Demands HTTPS of the web port, as a page from https always does. Otherwise a page from plain
    /// HTTP tries that first, and may get a WebSocket that is not encrypted.
    #[must_use]
    pub fn https_only(self) -> Self {
        Self { may_be_plain: false, ..self }
    }

    /// In place of [`Limits::client`].
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    async fn attempt(&self) -> Result<BrowserLink, Fault> {
        let needs_webtransport = match (self.only, &self.certificate_hashes) {
            (Some(Transport::WebSocket), Some(_)) => return Err(Fault::NoWebPort),
            (Some(Transport::WebTransport), _) | (None, Some(_)) => true,
            (Some(Transport::WebSocket) | None, None) => false,
            (Some(other), _) => return Err(Fault::NotForPages(other)),
        };
        if let Some(obstacle) = webtransport::obstacle().filter(|_| needs_webtransport) {
            return Err(Fault::NoWebTransport { obstacle });
        }
        let Some(hashes) = &self.certificate_hashes else { return self.by_web_port().await };
        self.webtransport(Some(self.address.port()), hashes).await.map_err(|cause| {
            Fault::NoSession { cause, has_hashes: !hashes.is_empty(), origin: js::origin() }
        })
    }

    async fn by_web_port(&self) -> Result<BrowserLink, Fault> {
        let directions = directions::fetch(&self.address, self.may_be_plain).await?;
        let quic_port = directions.quic_port;
        let mut session = pin!(self.webtransport(quic_port, &directions.certificate_hashes));
        let socket = pin!(self.websocket(directions.is_encrypted));
        let outcome = match self.only {
            Some(Transport::WebTransport) => session.await.map_err(|cause| (Some(cause), None)),
            Some(_) => socket.await.map_err(|cause| (None, Some(cause))),
            None => match within(HEAD_START, session.as_mut()).await {
                Some(Ok(link)) => Ok(link),
                Some(Err(first)) => socket.await.map_err(|second| (Some(first), Some(second))),
                None => race(session, socket).await,
            },
        };
        outcome.map_err(|(webtransport, websocket)| Fault::NoLink {
            webtransport,
            websocket,
            quic_port,
        })
    }

    async fn webtransport(&self, port: Option<u16>, hashes: &[[u8; 32]]) -> Opened {
        if let Some(obstacle) = webtransport::obstacle() {
            return Err(obstacle.to_owned());
        }
        let host = self.address.with_port(port.ok_or("the relay has no UDP port")?);
        in_time(webtransport::open(&format!("https://{host}/retick"), hashes, self.limits)).await
    }

    async fn websocket(&self, is_encrypted: bool) -> Opened {
        let scheme = if is_encrypted { "wss" } else { "ws" };
        let url = format!("{scheme}://{}/retick/socket", self.address);
        in_time(websocket::open(&url, self.limits)).await
    }
}

impl Connector for BrowserConnector {
    fn connect(&self) -> Connecting {
        let this = self.clone();
        let mut attempt = SendWrapper::new(Box::pin(async move {
            match this.attempt().await {
                Ok(link) => Ok(Box::new(link) as Box<dyn Link>),
                Err(fault) => {
                    Err(ConnectError::Browser(BrowserError { address: this.address, fault }))
                }
            }
        }));
        Connecting::new(poll_fn(move |context| attempt.as_mut().poll(context)))
    }
}

type Opened = Result<BrowserLink, String>;
type Causes = (Option<String>, Option<String>);

async fn in_time(opening: impl Future<Output = Opened>) -> Opened {
    within(OPEN_TIMEOUT, opening).await.unwrap_or_else(|| Err("no answer".to_owned()))
}

/// The first link to open, or why neither did.
async fn race<'a>(
    mut first: Pin<&mut (dyn Future<Output = Opened> + 'a)>,
    mut second: Pin<&mut (dyn Future<Output = Opened> + 'a)>,
) -> Result<BrowserLink, Causes> {
    let mut causes: Causes = (None, None);
    poll_fn(|context| {
        for (opening, cause) in [(first.as_mut(), &mut causes.0), (second.as_mut(), &mut causes.1)]
        {
            match cause.is_none().then(|| opening.poll(context)) {
                Some(Poll::Ready(Ok(link))) => return Poll::Ready(Ok(link)),
                Some(Poll::Ready(Err(failure))) => *cause = Some(failure),
                Some(Poll::Pending) | None => {}
            }
        }
        match causes {
            (Some(_), Some(_)) => Poll::Ready(Err(causes.clone())),
            _ => Poll::Pending,
        }
    })
    .await
}
