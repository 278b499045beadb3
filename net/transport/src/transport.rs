//! The kinds of link.

use std::fmt;
use std::str::FromStr;

/// What carries a link. It prints and parses as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Transport {
    /// QUIC, on UDP.
    Quic,
    /// WebTransport, on the same UDP port as QUIC.
    WebTransport,
    /// A WebSocket, on TCP.
    WebSocket,
    /// Queues within one process.
    Memory,
    /// A back end from outside this crate.
    Other,
}

impl Transport {
    const ALL: [Self; 5] =
        [Self::Quic, Self::WebTransport, Self::WebSocket, Self::Memory, Self::Other];

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Quic => "quic",
            Self::WebTransport => "webtransport",
            Self::WebSocket => "websocket",
            Self::Memory => "memory",
            Self::Other => "other",
        }
    }
}

impl fmt::Display for Transport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Transport {
    type Err = TransportError;

    fn from_str(text: &str) -> Result<Self, TransportError> {
        (Self::ALL.into_iter().find(|transport| transport.name().eq_ignore_ascii_case(text.trim())))
            .ok_or_else(|| TransportError(text.to_owned()))
    }
}

/// Text that is not a [`Transport`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a transport: write quic, webtransport or websocket")]
pub struct TransportError(String);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transport_parses_as_it_prints() {
        for transport in Transport::ALL {
            assert_eq!(transport.to_string().parse(), Ok(transport));
        }
        assert_eq!("WebSocket".parse(), Ok(Transport::WebSocket));
        assert_eq!("tcp".parse::<Transport>(), Err(TransportError("tcp".into())));
    }
}
