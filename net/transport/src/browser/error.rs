//! Why a page got no link. A browser hides most causes, so the messages name the likely ones.

use std::fmt;

use crate::{Address, Transport};

/// Why a page could not reach a relay. The message is complete, and says what to do.
#[derive(Clone, Debug, thiserror::Error)]
pub struct BrowserError {
    pub(super) address: Address,
    pub(super) fault: Fault,
}

#[derive(Clone, Debug)]
pub(super) enum Fault {
    NoAnswer,
    NoSecureAnswer,
    Origin {
        origin: String,
    },
    Unavailable {
        status: u16,
    },
    NoRelay,
    Version {
        version: f64,
    },
    NotForPages(Transport),
    NoWebPort,
    NoWebTransport {
        obstacle: &'static str,
    },
    /// At a QUIC port that was named outright.
    NoSession {
        cause: String,
        has_hashes: bool,
        origin: String,
    },
    /// The web port answered. A transport that was not wanted has no cause.
    NoLink {
        webtransport: Option<String>,
        websocket: Option<String>,
        quic_port: Option<u16>,
    },
}

impl BrowserError {
    pub(crate) fn is_transient(&self) -> bool {
        use Fault::{NoAnswer, NoLink, NoSecureAnswer, NoSession, Origin, Unavailable};
        // A relay that comes back between two requests looks like one that refuses the origin.
        matches!(
            self.fault,
            NoAnswer
                | NoSecureAnswer
                | Origin { .. }
                | Unavailable { .. }
                | NoSession { .. }
                | NoLink { .. }
        )
    }
}

impl fmt::Display for BrowserError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (address, port) = (&self.address, self.address.port());
        match &self.fault {
            Fault::NoAnswer => write!(
                f,
                "no answer from {address}. Likely causes: no relay is running there with `--web`, \
                 the address or port is wrong, or a firewall does not pass TCP port {port}"
            ),
            Fault::NoSecureAnswer => write!(
                f,
                "no answer over HTTPS from {address}. Either no relay is running there with \
                 `--web`, or it has no certificate that this browser trusts. A page or a link \
                 with https cannot fall back to plain HTTP (mixed content): give the relay a real \
                 certificate, open the page that it serves itself, or use the link with `quic=` \
                 and `cert=` that it logs"
            ),
            Fault::Origin { origin } => write!(
                f,
                "{address} answers, but does not admit pages from {origin}. If it is a relay, its \
                 host must add {origin} to the allowed origins"
            ),
            Fault::Unavailable { status } => write!(
                f,
                "{address} answered with HTTP status {status}: the relay is busy or has stopped"
            ),
            Fault::NoRelay => write!(
                f,
                "{address} is a web server, but no relay. Name the relay in the link, as in \
                 `?relay=HOST:PORT` with the port of its `--web`"
            ),
            Fault::Version { version } => write!(
                f,
                "the relay at {address} is of another release than this page (its relay.json has \
                 version {version}). Reload the page, or ask its host for the right link"
            ),
            Fault::NotForPages(transport) => {
                write!(f, "a page cannot use {transport}: choose webtransport or websocket")
            }
            Fault::NoWebPort => write!(
                f,
                "{address} is a QUIC port, which takes no WebSocket: name the relay's web port"
            ),
            Fault::NoWebTransport { obstacle } => write!(
                f,
                "cannot reach {address} over WebTransport: {obstacle}. A link with \
                 `relay=HOST:PORT` and no `transport=` can use a WebSocket instead"
            ),
            Fault::NoSession { cause, has_hashes, origin } => {
                let certificate = match has_hashes {
                    true => "the link's `cert=` has expired, as it does within 14 days",
                    false => "the link lacks the `cert=` of a relay with no real certificate",
                };
                write!(
                    f,
                    "cannot reach {address} over WebTransport ({cause}). Likely causes: \
                     {certificate} (ask for the link that the relay now logs), no relay is \
                     running there, it does not admit pages from {origin}, or this network does \
                     not pass UDP port {port}"
                )
            }
            Fault::NoLink { webtransport, websocket, quic_port } => {
                write!(f, "the relay at {address} answers, but no link to it could be made")?;
                if let Some(cause) = webtransport {
                    let port = quic_port.map(|port| format!(", on UDP port {port}"));
                    write!(f, ". WebTransport{}: {cause}", port.unwrap_or_default())?;
                }
                match websocket {
                    Some(cause) => write!(
                        f,
                        ". WebSocket: {cause}. The relay may be full, or a proxy may not pass \
                         WebSockets"
                    ),
                    None => f.write_str(". Leave out `transport=` to let a WebSocket stand in"),
                }
            }
        }
    }
}
