//! Links over a WebSocket on TCP, for networks that block UDP.
//!
//! A [`WebSocketConnector`] reaches a relay's web port. It always uses TLS, and checks the relay's
//! key by the same [`Trust`](crate::quic::Trust) as over QUIC.
//!
//! TCP repairs every loss in order, so one lost packet holds up all that follows, datagrams too.
//! A link does not outlast a change of the client's address.

mod conditioned;
mod connector;
mod door;
mod driver;
mod frame;
mod http1;
mod link;
mod listener;
mod places;
mod settings;
mod site;
mod tcp;
mod tls;

pub use connector::WebSocketConnector;
#[doc(hidden)]
pub use listener::WebSocketListener;
#[doc(hidden)]
pub use settings::WebSettings;
#[doc(hidden)]
pub use site::{Request, Response, Site};
#[doc(hidden)]
pub use tcp::{forwarded_for, listen_tcp};

/// The path at which a listener serves the socket.
#[doc(hidden)]
pub const SOCKET_PATH: &str = "/retick/socket";
