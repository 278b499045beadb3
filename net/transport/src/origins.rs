//! Which web pages may connect.

use std::sync::Arc;

use crate::Address;
use crate::address::Place;

/// The sites whose pages may open a link.
///
/// This keeps other sites from using a relay through their visitors' browsers. It is no access
/// control: a program that is not a browser can name any origin, or none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origins {
    only: Option<Arc<[Origin]>>,
    own_page_port: Option<u16>,
    own_host: Option<Address>,
}

impl Origins {
    /// Every page. This is the default.
    pub fn any() -> Self {
        Self::default()
    }

    /// Only pages from these origins, such as `https://example.com` or `http://localhost:8080`,
    /// and the relay's own.
    pub fn only(origins: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, OriginError> {
        let parse = |text: &str| Origin::parse(text).ok_or_else(|| OriginError(text.to_owned()));
        let only =
            origins.into_iter().map(|text| parse(text.as_ref())).collect::<Result<_, _>>()?;
        Ok(Self { only: Some(only), ..Self::default() })
    }

    /// Names the TCP port on which the relay serves its own page, so that this page is also
    /// recognized on the relay's other ports.
    #[must_use]
    #[doc(hidden)]
    pub fn with_own_page_port(self, port: u16) -> Self {
        Self { own_page_port: Some(port), ..self }
    }

    /// Names the relay's host; the port is ignored. Its own page is then recognized only under that
    /// name, `localhost` or an IP address. Without this, a site that points its own DNS name at the
    /// relay can pass for that page.
    #[must_use]
    #[doc(hidden)]
    pub fn with_own_host(self, address: &Address) -> Self {
        Self { own_host: Some(address.with_port(0)), ..self }
    }

    /// Whether this `Origin` header is allowed. A request with none is a native client's, and is.
    pub fn allows(&self, origin: Option<&str>) -> bool {
        let (Some(only), Some(origin)) = (&self.only, origin) else { return true };
        Origin::parse(origin).is_some_and(|origin| only.contains(&origin))
    }

    /// As [`allows`](Self::allows), and also true for the relay's own page. `host` is what the
    /// request was addressed to: its `Host` or `:authority`.
    #[doc(hidden)]
    pub fn allows_request(&self, origin: Option<&str>, host: &str) -> bool {
        let is_own = |page: Origin| {
            with_default_port(host, page.is_secure).is_some_and(|host| {
                let own_page = self.own_page_port.map(|port| host.with_port(port));
                self.may_be_own(&host) && (page.address == host || Some(page.address) == own_page)
            })
        };
        self.allows(origin) || origin.and_then(Origin::parse).is_some_and(is_own)
    }

    fn may_be_own(&self, host: &Address) -> bool {
        let Place::Name { name, .. } = &host.0 else { return true };
        name == "localhost" || self.own_host.as_ref().is_none_or(|own| *own == host.with_port(0))
    }
}

#[derive(Debug, PartialEq, Eq)]
struct Origin {
    is_secure: bool,
    address: Address,
}

impl Origin {
    fn parse(text: &str) -> Option<Self> {
        let (scheme, rest) = text.trim().split_once("://")?;
        let is_secure = match scheme.to_ascii_lowercase().as_str() {
            "https" => true,
            "http" => false,
            _ => return None,
        };
        let address = with_default_port(rest.strip_suffix('/').unwrap_or(rest), is_secure)?;
        Some(Self { is_secure, address })
    }
}

fn with_default_port(host: &str, is_secure: bool) -> Option<Address> {
    let address: Address = host.parse().ok()?;
    let has_port = host.contains(':') && !host.ends_with(']');
    Some(if has_port { address } else { address.with_port(if is_secure { 443 } else { 80 }) })
}

/// Text that is not an origin.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not an origin: write it as https://example.com or http://localhost:8080, with no \
     path and no wildcard"
)]
pub struct OriginError(String);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_listed_scheme_host_and_port_is_allowed() {
        let origins = Origins::only(["HTTPS://Example.com:443/", "http://[::1]:8080"]).unwrap();
        for (origin, allowed) in [
            ("https://example.com", true),
            ("http://[::1]:8080", true),
            ("http://[::1]", false),
            ("http://example.com:443", false),
            ("https://example.com:444", false),
            ("https://example.com.test", false),
            ("https://www.example.com", false),
            ("null", false),
            ("", false),
        ] {
            assert_eq!(origins.allows(Some(origin)), allowed, "{origin}");
            assert!(Origins::any().allows(Some(origin)));
        }
        assert!(origins.allows(None));
    }

    #[test]
    fn the_relays_own_page_is_allowed_on_each_of_its_ports() {
        let origins = Origins::only([""; 0]).unwrap().with_own_page_port(8080);
        for (origin, host, allowed) in [
            ("https://relay.test", "relay.test", true),
            ("http://relay.test:8080", "relay.test:40000", true),
            ("http://relay.test:8081", "relay.test:40000", false),
            ("http://other.test:8080", "relay.test:40000", false),
        ] {
            assert_eq!(origins.allows_request(Some(origin), host), allowed, "{origin}");
        }
    }

    #[test]
    fn another_name_for_a_relay_that_knows_its_own_is_not_its_page() {
        let origins = Origins::only([""; 0]).unwrap().with_own_host(&"relay.test".parse().unwrap());
        for (host, allowed) in [
            ("relay.test:80", true),
            ("localhost", true),
            ("10.0.0.1", true),
            ("other.test", false),
        ] {
            assert_eq!(origins.allows_request(Some(&format!("http://{host}")), host), allowed);
        }
    }

    #[test]
    fn what_could_never_match_is_an_error() {
        for text in ["example.com", "https://example.com/game", "https://*.example.com", "*"] {
            assert_eq!(Origins::only([text]), Err(OriginError(text.into())));
        }
    }
}
