//! Where peers meet, and which servers help them past NAT.

use std::fmt;
use std::net::Ipv6Addr;

use matchbox_socket::RtcIceServerConfig;
use retick_connection::Name;
use url::Url;

/// That of a relay, whose `--signal` has the same default.
const DEFAULT_SIGNAL_PORT: u16 = 40000;
const DEFAULT_ICE_PORT: u16 = 3478;

/// A room at a signalling server, with the STUN and TURN servers to use. By default there are none.
///
/// It prints as the room's URL, without a query, which may hold a secret.
#[derive(Clone)]
pub struct WebRtcOptions {
    url: Url,
    stun: Vec<String>,
    turn: Vec<String>,
    turn_login: Option<(String, String)>,
}

/// Why a URL, a server's address or a login cannot be used. It prints as a sentence for the player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct WebRtcOptionsError(pub(super) String);

impl WebRtcOptions {
    /// `url` is `ws://host:port/ROOM` or `wss://host/ROOM`. With no scheme it is `ws://`, and the
    /// port defaults to 40000.
    pub fn new(url: &str) -> Result<Self, WebRtcOptionsError> {
        let text = url.trim();
        let bad = |fault: &dyn fmt::Display| {
            let shown = without_secrets(text);
            WebRtcOptionsError(format!(
                "{shown:?} is no URL like ws://example.com:40000/ROOM: {fault}"
            ))
        };
        let url = match text.contains("://") {
            true => Url::parse(text),
            false => with_host("ws", text, DEFAULT_SIGNAL_PORT),
        };
        let mut url = url.map_err(|fault| bad(&fault))?;
        if !matches!(url.scheme(), "ws" | "wss") {
            return Err(bad(&"it must begin with ws:// or wss://"));
        } else if url.port() == Some(0) {
            return Err(bad(&"nothing listens at port 0"));
        } else if !url.username().is_empty() || url.password().is_some() {
            return Err(WebRtcOptionsError(
                "a signalling server's URL cannot hold a login".to_owned(),
            ));
        }
        url.set_fragment(None);
        Ok(Self { url, stun: Vec::new(), turn: Vec::new(), turn_login: None })
    }

    /// Adds `room` to a URL that has no path, or that ends in a slash. Any other URL names a room
    /// itself, and then only that room or the default one is accepted here.
    pub fn room(mut self, room: &Name) -> Result<Self, WebRtcOptionsError> {
        let name = room.as_str();
        if matches!(name.trim_matches('/'), "" | "." | "..") {
            return Err(WebRtcOptionsError(format!("a URL cannot name the room {name:?}")));
        }
        let mut named = self.url.clone();
        named.path_segments_mut().expect("a ws URL has a path").pop().push(name);
        if self.url.path().ends_with('/') {
            self.url = named;
        } else if named != self.url && *room != Name::default_room() {
            return Err(WebRtcOptionsError(format!(
                "{self} names a room, and {name:?} is another: give only one of them"
            )));
        }
        Ok(self)
    }

    /// Adds a STUN server: `host`, `host:port` or `stun:host:port`. The port defaults to 3478.
    pub fn stun(mut self, server: &str) -> Result<Self, WebRtcOptionsError> {
        self.stun.push(ice_url("stun", server)?);
        Ok(self)
    }

    /// Adds a TURN server, written as a STUN server is. All of them share the last login given.
    pub fn turn(
        mut self,
        server: &str,
        user: &str,
        password: &str,
    ) -> Result<Self, WebRtcOptionsError> {
        self.turn.push(ice_url("turn", server)?);
        if user.is_empty() || password.is_empty() {
            return Err(WebRtcOptionsError("a TURN server needs a user and a password".to_owned()));
        }
        self.turn_login = Some((user.to_owned(), password.to_owned()));
        Ok(self)
    }

    pub(super) fn url(&self) -> &str {
        self.url.as_str()
    }

    /// Never matchbox's default, which names public servers.
    pub(super) fn ice_servers(&self) -> RtcIceServerConfig {
        let (username, credential) = self.turn_login.clone().unzip();
        RtcIceServerConfig { urls: [&self.stun[..], &self.turn].concat(), username, credential }
    }

    /// What to try when peers cannot reach each other.
    pub(super) fn advice(&self) -> &'static str {
        match (self.stun.is_empty(), self.turn.is_empty()) {
            (true, true) => "peers on different networks need a STUN server (--stun)",
            (false, true) => "check the STUN server, or add a TURN server (--turn)",
            (_, false) => "check the TURN server and its login, and that firewalls let UDP pass",
        }
    }
}

/// What can be shown of an address that may hold a login or a query.
pub(super) fn without_secrets(text: &str) -> &str {
    let start = text.rfind('@').map_or(0, |at| at + 1);
    text.get(start..text.find('?').unwrap_or(text.len())).unwrap_or("...")
}

/// For a `text` that has no scheme, and perhaps no port.
fn with_host(scheme: &str, text: &str, port: u16) -> Result<Url, url::ParseError> {
    let (host, rest) = text.split_at(text.find(['/', '?']).unwrap_or(text.len()));
    Url::parse(&match host {
        _ if host.parse::<Ipv6Addr>().is_ok() => format!("{scheme}://[{host}]:{port}{rest}"),
        _ if host.ends_with(']') || !host.contains(':') => {
            format!("{scheme}://{host}:{port}{rest}")
        }
        _ => format!("{scheme}://{text}"),
    })
}

/// Checked here, because matchbox panics on one that WebRTC refuses.
fn ice_url(scheme: &str, text: &str) -> Result<String, WebRtcOptionsError> {
    let bad = |fault: &str| {
        let shown = without_secrets(text);
        WebRtcOptionsError(format!("{shown:?} is no {} server: {fault}", scheme.to_uppercase()))
    };
    let text = text.trim();
    if text.starts_with(&format!("{scheme}s:")) || text.ends_with("?transport=tcp") {
        return Err(bad("only UDP is supported"));
    }
    let address = text.strip_prefix(&format!("{scheme}:")).unwrap_or(text);
    let address = address.strip_suffix("?transport=udp").unwrap_or(address);
    let url = with_host("ws", address, DEFAULT_ICE_PORT)
        .ok()
        .filter(|url| !address.contains(['/', '\\', '?', '#', '@']) && url.port() != Some(0));
    let parts = url.as_ref().and_then(|url| url.host_str().zip(url.port_or_known_default()));
    let (host, port) = parts.ok_or_else(|| bad("write it as host or host:port"))?;
    Ok(format!("{scheme}:{host}:{port}"))
}

impl fmt::Display for WebRtcOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.url[..url::Position::AfterPath])
    }
}

/// Without the TURN login.
impl fmt::Debug for WebRtcOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("WebRtcOptions");
        fields.field("url", &self.to_string()).field("stun", &self.stun).field("turn", &self.turn);
        fields.finish_non_exhaustive()
    }
}
