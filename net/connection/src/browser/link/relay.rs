//! Which relay a link leads to.

use std::fmt;

use retick_transport::{Address, Fingerprint};

use super::query::{Query, fault};
use crate::Error;
use crate::secret::hex;

const HTTPS_PORT: u16 = 443;

/// It prints as the place that a player's key is made for. That covers all that decides who
/// answers, so that no link can take one relay's key to another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::browser) struct Relay {
    pub(super) address: Address,
    /// Set if `address` is a QUIC port.
    pub(in crate::browser) certificate_hashes: Option<Vec<[u8; 32]>>,
    pub(super) is_named: bool,
    pub(in crate::browser) is_https_only: bool,
}

impl Relay {
    /// `page` is the link up to its query.
    pub(super) fn of(page: &str, query: &Query) -> Result<Self, Error> {
        let (web, quic) = (query.value::<String>("relay")?, query.value::<Address>("quic")?);
        let is_named = web.is_some() || quic.is_some();
        let names_https = web.as_ref().is_some_and(|web| web.starts_with("https://"));
        let (address, certificate_hashes) = match (web, quic, query.value::<String>("cert")?) {
            (Some(_), Some(_), _) => return Err(fault("quic", "give it or `relay`, not both")),
            (_, None, Some(_)) => return Err(fault("cert", "it goes with `quic`")),
            (None, Some(address), hashes) => (address, Some(parse_hashes(hashes.as_deref())?)),
            (Some(web), None, None) => (named(page, &web)?, None),
            (None, None, None) => (own(page)?, None),
        };
        if address.port() == 0 {
            let key = if certificate_hashes.is_some() { "quic" } else { "relay" };
            return Err(fault(key, "use the port that the relay printed when it started, not 0"));
        }
        let is_https_only = names_https || address.port() == HTTPS_PORT;
        Ok(Self { address, certificate_hashes, is_named, is_https_only })
    }
}

impl fmt::Display for Relay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address.fmt(f)?;
        let Some(hashes) = &self.certificate_hashes else { return Ok(()) };
        write!(f, " quic {}", hex(hashes.as_flattened()))
    }
}

fn parse_hashes(list: Option<&str>) -> Result<Vec<[u8; 32]>, Error> {
    let why = "a hash is 64 hex digits, and commas go between hashes. Was the link cut short?";
    (list.into_iter().flat_map(|list| list.split(',')))
        .map(|hash| hash.parse::<Fingerprint>().map(|hash| *hash.as_bytes()))
        .collect::<Result<_, _>>()
        .map_err(|_| fault("cert", why))
}

/// The usual port of the scheme that `url` starts with, and what follows the scheme.
fn split_scheme(url: &str) -> Option<(u16, &str)> {
    let secure = url.strip_prefix("https://").map(|rest| (HTTPS_PORT, rest));
    secure.or_else(|| url.strip_prefix("http://").map(|rest| (80, rest)))
}

fn own(page: &str) -> Result<Address, Error> {
    let (port, rest) = split_scheme(page).ok_or_else(|| {
        let text = "this page is not from a web server, so the link must name a relay: add \
                    `?relay=HOST:PORT`";
        Error::Usage(text.to_owned())
    })?;
    let authority = rest.split('/').next().unwrap_or_default();
    with_port(authority.rsplit('@').next().unwrap_or_default(), port)
}

fn named(page: &str, relay: &str) -> Result<Address, Error> {
    if page.starts_with("https://") && relay.starts_with("http://") {
        let why = "a page from https cannot reach a relay over plain HTTP (mixed content). Give \
                   the relay a real certificate, open the page that it serves itself, or use the \
                   link with `quic=` and `cert=` that it logs";
        return Err(fault("relay", why));
    }
    let (port, host) = split_scheme(relay).unwrap_or((HTTPS_PORT, relay));
    with_port(host.strip_suffix('/').unwrap_or(host), port)
}

fn with_port(host: &str, usual_port: u16) -> Result<Address, Error> {
    let address: Address = host.parse().map_err(|why| fault("relay", why))?;
    let has_port = match host.split_once(']') {
        Some((_, rest)) => !rest.is_empty(),
        None => host.matches(':').count() == 1,
    };
    Ok(if has_port { address } else { address.with_port(usual_port) })
}
