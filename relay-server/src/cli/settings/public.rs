//! The address that players are given.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use retick_transport::Address;

/// Unlike an [`Address`], it remembers whether it was given a port.
#[derive(Clone, Debug)]
pub(in crate::cli) struct PublicAddress {
    host: String,
    port: Option<u16>,
}

impl PublicAddress {
    /// `None` if neither it nor `port` names a real port.
    pub(in crate::cli) fn or_port(&self, port: u16) -> Option<Address> {
        let port = Some(self.port.unwrap_or(port)).filter(|&port| port != 0)?;
        self.at_port(port)
    }

    /// Another port of the same host.
    pub(in crate::cli) fn at_port(&self, port: u16) -> Option<Address> {
        format!("{}:{port}", self.host).parse().ok()
    }
}

impl FromStr for PublicAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let address = text.parse::<Address>().map_err(|error| error.to_string())?;
        let printed = address.to_string();
        let socket = printed.parse::<SocketAddr>();
        if address.port() == 0 || socket.is_ok_and(|socket| socket.ip().is_unspecified()) {
            return Err("nobody can connect to that; give the address that players type".into());
        }
        let has_port = text.contains("]:") || text.matches(':').count() == 1;
        let host = printed.rsplit_once(':').map_or(&*printed, |(host, _)| host).to_owned();
        Ok(Self { host, port: has_port.then_some(address.port()) })
    }
}

impl fmt::Display for PublicAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_missing_port_is_filled_in() {
        for (typed, filled) in [
            ("relay.example", "relay.example:7"),
            ("relay.example:40000", "relay.example:40000"),
            ("2001:db8::1", "[2001:db8::1]:7"),
            ("[2001:db8::1]", "[2001:db8::1]:7"),
            ("[2001:db8::1]:9", "[2001:db8::1]:9"),
        ] {
            assert_eq!(typed.parse::<PublicAddress>().unwrap().or_port(7), filled.parse().ok());
        }
        assert_eq!("relay.example".parse::<PublicAddress>().unwrap().or_port(0), None);
    }
}
