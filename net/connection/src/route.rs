//! The ways from a native client to a relay.

use std::time::Duration;

use retick_transport::quic::{Conditions, QuicConnector, Trust, WebTransportConnector};
use retick_transport::websocket::WebSocketConnector;
use retick_transport::{Address, ConnectError, Connecting, Connector, Fallback, Limits, Transport};

/// Reaches one relay, and checks its key in the same way on every transport.
///
/// By default it tries QUIC, and if that gets no answer in 2 seconds, also a WebSocket on the TCP
/// port of the same number. An attempt ends within 5 seconds. The one that worked is tried first the
/// next time.
#[derive(Clone, Debug)]
#[must_use]
pub struct Route {
    plan: Plan,
    /// Kept, because it remembers what worked.
    connector: Result<Fallback, Transport>,
}

#[derive(Clone, Debug)]
struct Plan {
    address: Address,
    trust: Trust,
    transport: Option<Transport>,
    web_port: u16,
    limits: Limits,
    conditions: Conditions,
}

impl Route {
    /// To the relay whose UDP port is at `address`.
    pub fn new(address: Address, trust: Trust) -> Self {
        let (web_port, limits, conditions) =
            (address.port(), Limits::client(), Conditions::default());
        Plan { address, trust, transport: None, web_port, limits, conditions }.into_route()
    }

    /// Uses only QUIC, WebTransport or the WebSocket. With any other, connecting fails.
    pub fn with_transport(self, transport: Transport) -> Self {
        Plan { transport: Some(transport), ..self.plan }.into_route()
    }

    /// The TCP port of the relay's WebSocket.
    pub fn with_web_port(self, web_port: u16) -> Self {
        Plan { web_port, ..self.plan }.into_route()
    }

    /// Uses these limits in place of [`Limits::client`].
    pub fn with_limits(self, limits: Limits) -> Self {
        Plan { limits, ..self.plan }.into_route()
    }

    /// Worsens this client's links.
    pub fn with_conditions(self, conditions: Conditions) -> Self {
        Plan { conditions, ..self.plan }.into_route()
    }

    /// The relay's address, under which its key is pinned.
    pub fn address(&self) -> &Address {
        &self.plan.address
    }
}

impl Connector for Route {
    fn connect(&self) -> Connecting {
        self.connector.as_ref().map_or_else(unavailable, Fallback::connect)
    }

    fn connect_within(&self, timeout: Duration) -> Connecting {
        self.connector.as_ref().map_or_else(unavailable, |it| it.connect_within(timeout))
    }
}

fn unavailable(&transport: &Transport) -> Connecting {
    let cause = "it does not go to an address".to_owned();
    Connecting::new(std::future::ready(Err(ConnectError::Unavailable { transport, cause })))
}

impl Plan {
    fn into_route(self) -> Route {
        let Self { address, trust, transport, web_port, limits, conditions } = self.clone();
        let quic = QuicConnector::new(address.clone(), trust.clone());
        let quic =
            Fallback::new(Transport::Quic, quic.with_limits(limits).with_conditions(conditions));
        let socket = WebSocketConnector::new(address.clone(), trust.clone()).with_port(web_port);
        let socket = socket.with_limits(limits).with_conditions(conditions);
        let connector = match transport {
            None => Ok(quic.or(Transport::WebSocket, socket)),
            Some(Transport::Quic) => Ok(quic),
            Some(Transport::WebSocket) => Ok(Fallback::new(Transport::WebSocket, socket)),
            Some(Transport::WebTransport) => {
                let session = WebTransportConnector::new(address, trust).with_limits(limits);
                Ok(Fallback::new(Transport::WebTransport, session.with_conditions(conditions)))
            }
            Some(other) => Err(other),
        };
        Route { plan: self, connector }
    }
}
