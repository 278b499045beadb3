//! Addresses as people type them, and as peers have them.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::str::FromStr;

/// The port of an [`Address`] that names none.
pub const DEFAULT_PORT: u16 = 40000;

const MAX_NAME_BYTES: usize = 253;
const MAX_LABEL_BYTES: usize = 63;

/// Where a relay is: `host`, `host:port`, `[v6]:port`, or a bare IPv4 or IPv6 address.
///
/// Spellings of one address are equal and print alike, always with the port. Parsing resolves no
/// name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address(pub(crate) Place);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Socket(SocketAddr),
    Name { name: String, port: u16 },
}

impl Address {
    /// `[::]:port`, on which a listener takes both IPv6 and IPv4, or IPv4 alone without IPv6.
    pub fn all_interfaces(port: u16) -> Self {
        SocketAddr::from((Ipv6Addr::UNSPECIFIED, port)).into()
    }

    /// The same host with another port.
    #[must_use]
    pub fn with_port(&self, port: u16) -> Self {
        let mut place = self.0.clone();
        match &mut place {
            Place::Socket(socket) => socket.set_port(port),
            Place::Name { port: own, .. } => *own = port,
        }
        Self(place)
    }

    /// The port.
    pub fn port(&self) -> u16 {
        match &self.0 {
            Place::Socket(socket) => socket.port(),
            Place::Name { port, .. } => *port,
        }
    }
}

impl From<SocketAddr> for Address {
    fn from(socket: SocketAddr) -> Self {
        Self(Place::Socket(canonical(socket)))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Place::Socket(socket) => socket.fmt(f),
            Place::Name { name, port } => write!(f, "{name}:{port}"),
        }
    }
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        parse(text.trim()).map_err(|fault| AddressError { text: text.to_owned(), fault })
    }
}

/// Text that is not an [`Address`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not an address: {fault}")]
pub struct AddressError {
    text: String,
    fault: Fault,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Fault {
    #[error("the host is missing; write host, host:port or [v6]:port")]
    NoHost,
    #[error("it looks like a URL; write only host or host:port")]
    Url,
    #[error("the port must be a number from 0 to 65535")]
    Port,
    #[error("an IPv4 address is four numbers from 0 to 255, with no leading zeros")]
    Ipv4,
    #[error("write an IPv6 address as 2001:db8::1, or with a port as [2001:db8::1]:40000")]
    Ipv6,
    #[error("a host name cannot contain {0:?}")]
    Character(char),
    #[error(
        "a host name has at most {MAX_NAME_BYTES} characters, with 1 to {MAX_LABEL_BYTES} between dots"
    )]
    Length,
}

fn parse(text: &str) -> Result<Address, Fault> {
    if text.contains('/') {
        return Err(Fault::Url);
    }
    if let Some(bracketed) = text.strip_prefix('[') {
        let (ip, rest) = bracketed.split_once(']').ok_or(Fault::Ipv6)?;
        return match rest.strip_prefix(':') {
            Some(port) => parse_ipv6(ip, parse_port(port)?),
            None if rest.is_empty() => parse_ipv6(ip, DEFAULT_PORT),
            None => Err(Fault::Ipv6),
        };
    }
    match text.split_once(':') {
        Some((_, rest)) if rest.contains(':') => parse_ipv6(text, DEFAULT_PORT),
        Some((host, port)) => parse_host(host, parse_port(port)?),
        None => parse_host(text, DEFAULT_PORT),
    }
}

fn parse_port(text: &str) -> Result<u16, Fault> {
    text.parse().map_err(|_| Fault::Port)
}

/// Goes through `SocketAddr`, which unlike `Ipv6Addr` takes a scope, as in `fe80::1%2`.
fn parse_ipv6(ip: &str, port: u16) -> Result<Address, Fault> {
    format!("[{ip}]:{port}").parse::<SocketAddr>().map(Address::from).map_err(|_| Fault::Ipv6)
}

fn parse_host(host: &str, port: u16) -> Result<Address, Fault> {
    if host.is_empty() {
        return Err(Fault::NoHost);
    }
    // Resolvers read `10.1` and `40000` as IPv4 addresses, which is never what was meant.
    if host.chars().all(|c| c.is_ascii_digit() || c == '.') {
        let ip = IpAddr::V4(host.parse().map_err(|_| Fault::Ipv4)?);
        return Ok(SocketAddr::new(ip, port).into());
    }
    if let Some(c) = host.chars().find(|&c| !c.is_ascii_alphanumeric() && !"-_.".contains(c)) {
        return Err(Fault::Character(c));
    }
    let labels = host.strip_suffix('.').unwrap_or(host);
    let fits = |label: &str| (1..=MAX_LABEL_BYTES).contains(&label.len());
    if labels.len() > MAX_NAME_BYTES || !labels.split('.').all(fits) {
        return Err(Fault::Length);
    }
    Ok(Address(Place::Name { name: host.to_ascii_lowercase(), port }))
}

/// Undoes the `::ffff:a.b.c.d` form in which a dual-stack socket reports IPv4 peers.
fn canonical(socket: SocketAddr) -> SocketAddr {
    match socket.ip().to_canonical() {
        ip @ IpAddr::V4(_) => SocketAddr::new(ip, socket.port()),
        IpAddr::V6(_) => socket,
    }
}

/// Where the other end of a link is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PeerAddress {
    /// Across the network.
    Socket(SocketAddr),
    /// In this process.
    InProcess,
    /// Somewhere that has no IP address, or whose address this end is not told.
    Unknown,
}

impl PeerAddress {
    /// The peer's IP address, if it has one.
    pub fn ip(&self) -> Option<IpAddr> {
        match self {
            Self::Socket(socket) => Some(socket.ip()),
            Self::InProcess | Self::Unknown => None,
        }
    }
}

impl From<SocketAddr> for PeerAddress {
    fn from(socket: SocketAddr) -> Self {
        Self::Socket(canonical(socket))
    }
}

impl fmt::Display for PeerAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Socket(socket) => socket.fmt(f),
            Self::InProcess => f.pad("in-process"),
            Self::Unknown => f.pad("unknown"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_prints_in_one_form_that_parses_back() {
        for (typed, printed) in [
            ("localhost", "localhost:40000"),
            (" Relay.Example.COM:7 ", "relay.example.com:7"),
            ("my_relay.", "my_relay.:40000"),
            ("10.0.0.1", "10.0.0.1:40000"),
            ("10.0.0.1:0", "10.0.0.1:0"),
            ("::1", "[::1]:40000"),
            ("[::1]", "[::1]:40000"),
            ("[2001:DB8:0::1]:65535", "[2001:db8::1]:65535"),
            ("fe80::1%2", "[fe80::1%2]:40000"),
            ("[::ffff:10.0.0.1]:9", "10.0.0.1:9"),
        ] {
            let address: Address = typed.parse().unwrap();
            assert_eq!(address.to_string(), printed);
            assert_eq!(printed.parse(), Ok(address));
        }
    }

    #[test]
    fn a_bad_address_names_its_fault() {
        for (typed, fault) in [
            ("", Fault::NoHost),
            (":40000", Fault::NoHost),
            ("udp://host:1", Fault::Url),
            ("host:", Fault::Port),
            ("host:65536", Fault::Port),
            ("[::1]:http", Fault::Port),
            ("40000", Fault::Ipv4),
            ("10.0.0.256", Fault::Ipv4),
            ("[::1", Fault::Ipv6),
            ("[::1]40000", Fault::Ipv6),
            ("::1:40000", Fault::Ipv6),
            ("my relay", Fault::Character(' ')),
            ("a..b", Fault::Length),
            (&"a".repeat(64), Fault::Length),
            (&"a.".repeat(128), Fault::Length),
        ] {
            assert_eq!(typed.parse::<Address>(), Err(AddressError { text: typed.into(), fault }));
        }
    }

    #[test]
    fn an_ipv4_peer_of_a_dual_stack_socket_is_reported_as_ipv4() {
        let mapped: SocketAddr = "[::ffff:10.0.0.1]:9".parse().unwrap();
        assert_eq!(PeerAddress::from(mapped).to_string(), "10.0.0.1:9");
    }
}
